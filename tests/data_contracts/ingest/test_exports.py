"""Files in the forms in which laboratories, historians and engineers produce them."""

import datetime
import io
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest

from data_contracts.errors import InputError
from data_contracts.ingest import intake

LABORATORY = """\
Serial No,Tank,Sample Date,Oil Temp (F),H2,CH4,C2H2,CO2,Remarks
000812,MAIN,05/02/2026,140,41,9,<1,"2,730",
000812,LTC,05/02/2026,,760,180,1210,880,
000812,MAIN,19/10/2026,,ND,<0.5,,160,"degassed,
then refilled"
"""
GERMAN = """\
Prüfbericht Gas-in-Öl-Analyse;;;;;
Kunde: Stadtwerke;;Datum:;12.01.2027;;
;;;;;
Seriennummer;Probenahmedatum;H2;CH4;CO2;Bemerkung;
;;µl/l;µl/l;µl/l;;
0042;03.04.2026;12,5;n.n.;3.850;Öl dunkel;
0042;03.05.2026;< 5;1,25;4.100,5;;
Mittelwert;;8,75;1,25;3.975;;
"""
HISTORIAN = """\
Tag,Timestamp,Value
WST.T2.TOPOIL,01-Nov-26 00:30:00,140
WST.T2.TOPOIL,01-Nov-26 01:30:00,149
WST.T2.TOPOIL,01-Nov-26 01:30:00,158
WST.T2.TOPOIL,01-Nov-26 02:12:07,I/O Timeout
WST.T2.AMB,01-Nov-26 00:30:00,-4
WST.T2.AMB,01-Nov-26 02:12:07,-5
WST.T2.FAN,01-Nov-26 00:30:00,On
"""
TAGS = {"WST.{equipment_id}.TOPOIL": {"column": "top_oil_c", "unit": "F"}, "WST.{equipment_id}.AMB": "ambient_c"}


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def cells(table, *names):
    shown = table.assign(time=table["time"].dt.strftime("%Y-%m-%d %H:%M")) if "time" in names else table
    return shown[list(names)].astype(object).replace(np.nan, None).to_numpy().tolist()


def test_a_laboratory_export_keeps_bounds_blanks_serials_and_tanks_apart(admit):
    rows = admit(LABORATORY).readings
    assert cells(rows, "equipment_id", "time", "top_oil_c", "co2_ppm", "source_row") == [
        ["000812", "2026-02-05 00:00", 60, 2730, 2],
        ["000812", "2026-10-19 00:00", None, 160, 4],
        ["000812 LTC", "2026-02-05 00:00", None, 880, 3],
    ]
    assert cells(rows, "h2_ppm", "h2_ppm_is_bound", "c2h2_ppm", "c2h2_ppm_is_bound")[:2] == [
        [41, False, 1, True],
        [None, True, None, False],
    ]


def test_a_german_report_with_titles_units_and_a_mean(admit):
    taken = admit(GERMAN.encode("cp1252"))
    assert cells(taken.readings, "equipment_id", "time", "h2_ppm", "ch4_ppm_is_bound", "co2_ppm", "source_row") == [
        ["0042", "2026-04-03 00:00", 12.5, True, 3850, 6],
        ["0042", "2026-05-03 00:00", 5, False, 4100.5, 7],
    ]
    assert cells(taken.rejected, "source_row", "reason") == [[8, "it sums up other rows"]]


def test_a_historian_export_through_a_tag_map(admit):
    taken = admit(HISTORIAN, "top_oil", timezone="America/New_York", tags=TAGS)
    assert cells(taken.readings, "equipment_id", "time", "top_oil_c", "top_oil_c_text", "ambient_c") == [
        ["T2", "2026-11-01 04:30", 60, None, -4],
        ["T2", "2026-11-01 05:30", 65, None, None],
        ["T2", "2026-11-01 06:30", 70, None, None],
        ["T2", "2026-11-01 07:12", None, "I/O Timeout", -5],
    ]
    assert taken.counts == {"accepted": 6, "repeated": 0, "rejected": 1}


def test_unmapped_tags_are_listed_with_the_line_to_add(refusal):
    message = refusal(HISTORIAN, "top_oil", timezone="UTC")
    assert '"WST.T2.TOPOIL", "WST.T2.AMB"' in message
    assert "`tags:`" in message


