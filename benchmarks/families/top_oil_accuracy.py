"""The served forecaster against the ridge on ETTh1 and ETTh2, with default settings.

GRIDHEALTH_TEST_DATA=FOLDER python -m benchmarks.families.top_oil_accuracy [test]

Without an argument it reads only the first 80% of each series and scores three rolling periods inside it: develop on
those. `test` scores the last 20%, as `gridhealth run` does; docs/top_oil.md counts how often that was looked at.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from models.profile import Profile
from models.top_oil.budgets import SERVING_BUDGETS
from models.top_oil.features import resample, windows
from models.top_oil.features.series import HourlyArrays
from models.top_oil.features.splits import SplitSeries
from models.top_oil.ml import train

ROLLING, TEST = [(5200, 8640), (8640, 11_150), (11_150, 13_936)], [(13_936, 17_420)]


def features(name, hours):
    table = pd.read_csv(Path(os.environ["GRIDHEALTH_TEST_DATA"], "ett", f"{name}.csv"), nrows=hours)
    time = pd.to_datetime(table.pop("date")).dt.tz_localize("Asia/Shanghai").dt.tz_convert("UTC")
    readings = table.rename(columns={"OT": "top_oil_c"}).assign(time=time, equipment_id=name, campaign=name)
    return windows.build(resample.resample_all(readings))


def main(periods):
    stores, budget = (
        {name: features(name, periods[-1][1]) for name in ("ETTh1", "ETTh2")},
        SERVING_BUDGETS[Profile.QUICK],
    )
    rows = {}
    for start, stop in periods:
        units = {name: SplitSeries(HourlyArrays(store[:stop]), start * 7 // 8, start) for name, store in stores.items()}
        fleet = train.refit(train.fit_and_blend(units, budget, 0), units, dict.fromkeys(units, start), budget, 0)
        for name, unit in units.items():
            model, truth = fleet.units[name], unit.series.changes(unit.test)
            changes = model.members_k(unit.series, unit.test, train.members(model))
            changes["served"] = model.blend_k(changes)
            rows[name, start, stop] = {
                member: np.sqrt(np.mean((forecast - truth) ** 2)) for member, forecast in changes.items()
            }
    table = pd.DataFrame(rows).T.sort_index()
    print("RMSE in °C over 1-24 h")
    print(table.assign(pct_under_ridge=100 * (1 - table["served"] / table["ridge"])).round(3).to_string())


if __name__ == "__main__":
    main(TEST if "test" in sys.argv else ROLLING)
