import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from models.top_oil.features import resample

STEPS_MINUTES = st.lists(st.sampled_from([1, 10, 37, 60, 60, 61, 170, 600]), min_size=1, max_size=80)


def counted(steps_minutes):
    """Readings whose value tells which of them it is."""
    time = pd.Timestamp("2026-01-01", tz="UTC") + pd.to_timedelta(np.cumsum(steps_minutes), "min")
    return pd.DataFrame({"campaign": "c", "equipment_id": "T", "time": time, "top_oil_c": np.arange(len(time)) / 8})


@given(STEPS_MINUTES, st.booleans())
def test_no_hour_holds_a_later_reading_or_a_stale_one(steps_minutes, to_last):
    readings = counted(steps_minutes)
    hours = resample.resample_unit(readings, to_last)
    age = hours["time"] - readings["time"].array[(8 * hours["top_oil_c"]).astype(int)]
    assert age.between(pd.Timedelta(0), pd.Timedelta(hours=resample.LONGEST_FILL_H)).all()
    assert (hours["is_filled"] == (age > pd.Timedelta(0))).all()
    assert ((hours["hour"].diff() == 1) == (hours["history_h"] > 1)).all()
    assert not to_last or hours["time"].iloc[-1] == readings["time"].iloc[-1]


def test_a_spike_is_bridged_and_a_lasting_step_stands():
    hours = resample.resample_all(counted([60] * 8).assign(top_oil_c=[50.0, 51, 90, 52, 53, 80, 81, 82]))
    assert hours["top_oil_c"].tolist() == [50, 51, 51, 52, 53, 53, 81, 82]


def test_the_first_reading_after_a_gap_is_no_spike():
    oil = [50.0, 50.3, 50.6, 96.2, 95.0, 95.3]
    hours = resample.resample_all(counted([60, 60, 60, 13 * 60, 60, 60]).assign(top_oil_c=oil))
    assert hours["top_oil_c"].tolist() == oil


@given(st.sampled_from([0, 15, 30, 45]), st.lists(st.integers(-4, 4), min_size=2, max_size=30))
def test_an_hourly_logger_that_is_minutes_early_or_late_fills_every_hour_once(minute, jitter):
    readings = counted(np.diff(minute + 60 * np.arange(1, len(jitter) + 1) + jitter, prepend=0))
    hours = resample.resample_unit(readings)
    assert hours["time"].tolist() == readings["time"].tolist()
    assert resample.resample_unit(readings, to_last=True)["hour"].iloc[-1] == hours["hour"].iloc[-1]
