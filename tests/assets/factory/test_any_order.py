"""Any order of appends, corrections, withdrawals and kills gives what one load from nothing does."""

import random
import shutil

import pandas as pd
import pytest

from tests.support.kills import killed_at
from tests.support.plant import Plant, hourly

# These rightly keep traces of how the rows arrived, or of the model of their day.
NOT_COMPARED = {"raw", "intake", "evidence", "scores"}


class Files:
    """A plant's files, which change at random."""

    def __init__(self, plant, seed):
        self.plant, self.random, self.day = plant, random.Random(seed), 8
        self.tables = {("plant", f"{unit}.csv"): hourly(unit, range(8)) for unit in "AB"}
        self.events = ["equipment_id,time,event"]

    def append(self):
        name = self.random.choice(
            [name for name in self.tables if name[1] in ("A.csv", "B.csv")] or [("plant", "A.csv")]
        )
        days, self.day = range(self.day, self.day + self.random.randint(1, 3)), self.day + self.random.randint(1, 4)
        self.tables[name] = pd.concat([self.tables.get(name), hourly(name[1][0], days, self.oil())], ignore_index=True)

    def add_late_rows(self):
        name = self.random.choice(["plant", "copy"]), f"late-{self.random.randrange(1000)}.csv"
        days = self.random.sample(range(-3, self.day), 2)
        self.tables[name] = pd.concat(hourly(unit, days, self.oil(), 12) for unit in self.random.sample("AaBC", 2))

    def correct(self):
        name = self.random.choice(list(self.tables))
        rows = self.tables[name].reset_index(drop=True).astype({"top_oil_c": object})
        row = self.random.choice(rows.index[rows["time"] > rows["time"].min()])
        rows.loc[row, "top_oil_c"] = self.random.choice([95, 40, "Bad Input", None])
        self.tables[name] = rows.drop(index=row) if self.random.random() < 0.3 and len(rows) > 6 else rows

    def withdraw(self):
        if len(self.tables) > 1:
            del self.tables[self.random.choice(list(self.tables))]

    def log_event(self):
        time = hourly("A", [self.random.randrange(self.day)])["time"][1]
        self.events.append(f"{self.random.choice('AB')},{time.isoformat()},sensor_change")

    def pair(self):
        sister = self.random.choice("BC")
        (self.plant.home.root / "equipment.csv").write_text(f"equipment_id,transformer\nA,T1\n{sister},T1\n")

    def oil(self):
        return self.random.choice([50, 60, 88])

    def save(self):
        root = self.plant.home.root
        for path in root.glob("campaigns/*/*.csv"):
            if (path.parent.name, path.name) not in self.tables:
                path.unlink()
        for (campaign, name), rows in self.tables.items():
            self.plant.drop({name: rows}, campaign)
        for folder in root.glob("campaigns/*"):
            if not any(folder.glob("*.csv")):
                shutil.rmtree(folder)
        (root / "events.csv").write_text("\n".join(self.events))


@pytest.mark.parametrize(("family", "seed"), [(None, 0), ("top_oil", 2), ("bushing", 3)])
def test_any_order_of_changes_and_kills_equals_one_load(user, small_parts, small_pieces, tmp_path, family, seed):
    plant = Plant(user, family)
    files = Files(plant, seed)
    changes = [files.append] * 2 + [files.add_late_rows, files.correct, files.withdraw, files.log_event, files.pair]
    files.save()
    for _ in range(3 if family else 5):
        with killed_at(files.random.choice([files.random.randrange(60), 10**6])):
            plant.night()
        for change in files.random.choices(changes, k=3):
            change()
        files.save()
    plant.night()

    anew = Plant(type(user)(tmp_path / "anew"), family)
    shutil.copytree(plant.home.root, anew.home.root, ignore=shutil.ignore_patterns("lake"))
    anew.night()
    tables = {folder.name for folder in (anew.home.lake.root / anew.family.name).iterdir()} - NOT_COMPARED
    assert {"readings", "windows", "assessments", "current_evidence"} <= tables
    for table in sorted(tables):
        pd.testing.assert_frame_equal(plant.table(table), anew.table(table), check_dtype=False, obj=table)
