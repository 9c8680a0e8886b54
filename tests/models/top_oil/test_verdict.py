import pandas as pd
import pytest

from models.top_oil import forecaster, verdict
from models.top_oil.limits import OilLimits


@pytest.mark.parametrize(
    ("oil", "expected"),
    [
        ([60, 61, 140, 60], ["normal", "normal", "attention", "normal"]),
        ([60, 61, 120, 121], ["normal", "normal", "attention", "severe"]),
        ([96, 106, 107], ["attention", "attention", "abnormal"]),
        ([60] * 13, ["normal"] * 12 + ["unknown"]),
        ([120] * 13, ["attention"] + ["severe"] * 12),
    ],
)
def test_statuses(oil, expected):
    time = pd.date_range("2026-01-01", periods=len(oil), freq="h", tz="UTC")
    readings = pd.DataFrame({"time": time, "top_oil_c": map(float, oil)})
    readings = readings.assign(campaign="c", equipment_id="T1", source_file="f", source_row=2)
    assessed = verdict.assess(readings, forecaster.next_day(readings, None), OilLimits())
    assert assessed["status"].tolist() == expected
