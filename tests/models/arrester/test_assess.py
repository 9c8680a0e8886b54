import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_contracts.ingest import intake
from models.arrester import assess
from models.arrester.features import indicators
from models.arrester.limits import ArresterLimits
from models.arrester.rules import peers
from tests.support import verdicts

START, YEAR = pd.Timestamp("2020-03-01", tz="UTC"), pd.Timedelta(days=365)


def unit(name="A", step=YEAR, **columns):
    rows = pd.DataFrame(columns)
    return rows.assign(equipment_id=name, time=pd.date_range(START, periods=len(rows), freq=step))


def bay(**sections_c):
    return [
        unit(name, group=["bay"], **{f"section_{n}_c": [value] for n, value in enumerate(values, 1)})
        for name, values in sections_c.items()
    ]


def as_readings(*units):
    readings = pd.concat(units, ignore_index=True).assign(campaign="c", source_file="f.csv")
    return readings.assign(source_row=readings.index + 2).sort_values(["equipment_id", "time"], ignore_index=True)


def evaluated(*units, equipment=None, events=(), opinion=None):
    readings = as_readings(*units)
    register = pd.DataFrame.from_dict(equipment or {}, orient="index")
    happened = pd.DataFrame(list(events), columns=["equipment_id", "time", "event"])
    compared = peers.compare_to_peers(indicators.from_readings(readings), register, happened)
    opinions = opinion and readings[indicators.KEY].assign(section_model=opinion[0], model_confidence=opinion[1])
    return assess.assess_readings(compared, opinions, happened, ArresterLimits())


def assessed(*units, **known):
    return evaluated(*units, **known).assessments


def latest(*units):
    return " ".join(verdicts.standing(evaluated(*units))[1]["status"].sort_index())


def phases(step=YEAR / 2, **columns):
    return [unit(f"SA-{phase}", step, **columns) for phase in "ABC"]


def statuses(*units, **known):
    return " ".join(assessed(*units, **known)["status"])


def test_growth_is_judged_against_the_units_own_first_value():
    found = assessed(unit(resistive_current_ma=[0.1, 0.149, 0.15, 0.2]), unit("B", resistive_current_ma=[0.2]))
    assert " ".join(found["status"]) == "normal normal attention severe normal"
    assert (
        found["reason"][3] == "Resistive current 0.200 mA is up 100% from its first value of 0.100 mA (limit 0.200 mA)."
    )


@pytest.mark.parametrize(("ma", "status"), [(0.34, "normal"), (0.35, "attention"), (0.51, "abnormal")])
def test_a_first_survey_is_judged_by_its_level(ma, status):
    assert statuses(unit(resistive_current_ma=[ma])) == status


def test_the_reason_names_every_finding_worst_first():
    assert assessed(unit(resistive_current_ma=[0.34, 0.55]))["reason"].iloc[-1] == (
        "Resistive current 0.550 mA is past the limit of 0.5 mA. "
        "Resistive current 0.550 mA is up 62% from its first value of 0.340 mA (limit 0.510 mA)."
    )


def test_a_meters_corrected_current_is_preferred():
    summer = {"resistive_current_ma": [0.1, 0.22]}
    assert latest(unit(**summer)) == "severe"
    assert latest(unit(**summer, corrected_resistive_ma=[0.15, 0.155])) == "normal"
    assert latest(unit(resistive_current_ma=[0.1, 0.1], corrected_resistive_ma=[0.1, 0.21])) == "severe"


def test_a_new_meter_that_corrects_does_not_start_the_history_anew():
    assert latest(unit(resistive_current_ma=[0.1, 0.25, 0.25], corrected_resistive_ma=[None, 0.3, 0.3])) == "severe"


@pytest.mark.parametrize(
    ("ma", "celsius", "kv", "status"),
    [
        ([0.1, 0.22], [5, 40], [76, 80], "normal"),
        ([0.1, 0.155], [20, 20], [76, 84], "normal"),
        ([0.1, 0.22], [20, 20], [76, 132], "severe"),
        ([0.1, 0.11], [35, 0], [76, 76], "severe"),
        ([0.25, 0.4], [15, 40], [76, 76], "normal"),
    ],
)
def test_temperature_and_voltage_are_allowed_for(ma, celsius, kv, status):
    assert latest(unit(resistive_current_ma=ma, ambient_c=celsius, voltage_kv=kv)) == status


