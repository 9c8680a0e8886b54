import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from models.top_oil import simulator
from pipelines.definitions import defs

TIME = pd.date_range("2026-01-01", periods=800, freq="h", tz="UTC")
UNIT = simulator.transformer(TIME, np.random.default_rng(2)).assign(equipment_id="007")
AS_OF = ("--as-of", TIME[-1].isoformat())


@pytest.fixture(scope="module")
def owner(module_user):
    module_user.campaign("early", {"a.csv": UNIT[:500]}, family="top_oil")
    module_user.campaign("late", {"b.csv": UNIT[490:]}, family="top_oil")
    module_user.run(*AS_OF)
    return module_user


@pytest.fixture
def heir(owner, user):
    shutil.copytree(owner.home, user.home)
    return user


def test_readings_become_forecasts_and_a_report(owner):
    assert owner.sql("SELECT horizon_h FROM top_oil.forecasts")["horizon_h"].tolist() == list(range(1, 25))
    assert owner.sql("SELECT equipment_id, status FROM fleet.health").to_numpy().tolist() == [["007", "normal"]]
    assert "007" in (owner.home / "reports" / "fleet.csv").read_text()


def test_a_history_continues_across_campaigns_and_repeats_count_once(owner):
    assert owner.sql("SELECT max(history_h) AS h FROM top_oil.windows")["h"][0] == 800
    assert len(owner.sql("FROM top_oil.assessments")) == len(UNIT)


def test_a_second_run_reads_and_trains_nothing(heir):
    before = {path: path.stat().st_mtime_ns for path in heir.home.glob("lake/top_oil/*/*")}
    heir.run(*AS_OF)
    assert {path: path.stat().st_mtime_ns for path in heir.home.glob("lake/top_oil/*/*")} == before


def test_refused_campaigns_hold_up_nothing_and_lose_nothing(heir):
    heir.campaign("late", {"b.csv": UNIT[490:].drop(columns="top_oil_c")}, family="top_oil")
    heir.campaign("kelvin", {"k.csv": UNIT.assign(top_oil_c=UNIT["top_oil_c"] + 273)}, family="top_oil")
    heir.campaign("empty", {"e.csv": UNIT[:0]}, family="top_oil")
    heir.campaign("sound", {"s.csv": UNIT[-50:].assign(equipment_id="T2")}, family="top_oil")
    outcome = heir.call("run", "--no-train", *AS_OF)
    assert outcome.status == 1
    for words in ("late/b.csv", "top_oil_c", "kelvin/k.csv", "unit", "empty/e.csv", "no rows"):
        assert words in outcome.err
    assert "Traceback" not in outcome.err
    counts = heir.sql("SELECT equipment_id, count(*) AS n FROM top_oil.assessments GROUP BY 1 ORDER BY 1")
    assert counts.to_numpy().tolist() == [["007", len(UNIT)], ["T2", 50]]


def test_withdrawn_campaigns_leave_the_results(heir):
    for name in ("early", "late"):
        shutil.rmtree(heir.home / "campaigns" / name)
    heir.run()
    assert heir.sql("FROM fleet.health").empty


def test_as_of_hides_later_readings(heir):
    heir.run("--no-train", "--as-of", TIME[600].isoformat())
    assert pd.Timestamp(heir.sql("SELECT max(origin) AS t FROM top_oil.forecasts")["t"][0]) == TIME[600]


def test_every_asset_has_a_description():
    assert [spec.key for spec in defs.resolve_all_asset_specs() if not spec.description] == []


def test_loading_the_definitions_imports_nothing_heavy():
    heavy = {"torch", "lightgbm", "great_expectations", "sklearn", "numba", "matplotlib"}
    code = f"import sys, pipelines.definitions; print(sys.modules.keys() & {heavy})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
