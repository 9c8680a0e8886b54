"""One CSV file of bushing readings, through the command line, to the feature store: time and peak memory.

python -m benchmarks.families.bushing_scale [ROWS]     (ten million by default; needs about 3 GB of disk)
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from benchmarks.timing import command
from models.bushing import simulator

ROWS_A_BUSHING = 250_000
STAGES = " or ".join(f"key:bushing/{stage}" for stage in ("raw", "readings", "cleaned", "windows"))


def write_campaign(folder, rows):
    folder.mkdir(parents=True)
    (folder / "campaign.yaml").write_text("family: bushing\norigin: simulated\ntimezone: UTC\n")
    random, defects = np.random.default_rng(0), list(simulator.DEFECTS.values())
    with (folder / "monitors.csv").open("wb") as file:
        for number, first in enumerate(range(0, rows, ROWS_A_BUSHING)):
            hours = min(ROWS_A_BUSHING, rows - first) / 360
            unit = simulator.specimen(pd.Timestamp("2026-01-01"), hours, defects[number % len(defects)], random)
            unit = unit.astype({"time": "datetime64[s]"}).assign(equipment_id=f"B{number:03}")
            options = pyarrow.csv.WriteOptions(include_header=not number, quoting_style="none")
            pyarrow.csv.write_csv(pa.Table.from_pandas(unit), file, options)
    return (folder / "monitors.csv").stat().st_size


def main(rows):
    with tempfile.TemporaryDirectory() as home:
        size = write_campaign(Path(home, "campaigns", "monitors"), rows)
        cost = command(home, "run", "--select", STAGES)
        parts = list(Path(home, "lake", "bushing", "windows").glob("*.parquet"))
        stored = sum(pyarrow.parquet.read_metadata(part).num_rows for part in parts)
        store_size = sum(part.stat().st_size for part in parts)
    print(
        f"{rows:,} rows, {size / 1e6:,.0f} MB of CSV, to {stored:,} rows, {store_size / 1e6:,.0f} MB of feature store:"
    )
    print(f"{cost}. Target for ten million rows: 60 s and 3 GB.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