def test_a_value_of_bad_quality_is_no_zero(admit):
    export = "TagName,DateTime,Value,Quality\nX,2026-01-01T00:00Z,50,Good\nX,2026-01-01T01:00Z,0,Bad - Comm Failure\n"
    taken = admit(export, "top_oil", tags={"X": {"column": "top_oil_c", "equipment_id": "T1"}})
    assert taken.readings["top_oil_c"].dropna().tolist() == [50]


def test_a_historian_export_with_a_column_for_each_tag(admit):
    export = "Timestamp,WST.T1.TOPOIL,WST.T2.TOPOIL,WST.T2.AMB\n2026-01-01T00:00Z,140,149,3\n2026-01-01T01:00Z,158,,4\n"
    taken = admit(export, "top_oil", tags=TAGS)
    assert cells(taken.readings, "equipment_id", "top_oil_c", "ambient_c", "source_row") == [
        ["T1", 60, None, 2],
        ["T1", 70, None, 3],
        ["T2", 65, 3, 2],
        ["T2", None, 4, 3],
    ]


def test_a_laboratory_system_with_a_row_for_each_gas(admit):
    export = """\
Asset ID,Collection Date,Analyte,Qualifier,Result,Units
TX-9,2026-03-02,Hydrogen,,55,ppm
TX-9,2026-03-02,Acetylene,<,1,ppm
TX-9,2026-03-02,Nitrogen,,6.1,%
TX-9,2026-03-02,Colour,,1.5,
"""
    rows = admit(export).readings
    assert cells(rows, "h2_ppm", "c2h2_ppm", "c2h2_ppm_is_bound", "n2_ppm") == [[55, 1, True, 61000]]


def test_a_report_with_a_column_for_each_sample(admit):
    report = "Serial number,0731,0731\nSample date,2026-01-20,2026-07-21\nHydrogen (H2),10,30\nMethane (CH4),<1,4\n"
    assert cells(admit(report).readings, "equipment_id", "time", "h2_ppm", "ch4_ppm") == [
        ["0731", "2026-01-20 00:00", 10, 1],
        ["0731", "2026-07-21 00:00", 30, 4],
    ]


def test_a_serial_above_the_table_names_the_equipment(admit):
    report = "Oil test history\nSerial No:,0731\n\nDate,H2,CH4\n2026-01-20,10,2\n"
    assert admit(report).readings["equipment_id"].tolist() == ["0731"]


def test_a_data_logger_with_four_rows_of_heading(admit):
    export = """\
"TOA5","North","CR1000","1234"
"TIMESTAMP","RECORD","TopOil_Avg","AirTemp_Avg"
"TS","RN","Deg F","Deg C"
"","","Avg","Avg"
"2026-01-01 00:00:00",0,149,3.5
"2026-01-01 01:00:00",1,"NAN",3
"""
    rows = admit({"north.dat": export}, "top_oil", timezone="UTC", files="north.dat").readings
    assert cells(rows, "top_oil_c", "ambient_c") == [[65, 3.5], [None, 3]]


def test_a_workbook_with_a_sheet_for_each_unit(admit):
    def sheet(h2):
        return [["Gas record"], [], ["Date", "H2", "CO"], [None, "ppm", "ppm"], [datetime.date(2026, 3, 4), h2, 1.234]]

    book = workbook(T1=sheet(10), T2=sheet(20), Limits=[["H2", "CO"], [100, 350]])
    taken = admit({"gases.xlsx": book}, equipment_id="{sheet}")
    assert cells(taken.readings, "equipment_id", "time", "h2_ppm", "co_ppm", "source_file", "source_row") == [
        ["T1", "2026-03-04 00:00", 10, 1.234, "gases.xlsx [T1]", 5],
        ["T2", "2026-03-04 00:00", 20, 1.234, "gases.xlsx [T2]", 5],
    ]
    assert '"Limits"' in "".join(taken.notes)


def test_negatives_as_accounting_systems_write_them(admit):
    rows = admit("H2,Ambient\n,-\n5,(3.5)\n(0.4),2.5-\n").readings
    assert cells(rows, "h2_ppm", "ambient_c") == [[5, -3.5], [None, -2.5]]


