"""The campaigns of the released home, of format 1, pass into format 2 whole, whatever happens on the way."""

import itertools
import json
import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from tests.support.kills import killed_at
from tests.support.plant import Plant

ARCHIVE = Path(__file__).parents[2] / "releases" / "home-0.1.0.tar.xz"
EXPORT = "campaigns/top-oil-monitors/TX-103.csv"
VALUES = ["equipment_id", "time", "top_oil_c", "load_pu"]


@pytest.fixture
def released(user):
    """The top oil of the released home, and its readings."""
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(user.home, [each for each in archive if "top-oil" in each.name], filter="data")
    plant = Plant(user)
    plant.family.asset_defs.clear()
    return plant, plant.table("readings")[VALUES]


def roll(plant):
    """Let the export drop its first day and gain a later one. Returns the new rows."""
    rows = pd.read_csv(plant.home.root / EXPORT)
    later = rows[-24:].assign(time=pd.to_datetime(rows["time"][-24:]) + pd.Timedelta(days=1))
    pd.concat([rows[24:], later.assign(time=later["time"].map(pd.Timestamp.isoformat))]).to_csv(
        plant.home.root / EXPORT, index=False
    )
    return later


def test_a_kill_at_any_step_loses_no_reading_not_even_one_that_its_file_has_dropped(released, tmp_path):
    plant, readings = released
    later = roll(plant)
    shutil.copytree(plant.home.root, tmp_path / "before")
    for step in itertools.count(1, 5):
        shutil.rmtree(plant.home.root)
        shutil.copytree(tmp_path / "before", plant.home.root)
        has_ended = False
        with killed_at(step):
            plant.night()
            has_ended = True
        pd.testing.assert_frame_equal(plant.table("readings")[VALUES][: len(readings)], readings)
        plant.night()
        pd.testing.assert_frame_equal(plant.table("readings")[VALUES][: len(readings)], readings)
        assert (
            plant.table("intake")["message"].item() == f"{len(readings) + len(later)} accepted, 0 repeated, 0 rejected"
        )
        if has_ended:
            break
    assert step > 9
    footers = [
        pq.read_metadata(path).metadata[b"gridhealth"] for path in plant.home.lake.root.glob("top_oil/readings/*")
    ]
    assert {json.loads(footer)["format"] for footer in footers} == {2}


def test_readings_stand_if_their_file_can_no_longer_be_read(released):
    plant, readings = released
    (plant.home.root / EXPORT).write_text("")
    plant.night()
    pd.testing.assert_frame_equal(plant.table("readings")[VALUES], readings)
    assert plant.table("intake")["state"].item() == "partial"
