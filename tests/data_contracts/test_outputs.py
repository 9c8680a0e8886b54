import numpy as np
import pandas as pd
import pytest

from data_contracts import outputs
from models.assessment.status import STATUS_NAMES

FORECASTS = pd.DataFrame({"horizon_h": [1, 2], "forecast_c": 60.0, "lower_c": np.nan, "upper_c": None}).assign(
    equipment_id="T1", origin=pd.Timestamp("2026-01-01", tz="UTC"), more="anything"
)


def test_a_sound_table_and_one_without_rows_pass():
    assert outputs.check("top_oil/forecasts", FORECASTS) is outputs.check("top_oil/forecasts", pd.DataFrame()) is None


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        (FORECASTS.drop(columns="lower_c"), "no column `lower_c`"),
        (FORECASTS.assign(forecast_c=[60, np.inf]), "`forecast_c` has no value in 1 of 2 rows"),
        (FORECASTS.assign(equipment_id=["T1", None]), "`equipment_id` has no value"),
        (FORECASTS.assign(equipment_id=7), "should be a text"),
        (FORECASTS.assign(origin=pd.Timestamp("2026-01-01")), "should be a time"),
    ],
)
def test_each_fault_is_named(table, problem):
    with pytest.raises(outputs.BrokenOutput, match=problem):
        outputs.check("top_oil/forecasts", table)


def test_a_status_is_one_of_the_five():
    (status,) = [column for column in outputs.DECLARED["fleet/health"] if column.name == "status"]
    assert set(status.words) == set(STATUS_NAMES)
    with pytest.raises(outputs.BrokenOutput, match="`status` holds 'fine'"):
        outputs.check("fleet/health", pd.DataFrame({"status": ["normal", "fine"]}))
