import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from models.outliers import FrozenRule, SpikeRule, find_frozen, find_spikes

READINGS = st.lists(st.sampled_from([10.0, 11.0, 40.0, 90.0, np.nan]), min_size=1, max_size=60).map(np.array)
FENCED = SpikeRule(20, jump_share=0.3, min_history=3, fence_readings=8)
FROZEN = FrozenRule(after_s=120, constant_s=120, min_repeats=1)


def flags(values, starts=None):
    return np.column_stack(
        [
            find_spikes(values, SpikeRule(20), starts).is_suspect,
            find_spikes(values, FENCED, starts).is_suspect,
            find_frozen(values, 60.0 * np.arange(len(values)), FROZEN, starts),
        ]
    )


@given(READINGS)
def test_a_spike_is_far_from_both_readings_before_it_and_a_silent_row_keeps_the_flag(values):
    read = pd.Series(values).dropna()
    expected = ((read.diff().abs() > 20) & (read.diff(2).abs() > 20)).astype(float).reindex(range(len(values)))
    assert flags(values)[:, 0].tolist() == expected.ffill().eq(1).tolist()


@given(READINGS, READINGS)
def test_no_flag_depends_on_a_later_row_or_on_one_before_a_start(first, second):
    both = np.r_[first, second]
    assert np.array_equal(flags(both, np.arange(len(both)) == len(first)), np.vstack([flags(first), flags(second)]))


def test_a_step_that_the_next_reading_confirms_was_no_outlier():
    spikes = find_spikes(np.array([10.0, 11, 10, 11, 10, 90, 10, 11, 10, 90, 91]), FENCED)
    assert (np.flatnonzero(spikes.is_suspect).tolist(), np.flatnonzero(spikes.is_outlier).tolist()) == ([5, 9], [5])


def test_an_exempt_reading_is_no_spike_and_never_freezes():
    values, is_exempt = np.array([10.0, 10, 90, 90, 90, 90]), np.arange(6) >= 2
    assert not find_spikes(values, SpikeRule(20), is_exempt=is_exempt).is_suspect.any()
    assert not find_frozen(values, 60.0 * np.arange(6), FROZEN, is_exempt=is_exempt).any()
    assert find_frozen(values, 60.0 * np.arange(6), FROZEN).tolist() == [False] * 4 + [True] * 2


def test_readings_before_the_oldest_make_no_spike():
    values = np.array([50.0, 51, 50, 51, 90, np.nan, np.nan])
    assert find_spikes(values, FENCED, oldest=np.array([0, 0, 0, 0, 1, 4, 5])).is_suspect.nonzero()[0].tolist() == [
        4,
        5,
    ]
    assert not find_spikes(values, FENCED, oldest=np.array([0, 0, 0, 1, 2, 2, 2])).is_suspect.any()
