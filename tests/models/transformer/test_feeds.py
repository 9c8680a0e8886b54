import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.transformer import feeds
from models.transformer.gases import KEY_GASES

YEARLY, DAILY, HOURLY = [-1095, -730, -365], list(range(12)), list(np.arange(0, 12, 1 / 24))


@pytest.fixture(scope="session")
def on_days(samples):
    def make(days, **columns):
        readings = samples(source_row=np.arange(len(days)) + 2, **columns)
        return readings.assign(time=readings["time"][0] + pd.to_timedelta(days, unit="D").as_unit("us"))

    return make


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        pytest.param(DAILY[:7], [0] * 7, id="a week of samples"),
        pytest.param(DAILY[:8], [1] * 8, id="a daily monitor, from its first reading"),
        pytest.param([-5, *DAILY], [1] * 13, id="a trial reading before it"),
        pytest.param([*DAILY, 20], [1] * 13, id="back after an outage"),
        pytest.param([*YEARLY, *DAILY], [0] * 15, id="in an emergency"),
        pytest.param([*DAILY, 40, 70], [0] * 14, id="after commissioning"),
        pytest.param([*range(100), 130, 220], [1] * 100 + [0] * 2, id="after a long emergency"),
        pytest.param([*YEARLY, *HOURLY], [0] * 3 + [1] * 288, id="a monitor is fitted"),
    ],
)
def test_a_monitor_is_told_by_its_spacing(on_days, days, expected):
    assert feeds.is_monitor(on_days(days)).tolist() == expected


def test_the_manifest_overrules_the_spacing(on_days):
    assert feeds.is_monitor(on_days(YEARLY, sampling="monitor")).all()
    assert not feeds.is_monitor(on_days(HOURLY, sampling="laboratory")).any()


def test_an_hourly_load_makes_no_monitor_of_the_gas_samples_beside_it(on_days):
    readings = on_days(HOURLY, load_pu=0.7)
    readings.loc[readings.index % 100 > 0, KEY_GASES] = np.nan
    assert np.flatnonzero(~feeds.is_monitor(readings)).tolist() == [0, 100, 200]


def test_training_reads_a_monitor_only_for_a_year_up_to_its_last_label(on_days):
    readings = on_days(range(500), label=[None] * 450 + ["T3"] + [None] * 49)
    kept = feeds.records(readings, feeds.monitors(feeds.add_up(feeds.by_day(readings))))
    assert kept.index.tolist() == list(range(85, 451))
    assert feeds.sampled(kept).empty


@given(st.lists(st.sampled_from([0.25, 1, 1.5, 1.5, 9]), min_size=1, max_size=40), st.integers(0, 39))
def test_a_days_totals_need_only_the_look_back(on_days, gaps, at):
    readings = on_days(np.cumsum(gaps))
    day = readings["time"][at % len(gaps)].floor("D")
    near = readings[readings["time"] >= day - pd.Timedelta(days=feeds.LOOK_BACK_DAYS)]
    whole, cut = (feeds.by_day(rows).set_index("time").loc[[day]] for rows in (readings, near))
    pd.testing.assert_frame_equal(cut, whole)
