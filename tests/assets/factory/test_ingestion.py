"""Each file is read once, and nothing that was read vanishes."""

import shutil

import numpy as np
import pandas as pd
import pytest

from data_contracts.ingest import admission
from data_contracts.readers import pieces
from resources.lake.readings import ReadingsView


@pytest.fixture
def parsed(monkeypatch):
    """The name and the number of rows of each file or piece that is parsed."""
    seen, admit = [], admission.admit

    def counted(path, name, *arguments):
        admitted = admit(path, name, *arguments)
        seen.append((name, len(admitted.rows)))
        return admitted

    monkeypatch.setattr(admission, "admit", counted)
    return seen


def intake(plant, campaign="plant"):
    return plant.table("intake").set_index("campaign").loc[campaign]


def counts(plant):
    return plant.table("windows").groupby("equipment_id").size().to_dict()


def test_a_file_is_read_once_and_of_a_grown_one_only_the_new_lines(plant, parsed, small_pieces):
    rows = plant.hourly("A", range(60))
    folder = plant.drop({"a.csv": rows[:200], "b.csv": plant.hourly("B", [0])})
    plant.night()
    assert parsed[:2] == [("a.csv", parsed[0][1]), ("a.csv", 200 - parsed[0][1])], "a large file comes in pieces"
    text = rows.to_csv(index=False)
    for end, expected in ((text.index("2026-02-25") + 4, 20), (len(text), 20)):  # The first ends within a line.
        parsed.clear()
        (folder / "a.csv").write_text(text[:end])
        (folder / "b.csv").touch()
        plant.night()
        assert parsed == [("a.csv", expected)]
    assert plant.table("readings").query("equipment_id == 'A'")["source_row"].tolist() == list(range(2, 242))
    assert intake(plant)["message"] == "244 accepted, 0 repeated, 0 rejected"
    assert len(plant.table("raw")) == 244


@pytest.mark.parametrize("end", ["2026-10-25 00:30", "2026-10-25 01:30", "2026-11-02"])
def test_new_lines_are_read_as_their_file_shows_dates_and_the_repeated_hour(plant, small_pieces, end):
    time = pd.date_range("2026-10-01", "2026-11-04", freq="30min", tz="UTC")
    local = time.tz_convert("Europe/Berlin").strftime("%d/%m/%Y %H:%M")
    rows = pd.DataFrame({"equipment_id": "A", "time": local, "top_oil_c": 50})[-600:]
    pieces.PIECE_BYTES = 10**6
    for shown in (rows[time[-600:] <= pd.Timestamp(end, tz="UTC")], rows):
        plant.drop({"a.csv": shown}, timezone="Europe/Berlin")
        plant.family.asset_defs.clear()
        plant.night()
    assert plant.table("readings")["time"].tolist() == time[-600:].tolist()


def test_a_large_parquet_file_is_read_by_row_groups(plant, parsed, small_pieces):
    rows = plant.hourly("A", range(200))
    rows.to_parquet(plant.drop({}) / "a.parquet", row_group_size=100)
    plant.family.asset_defs.clear()
    plant.night()
    assert len(parsed) > 1
    assert plant.table("readings")["source_row"].tolist() == list(range(1, 801))


def test_a_bad_file_holds_back_no_neighbour_and_keeps_its_earlier_rows(plant):
    plant.drop({"a.csv": plant.hourly("A", [0]), "b.csv": plant.hourly("B", [0])})
    plant.night()
    fahrenheit = plant.hourly("B", [0, 1], oil=140).rename(columns={"top_oil_c": "Oil: temp"})
    plant.drop({"a.csv": plant.hourly("A", [0, 1], oil=115), "b.csv": fahrenheit, "c.csv": "\0" * 99 + "\1" * 99})
    plant.night()
    assert counts(plant) == {"A": 8, "B": 4}
    assert "abnormal" in set(plant.table("assessments").query("equipment_id == 'A'")["status"])
    state, message = intake(plant)[["state", "message"]]
    assert state == "partial"
    assert "plant/c.csv" in message

    (plant.home.root / "campaigns/plant/c.csv").unlink()
    with (plant.home.root / "campaigns/plant/campaign.yaml").open("a") as manifest:
        manifest.write(next(text for text in message.split("`") if text.startswith("overrides")))
    plant.night()
    assert (counts(plant), intake(plant)["state"]) == ({"A": 8, "B": 8}, "accepted")


