import numpy as np
import pandas as pd
import pytest

from data_contracts.errors import InputError
from data_contracts.ingest import intake
from data_contracts.spectra import inspection

SPECTRUM = "".join(f"{x},{0.5 * np.exp(-(((x - 1050) / 90) ** 2)):.4f}\n" for x in range(650, 4000, 20))
TWO = "cm-1,root,edge\n" + "".join(f"{line},{line.split(',')[1]}\n" for line in SPECTRUM.split())


@pytest.fixture
def taken(tmp_path):
    def take(files, /, **manifest):
        folder = tmp_path / "lab"
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(content)
        campaign = intake.campaign_from_keys("lab", folder, {"family": "insulator", **manifest})
        return intake.read_and_admit(campaign)

    return take


def test_a_bare_file_is_its_own_equipment_unless_two_would_share_a_name(taken):
    files = {"007.CSV": SPECTRUM, "t1/spot.txt": SPECTRUM, "t2/spot.txt": SPECTRUM, "pair.csv": TWO}
    readings = taken(files).readings
    assert sorted(readings["equipment_id"]) == ["007", "edge", "root", "t1/spot", "t2/spot"]
    assert readings["time"].isna().all()
    assert set(readings["points"]) == {168}


def test_a_sheet_ties_spectra_to_insulators_and_two_of_one_day_stay_two(taken):
    sheet = (
        "File;Insulator;Shed;Sample Date;HC;Hardness;Label;Unaged\n"
        "scans\\A.csv;0041;3;26.11.2026;HC2;82,5;;\n"
        "b;0041;3;26.11.2026;;;Moderate;no\n"
        "pair.csv;0042;1;26.11.2026;;;;yes\n"
    )
    files = {"scans/a.csv": SPECTRUM, "scans/b.csv": SPECTRUM, "pair.csv": TWO, "samples.csv": sheet}
    readings = taken(files, timezone="UTC").readings.fillna({"label": ""})
    assert sorted(
        readings[["equipment_id", "spectrum", "label", "is_reference", "source_row"]].to_numpy().tolist()
    ) == [
        ["0041", "scans/a.csv", "severe", False, 2],
        ["0041", "scans/b.csv", "medium", False, 3],
        ["0042", "pair.csv#edge", "", True, 4],
        ["0042", "pair.csv#root", "", True, 4],
    ]
    assert set(readings["time"]) == {pd.Timestamp("2026-11-26", tz="UTC")}


def test_a_folder_may_stand_for_an_insulator(taken):
    readings = taken(
        {"T1/a.csv": SPECTRUM, "T1/b.csv": SPECTRUM, "T2/a.csv": SPECTRUM}, equipment_id="{folder}"
    ).readings
    assert readings["equipment_id"].tolist() == ["T1", "T1", "T2"]


def test_a_file_that_is_asked_for_may_have_any_ending(taken):
    assert len(taken({"a.ir": SPECTRUM, "b.ir": SPECTRUM}, files=["a.ir"]).readings) == 1


def test_a_sheet_without_insulators_leaves_each_spectrum_its_own(taken):
    readings = taken({"a.csv": SPECTRUM, "b.csv": SPECTRUM, "s.csv": "file,label\na.csv,light\nb.csv,2\n"}).readings
    assert readings[["equipment_id", "label"]].to_numpy().tolist() == [["a", "light"], ["b", "severe"]]


def test_a_table_of_spectra_may_be_its_own_sheet(taken):
    readings = taken({"t.csv": "insulator,I1,I2\nlabel,light,severe\n" + TWO}).readings
    assert readings[["equipment_id", "label"]].to_numpy().tolist() == [["I1", "light"], ["I2", "severe"]]


def test_what_cannot_be_used_is_rejected_with_its_reason_and_the_rest_goes_on(taken, tmp_path):
    (tmp_path / "outside.csv").write_text(SPECTRUM)
    sheet = "file,equipment_id,chalking\n../outside.csv,A,\nx.csv,B,\ngood.csv,C,\ngood.csv,D,\nodd.csv,E,purple\n"
    files = {"1/x.csv": SPECTRUM, "2/x.csv": SPECTRUM, "good.csv": SPECTRUM, "odd.csv": SPECTRUM}
    result = taken({**files, "s.csv": sheet, "cut.spa": "Spectral Data File", "notes.dat": "Measured on Monday."})
    reasons = result.rejected.set_index(["source_file", "source_row"])["reason"]
    assert 'no spectrum "../outside.csv"' in reasons["s.csv", 2]
    assert "could be 1/x.csv or 2/x.csv" in reasons["s.csv", 3]
    assert "later row" in reasons["s.csv", 4]
    assert any('row 6: chalking cannot be "purple"' in note for note in result.notes)
    assert "cut short" in reasons["cut.spa", 1]
    assert "no column of wavenumbers" in reasons["notes.dat", 1]
    assert sorted(result.readings["equipment_id"]) == ["1/x", "2/x", "D", "E"]


def test_a_link_out_of_the_campaign_is_refused(taken, tmp_path):
    (tmp_path / "outside.csv").write_text(SPECTRUM)
    (tmp_path / "lab").mkdir()
    (tmp_path / "lab/link.csv").symlink_to(tmp_path / "outside.csv")
    with pytest.raises(InputError, match="outside lab"):
        taken({"a.csv": SPECTRUM})


def test_a_sheet_that_names_no_spectrum_is_refused(taken):
    with pytest.raises(InputError, match="does not say which spectrum"):
        taken({"a.csv": SPECTRUM, "s.csv": "scan file,equipment_id,label\na.csv,A,light\n".replace("scan file", "x")})


@pytest.mark.parametrize("reference", ["new", "new/*", "N1.csv", "n1", ["*1.csv"]])
def test_the_manifest_names_references_by_folder_file_pattern_or_id(taken, reference):
    readings = taken({"new/n1.csv": SPECTRUM, "old.csv": SPECTRUM}, reference=reference).readings
    assert readings["is_reference"].tolist() == [True, False]


def test_a_reference_that_matches_nothing_is_refused(taken):
    with pytest.raises(InputError, match="`reference: nwe` names no spectrum"):
        taken({"new.csv": SPECTRUM}, reference="nwe")


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        ({"hydrophobicity": "HC3", "hardness_shore_a": 69.9, "gloss": "Glossy"}, "light"),
        ({"hydrophobicity": "HC1", "hardness_shore_a": 70.0}, "medium"),
        ({"hydrophobicity": "hc 3-4"}, "medium"),
        ({"hydrophobicity": "5", "gloss": "lost", "hardness_shore_a": 80.0}, "medium"),
        ({"hydrophobicity": "HC6", "gloss": "reduced"}, "severe"),
        ({"hydrophobicity": "HC2", "chalking": "significant"}, "severe"),
        ({"hardness_shore_a": 80.5}, "severe"),
    ],
)
def test_the_worst_finding_gives_the_class(findings, expected):
    classes, reasons = inspection.ageing_class(pd.DataFrame([findings, {}]))
    assert classes.fillna("").tolist() == [expected, ""]
    assert reasons.isna().all()


def test_an_unknown_word_leaves_the_class_open_unless_it_is_severe_anyway():
    findings = pd.DataFrame({"hydrophobicity": ["HC2", "HC7", "HC2"], "chalking": ["some", "some", "n/a"]})
    assert inspection.ageing_class(findings)[0].fillna("").tolist() == ["", "severe", "light"]
