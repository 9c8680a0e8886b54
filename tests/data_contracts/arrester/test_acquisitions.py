import numpy as np
import pandas as pd
import pytest

from data_contracts.errors import InputError
from models.arrester.features import indicators, windows
from models.arrester.simulation import instruments

SHEET = "arrester,date,file\nA,2026-03-01,a.csv\n"
NOON = pd.Timestamp("2026-03-01 12:00")


def measured(taken):
    return indicators.from_readings(taken.readings)


def comtrade(rows, rate_hz=20_000):
    return instruments.comtrade_file(rows["current_ma"], rows["voltage_kv"], NOON, rate_hz)


def test_a_survey_in_microamperes_with_a_row_for_each_phase(field):
    survey = (
        "Survey 2026\n\nArrester;Phase;Date;Ix (µA);Ir (µA)\nT1;A;13.03.2026;1800;220\nT1;B;13.03.2026;1810;480,5\n"
    )
    rows = field.intake({"survey.csv": survey, "README.txt": "Dry weather.\n"}).readings
    assert rows[["equipment_id", "group", "total_current_ma", "resistive_current_ma"]].values.tolist() == [
        ["T1-A", "T1", 1.8, 0.22],
        ["T1-B", "T1", 1.81, 0.4805],
    ]


def test_microamperes_without_a_unit_are_not_taken_for_milliamperes(field):
    with pytest.raises(InputError, match=r"resistive_current_ma has a median of 35.* uA"):
        field.intake({"survey.csv": "arrester,date,Ir\nA,2026-03-01,35\n"})


def test_every_rate_and_frequency_gives_the_same_current_and_window(field, waves):
    files = {"a.csv": waves(), "b.cff": comtrade(waves(hz=60, rate_hz=3840, seconds=0.5), 3840)}
    taken = field.intake(files | {"sheet.csv": SHEET + "B,2026-03-01,b.cff\n"})
    found = measured(taken)
    assert found["resistive_current_ma"].tolist() == pytest.approx([0.22, 0.22], rel=0.01)
    assert found["frequency_hz"].tolist() == pytest.approx([50, 60], abs=0.01)
    first, second = windows.build(taken.readings, found).drop_duplicates("equipment_id")["current"]
    assert first == pytest.approx(second, abs=0.02)


def test_the_manifest_can_list_acquisitions_and_state_probes(field, waves):
    rows = waves()
    files = {
        "shunt.csv": pd.DataFrame({"Time": rows["time_s"], "Ampl (V)": -rows["current_ma"] / 10}),
        "divider.csv": pd.DataFrame({"Time": rows["time_s"], "Ampl (V)": rows["voltage_kv"] / 1000})[7:],
    }
    listed = [{"equipment_id": "A", "time": NOON, "current_file": "shunt.csv", "voltage_file": "divider.csv"}]
    with pytest.raises(InputError, match=r"shunt\.csv: the current is 'Ampl' \(V.*`channels:`"):
        field.intake(files, acquisitions=listed)
    probes = {"current": {"source": "Ampl", "scale": -10, "unit": "mA"}, "voltage": {"scale": 1000, "unit": "kV"}}
    found = measured(field.intake(files, acquisitions=listed, channels=probes)).iloc[0]
    assert (found["resistive_current_ma"], found["voltage_kv"]) == pytest.approx((0.22, 900 / 2**0.5), rel=0.01)


def test_a_sheet_picks_each_arresters_channel_from_one_record(field, waves):
    files = {"a.csv": waves().assign(other_ma=waves(0.4)["current_ma"])}
    with pytest.raises(InputError, match="the current could be 'current'"):
        field.intake(files | {"sheet.csv": SHEET})
    sheet = "arrester,date,Datei,current_channel\nA,2026-03-01,a.csv,current\nB,2026-03-01,a.csv,other\n"
    taken = field.intake({"sheet.csv": sheet}, columns={"waveform_file": "Datei"})
    assert measured(taken)["resistive_current_ma"].tolist() == pytest.approx([0.22, 0.4], rel=0.01)


def test_without_a_sheet_each_record_is_an_arrester_dated_by_its_clock(field, waves):
    files = {"SA1.cff": comtrade(waves()), "SA2.cff": comtrade(waves())[:-99], "notes.txt": "Dry weather.\n"}
    taken = field.intake(files, timezone="Europe/Berlin")
    assert taken.readings[["equipment_id", "time"]].values.tolist() == [["SA1", pd.Timestamp("2026-03-01 11:00Z")]]
    assert taken.rejected[["source_file", "reason"]].values.tolist() == [
        ["SA2.cff", "the record is truncated: it holds 1,191 of its 1,200 samples"]
    ]


