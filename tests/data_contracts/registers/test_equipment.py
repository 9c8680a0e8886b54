import pandas as pd
import pytest

from data_contracts.registers import equipment


def test_equipment_as_a_european_spreadsheet_saves_it(tmp_path):
    text = """\
Fleet list;;;;;;
Serial No;Substation;Commissioned;tan_delta_pct;Total current (µA);Rated MVA;Fluid
4417;Süd;1948;0,35;;31,5;ester
t2;007;24.03.1998;;850;n/a;
t2;;;;;1.040,5;
---;;;;;;
"""
    (tmp_path / "equipment.csv").write_bytes(text.encode("cp1252"))
    table = equipment.read_equipment(tmp_path / "equipment.csv", {"004417", "T2"})
    assert table.index.tolist() == ["004417", "T2"]
    assert table["site"].tolist() == ["Süd", "007"]
    assert table["commissioned"].dt.strftime("%F").tolist() == ["1948-01-01", "1998-03-24"]
    assert table.loc["004417", ["tan_delta_pct", "rated_mva", "fluid"]].tolist() == [0.35, 31.5, "ester"]
    assert table.loc["T2", ["total_current_ma", "rated_mva"]].tolist() == [0.85, 1040.5]


@pytest.mark.parametrize("content", [None, "", "equipment_id,site\n"])
def test_the_register_may_be_absent_or_empty(tmp_path, content):
    if content is not None:
        (tmp_path / "equipment.csv").write_text(content)
    table = equipment.read_equipment(tmp_path / "equipment.csv")
    assert table.empty
    assert {"site", "commissioned", "kind", "tank", "fluid", "voltage_kv"} <= {*table}


def test_the_users_own_headers_are_read_and_the_others_named(tmp_path):
    (tmp_path / "equipment.csv").write_text(
        "Transformer,Bushing,Station,Voltage (kV),Importance,Service status,Owner\n"
        "0731,B1,North,400,High,in service,us\n"
        "0731,B2,NORTH,132,3,Scrapped,them\n"
        "0731,B3,South,,urgent,,\n"
    )
    notes = []
    table = equipment.read_equipment(tmp_path / "equipment.csv", log=notes.append)
    assert table["site"].to_dict() == {"B1": "North", "B2": "North", "B3": "South"}
    assert table.loc["B2", ["transformer", "voltage_kv", "state"]].tolist() == ["0731", 132, "Scrapped"]
    assert table["criticality"].dropna().tolist() == [2, 3]
    assert notes == [
        'equipment.csv, row 4: "urgent" is no value of criticality, and is kept as missing.',
        'equipment.csv: shown on the units\' pages, but not read: "Owner".',
    ]


def test_the_register_overrules_the_newest_that_a_laboratory_says(tmp_path):
    (tmp_path / "equipment.csv").write_text("equipment_id,site,state\nA,north,Spare\nC,,To be scrapped\n")
    readings = pd.DataFrame(
        [
            ("A", "2020", "East", "FAILED", 132),
            ("B", "2021", "NORTH", "Removed.", None),
            ("B", "2020", "West", None, 66),
        ],
        columns=["equipment_id", "time", "site", "state", "voltage_kv"],
    )
    measured = equipment.from_readings(readings.assign(time=pd.to_datetime(readings["time"], utc=True)))
    table = equipment.overlay(equipment.read_equipment(tmp_path / "equipment.csv"), measured)
    assert table.loc[["A", "B"], ["site", "voltage_kv"]].to_numpy().tolist() == [["north", 132], ["north", 66]]
    assert table["state_since"][equipment.is_retired(table["state"])].dt.year.to_dict() == {"B": 2021}
