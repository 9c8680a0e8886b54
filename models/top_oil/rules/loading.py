"""What a held load would do to a unit, and the loads that it can carry. Both start from a row of `thermal_state`."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from models import thermal
from models.errors import NotEnoughData
from models.thermal import ThermalConstants, ThermalState
from models.top_oil.limits import Loading, OilLimits

State = Mapping[str, Any]
DURATIONS_H = (0.5, 4.0, 24.0)
SHORT_TIME_H = 0.5
_LOADS_PU = np.arange(301) / 100
_FAR_BEYOND = 1.25
_POOR_FIT_K = 3.0
# By the names of the transformer family's findings.
_WEAKNESSES = {
    "oil_water": "This unit is wet, and wet paper can give off bubbles below the hot spot's limits.",
    "(h2|ch4|c2h[246]|co2?)_|gas": "This unit is gassing: a fault may grow with the load, within all limits.",
}


class Crossing(NamedTuple):
    """A limit, and the minute at which a held load first passes it; None if it never does."""

    quantity: str
    limit: float
    unit: str
    loading: str
    minute: int | None


def hold(state: State, load_pu: float, hours: float, ambient_c: float) -> pd.DataFrame:
    """For each minute from the last reading: the top oil, the hot spot, and the hours of life used so far."""
    minute = np.arange(max(round(60 * hours), 1) + 1)
    oil, hot_spot = _temperatures(state, np.array(load_pu), ambient_c, minute)
    rate = thermal.ageing_rate(hot_spot, state["is_upgraded"])
    life_h = np.r_[0, (rate[1:] + rate[:-1]).cumsum() / 120]
    return pd.DataFrame({"minute": minute, "top_oil_c": oil, "hot_spot_c": hot_spot, "life_used_h": life_h})


def crossings(state: State, course: pd.DataFrame, load_pu: float, limits: OilLimits) -> list[Crossing]:
    """When the course from `hold` passes each limit."""
    quantities = {
        ("Top oil", "°C", "top_oil_c"): course["top_oil_c"],
        ("Hot spot", "°C", "hot_spot_c"): course["hot_spot_c"],
        ("Current", "p.u.", "current_pu"): pd.Series(abs(load_pu), course.index),
    }
    found = []
    for (quantity, unit, field), values in quantities.items():
        names: dict[float, list[str]] = {}
        for loading in limits.loadings(state["size"], state["equipment_id"]):
            names.setdefault(getattr(loading, field), []).append(loading.name)
        for limit, loadings in names.items():
            past = course["minute"][values > limit]
            found.append(Crossing(quantity, limit, unit, " and ".join(loadings), past.iloc[0] if len(past) else None))
    return found


def cautions(state: State, load_pu: float) -> list[str]:
    """A sentence for each reason to doubt what `hold` says of this load."""
    seen_pu, error_k = state["fitted_up_to_pu"], state["fit_error_k"]
    sentences = {
        "No constants are fitted to this unit, which takes four days of oil, load and ambient temperature. Those of "
        "equipment.csv or the standard stand in, and may be far off.": not state["is_fitted"],
        f"This load is far beyond the {seen_pu:.2f} p.u. that the fit has seen: the result is an extrapolation.": (
            abs(load_pu) > _FAR_BEYOND * seen_pu
        ),
        f"The fit misses this unit's oil by {error_k:.1f} K as a rule.": error_k > _POOR_FIT_K,
        "A cooling warning stands. The result is for the cooling as it is now.": state["is_cooling_impaired"],
        "The oil's sensor is frozen, so the starting temperature may be wrong.": state["is_frozen"],
        "The load at the last reading is unknown, and counts as none.": pd.isna(state["load_pu"]),
        "equipment.csv names no known `cooling` for this unit, so ONAF is assumed.": pd.isna(state["cooling"]),
    }
    return [sentence for sentence, applies in sentences.items() if applies]


def insulation_cautions(findings: pd.DataFrame, equipment_id: str) -> list[str]:
    """A sentence each if the fleet's findings show the unit to be wet, or to be gassing."""
    if findings.empty:
        return []
    is_own = findings["family"].eq("transformer") & findings["equipment_id"].eq(equipment_id)
    found, sentences = findings[is_own & findings["status"].ne("unknown")], []
    for pattern, warning in _WEAKNESSES.items():
        if len(matching := found[found["finding"].str.match(pattern)]):
            sentences.append(f"{warning} {matching['sentence'].iloc[0]}")
    return sentences


def loadability(states: pd.DataFrame, limits: OilLimits) -> pd.DataFrame:
    """The highest loads that each unit can hold for each of `DURATIONS_H`, at the highest ambient of its last day.

    Of a unit that is past a limit, it is the highest load that brings it back within that time.
    """
    is_known = states.reindex(columns=["peak_ambient_c", "load_pu"]).notna().all(axis=1)
    usable = [state for state in states[is_known].to_dict("records") if not state["is_frozen"]]
    if not usable:
        raise NotEnoughData("The load that a unit can carry needs its load and the ambient temperature.")
    rows = []
    for state in usable:
        normal, long_time, short_time = limits.loadings(state["size"], state["equipment_id"])
        for hours in DURATIONS_H:
            # Dense at first, where the hot spot overshoots.
            minutes = np.r_[0, np.geomspace(1, 60 * hours, 40)]
            courses = _temperatures(state, _LOADS_PU[:, None], state["peak_ambient_c"], minutes)
            emergency = short_time if hours <= SHORT_TIME_H else long_time
            carried = *_highest_load(*courses, normal), *_highest_load(*courses, emergency)
            rows.append(
                [state["equipment_id"], state["time"], state["peak_ambient_c"], hours, *carried, state["is_fitted"]]
            )
    loads = "normal_pu", "normal_limit", "emergency_pu", "emergency_limit"
    return pd.DataFrame(rows, columns=["equipment_id", "time", "ambient_c", "hours", *loads, "is_fitted"])


def _highest_load(oil_c: np.ndarray, hot_spot_c: np.ndarray, loading: Loading) -> tuple[float, str]:
    """The highest of `_LOADS_PU` within the limits, or else 0, and the limit that the next would pass.

    The temperatures are shaped (load, minute).
    """

    def keeps(course: np.ndarray, limit: float) -> np.ndarray:
        return (course.max(axis=1) <= np.maximum(course[:, 0], limit)) & (course[:, -1] <= limit)

    within = {
        "hot spot": keeps(hot_spot_c, loading.hot_spot_c),
        "top oil": keeps(oil_c, loading.top_oil_c),
        "current": loading.current_pu >= _LOADS_PU,
    }
    allowed = {name: int(is_within.sum()) for name, is_within in within.items()}
    binding = min(allowed, key=lambda name: allowed[name])
    return float(_LOADS_PU[max(allowed[binding] - 1, 0)]), binding


def _temperatures(
    state: State, load_pu: np.ndarray, ambient_c: float, minutes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    unit = ThermalConstants(**{field.name: state[field.name] for field in fields(ThermalConstants)})
    return thermal.hold_load(
        unit, ThermalState(*(state[name] for name in ThermalState._fields)), load_pu, ambient_c, minutes
    )
