import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from resources.lake.store import Lake, PartMetadata
from resources.report import formatting
from resources.report.queries import EquipmentView, FamilyTables
from resources.report.svg import axes, charts
from resources.report.svg.charts import Level, Mark, Trace

NUMBERS = st.floats(-1e9, 1e9).map(lambda value: round(value, 6))


@given(NUMBERS, NUMBERS)
def test_an_axis_holds_its_values_between_a_few_ticks(one, other):
    axis = axes.numbers(*sorted([one, other]))
    assert all(-1e-6 <= axis.share(value) <= 1 + 1e-6 for value in (one, other))
    assert 2 <= len(axis.ticks) <= 7


@given(st.integers(-(10**9), 2 * 10**9), st.integers(0, 31))
def test_time_ticks_lie_on_the_axis(first, power):
    axis = axes.times(first, first + 2**power - 1)
    assert 1 <= len(axis.ticks) <= 7
    assert all(0 <= axis.share(value) <= 1 for value, _ in axis.ticks)


def test_a_chart_reaches_the_next_limit_and_keeps_labels_as_text():
    trace = Trace("<a>", np.arange(3.0), np.array([1, np.nan, 3]))
    levels = [Level.of("attention", 10), Level.of("severe", 1000)]
    chart = charts.plot("<b>", [trace], levels=levels, marks=[Mark("<u>", 1)])
    assert "attention 10" in chart
    assert "severe" not in chart
    assert all(f"&lt;{tag}&gt;" in chart for tag in "abu")


def test_a_lone_spike_is_named_and_does_not_flatten_the_rest():
    values = np.linspace(0.3, 0.4, 100)
    values[50] = 72
    chart = charts.plot("", [Trace("", np.arange(100.0), values)], levels=[Level.of("attention", 0.5)])
    assert "▲ 72<" in chart
    assert max(map(float, re.findall(r'class="y"[^>]*>([^<]*)', chart))) == 0.5


def test_few_readings_are_dots_joined_by_one_line():
    line, dots = re.findall(r' d="([^"]*)"', charts.plot("", [Trace("", np.arange(3) * 600.0, np.array([0, 2, 4]))]))
    assert line == "M0,2000 1000,1000 2000,0 h0"
    assert dots == "M0,2000 h0M1000,1000 h0M2000,0 h0"


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/Chicago", "UTC+05:30"])
def test_a_day_begins_at_the_campaigns_midnight(zone):
    midnight = pd.Timestamp("2026-11-26").tz_localize(zone)
    axis = axes.times(midnight.timestamp() - 2 * axes.DAY, midnight.timestamp() + 3600, zone)
    assert axis.ticks[-1] == (midnight.timestamp(), "26 Nov")
    assert formatting.day(midnight.tz_convert("UTC").asm8, zone) == formatting.day(midnight, zone) == "26 Nov 2026"


def test_no_line_crosses_an_outage():
    hours = np.r_[0:50, 500:550] * 3600.0
    (path,) = re.findall(r' d="([^"]*)"', charts.plot("", [Trace("", hours, np.sin(hours))]))
    assert path.count("M") == 2


@pytest.mark.parametrize("seed", range(3))
def test_thinning_keeps_peaks_and_hides_later_rows_and_other_campaigns(tmp_path, seed):
    random, lake = np.random.default_rng(seed), Lake(tmp_path / "[lake]")
    time = pd.date_range("2026-01-01", periods=50_000, freq="10s", tz="UTC")
    rows = pd.DataFrame(
        {"campaign": "it's", "equipment_id": "B1", "time": time, "pd_pc": random.normal(size=len(time))}
    )
    high, low = random.choice(40_000, 2, replace=False)
    rows.loc[[high, low, 45_000], "pd_pc"] = [90, -70, 1000]
    lake.write("bushing/readings", rows, PartMetadata(), "a")
    lake.write("bushing/readings", rows[:9].assign(campaign="bench", pd_pc=2000), PartMetadata(), "b")

    unit = EquipmentView("B1", FamilyTables(lake, "bushing", ["it's"], time[40_000], ["B1"]), {}, {}, [])
    trend, absent = unit.trends("readings", ["pd_pc", "h2_ppm"]).values()
    assert len(trend.x) < 500
    assert (np.diff(trend.x) > 0).all()
    assert (trend.y.max(), trend.x[trend.y.argmax()]) == (90, time[high].timestamp())
    assert (trend.y.min(), trend.x[trend.y.argmin()]) == (-70, time[low].timestamp())
    assert len(absent.x) == 0
