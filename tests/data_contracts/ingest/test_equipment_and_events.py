import pandas as pd
import pytest

from data_contracts.errors import InputError
from data_contracts.ingest import equipment_and_events


def test_equipment_as_a_european_spreadsheet_saves_it(tmp_path):
    text = """\
Fleet list;;;;;;
Serial No;Substation;Commissioned;tan_delta_pct;Total current (µA);Rated MVA;Fluid
4417;Süd;1948;0,35;;31,5;ester
t2;007;24.03.1998;;850;n/a;
t2;;;;;40;
"""
    (tmp_path / "equipment.csv").write_bytes(text.encode("cp1252"))
    table = equipment_and_events.read_equipment(tmp_path / "equipment.csv", {"004417", "T2"})
    assert table.index.tolist() == ["004417", "T2"]
    assert table["site"].tolist() == ["Süd", "007"]
    assert table["commissioned"].dt.strftime("%F").tolist() == ["1948-01-01", "1998-03-24"]
    assert table.loc["004417", ["tan_delta_pct", "rated_mva", "fluid"]].tolist() == [0.35, 31.5, "ester"]
    assert table.loc["T2", ["total_current_ma", "rated_mva"]].tolist() == [0.85, 40]


@pytest.mark.parametrize("content", [None, "", "equipment_id,time,event\n"])
def test_a_register_may_be_absent_or_empty(tmp_path, content):
    if content is not None:
        (tmp_path / "r.csv").write_text(content)
    assert equipment_and_events.read_events(tmp_path / "r.csv").columns.tolist() == ["equipment_id", "event", "time"]
    assert equipment_and_events.read_equipment(tmp_path / "r.csv").columns.tolist() == ["site", "commissioned"]


def test_events_in_ordinary_words(tmp_path):
    (tmp_path / "events.csv").write_text("Asset;Date;Event\nT1;24/03/2026;Degassing\nT1;1 Feb 2026;Sensor change\n")
    events = equipment_and_events.read_events(tmp_path / "events.csv")
    assert events["event"].tolist() == ["sensor_change", "oil_processing"]
    assert events["time"].tolist() == [pd.Timestamp("2026-02-01", tz="UTC"), pd.Timestamp("2026-03-24", tz="UTC")]


def test_every_fault_of_the_events_is_named(tmp_path):
    (tmp_path / "events.csv").write_text("equipment_id,time,event\nT1,03/04/2026,replacment\n,2026-01-01,replaced\n")
    with pytest.raises(InputError) as refused:
        equipment_and_events.read_events(tmp_path / "events.csv")
    assert refused.value.problems[0] == 'events.csv, row 3: "equipment_id" is blank.'
    assert "Did you mean `replacement`?" in refused.value.problems[1]
    assert "could be 3 April or 4 March. Write dates as 2026-03-31" in refused.value.problems[2]