def test_thousands_typed_as_text_in_a_workbook(admit):
    rows = admit({"a.xlsx": workbook(S=[["H2", "CO2"], ["12,5", "3.850"]])}).readings
    assert cells(rows, "h2_ppm", "co2_ppm") == [[12.5, 3850]]


def test_a_stated_header_may_end_in_a_phase(admit):
    rows = admit("time,Tan Delta A\n2026-01-01,0.3\n", "bushing", columns={"tan_delta_pct": "Tan Delta A"}).readings
    assert rows["tan_delta_pct"].tolist() == [0.3]


def test_a_column_headed_unit_names_the_equipment(admit):
    rows = admit("unit,date,BDV\nB,2026-01-20,21\nC,2026-01-20,65\n").readings
    assert cells(rows, "equipment_id", "breakdown_kv") == [["B", 21], ["C", 65]]


def test_one_name_at_two_substations(admit, refusal):
    export = "Substation,Transformer,Date,H2\nNorth,T1,2026-01-20,5\nSouth,T1,2026-01-21,900\n"
    assert '`equipment_id: "{Substation} {Transformer}"`' in refusal(export)
    rows = admit(export, equipment_id="{Substation} {Transformer}").readings
    assert rows["equipment_id"].tolist() == ["North T1", "South T1"]
    assert admit(export, equipment_id="{Transformer}").readings["equipment_id"].tolist() == ["T1", "T1"]


def test_a_serial_may_move_to_another_substation(admit):
    assert len(admit("Site,Serial,Date,H2\nNorth,07,2026-01-20,5\nSouth,07,2026-02-20,6\n").readings) == 2


def test_a_laboratorys_marks_hide_no_value(admit):
    rows = admit("Asset,C2H2\nA,410*\nB,38 H\nC,1 U\nD,3 µL/L\n").readings
    assert cells(rows, "c2h2_ppm", "c2h2_ppm_is_bound") == [[410, False], [38, False], [1, True], [3, False]]


def test_a_date_with_a_column_of_hours(admit):
    rows = admit("Date,Hour,OT\n2026-01-20,1,50\n2026-01-20,24,51\n", "top_oil", timezone="UTC").readings
    assert cells(rows, "time") == [["2026-01-20 01:00"], ["2026-01-21 00:00"]]


def test_a_survey_in_microamps(admit):
    survey = "Arrester;Date;Total current [µA];Resistive current [uA]\nSA-1;2026-05-01;850;62,5\n"
    rows = admit(survey.encode("cp1252"), "arrester").readings
    assert cells(rows, "total_current_ma", "resistive_current_ma") == [[0.85, 0.0625]]


def test_files_with_different_columns_join(admit):
    files = {"a.csv": "Asset,Date,H2\nT1,2026-01-20,10\n", "b.csv": "Serial,Sampled,Water\nt1,20 Jan 2026,7\n"}
    taken = admit(files)
    assert cells(taken.readings, "equipment_id", "h2_ppm", "moisture_ppm") == [["T1", 10, 7]]
    assert str(taken) == "2 accepted (joined into 1), 0 repeated, 0 rejected"


def test_the_later_file_stands_and_the_change_is_reported(admit):
    head = "Asset,Date,H2\nT1,2026-01-20,10\n"
    taken = admit(
        {"b.csv": head + "T1,2026-02-20,25\n", "a.csv": head + "T1,2026-02-20,52\n", "c.csv": "Asset,Date,H2"}
    )
    assert taken.readings["h2_ppm"].tolist() == [10, 25]
    assert str(taken) == "2 accepted, 2 repeated (1 corrected), 0 rejected"
    assert "lab/a.csv, row 3 is corrected by lab/b.csv, row 3: h2_ppm 52 became 25." in taken.remarks()


def test_an_unknown_label_hides_no_reading(admit):
    taken = admit("H2,C2H2,label\n900,400,flashover?\n5,0.1,NS\n")
    assert cells(taken.readings, "h2_ppm", "label") == [[900, None], [5, "N"]]
    assert "flashover?" in "".join(taken.notes)


