"""Any order of appends, corrections, withdrawals and kills gives what one load from nothing does."""

import itertools
import random
import shutil
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest

from tests.support.plant import Plant, hourly

COMPARED = ["readings", "rejected", "merged", "windows", "assessments", "current_evidence", "totals"]


class Killed(BaseException):
    pass


@contextmanager
def killed_at(step):
    """Ends the block just before its `step`th renaming or removal of a file, and lets it change nothing after."""
    steps = itertools.count()

    def guarded(change):
        def guard(path, *arguments, **options):
            if next(steps) >= step:
                raise Killed
            return change(path, *arguments, **options)

        return guard

    with mock.patch.multiple(Path, replace=guarded(Path.replace), unlink=guarded(Path.unlink)), suppress(Killed):
        yield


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


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_changes_and_kills_equals_one_load(plant, small_pieces, tmp_path, seed):
    files = Files(plant, seed)
    changes = [files.append] * 2 + [files.add_late_rows, files.correct, files.withdraw, files.log_event, files.pair]
    files.save()
    for _ in range(6):
        with killed_at(files.random.choice([files.random.randrange(60), 10**6])):
            plant.night()
        for change in files.random.choices(changes, k=2):
            change()
        files.save()
    plant.night()

    anew = Plant(type(plant.user)(tmp_path / "anew"))
    shutil.copytree(plant.home.root, anew.home.root, ignore=shutil.ignore_patterns("lake"))
    anew.night()
    for table in COMPARED:
        pd.testing.assert_frame_equal(plant.table(table), anew.table(table), check_dtype=False, obj=table)
