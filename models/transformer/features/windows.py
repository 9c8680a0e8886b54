"""From readings at six different rates to one row for each step of diagnosis: the feature store."""

import numpy as np
import pandas as pd

from models import outliers, runs
from models.transformer import gases
from models.transformer.gases import GASES, KEY_GASES
from models.transformer.history import FRESH_DAYS

SOURCES = {
    "gases": GASES,
    "infrared": ["ir_max_c", "ir_mean_c", "ir_gradient_k_m"],
    "discharge": ["pd_pc", "pd_rate_hz", "pd_phase_deg"],
    "vibration": ["vibration_100hz_mm_s", "vibration_200hz_mm_s"],
    "oil": ["breakdown_kv", "moisture_ppm", "acidity_mg_g"],
    "operation": ["load_pu", "top_oil_c", "ambient_c", "cooling_stage"],
}
FEATURES = [name for names in SOURCES.values() for name in names]
_IDENTITY = ["campaign", "equipment_id", "time"]
_TRUTH_COLUMNS = {"label": "str", "known_location": "str", "known_severity": "float"}
_OIL_DAYS, _SPIKE_GAP_DAYS = 548, 1.5
_SPIKE, _SPIKE_FLOOR_PPM = outliers.SpikeRule(jump=np.log(2)), 5


def clean(readings: pd.DataFrame) -> pd.DataFrame:
    """Every source's columns, with a bound at half its value, and `is_spike` on sudden gas readings.

    A spike is twice or half both of the two readings before it, where they come daily or faster. It is flagged and
    kept: an arc begins the same way.
    """
    rows = readings.reindex(columns=[*_IDENTITY, *_TRUTH_COLUMNS, *FEATURES, "ir_pixels"])
    rows = rows.astype(_TRUTH_COLUMNS | dict.fromkeys(FEATURES, "float") | {"ir_pixels": "object"})
    rows["ir_pixels"] = rows["ir_pixels"].where(rows["ir_pixels"].notna(), None)
    rows[GASES] = gases.from_readings(readings).midpoint
    is_sample, is_spike = gases.is_sample(readings), np.zeros(len(rows), dtype=bool)
    if len(samples := readings[is_sample]):
        days = runs.days_of(samples["time"])
        is_first = ~(days - runs.previous(days, runs.unit_numbers(samples)) <= _SPIKE_GAP_DAYS)
        levels = np.log(rows.loc[is_sample, GASES].to_numpy() + _SPIKE_FLOOR_PPM).T
        by_gas = [outliers.find_spikes(level, _SPIKE, is_first | np.isnan(level)).is_suspect for level in levels]
        is_spike[is_sample] = np.any(by_gas, axis=0)
    return rows.assign(is_spike=is_spike)


def build(cleaned: pd.DataFrame, samples: pd.DataFrame | None = None) -> pd.DataFrame:
    """A row for each day's last gas sample, and for each labelled one.

    The faster sources are averaged over the days since the step before, a week at most. Oil quality is the
    newest known. A window is a row and those before it, so that nothing later than its time enters.

    Args:
        samples: The oil tests of the whole history, where `cleaned` is only a stretch of it.
    """
    unit, days = runs.unit_numbers(cleaned), runs.days_of(cleaned["time"])
    with_gas = np.flatnonzero(cleaned[GASES].notna().any(axis=1))
    ends_day = np.diff(runs.run_numbers(unit[with_gas], np.floor(days[with_gas])), append=-1) != 0
    chosen = with_gas[ends_day | cleaned["label"].notna().to_numpy()[with_gas]]
    store = cleaned.iloc[chosen].drop(columns="is_spike").reset_index(drop=True)
    if store.empty:
        return store
    step = np.minimum(np.searchsorted(chosen, np.arange(len(cleaned))), len(chosen) - 1)
    ahead = np.nan_to_num(days[chosen[step]] - days)
    counts = (unit[chosen[step]] == unit) & (ahead >= 0) & (ahead <= FRESH_DAYS)
    fast = [name for name in FEATURES if name not in GASES + SOURCES["oil"]]
    since = cleaned[counts].groupby(step[counts])
    store[fast] = since[fast].mean()
    store["ir_pixels"] = since["ir_pixels"].last()
    store[SOURCES["oil"]] = runs.ffill_within(gases.to_array(cleaned, SOURCES["oil"]), unit, days, FRESH_DAYS)[chosen]
    tests = cleaned if samples is None else samples
    for name in tests.columns.intersection(SOURCES["oil"]):
        store[name] = store[name].fillna(runs.newest_before(store, tests, name, _OIL_DAYS))
    return store


def is_multi_source(store: pd.DataFrame) -> np.ndarray:
    """Whether a dated step has, beside the five gases, a source that watches the fault itself."""
    watching = store[SOURCES["infrared"] + SOURCES["discharge"] + SOURCES["vibration"]].notna().any(axis=1)
    return (store["time"].notna() & store[KEY_GASES].notna().all(axis=1) & watching).to_numpy()
