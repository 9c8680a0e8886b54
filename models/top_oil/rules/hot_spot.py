"""The cooling's health, the winding's hot spot and the ageing of its paper, from oil, load and ambient."""

import numpy as np
import pandas as pd

from models import thermal
from models.errors import NotEnoughData
from models.thermal import ThermalConstants
from models.top_oil.features.series import DAY_H, HourlyArrays
from models.top_oil.limits import OilLimits
from models.top_oil.rules import cooling

_NEW_FIT_EVENTS = ("replacement", "sensor_change")


def by_hour(cleaned: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame, limits: OilLimits) -> pd.DataFrame:
    """A row for each hour of each unit that reports its load. A replacement or a new sensor starts a new fit."""
    loaded = cleaned.reindex(columns=cleaned.columns.union(["load_pu"], sort=False))
    loaded = loaded[loaded["load_pu"].notna().groupby(loaded["equipment_id"]).transform("any")]
    nameplates = equipment.reindex(columns=["hot_spot_gradient_k", "paper"])
    gradients = pd.to_numeric(nameplates["hot_spot_gradient_k"], errors="coerce").dropna()
    upgraded = nameplates.index[nameplates["paper"].astype("str").str.strip().str.lower().isin(["upgraded"])]
    fresh = events[events["event"].isin(_NEW_FIT_EVENTS)]

    tables = []
    for name, unit in loaded.groupby("equipment_id"):
        winding = ThermalConstants(hot_spot_gradient_k=gradients.get(name, ThermalConstants.hot_spot_gradient_k))
        cuts = unit["time"].searchsorted(fresh.loc[fresh["equipment_id"] == name, "time"].array) if len(fresh) else []
        for part in filter(len, np.split(np.arange(len(unit)), cuts)):
            tables.append(_heating_table(HourlyArrays(unit.iloc[part]), winding, name in upgraded, limits))
    if not tables:
        nothing = dict.fromkeys(["expected_c", "excess_k", "hot_spot_c", "ageing_rate", *cooling.FITTED], np.nan)
        return cleaned.iloc[:0][["campaign", "equipment_id", "time"]].assign(**nothing)
    return pd.concat(tables, ignore_index=True)


def ageing(heating: pd.DataFrame) -> pd.DataFrame:
    """For each unit, the life used in the hours that were seen, and the constants last fitted."""
    if heating.empty:
        raise NotEnoughData("Hot spot and ageing need load_pu, or load_mw with rated_mva in equipment.csv.")
    units = heating.groupby("equipment_id")
    table = units.agg(
        seen_h=("ageing_rate", "count"),
        life_used_h=("ageing_rate", "sum"),
        mean_ageing_rate=("ageing_rate", "mean"),
        peak_hot_spot_c=("hot_spot_c", "max"),
    )
    span_h = ((units["time"].max() - units["time"].min()) / pd.Timedelta(hours=1)).round().astype(int) + 1
    table.insert(1, "unseen_h", (span_h - table["seen_h"]).clip(lower=0))
    last_day = units.tail(DAY_H).groupby("equipment_id")["ageing_rate"].mean()
    return table.assign(last_day_ageing_rate=last_day).join(units[list(cooling.FITTED)].last()).reset_index()


def _heating_table(
    series: HourlyArrays, winding: ThermalConstants, is_upgraded: bool, limits: OilLimits
) -> pd.DataFrame:
    constants, expected_c, excess_k = cooling.fit_cooling(series, limits)
    load = series.rows["load_pu"]
    rise = thermal.hot_spot_rise_k(winding, load.ffill().fillna(0).to_numpy(), 60)
    hot_spot_c = np.where(load.notna() & ~series.is_frozen, series.oil_c + rise, np.nan)
    # Only the newest row bears the constants: earlier hours were judged by earlier fits.
    is_newest = np.arange(len(series)) == len(series) - 1
    return pd.DataFrame(
        {
            **{name: series.rows[name] for name in ("campaign", "equipment_id", "time")},
            "expected_c": expected_c,
            "excess_k": excess_k,
            "hot_spot_c": hot_spot_c,
            "ageing_rate": thermal.ageing_rate(hot_spot_c, is_upgraded),
            **{name: np.where(is_newest, getattr(constants, name, np.nan), np.nan) for name in cooling.FITTED},
        }
    )