def test_every_doubt_comes_in_one_message(refusal):
    files = {
        "a.csv": "Asset,Date,H2\nT1,03/04/2026,5\n",
        "b.csv": 'Asset,Date,CO2\nT1,2026-04-03 09:30,"1,234"\n',
        "c.csv": "Asset,Date,H2 (ppm/day)\nT1,2026-04-03,5\n",
    }
    message = refusal(files)
    assert 'lab/a.csv, row 2: "Date" 03/04/2026 could be 3 April or 4 March. Add `date_order' in message
    assert 'lab/b.csv, row 2: "CO2" 1,234 could be 1234 or 1.234. Add `decimal' in message
    assert "timezone: Europe/Berlin" in message
    assert 'lab/c.csv, column "H2 (ppm/day)"' in message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Apparat,Date,H2\nT1,2026-01-20,5\nT2,2026-01-21,500\n", 'equipment_id: "Apparat"'),
        ("Feld,Date,H2\nNord,2026-01-20,5\nSüd,2026-01-20,500\n", 'equipment_id: "Feld"'),
        ("Asset,Date,H2\nT1,2026-01-20,5\n,2026-02-20,6\n", "fill_down"),
        ("Asset,Date,H2,H2\nT1,2026-01-20,5,50\n", "could each be h2_ppm"),
        (
            "Asset,Date,H2,CO\nT1,2026-01-20,5,9\nAsset,Date,CO,H2\nT1,2026-02-20,9,5\n",
            '"CO" in row 3 but "H2" in row 1',
        ),
        ("Serial: 1\nDate,H2\n2026-01-20,5\nSerial: 2\nDate,H2\n2026-02-20,9\n", "row 4: another table starts"),
        ("Asset,Date,H2\nT1,20/01/2026,5\nT1,02/21/2026,6\n", "has the day first, but"),
        ('Asset,Date,H2\n"T1,2026-01-20,5\nT1,2026-02-20,6\nT1,2026-03-20,6\n', "is not closed"),
        ("Serial,Date,H2\n1.23457E+11,2026-01-20,5\n", "has rounded"),
        ("Serial,ApprType,Tank,Date,H2\n1,TRN,MAIN,2026-01-20,5\n1,LTC,,2026-01-20,900\n", 'more than one "ApprType"'),
        ("设备名称,H2\n主变,5\n".encode("gb18030"), "encoding: gb18030"),
        ("Asset,Date,H2\n", "has no rows"),
        ("<html><table><tr><td>H2</td></tr></table></html>", "web page"),
    ],
)
def test_a_doubt_is_named(refusal, content, cause):
    assert cause in refusal(content)


def test_one_file_in_fahrenheit_is_caught_among_others(refusal, admit):
    def month(number, level):
        times = pd.date_range(f"2026-0{number}-01", periods=9, freq="h", tz="UTC")
        return pd.DataFrame({"equipment_id": "T1", "time": times, "OT": level + np.arange(9)}).to_csv(index=False)

    files = {"1.csv": month(1, 60), "2.csv": month(2, 140), "3.csv": month(3, 60)}
    assert "lab/2.csv: top_oil_c has a median of 144, which makes no sense in degC" in refusal(files, "top_oil")
    overrides = {"2.csv": {"columns": {"top_oil_c": {"source": "OT", "unit": "degF"}}}}
    assert admit(files, "top_oil", overrides=overrides).readings["top_oil_c"].max() == 68


@pytest.mark.parametrize(
    ("name", "lines", "counts"),
    [
        ("labelled_cases.csv", "", [2258, 0, 1]),
        ("oil_chemistry.csv", "", [470, 0, 0]),
        ("online_monitor.csv", "timezone: UTC", [7918, 0, 6374]),
        ("station_workbook.xlsx", "header_row: 5\nfill_down: true\nswapped_dates: true", [87, 2, 24]),
    ],
)
def test_public_gas_files_load_unedited(real_data, tmp_path, name, lines, counts):
    def taken(lines):
        (tmp_path / "campaign.yaml").write_text(f"family: transformer\n{lines}")
        return intake.read_and_admit(intake.open_campaign(tmp_path))

    shutil.copy(real_data / "dga" / name, tmp_path)
    if lines:
        with pytest.raises(InputError, match=lines.partition(":")[0]):
            taken("")
    assert list(taken(lines).counts.values()) == counts
