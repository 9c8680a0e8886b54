"""The life of each unit's insulation that its hot spot has used: by the day, and in all."""

import numpy as np
import pandas as pd

from models.top_oil.features import resample
from models.top_oil.limits import OilLimits
from models.top_oil.rules import cooling

_TOTALS = {
    "first_seen": "min",
    "last_seen": "max",
    "seen_h": "sum",
    "life_used_h": "sum",
    "peak_hot_spot_c": "max",
    "minutes_over_limit": "sum",
}


def by_day(hot_spots: pd.DataFrame, limits: OilLimits) -> pd.DataFrame:
    """The totals of each unit and UTC day. Spikes of the oil count toward none."""
    hot_spot, rate, seen_h, is_spike = (
        resample.measured(hot_spots, name) for name in ("hot_spot_c", "ageing_rate", "seen_h", "is_spike")
    )
    hot_spot = np.where(is_spike == 1, np.nan, hot_spot)
    limit_c = {name: limits.loadings("medium", name)[0].hot_spot_c for name in hot_spots["equipment_id"].unique()}
    steps = hot_spots.assign(
        time=hot_spots["time"].dt.floor("D"),
        first_seen=hot_spots["time"],
        last_seen=hot_spots["time"],
        seen_h=seen_h,
        life_used_h=rate * seen_h,
        peak_hot_spot_c=hot_spot,
        minutes_over_limit=60 * seen_h * (hot_spot > hot_spots["equipment_id"].map(limit_c).to_numpy(float)),
    )
    return steps.groupby(["equipment_id", "time"], as_index=False).agg(_TOTALS)


def add_up(rows: pd.DataFrame) -> pd.DataFrame:
    """The totals of each unit, from rows of `by_day` or from such totals."""
    return rows.reindex(columns=["equipment_id", *_TOTALS]).groupby("equipment_id", as_index=False).agg(_TOTALS)


def by_unit(hot_spots: pd.DataFrame, totals: pd.DataFrame, states: pd.DataFrame) -> pd.DataFrame:
    """Each unit's totals, its rates of ageing and its fitted constants. Of `hot_spots`, the last day is enough."""
    table = totals.set_index("equipment_id")
    first, last = (pd.to_datetime(table.pop(name), utc=True) for name in ("first_seen", "last_seen"))
    table.insert(1, "unseen_h", ((last - first) / pd.Timedelta(hours=1) - table["seen_h"]).round(2).clip(lower=0))
    table.insert(3, "mean_ageing_rate", table["life_used_h"] / table["seen_h"])
    day = hot_spots.reindex(columns=["equipment_id", "time", "ageing_rate", "seen_h"])
    day = day[day["time"] > day.groupby("equipment_id")["time"].transform("max") - pd.Timedelta(days=1)]
    sums = day.assign(life_h=day["ageing_rate"] * day["seen_h"]).groupby("equipment_id")[["life_h", "seen_h"]].sum()
    table["last_day_ageing_rate"] = sums["life_h"] / sums["seen_h"]
    fitted = states.reindex(columns=["equipment_id", "fit_error_k", *cooling.FITTED]).dropna(subset="fit_error_k")
    return table.join(fitted.set_index("equipment_id")[list(cooling.FITTED)]).reset_index()
