"""Offline tests as test sets export them and as engineers keep them, read with no mapping."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_contracts.bushing import headings

VALUES = ["tan_delta_pct", "capacitance_pf", "c2_tan_delta_pct", "c2_capacitance_pf"]
EXPECTED = [[0.33, 287, 0.41, 905], [0.62, 301, 2.7, 911]]
ROW_FOR_EACH_TEST = """Transformer,Bushing,Date,Test,Tan Delta (%),Capacitance (pF)
T4,X1,2025-09-17,C1,0.33,287
T4,X1,2025-09-17,C2,0.41,905
T4,X1,2025-09-17,Hot collar,3.1,12
T4,X2,2025-09-17,C2,2.7,911
T4,X2,2025-09-17,C1,0.62,301
"""
SIDE_BY_SIDE = """Serie;Fecha;X1 C1 FP %;X2 C1 FP %;X1 C1 pF;X2 C1 pF;X3 C1 pF;X1 C2 %;X2 C2 %;X1 C2 nF;X2 C2 nF
T4;17/09/2025;0,33;0,62;287;301;0;0,41;2,7;0,905;0,911
"""
BLOCKS = """Substation:,East,,Transformer:,T4
Test Date:,2025-09-17
Overall tests
Insulation,Test kV,mA,%PF,Cap (pF)
CH,10,9.1,0.25,2410
Bushings C1
Position,kV,% PF meas,Cap (pF),Watts
X1,10,0.33,287,0.03
X2,10,0.62,301,0.07
X0
Bushings C2,,Tested by,Ann
POSITION,CAP (PF),% PF MEAS
X1,905,0.41
Rain began
X2,911,2.7
Terminal,kV,Watts
X1,10,0.02
"""
STACKED_HEADERS = """,,C1,,,,C2,,,
Transformer,Date,%,,pF,,%,,pF,
,,X1,X2,X1,X2,X1,X2,X1,X2
T4,2025-09-17,0.33,0.62,287,301,0.41,2.7,905,911
"""
TEST_MODES = """Transformer,Terminal,Date,Test mode,Frequency,DF meas,Cap. meas
T4,X1,2025-09-17,UST-A,60 Hz,0.33 %,287 pF
T4,X1,2025-09-17,UST-A,15 Hz,0.9 %,288 pF
T4,X1,2025-09-17,GSTg-A,60 Hz,0.41 %,905 pF
T4,X2,2025-09-17,UST-A,60 Hz,0.62 %,301 pF
T4,X2,2025-09-17,GST-guard,60 Hz,2.7 %,0.911 nF
"""


@pytest.fixture
def read(admit):
    return lambda files, **manifest: admit(files, family="bushing", **manifest).readings


@pytest.mark.parametrize(
    "sheet", [ROW_FOR_EACH_TEST, SIDE_BY_SIDE, BLOCKS, STACKED_HEADERS, STACKED_HEADERS.upper(), TEST_MODES]
)
def test_every_layout_gives_the_same_readings(read, sheet):
    readings = read(sheet)
    assert readings["equipment_id"].tolist() == ["T4-X1", "T4-X2"]
    assert readings[VALUES].to_numpy() == pytest.approx(np.array(EXPECTED))
    assert set(readings["time"].dt.strftime("%F")) == {"2025-09-17"}
    assert readings["is_offline"].all()
    assert set(readings["transformer"]) == {"T4"}


def test_a_workbook_with_merged_headers_is_told_from_its_other_sheets(read):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes", "Date"])
    sheet = book.create_sheet("Bushings")
    for line in STACKED_HEADERS.splitlines():
        sheet.append(line.split(","))
    for cells in ("A2:A3", "B2:B3", "C1:F1", "G1:J1"):
        sheet.merge_cells(cells)
    book.save(saved)
    assert read({"a.xlsx": saved.getvalue()})[VALUES].to_numpy() == pytest.approx(np.array(EXPECTED))


def test_rows_in_blocks_keep_their_numbers_and_other_tests_are_rejected(admit):
    intake = admit(BLOCKS, family="bushing")
    assert intake.readings["source_row"].tolist() == [13, 15]
    assert intake.rejected[["source_row", "reason"]].values.tolist() == [
        [5, '"Overall tests" is no test of C1 or C2'],
        [17, "it is of another test"],
    ]


def test_a_bushing_keeps_its_own_serial_number_with_its_nameplate_and_corrected_values(read):
    sheet = "Transformer,Bushing,Serial No,Test Date,Temp (F),C1 %PF,C1 %PF Corr,PF Corr Factor,NP C1 %PF,NP C1 Cap\n"
    row = read(sheet + "T4,H2,0071,2025-09-17,95,0.4,0.36,0.9,0.27,300\n").iloc[0]
    assert row[["equipment_id", "transformer", "phase"]].tolist() == ["0071", "T4", "H2"]
    names = ["tan_delta_pct", "corrected_tan_delta_pct", "nameplate_tan_delta_pct", "nameplate_capacitance_pf"]
    assert row[[*names, "test_temp_c"]].tolist() == [0.4, 0.36, 0.27, 300, 35]


@given(
    st.sampled_from(["C1", "C2"]),
    st.sampled_from(["H1", "H2", "X0", "Y2", "1U"]),
    st.sampled_from([("%", "tan_delta_pct"), ("tan δ", "tan_delta_pct"), ("%PF", "tan_delta_pct")])
    | st.sampled_from([("pF", "capacitance_pf"), ("CAP (PF)", "capacitance_pf")]),
    st.permutations(range(3)),
    st.sampled_from([" ", "_", " - "]),
)
def test_the_words_of_a_header_come_in_any_order(insulation, position, quantity, order, gap):
    words = [insulation, position, quantity[0]]
    heading = headings.read_heading(gap.join(words[at] for at in order))
    assert (heading.name, heading.position) == ("c2_" * (insulation == "C2") + quantity[1], position)


def test_positions_are_never_gases_and_gases_never_positions(read, refusal):
    wide = read("Serial,Date,C2 H1 %,C2 H2 %,C2H2 (ppm),H2 (ppm)\nT4,2025-09-17,0.3,0.4,1,25\n")
    assert wide[["c2_tan_delta_pct", "c2h2_ppm", "h2_ppm"]].values.tolist() == [[0.3, 1, 25], [0.4, 1, 25]]
    assert read("Bushing,Date,H2,C2H2\nB1,2025-09-17,25,1\n")[["h2_ppm", "c2h2_ppm"]].values.tolist() == [[25, 1]]
    assert "looks like a bushing's position" in refusal("Serial,Date,H1,H2\nT4,2025-09-17,0.3,0.4\n", family="bushing")


def test_a_unit_stated_for_one_position_holds_for_all(read):
    sheet = "Serial,Date,DF H1,DF H2\nT4,2025-09-17,0.003,0.004\n"
    readings = read(sheet, columns={"tan_delta_pct": {"source": "DF H1", "unit": "fraction"}})
    assert readings["tan_delta_pct"].tolist() == [0.3, 0.4]


def test_a_monitor_with_positions_in_its_headers(read):
    rows = "".join(f"T4,2025-09-17T0{hour}:00Z,0.3,0.4,5,60\n" for hour in range(8))
    readings = read("Transformer,Time,Tan delta H1,Tan delta H2,H1 PD (pC),H2 PD (pC)\n" + rows)
    assert readings.groupby("equipment_id")["pd_pc"].mean().to_dict() == {"T4-H1": 5, "T4-H2": 60}
    assert not readings["is_offline"].any()


def test_a_table_with_a_row_for_each_value(read):
    rows = "T4,2025-09-17,Tan delta H1,1.2\nT4,2025-09-17,Tan delta H2,0.3\n"
    readings = read("Transformer,Date,Parameter,Value\n" + rows)
    assert readings[["equipment_id", "tan_delta_pct"]].values.tolist() == [["T4-H1", 1.2], ["T4-H2", 0.3]]
    rows = "B1,2025-09-17,Leakage current,8.6\nB1,2025-09-17,Tan delta,0.3\n"
    readings = read("Bushing,Date,Measurement,Value\n" + rows, columns={"tag": "Measurement"})
    assert readings[["tap_current_ma", "tan_delta_pct"]].values.tolist() == [[8.6, 0.3]]


def series(name, times, tan_delta=0.3):
    return "".join(f"{name},{pd.Timestamp(time):%FT%TZ},{tan_delta}\n" for time in times)


def test_tests_are_told_from_a_monitor_by_their_spacing(read):
    header, hours = "Bushing,Time,Tan delta\n", pd.date_range("2025", periods=30, freq="h")
    tests = series("YEARS", ["1974-05-02", "2019", "2025"]) + series("RETEST", ["2025-01-01", "2025-01-03"])
    files = {
        "tests.csv": header + tests + series("ONCE", ["2020"]) + series("TWICE", ["2015", "2020"]),
        "monitors.csv": header + series("HOURLY", ["1970-01-02", *hours]) + series("NEW", hours[:1]),
        "lone.csv": header + series("LONE", ["2025"]),
    }
    units = read(files).groupby("equipment_id").agg({"is_offline": "all", "is_lone": "all", "time": "min"})
    assert set(units.index[units["is_offline"]]) == {"YEARS", "RETEST", "ONCE", "TWICE"}
    assert set(units.index[units["is_lone"]]) == {"LONE"}
    assert units["time"].dt.year[["YEARS", "HOURLY"]].tolist() == [1974, 2025]
    assert not read({"tests.csv": files["tests.csv"]}, offline=False)["is_offline"].any()


def test_a_zero_is_no_test_and_an_empty_row_is_rejected_once(admit):
    sheet = "Serial,Date,H1 %,H2 %,H1 pF,H2 pF\nT4,2012-01-01,0,0,0,0\nT4,2019-01-01,0.3,0,0,\nT4,2025-01-01,,,,\n"
    intake = admit(sheet, family="bushing")
    assert intake.readings[["equipment_id", "source_row"]].values.tolist() == [["T4-H1", 3]]
    assert intake.readings["capacitance_pf"].isna().all()
    assert intake.rejected[["source_row", "reason"]].values.tolist() == [[2, "no value"], [4, "no value"]]
