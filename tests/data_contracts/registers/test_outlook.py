import pandas as pd
import pytest

from data_contracts.errors import InputError
from data_contracts.registers.outlook import read_outlook
from resources.home import Home

HEADER = "site,time,issued,ambient_c\n"


def read(tmp_path, text, **options):
    (tmp_path / "outlook.csv").write_text(text)
    return read_outlook(tmp_path / "outlook.csv", **options)


def test_a_file_as_a_spreadsheet_saves_it(tmp_path):
    text = "Equipment ID;Time;Issued;Air temperature (°F);Loading (%)\nt1;2026-03-02 13:00+01:00;2026-03-01;68,9;85\n"
    row = read(tmp_path, text, known=["T1"]).iloc[0]
    assert (row["equipment_id"], row["time"]) == ("T1", pd.Timestamp("2026-03-02T12:00Z"))
    assert (row["ambient_c"], row["load_pu"]) == pytest.approx((20.5, 0.85))


def test_an_impossible_value_is_missing_and_named(tmp_path):
    notes = []
    table = read(
        tmp_path,
        HEADER + "A,2026-03-02,2026-03-01,-999\nA,2026-03-03,2026-03-01,5\nA,2026-03-04,2026-03-01,6\n",
        log=notes.append,
    )
    assert table["ambient_c"].isna().tolist() == [True, False, False]
    assert notes == ['outlook.csv, row 2: "-999" is no value of ambient_c, and is kept as missing.']


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("site,time,ambient_c\nA,2026-03-02,5\n", "needs a column named issued"),
        ("time,issued,ambient_c\n2026-03-02,2026-03-01,5\n", "equipment_id or site"),
        ("site,time,issued,wind\nA,2026-03-02,2026-03-01,5\n", "ambient_c or load_pu"),
        (HEADER + "A,2026-03-02,2026-03-01,68\n", "another unit"),
        (HEADER + "A,2026-03-02,,5\n", "row 2: issued is needed"),
    ],
)
def test_a_file_that_cannot_be_used_says_why_and_stops_nothing(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
    registers = Home(tmp_path).registers
    assert registers.outlook().empty
    assert message in registers.notes()[0]


def test_no_file_and_an_empty_one_are_no_outlook(tmp_path):
    assert read_outlook(tmp_path / "outlook.csv").empty
    assert read(tmp_path, HEADER).empty


def test_a_site_that_the_register_lacks_is_named(tmp_path):
    (tmp_path / "equipment.csv").write_text("equipment_id,site\nT1,North\n")
    read(tmp_path, HEADER + "NORTH,2026-03-02,2026-03-01,5\nNroth,2026-03-02,2026-03-01,5\n")
    (note,) = Home(tmp_path).registers.notes()
    assert '"Nroth"' in note and "NORTH" not in note