def test_sisters_that_rise_alike_are_sound_as_far_as_the_season_explains_it():
    assert latest(*phases(resistive_current_ma=[0.06, 0.135])) == "normal normal normal"
    assert latest(*phases(YEAR, resistive_current_ma=[0.06, 0.135])) == "attention attention attention"
    assert latest(*phases(resistive_current_ma=[0.06, 0.33])) == "severe severe severe"
    steady = unit("SA-C", YEAR / 2, resistive_current_ma=[0.06, 0.06])
    assert latest(*phases(resistive_current_ma=[0.06, 0.135])[:2], steady) == "severe severe normal"


@pytest.mark.parametrize(("ma", "status"), [(0.025, "normal"), (0.04, "attention"), (0.07, "severe")])
def test_a_rise_within_a_meters_scatter_is_none(ma, status):
    assert latest(unit(total_current_ma=[0.9, 0.9], resistive_current_ma=[0.012, ma])) == status


@pytest.mark.parametrize(
    ("ma", "status"),
    [([0.008, 0.02], "normal"), ([0.03, 0.07], "attention"), ([0.03, 0.2], "abnormal"), ([0.6], "abnormal")],
)
def test_the_third_harmonic_is_judged(ma, status):
    assert latest(unit(third_harmonic_ma=ma)) == status


def test_a_commissioning_value_is_the_baseline_until_a_replacement():
    surveys, register = unit(resistive_current_ma=[0.2, 0.2, 0.2]), {"A": {"resistive_current_ma": 0.1}}
    replaced = [("A", START + YEAR / 2, "replacement")]
    assert statuses(surveys, equipment=register) == "severe severe severe"
    assert statuses(surveys, equipment=register, events=replaced) == "severe normal normal"


def test_a_monitor_needs_a_second_reading_to_be_severe():
    monitor = unit(step="h", resistive_current_ma=[0.1] * 10 + [0.3, 0.1, 0.3, 0.3])
    assert statuses(monitor).endswith("normal attention normal attention severe")


def test_a_bound_breaks_no_limit_and_is_no_baseline():
    def written(*cells):
        texts = pd.Series([cell if cell[0] in "<>" else None for cell in cells], dtype="str")
        columns = {"": [float(cell.lstrip("<>")) for cell in cells], "_text": texts, "_is_bound": texts.notna()}
        return unit(**{f"resistive_current_ma{suffix}": values for suffix, values in columns.items()})

    assert statuses(written("<0.01", "0.05", "<0.2", "<1")) == "normal normal normal unknown"
    assert statuses(written("0.6", "<1", "<0.1")) == "abnormal abnormal normal"
    assert assessed(written(">2"))["reason"][0].startswith("Resistive current over 2.000 mA is past")


def test_total_current_alone_needs_an_earlier_value():
    assert statuses(unit(total_current_ma=[1.0, 1.05, 1.2, 1.5])) == "unknown normal attention abnormal"


def test_the_angle_stands_in_for_a_missing_resistive_current():
    found = assessed(unit(total_current_ma=[1.8, 2.2], phase_angle_deg=[85, 81.1]))
    assert found["resistive_current_ma"].tolist() == pytest.approx([0.222, 0.481], abs=1e-3)


def test_a_de_energized_unit_is_neither_scored_nor_a_baseline():
    surveys = unit(total_current_ma=[0, 1.8, 0.1, 1.8], resistive_current_ma=[0.001, 0.2, 0.01, 0.2])
    assert statuses(surveys) == "unknown normal unknown normal"


def test_a_sister_phase_shows_what_a_first_survey_cannot():
    phases = [
        unit(name, group=[group], resistive_current_ma=[ma])
        for name, group, ma in (("A", "bay", 0.1), ("B", "bay", 0.1), ("C", "Bay.", 0.25))
    ]
    assert statuses(*phases) == "normal normal attention"


@pytest.mark.parametrize("sections", [2, 3, 5, 8])
def test_the_section_is_found_against_peers_though_another_is_warmer(sections):
    usual = 25.0 - 2 * np.arange(sections)
    found = assessed(*bay(A=usual, B=usual + 1.2 * (np.arange(sections) == sections - 1), C=usual))
    assert found[["status", "section"]].values.tolist() == [["normal", 0], ["abnormal", sections], ["normal", 0]]


def test_no_section_is_named_on_an_arrester_that_is_warm_throughout():
    found = assessed(*bay(A=[20, 20], B=[21.5, 21.2], C=[20, 20])).iloc[1]
    assert found["status"] == "abnormal"
    assert pd.isna(found["section"])


def test_temperatures_without_a_peer_of_the_same_day_and_build_are_unknown():
    first, later, shorter = bay(A=[20, 20, 20], B=[30, 30, 35], C=[30, 35])
    assert statuses(first, later.assign(time=START + YEAR / 4), shorter) == "unknown unknown unknown"


