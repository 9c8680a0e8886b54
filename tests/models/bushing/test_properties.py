"""What must hold of any monitor's history: findings are not lost, and a day needs only the days just before it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.assessment import evidence
from models.bushing import assess
from models.bushing.features import cleaning, references, windows
from models.bushing.features.look_back import CONTEXT_DAYS, CONTEXT_ROWS
from models.bushing.features.monitor import Monitor
from models.bushing.indicators import CORE, ELECTRICAL
from models.bushing.limits import BushingLimits
from tests.support.verdicts import assert_findings_stay, assert_sources_hold_values, standing

SEEDS = st.integers(0, 10_000)
SISTERS = {name: {"transformer": "T1"} for name in "AB"}


def troubled(bench, random, rows, step_s, name="A"):
    """A monitor with spikes, dropouts, an outage, a frozen and a silent sensor, and a fault that lasts."""
    unit = bench.healthy(rows, name, step_s, oil_every=4, seed=random.integers(1000))
    unit[CORE] *= random.choice([1, 30, np.nan], (rows, len(CORE)), p=[0.97, 0.01, 0.02])
    outage, frozen, silent, fault = (slice(at, at + random.integers(rows // 3)) for at in random.integers(rows, size=4))
    unit.loc[fault, "pd_pc"] *= 60
    unit.loc[frozen, "thd_pct"] = 1.5
    unit.loc[silent, "moisture_ppm"] = np.nan
    unit.loc[outage, "tap_current_ma"] = 0.01
    return unit.assign(oil_temp_c=random.normal(60, 3, rows))


def with_look_back(table, day):
    """The rows of one day, and those that the night is given with them."""
    days, earlier = table["time"].dt.floor("D"), table[table["time"] < day]
    first = earlier.groupby("equipment_id").tail(CONTEXT_ROWS)["time"].min()
    since = min(day - pd.Timedelta(days=CONTEXT_DAYS), day if pd.isna(first) else first.floor("D"))
    return table[days.between(since, day)].reset_index(drop=True)


def on(table, day):
    return table[table["time"].dt.floor("D") == day].reset_index(drop=True)


@settings(max_examples=4)
@given(SEEDS, st.sampled_from([(200, 2600), (1800, 1100)]))
def test_a_day_and_its_look_back_give_what_the_whole_history_gives(bench, seed, shape):
    random, (step_s, rows) = np.random.default_rng(seed), shape
    units = [troubled(bench, random, rows, step_s, name) for name in "AB"]
    event = ("A", units[0]["time"][random.integers(rows)], random.choice(["replacement", "oil_processing"]))
    readings, *registers = bench.inputs(*units, equipment=SISTERS, events=[event])
    days = readings["time"].dt.floor("D").unique()
    daily = [references.first_of_each_day(on(readings, day), *registers) for day in days[::-1]]
    first = references.earliest(pd.concat(map(references.earliest, daily)))
    cleaned = cleaning.clean(Monitor(readings, *registers))
    store, whole = windows.build(cleaned), assess.assess_readings(readings, *registers, BushingLimits(), by_day=True)

    carried = [assess.assess_readings(readings[readings["time"] < days[-3]], *registers, BushingLimits()).evidence]
    for day in days[-3:]:
        part = with_look_back(readings, day)
        assert len(part) < (readings["time"] < day + pd.Timedelta(days=1)).sum()
        pd.testing.assert_frame_equal(on(cleaning.clean(Monitor(part, *registers, first)), day), on(cleaned, day))
        pd.testing.assert_frame_equal(on(windows.build(with_look_back(cleaned, day)), day), on(store, day))
        of_part = assess.assess_readings(part, *registers, BushingLimits(), first, by_day=True)
        pd.testing.assert_frame_equal(on(of_part.assessments, day), on(whole.assessments, day))
        carried.append(on(of_part.evidence, day))
    nightly = whole._replace(evidence=evidence.condense(pd.concat(carried)))
    found = [standing(each, events=registers[1])[0].drop(columns="since") for each in (nightly, whole)]
    pd.testing.assert_frame_equal(*found)


@settings(max_examples=8)
@given(SEEDS, st.sampled_from(["pd_pc", "tan_delta_pct", "h2_ppm"]), st.booleans())
def test_rows_that_do_not_measure_a_quantity_leave_its_findings(bench, seed, quantity, is_offline):
    unit = bench.healthy(700, step_s=3600, oil_every=1, seed=seed).assign(is_offline=is_offline)
    unit.loc[15:, quantity] *= 200 if quantity != "tan_delta_pct" else 4
    unit.loc[20:, quantity] = np.nan
    before, after = bench.evaluate(unit[:20]), bench.evaluate(unit[: np.random.default_rng(seed).integers(21, 700)])
    assert standing(after)[1]["status"].item() == "severe"
    assert_findings_stay(before, after, quantity)


@settings(max_examples=8)
@given(SEEDS, st.sampled_from([2, 6, 30]))
def test_reading_more_often_never_clears_a_rising_tan_delta(bench, seed, times):
    unit = bench.healthy(60 * times + 1, step_s=86_400 // times, seed=seed)[["equipment_id", "time", *ELECTRICAL]]
    unit["tan_delta_pct"] *= np.linspace(0.7, 1.5, len(unit))
    for rows in (unit[::times], unit):
        assert "tan_delta_rise" in set(standing(bench.evaluate(rows))[0]["finding"])


@settings(max_examples=5)
@given(SEEDS)
def test_each_finding_names_the_row_that_holds_its_value(bench, seed):
    random = np.random.default_rng(seed)
    unit = troubled(bench, random, 300, 600).assign(is_offline=random.random(300) < 0.05)
    assert_sources_hold_values(bench.evaluate(unit), bench.inputs(unit)[0])


def test_severe_readings_that_have_passed_stand_for_a_day_and_then_a_week(bench):
    unit = bench.healthy(1440, step_s=60)
    unit.loc[400:757, "pd_pc"] *= 200
    end, evaluation = unit["time"].max(), bench.evaluate(unit)
    assert evaluation.assessments["status"].iloc[-1] == "normal"
    statuses = [standing(evaluation, end + pd.Timedelta(hours=hours))[1]["status"].item() for hours in (2, 26)]
    assert statuses == ["severe", "attention"]


def test_an_oil_sensor_too_slow_to_be_remembered_counts_at_once(bench):
    unit = bench.healthy(2400, step_s=120, oil_every=1200)
    unit.loc[1200, "h2_ppm"] = 1500
    assert bench.assess(unit)["status"][1200] == "severe"


@pytest.mark.parametrize(("usual_run", "repeats"), [(1, 20), (3, 20 * 3 * 3)])
def test_a_coarse_sensor_may_rest_longer_and_a_frozen_one_stays_so_until_it_moves(bench, usual_run, repeats):
    values = np.r_[np.tile([0.3, 0.31], 10).repeat(usual_run), np.full(900, 0.32), 0.33]
    unit = bench.healthy(len(values), step_s=3600)[["equipment_id", "time"]].assign(tan_delta_pct=values)
    is_unknown = bench.assess(unit)["status"] == "unknown"
    assert np.flatnonzero(is_unknown).tolist() == list(range(20 * usual_run + repeats, len(values) - 1))
