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