def test_the_model_raises_a_status_and_never_lowers_one():
    surveys = unit(resistive_current_ma=[0.1, 0.25])
    assert statuses(surveys, opinion=(0, 0.99)) == statuses(surveys, opinion=(3, 0.5)) == "normal severe"
    found = assessed(surveys, opinion=(3, 0.9))
    assert found[["status", "section"]].values.tolist() == [["attention", 3], ["severe", 3]]


def test_a_distrusted_record_is_unknown_but_hides_no_broken_limit():
    assert statuses(unit(resistive_current_ma=[0.1, 0.25], defect="a.csv is clipped")) == "unknown severe"


def test_a_finding_stands_until_a_measurement_of_its_own_kind_clears_it():
    warm, sound = bay(A=[20, 22], B=[20, 20], C=[20, 20]), bay(A=[20, 20], B=[20, 20], C=[20, 20])
    current = unit(resistive_current_ma=[0.1]).assign(time=START + YEAR)
    assert latest(*warm, current) == "abnormal normal normal"
    assert latest(*warm, *(rows.assign(time=START + YEAR) for rows in sound)) == "normal normal normal"
    assert latest(*warm, *(rows.assign(time=START + YEAR, section_2_c=np.nan) for rows in sound)).startswith("abnormal")
    assert latest(unit(total_current_ma=[1.8, 1.8, 0], resistive_current_ma=[0.1, 0.3, 0])) == "severe"


@settings(max_examples=8)
@given(st.lists(st.floats(0.01, 1), min_size=7, max_size=14), st.sampled_from(["h", "90D"]))
def test_later_readings_change_no_earlier_assessment(currents, step):
    rows = unit(step=step, resistive_current_ma=currents)
    assert assessed(rows[:-1])["reason"].tolist() == assessed(rows)["reason"].tolist()[:-1]


def test_a_monitors_peak_stands_after_it_has_passed():
    assert latest(unit(step="h", resistive_current_ma=[0.1] * 30 + [0.3] * 3 + [0.1] * 5)) == "severe"


CURRENTS = ["resistive_current_ma", "third_harmonic_ma", "total_current_ma"]


@settings(max_examples=8)
@given(st.lists(st.tuples(*[st.floats(0.05, 1)] * 3), min_size=1, max_size=5), st.sampled_from(CURRENTS))
def test_a_row_without_a_current_leaves_its_findings_as_they_were(surveys, current):
    rows = unit(**dict(zip(CURRENTS, zip(*surveys, surveys[0], strict=True), strict=True)))
    rows.loc[len(surveys), current] = np.nan
    after = evaluated(rows)
    verdicts.assert_findings_stay(evaluated(rows[:-1]), after, current)
    verdicts.assert_sources_hold_values(after, as_readings(rows))


@settings(max_examples=8)
@given(st.integers(3, 900), st.integers(3, 200))
def test_measuring_more_often_never_clears_a_rise(days, count):
    step = pd.Timedelta(days=days / (count - 1)).round("s")
    status = latest(unit(step=step, resistive_current_ma=np.geomspace(0.1, 0.3, count)))
    assert status in (("severe", "attention") if days < 30 else ("severe",))


@given(st.lists(st.tuples(st.integers(0, 3), st.floats(-5, 5)), min_size=1, max_size=15))
def test_the_median_of_others_is_that_of_the_plain_loop(pairs):
    rows = pd.DataFrame(pairs, columns=["group", "value"])
    plain = [rows.drop(index).query(f"group == {group}")["value"].median() for index, group in rows["group"].items()]
    assert peers.median_of_others(rows["value"], rows["group"]).tolist() == pytest.approx(plain, nan_ok=True)


def test_a_meters_own_export_is_judged_without_any_mapping(tmp_path):
    (tmp_path / "survey.csv").write_text(
        "Arrester ID,Phase,Date,Line voltage (kV),Temp (C),It (uA),Ir (uA),Ir corr (uA),I3 (uA)\n"
        + "".join(f"SUMMER,{phase},2025-01-20,220,2,700,50,80,9\n" for phase in "RYB")
        + "".join(f"SUMMER,{phase},2025-07-20,229,38,730,115,82,20\n" for phase in "RYB")
        + "HARMONIC,,2025-01-20,,,800,,,20\nHARMONIC,,2025-07-20,,,830,,,400\n"
        + "TINY,,2025-01-20,,,800,8,,\nTINY,,2025-07-20,,,800,19,,\n"
    )
    readings = intake.read_and_admit(intake.campaign_from_keys("c", tmp_path, {"family": "arrester"})).readings
    assert latest(readings) == "abnormal normal normal normal normal"
