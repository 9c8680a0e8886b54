"""Units as people write them. Pint converts, but cannot read these: to it `F` is a farad and `MA` a megaampere."""

import re
import unicodedata
from functools import cache

import numpy as np

_SPELLINGS = {
    "degC": "c degc celsius degreec degreesc degreescelsius centigrade gradc oc",
    "degF": "f degf fahrenheit degreef degreesf degreesfahrenheit",
    "K": "k kelvin degk",
    "ppm": "ppm ppmv ppmw ppmv/v μl/l ul/l mg/kg μg/g ug/g",
    "ppb": "ppb nl/l",
    "percent": "% pct percent vol% %vol",
    "permille": "‰ permille",
    "relative_saturation": "%rs %rh %sat rs% rh%",
    "dimensionless": "pu perunit dimensionless",
    "A": "a amp amps ampere amperes",
    "mA": "ma milliamp milliamps",
    "uA": "ua μa microamp microamps",
    "kA": "ka",
    "V": "v volt volts",
    "mV": "mv millivolt millivolts",
    "kV": "kv",
    "pC": "pc",
    "nC": "nc",
    "pF": "pf",
    "nF": "nf",
    "Pa": "pa",
    "hPa": "hpa",
    "kPa": "kpa kpag",
    "MPa": "mpa",
    "bar": "bar barg",
    "mbar": "mbar",
    "psi": "psi psig psia",
    "W": "w",
    "kW": "kw",
    "MW": "mw",
    "MVA": "mva",
    "Mvar": "mvar",
    "Hz": "hz",
    "kHz": "khz",
    "dB": "db",
    "mm": "mm",
    "m/s": "m/s",
    "mg/L": "mg/l",
    "mN/m": "mn/m dyn/cm dynes/cm",
    "year": "years",
}
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_DIFFERENCES = {"degC": "delta_degC", "degF": "delta_degF", "K": "delta_degC", "kelvin": "delta_degC"}
_DEFINED = {"ppb": "nL/L", "permille": "mL/L"}


def spelled(text: str) -> str | None:
    """The unit that `text` spells in any letter case, if it is one that we know."""
    text = unicodedata.normalize("NFKC", text.replace("º", "°").replace("˚", "°")).casefold()
    return _UNITS.get(re.sub(r"^\s*in\s|[\s°._]", "", text))


def converted(values: np.ndarray, unit: str, target: str) -> np.ndarray:
    """`values` in the `target` unit. A target in kelvin is a difference of temperatures."""
    if unit == target:
        return values
    import pint

    if target in ("K", "kelvin") or target.startswith("delta_"):
        unit, target = _DIFFERENCES.get(unit, unit), _DIFFERENCES.get(target, target)
    with np.errstate(over="ignore"):
        # Rounded so that 149 °F is 65 °C and not a hair more, which would matter at a limit.
        return np.round(pint.Quantity(values, _DEFINED.get(unit, unit)).m_as(_DEFINED.get(target, target)), 10)


@cache
def fits(unit: str, target: str) -> bool:
    """Whether a value in `unit` can be given in `target`."""
    if len(unit) > 40 or re.search(r"\d\s*(\*\*|\^)", unit):  # Pint would work out 9**9**9.
        return False
    try:
        converted(np.zeros(1), unit, target)
    except Exception:  # Pint's parser lets through the errors of Python's tokenizer.
        return False
    return True


def explaining(value: float, target: str, bounds: tuple[float, float]) -> list[str]:
    """The units in which `value` would lie within `bounds` of the `target` unit."""
    others = [unit for unit in _SPELLINGS if unit != target and fits(unit, target)]
    return [unit for unit in others if bounds[0] <= converted(np.array([value]), unit, target)[0] <= bounds[1]]
