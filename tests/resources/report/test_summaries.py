from unittest import mock

import numpy as np
import pandas as pd
import pytest

from resources.lake import unit_days
from resources.lake.store import Lake, PartMetadata
from resources.report import summaries
from resources.report.queries import EquipmentView, FamilyTables

NOW = pd.Timestamp("2026-06-01", tz="UTC")


def write(lake, part, start, days):
    time = pd.date_range(NOW - pd.Timedelta(days=start), periods=days * 144, freq="10min").as_unit("us")
    values = np.random.default_rng(start).normal(size=(2, len(time)))
    values[:, ::7] = np.nan
    tables = [
        pd.DataFrame({"equipment_id": name, "time": time, "pd_pc": each})
        for name, each in zip("AB", values, strict=True)
    ]
    rows = unit_days.in_order(
        pd.concat(tables).assign(campaign="feed", status=lambda rows: np.where(rows["pd_pc"] > 3, "severe", "normal"))
    )
    lake.write("bushing/readings", rows, PartMetadata(), part, unit_days.describe(rows).assign(key=np.uint64(0)))


def trends(lake, last_s=np.inf):
    unit = EquipmentView("A", FamilyTables(lake, "bushing", ["feed"], NOW, ["A"]), {}, {}, [])
    return unit.trends("readings", ["pd_pc", "status"], last_s).values()


@pytest.mark.parametrize("last_s", [np.inf, 4 * 86400])
def test_a_large_tables_trends_keep_every_peak_and_read_only_new_parts(tmp_path, last_s):
    lake = Lake(tmp_path)
    for number, start in enumerate((61, 41, 21)):
        write(lake, f"part-{number}", start, 20)
    exact = trends(lake, last_s)
    with mock.patch.object(summaries, "LARGE_ROWS", 0):
        for whole, summary in zip(exact, trends(lake, last_s), strict=True):
            assert (summary.y.min(), summary.y.max()) == (whole.y.min(), whole.y.max())
        write(lake, "part-3", 1, 1)
        with mock.patch.object(summaries, "extremes", wraps=summaries.extremes) as summarize:
            newest, _ = trends(lake, last_s)
    assert [len(call.args[0]) for call in summarize.call_args_list] == [2 * 144]
    assert newest.x[-1] > NOW.timestamp() - 86400
