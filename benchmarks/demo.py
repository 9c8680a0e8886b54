"""The demo, from the command to the first report, the models' verdicts and the last of the papers' tables.

python -m benchmarks.demo NEW_HOME
"""

import sys
import time
from pathlib import Path

from benchmarks.timing import command

MOMENTS = {"The fleet report is ready": "target 30 s", "The fleet report has the models' verdicts": "no target"}


def main(home):
    start, reached = time.perf_counter(), {}

    def listen(messages):
        for moment in MOMENTS:
            if moment in messages:
                reached.setdefault(moment, time.perf_counter() - start)

    cost = command(home, "demo", listen=listen)
    for moment, target in MOMENTS.items():
        print(f"{moment}: {reached[moment]:.0f} s ({target})")
    print(f"{len(list(home.glob('lake/*/table_*')))} tables: {cost} (target 120 s, 4 GB)")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
