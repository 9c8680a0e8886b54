import io
import os
import subprocess
import sys

import pandas as pd
import pytest
import yaml

from resources.home import Home
from resources.lake.readings import ReadingsView

LAB = "Serial No,Sample Date,Hydrogen,CH4\n0042,2026-01-20,10,2\n0042,2026-02-20,{},3\n"


@pytest.fixture
def export(tmp_path):
    (tmp_path / "export.csv").write_text(LAB.format(52))
    return tmp_path / "export.csv"


def test_check_names_a_nameplate_value_that_is_no_number(user, tmp_path):
    (tmp_path / "equipment.csv").write_text("equipment_id,rated_mva\nT1,40\nT2,\nT3,large\nT4,63\n")
    messages = user.succeed("check", tmp_path / "equipment.csv")
    assert messages.err == 'equipment.csv, row 4: "large" is no value of rated_mva, and is kept as missing.\n'


def test_add_copies_and_writes_what_the_headers_imply(user, export):
    messages = user.succeed("add", export, "--family", "transformer", "--name", "lab")
    folder = user.home / "campaigns/lab"
    assert messages.out == "lab: 2 accepted, 0 repeated, 0 rejected\n"
    assert (folder / "export.csv").read_bytes() == export.read_bytes()
    assert yaml.safe_load((folder / "campaign.yaml").read_text()) == {
        "family": "transformer",
        "columns": {"equipment_id": "Serial No", "time": "Sample Date", "h2_ppm": "Hydrogen", "ch4_ppm": "CH4"},
    }
    rows = pd.read_csv(io.StringIO(user.succeed("check", folder, "--rows").out), dtype=str)
    assert rows[["equipment_id", "h2_ppm", "source_row"]].to_numpy().tolist()[1] == ["0042", "52.0", "3"]
    assert "exists" in user.call("add", export, "--family", "transformer", "--name", "lab").err


def test_add_keeps_what_a_line_of_the_manifest_can_mend(user, export):
    export.write_text("Serial No,Date,H2\n0042,03/04/2026,10\n")
    messages = user.call("add", export, "--family", "transformer", "--name", "lab")
    assert messages.status
    assert "date_order" in messages.err
    with (user.home / "campaigns/lab/campaign.yaml").open("a") as manifest:
        manifest.write("date_order: day_first\n")
    assert "2026-04-03" in user.succeed("check", user.home / "campaigns/lab/export.csv", "--rows").out


def test_add_leaves_nothing_of_a_file_that_cannot_be_read(user, export):
    export.write_bytes(b"PK\x03\x04 cut off")
    assert "No campaign was made" in user.call("add", export, "--family", "transformer", "--name", "lab").err
    assert not list((user.home / "campaigns").iterdir())


def test_add_takes_a_folder_with_its_manifest_and_without_the_home_inside_it(user, export):
    manifest = "# From the Bergen laboratory.\nfamily: transformer\nuse: assess\n"
    (export.parent / "campaign.yaml").write_text(manifest)
    for name in ("first", "second"):
        user.succeed("add", export.parent, "--family", "transformer", "--name", name)
    assert {path.name for path in (user.home / "campaigns/second").iterdir()} == {"campaign.yaml", "export.csv"}
    assert (user.home / "campaigns/second/campaign.yaml").read_text() == manifest


def test_check_writes_nothing_and_prints_no_formula(user, export):
    export.write_text("Asset,H2\n=1+1,5\n")
    assert ",'=1+1," in user.succeed("check", export, "--family", "transformer", "--rows").out
    assert list(export.parent.iterdir()) == [export]


def test_campaigns_that_overlap_count_each_reading_once_and_report_the_change(user):
    user.campaign("a", {"x.csv": LAB.format(52) + "0042,never,1,1\n0042,2026-01-20,10,2\n"}, family="transformer")
    user.campaign("b", {"x.csv": LAB.format(25)}, family="transformer")
    user.run("--select", "key:transformer/raw or key:transformer/readings")
    intake = user.sql("FROM transformer.intake ORDER BY campaign")
    assert intake.loc[0, ["rows_read", "accepted", "repeated", "rejected"]].tolist() == [4, 2, 1, 1]
    assert "2 also in other campaigns (1 corrected)" in intake["message"][1]
    assert "a/x.csv, row 3 is corrected by b/x.csv, row 3: h2_ppm 52 became 25." in intake["notes"][1]
    assert user.sql("SELECT source_row, kept_row, kind FROM transformer.merged").to_numpy().tolist() == [
        [2, 5, "repeated"]
    ]
    published = ReadingsView(Home(user.home).lake, "transformer", pd.Timestamp("2027", tz="UTC"))
    assert published.read(["a", "b"])["h2_ppm"].tolist() == [10, 25]


def test_results_are_utf_8_whatever_the_locale(tmp_path):
    (tmp_path / "lake").mkdir()
    command = [sys.executable, "-m", "pipelines", "--home", tmp_path, "sql", "SELECT chr(1058) AS name"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert printed.decode().split() == ["name", "\N{CYRILLIC CAPITAL LETTER TE}"]