def test_an_undated_record_has_windows(field, waves):
    taken = field.intake({"a.csv": waves()})
    assert windows.build(taken.readings, measured(taken))["time"].isna().tolist() == [True] * 3


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda rows: rows.assign(current_ma=rows["current_ma"].clip(-2.3, 2.3)), "a.csv is clipped"),
        (lambda rows: rows.assign(voltage_kv=rows["voltage_kv"].clip(-850, 850)), "a.csv is clipped"),
        (lambda rows: rows.assign(current_ma=rows["current_ma"].mask(rows.index == 9, 9.9e37)), "a.csv is clipped"),
        (lambda rows: rows.assign(current_ma=rows["current_ma"].mask(rows.index // 99 == 1)), "a.csv lacks 99 of"),
        (lambda rows: rows.assign(current_ma=-rows["current_ma"]), "a probe is reversed"),
        (lambda rows: rows.assign(current_ma=1e6 * rows["current_ma"]), "no leakage current"),
        (lambda rows: rows[:300], "in a.csv, the current record lasts 15 ms"),
    ],
)
def test_a_spoilt_record_is_flagged_and_gives_no_resistive_current(field, waves, spoil, expected):
    found = measured(field.intake({"a.csv": spoil(waves()), "sheet.csv": SHEET})).iloc[0]
    assert expected in found["defect"]
    assert np.isnan(found["resistive_current_ma"])


def test_an_acquisition_whose_only_record_is_truncated_stays_in_sight(field, waves):
    sheet = SHEET + "B,2026-03-01,b.cff\n"
    taken = field.intake({"a.csv": waves(), "b.cff": comtrade(waves())[:-99], "sheet.csv": sheet})
    assert measured(taken).set_index("equipment_id")["defect"]["B"].startswith("b.cff is truncated")
    assert taken.rejected["source_file"].tolist() == ["b.cff"]


def test_a_record_that_no_sheet_names_is_rejected_and_a_missing_one_refused(field, waves):
    with pytest.raises(InputError, match=r"sheet\.csv, row 2: c has no file 'a\.csv'"):
        field.intake({"stray.csv": waves(), "sheet.csv": SHEET})
    rejected = field.intake({"a.csv": waves()}).rejected
    assert rejected[["source_file", "reason"]].values.tolist() == [["stray.csv", "no sheet names this record"]]


def test_a_real_lecroy_pulse_at_both_sensors_is_a_discharge(field, real_data):
    pulse = (real_data / "waveforms" / "lecroy" / "pulse.trc").read_bytes()
    sheet = "arrester,date,uhf_file,uhf_2_file\nA,2026-03-01,C2.trc,C4.trc\nB,2026-03-01,C2.trc,\n"
    found = measured(field.intake({"C2.trc": pulse, "C4.trc": pulse, "sheet.csv": sheet}))
    assert found["uhf_finding"].tolist() == ["discharge", "unconfirmed"]


def test_probes_become_section_means_and_a_field_that_shows_no_gap(field):
    probes = pd.DataFrame(
        [("A", (9 - point) // 3 + 1, point, t, 20 + point * t / 10) for point in range(1, 10) for t in (0, 10)],
        columns=["Arrester", "Section", "Probe", "Minute", "Oberfläche (°F)"],
    )
    probes["Oberfläche (°F)"] = (32 + 1.8 * probes["Oberfläche (°F)"]).round(2).mask(probes["Probe"] == 5)
    taken = field.intake({"probes.csv": probes}, columns={"temperature_c": "Oberfläche"})
    (row,) = taken.readings.to_dict("records")
    assert [row[f"section_{n}_c"] for n in (1, 2, 3)] == pytest.approx([28, 25, 22])
    assert row["temperature_field_c"].reshape(9, 2)[:, 1] == pytest.approx(np.arange(29, 20, -1))
    assert taken.rejected["source_row"].tolist() == [10, 11]


def test_temperatures_join_the_waveforms_of_their_acquisition(field, waves):
    surface = "arrester,date,Section 1 (°C),Section 2 (°C)\nA,2026-03-01,20.5,21\n"
    (row,) = measured(field.intake({"a.csv": waves(), "sheet.csv": SHEET, "ir.csv": surface})).to_dict("records")
    assert (row["resistive_current_ma"], row["section_2_c"]) == pytest.approx((0.22, 21), rel=0.01)


def test_sections_are_stretched_over_the_window_with_a_missing_one_bridged(field):
    taken = field.intake({"ir.csv": "arrester,T1,T2,T3\nA,20,,26\nB,20,22,\n"})
    three, two = windows.build(taken.readings, measured(taken))[["sections", "temperature"]].values
    assert (three[0], three[1].tolist()) == (3, np.repeat([-3, 0, 3], 15 * 7).tolist())
    assert (two[0], two[1][[0, -1]].tolist()) == (2, [-1, 1])


def test_a_temperature_of_nothing_in_particular_is_not_dropped_in_silence(field):
    taken = field.intake({"survey.csv": "arrester,date,T1,Temp\nA,2026-03-01,22,21\n"})
    assert "a temperature without a section number was not read" in taken.notes[0]


@pytest.mark.parametrize("in_manifest", [True, False])
def test_a_file_that_is_named_as_a_record_is_never_read_as_a_table(field, waves, in_manifest):
    files = {"a.csv": waves().rename(columns={"time_s": "mystery"})}
    if in_manifest:
        taken = field.intake(files, acquisitions=[{"equipment_id": "A", "time": NOON, "current_file": "a.csv"}])
    else:
        taken = field.intake(files | {"sheet.csv": SHEET})
    assert taken.readings["equipment_id"].tolist() == ["A"]
    (reason,) = taken.rejected["reason"]
    assert reason.startswith("the record is no waveform: it needs a column named time")


@pytest.mark.parametrize(
    "header", ["Ir corr (uA)", "Corrected Ir [µA]", "Ir (corr.) (uA)", "Ir_corr_uA", "Resistive current at 20 °C (uA)"]
)
def test_a_meters_corrected_current_and_its_conditions_are_read(field, header):
    survey = f"arrester,date,Temp (F),Line voltage (kV),Ir (uA),{header},I3 (uA)\nA,2026-03-01,95,138,90,60,12\n"
    found = measured(field.intake({"survey.csv": survey})).iloc[0]
    names = ["ambient_c", "voltage_kv", "uncorrected_resistive_ma", "resistive_current_ma", "third_harmonic_ma"]
    assert found[names].tolist() == pytest.approx([35, 138 / 3**0.5, 0.09, 0.06, 0.012])