@pytest.mark.parametrize("oil", [40, 60])
def test_a_month_in_fahrenheit_inside_a_sound_file_counts_as_missing(plant, oil):
    rows = plant.hourly("A", range(90), oil)
    is_wrong = rows.index.to_series().between(122, 241)
    rows["top_oil_c"] = rows["top_oil_c"].mask(is_wrong, rows["top_oil_c"] * 1.8 + 32)
    plant.drop({"a.csv": rows})
    plant.family.asset_defs.clear()
    plant.night()
    assert plant.table("readings")["top_oil_c"].isna().tolist() == is_wrong.tolist()
    assert all(words in intake(plant)["message"] for words in ("top_oil_c of A", "degF", "to 2026-03-0"))


@pytest.mark.parametrize(("before", "after", "days"), [(47, 118, 10), (55, 131, 3), (10, 50, 60)])
def test_neither_an_overload_nor_a_return_to_service_passes_for_fahrenheit(plant, before, after, days):
    plant.drop(
        {"a.csv": pd.concat([plant.hourly("A", range(70), before), plant.hourly("A", range(70, 70 + days), after)])}
    )
    plant.family.asset_defs.clear()
    plant.night()
    assert plant.table("readings")["top_oil_c"].notna().all()


def test_a_rolling_export_keeps_what_it_drops_and_overrules_within_its_span(plant):
    for first in (0, 2, 4):
        rows = plant.hourly("A", range(first, first + 5), oil=50 + 10 * first)
        plant.drop({"export.csv": rows.drop(index=5) if first == 4 else rows})
        plant.night()
    readings = plant.table("readings")
    assert (readings["top_oil_c"] // 10).tolist() == [5] * 8 + [7] * 8 + [9] * 19
    assert "kept/plant/export.csv" in intake(plant)["notes"]
    shutil.rmtree(plant.home.lake.root)
    plant.night()
    pd.testing.assert_frame_equal(plant.table("readings"), readings)
    shutil.rmtree(plant.home.root / "campaigns/plant")
    plant.night()
    plant.drop({"export.csv": rows})
    plant.night()
    assert counts(plant) == {"A": 20}


@pytest.mark.parametrize("gone", ["campaigns", "campaigns/plant", "campaigns/plant/north"])
@pytest.mark.parametrize("is_link", [True, False])
def test_a_share_that_is_gone_for_a_night_withdraws_nothing(plant, tmp_path, gone, is_link):
    (plant.drop({"b.csv": plant.hourly("B", [0])}) / "north").mkdir()
    plant.drop({"north/a.csv": plant.hourly("A", [0])})
    plant.night()
    share = plant.home.root / gone
    share.rename(tmp_path / "share")
    share.symlink_to(tmp_path / "nowhere") if is_link else share.mkdir()
    plant.night()
    assert counts(plant) == {"A": 4, "B": 4}
    assert intake(plant)["state"] != "accepted"
    share.unlink() if is_link else share.rmdir()
    (tmp_path / "share").rename(share)
    plant.night()
    assert intake(plant)["state"] == "accepted"
    shutil.rmtree(plant.home.root / "campaigns/plant/north")
    plant.night()
    assert counts(plant) == {"B": 4}


def test_many_small_files_come_to_lie_in_few_parts(plant):
    plant.family.asset_defs.clear()
    for day in range(12):
        plant.drop({f"{day:02}.csv": plant.hourly("A", [day], every_h=12)})
        plant.night()
    assert len(plant.home.lake.parts("top_oil/raw")) < 6
    assert len(plant.table("raw")) == len(plant.table("readings")) == 24


def test_a_joined_reading_names_the_row_of_each_value(plant):
    rows = plant.hourly("A", [0])
    plant.drop({"a.csv": rows, "b.csv": rows[["equipment_id", "time"]].assign(load_pu=0.5)[2:]})
    plant.drop({"c.csv": rows[3:].assign(ambient_c=9)}, "weather")
    plant.family.asset_defs.clear()
    plant.night()
    view = ReadingsView(plant.home.lake, "top_oil", pd.Timestamp.now("UTC"))
    joined = view.read(view.campaigns).filter(regex="^source_|^campaign").replace({np.nan: None})
    assert [row.dropna().to_dict() for _, row in joined[1:].iterrows()] == [
        {"campaign": "plant", "source_file": "a.csv", "source_row": 3},
        {"campaign": "plant", "source_file": "b.csv", "source_row": 2}
        | {"source_file_of_top_oil_c": "a.csv", "source_row_of_top_oil_c": 4}
        | {"source_rows": "plant/a.csv, row 4; plant/b.csv, row 2"},
        {"campaign": "weather", "source_file": "c.csv", "source_row": 2}
        | {"campaign_of_load_pu": "plant", "source_file_of_load_pu": "b.csv", "source_row_of_load_pu": 3}
        | {"source_rows": "plant/a.csv, row 5; plant/b.csv, row 3; weather/c.csv, row 2"},
    ]
