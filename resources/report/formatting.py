"""Formats names, numbers and times for a page."""

import math
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

_FAMILY_TITLES = {"transformer": "Transformer faults", "arrester": "Surge arrester", "insulator": "Composite insulator"}
_UNITS = {
    **{"c": "°C", "k": "K", "pct": "%", "ppm": "ppm", "pc": "pC", "ma": "mA", "ua": "µA", "kpa": "kPa", "kv": "kV"},
    **{"pu": "p.u.", "h": "h", "s": "s", "ms": "ms", "ns": "ns", "mv": "mV", "hz": "Hz", "db": "dB", "deg": "°"},
    **{"mva": "MVA", "m": "m", "mm/s": "mm/s", "per/cm": "cm⁻¹", "bits": "bits", "points": "points", "days": "days"},
}
_ACRONYMS = "ac auc dc f1 id iec ir lstm mae mape mlp mse oh pd pgae rmse shap snr softs sse thd tpe uhf vmd"
_SPELLINGS = {
    **{"h2": "H₂", "ch4": "CH₄", "c2h6": "C₂H₆", "c2h4": "C₂H₄", "c2h2": "C₂H₂", "co": "CO", "co2": "CO₂"},
    **{"o2": "O₂", "n2": "N₂", "r2": "R²", "pct": "(%)", "sd": "SD", "kpca": "KPCA"},
    **{word: word.upper() for word in _ACRONYMS.split()},
}
_AGES = [(730, 365.25, "years"), (61, 30.44, "months"), (2, 1, "days"), (1 / 24, 1 / 24, "h")]


def family(name: str) -> str:
    """A family's title, such as "Surge arrester"."""
    return _FAMILY_TITLES.get(name) or heading(name)


def heading(name: str) -> str:
    """A column's name in words: `rmse_c` is "RMSE (°C)"."""
    *first, last = parts = re.sub(r"_(mm(?=_s$)|per(?=_cm$))_", r"_\1/", name.removeprefix("is_")).split("_")
    unit = f" ({_UNITS[last]})" if first and last in _UNITS else ""
    text = " ".join(_SPELLINGS.get(part, part) for part in (first if unit else parts))
    text = re.sub(r"(?<=\d)hz\b", " Hz", re.sub(r"\bdelta c\b", "ΔC", text))
    return text[:1].upper() + text[1:] + unit


def is_missing(value: object) -> bool:
    """Whether a cell is empty; a list never is."""
    return not isinstance(value, list | np.ndarray | dict) and bool(pd.isna(value))


def number(value: float) -> str:
    """A number with four significant digits, and every digit before the point."""
    return f"{value:,.0f}" if math.isfinite(value) and 1e3 <= abs(value) < 1e12 else f"{value:z.4g}"


def measure(value: float) -> str:
    """A value or a limit, rounded as the reasons round it: 0.025, 12.5, 3,807."""
    size = abs(value)
    scale = 1000 if size < 1 else 100 if size < 10 else 10 if size < 100 else 1
    return f"{round(value * scale, 0) / scale:z,.15g}"


def percent(share: float) -> str:
    """A chance in whole percent."""
    return "under 1%" if share < 0.005 else f"{share:.0%}"


def evidence(kind: str) -> str:
    """A kind of evidence, as the measurement that one orders."""
    return {"gases": "Gas sample", "oil": "Oil test"}.get(kind) or heading(kind)


def change(row: Mapping[Any, Any]) -> str:
    """A row of `fleet.changes` in words."""
    forms = {"new": "New: {status}", "rose": "Still {status}: {detail}", "left": "Was {previous_status}, {detail}"}
    return forms.get(row["change"], "Now {status}, was {previous_status}").format_map(row)


def cell(value: Any) -> str:
    """Any value as the text of a table's cell."""
    if is_missing(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return number(float(value))
    if isinstance(value, int | np.integer):
        return f"{value:,}" if abs(int(value)) >= 10_000 else str(value)
    if isinstance(value, datetime):
        return moment(value)
    if isinstance(value, dict):
        return "; ".join(f"{heading(name)} {cell(item)}" for name, item in value.items())
    if isinstance(value, list | np.ndarray):
        return f"({', '.join(map(cell, value))})"
    return str(value)


def day(time: Any, zone: str = "UTC") -> str:
    """A date, in a form that no country misreads."""
    return moment(time, zone).partition(",")[0]


def moment(time: Any, zone: str = "UTC") -> str:
    """A date and time in a time zone. A time without a zone is taken as UTC."""
    if pd.isna(time):
        return "undated"
    local = pd.Timestamp(pd.Timestamp(time).asm8, tz="UTC").tz_convert(zone)
    return f"{local.day} {local:%b %Y, %H:%M %Z}"


def when(time: Any, zone: str = "UTC") -> str:
    """The time of a measurement; only its date if it has no time of day."""
    return re.sub(r", 00:00 .*", "", moment(time, zone))


def age(days: float) -> str:
    """A span of days in its natural unit."""
    if math.isnan(days):
        return "undated"
    return next((f"{days / length:.0f} {unit}" for min_days, length, unit in _AGES if days >= min_days), "under 1 h")


def count_noun(count: int, noun: str) -> str:
    """A count with its noun, whose first word takes the plural."""
    first, space, rest = noun.partition(" ")
    return f"{count:,} {first}{'s' * (count != 1)}{space}{rest}"
