"""What an outlook is worth to the served forecast, on simulated transformers, against the ridge.

python -m benchmarks.families.top_oil_outlook [SEED]

Each line has three transformers of its own and 240 days. The ambient outlook misses by 1.5 K, and the planned load by
0.02 p.u. Develop with any seed but 0, whose figures docs/top_oil.md gives.
"""

import sys

import numpy as np
import pandas as pd

from models.profile import Profile
from models.top_oil import serving, simulator
from models.top_oil.features import resample, windows
from models.top_oil.features.outlook import Outlooks

UNITS, DAYS = 3, 240


def cases(readings, random):
    """The readings and the outlook of each case."""
    weather, plan = simulator.outlook(readings, random), simulator.outlook(readings, random, "load_pu", 0.02)
    both = weather.assign(load_pu=plan["load_pu"])
    return {
        "weather": (readings, weather),
        "weather, its errors independent by the hour": (readings, simulator.outlook(readings, random, memory_h=0.01)),
        "weather, no ambient sensor": (readings.drop(columns="ambient_c"), weather),
        "weather and load": (readings, both),
        "both, only in the test period": (readings, both[both["issued"] > readings["time"].quantile(0.8)]),
        "weather off by 10 K": (readings, simulator.outlook(readings, random, miss=10)),
    }


def main(seed):
    random, hours = np.random.default_rng(seed), pd.date_range("2026-01-01", periods=24 * DAYS, freq="h", tz="UTC")
    readings, outlooks = [], []
    for number in range(UNITS):
        for case, (rows, outlook) in cases(simulator.transformer(hours, random), random).items():
            readings.append(rows.assign(equipment_id=f"{case}/{number}", campaign="c"))
            outlooks.append(outlook.assign(equipment_id=f"{case}/{number}", site=""))
    store = windows.build(resample.resample_all(pd.concat(readings, ignore_index=True)))
    known = Outlooks(pd.concat(outlooks, ignore_index=True), pd.DataFrame({"site": []}))
    scores = serving.train_candidate(store, Profile.QUICK, seed, known).tables["backtest_scores"]
    scores = scores.assign(case=scores["equipment_id"].str.split("/").str[0], mse=scores["rmse_c"] ** 2)
    table = scores.pivot_table("mse", "case", "model")[["ridge", "without_outlook", "served"]] ** 0.5
    served = scores[scores["model"] == "served"].groupby("case")[["coverage", "width_k"]].mean()
    print("RMSE in °C over 1-24 h (target: 25% under the ridge)")
    print(table.assign(pct_under_ridge=100 * (1 - table["served"] / table["ridge"])).join(served).round(3).to_string())


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
