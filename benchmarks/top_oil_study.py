"""The top-oil study on ETTh1 at the `full` profile, with fewer trials than the paper's 100, which take hours.

GRIDHEALTH_TEST_DATA=FOLDER python benchmarks/top_oil_study.py NEW_HOME TRIALS
"""

import sys
from dataclasses import replace
from pathlib import Path
from unittest import mock

from timing import timed
from top_oil import add_ett

from models.profile import Profile
from models.top_oil.budgets import STUDY
from pipelines.commands import running


def main(home, trials):
    add_ett(home, ["ETTh1"])
    with mock.patch.dict(STUDY, {Profile.FULL: replace(STUDY[Profile.FULL], trials=trials)}):
        status, cost = timed(lambda: running.run(home, ["top_oil"], True, False, None, Profile.FULL, 0, None))
    print(f"{trials} trials for each search: {cost}. The tables are in {home / 'reports/studies/top_oil.html'}")
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2])))
