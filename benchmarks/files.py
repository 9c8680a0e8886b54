"""`gridhealth check` on 1 MB exports, and on files past each limit: time and peak memory.

python -m benchmarks.files
"""

import gzip
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd

from benchmarks.timing import command

GASES = ["H2", "CH4", "C2H6", "C2H4", "C2H2", "CO", "CO2", "O2", "N2"]


def laboratory(rows):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.lognormal(3, 2, (rows, len(GASES))).round(1), columns=GASES)
    table = table.astype(object).mask(table < 1, "<1")
    table.insert(0, "Oil Temp (F)", random.integers(100, 160, rows))
    table.insert(0, "Sample Date", pd.Timestamp("2005") + pd.to_timedelta(random.integers(7000, size=rows), "D"))
    table.insert(0, "Serial No", [f"{number:06}" for number in random.integers(900, size=rows)])
    return table


def exports(folder):
    laboratory(16_000).to_csv(folder / "laboratory.csv", sep=";", decimal=",", date_format="%d/%m/%Y", index=False)
    laboratory(16_000).to_excel(folder / "laboratory.xlsx", index=False)
    clocks = pd.date_range("2026", periods=12_000, freq="47min", tz="Europe/Berlin").strftime("%d-%b-%y %H:%M:%S")
    rows = (f"T1,{gas},{clock},{n % 97 / 3:.9f}\n" for gas in GASES[:2] for n, clock in enumerate(clocks))
    (folder / "historian.csv").write_text("Asset,Tag,Timestamp,Value\n" + "".join(rows))


def oversized(folder):
    with (folder / "size.csv").open("wb") as file:
        file.truncate(2_100_000_000)
    (folder / "packing.csv.gz").write_bytes(gzip.compress(b"1,1\n" * 2_000_000) * 500)
    (folder / "columns.csv").write_text(("H2" + ",1" * 100_000 + "\n") * 50)
    (folder / "rows.csv").write_text("H2\n" + "1\n" * 51_000_000)
    book = openpyxl.Workbook()
    book.active["A1"], book.active["ZZ1048576"] = "H2", 1
    book.save(folder / "cells.xlsx")


def check(path, target):
    options = ["--family", "transformer", "--timezone", "Europe/Berlin"]
    cost = command(path.parent, "check", path, *options, may_fail=True)
    print(f"{path.name}, {path.stat().st_size / 1e6:,.1f} MB: {cost}; target {target}")
    print(f"    {cost.messages.splitlines()[-1][:110]}")


if __name__ == "__main__":
    for write, target in ((exports, "4 s"), (oversized, "5 s and 1 GB")):
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder))
            for path in sorted(Path(folder).iterdir()):
                check(path, target)
