"""Units as people write them. A library would not do: to pint, `F` is a farad and `MA` a megaampere."""

import math
import re
import unicodedata

import numpy as np

# For each kind of quantity, its units: how many of the first one each makes, and its other spellings.
KINDS: dict[str, dict[str, tuple[float, str]]] = {
    "temperature": {
        "degC": (1, "c celsius degreec degreesc degreecelsius degreescelsius centigrade gradc oc"),
        "degF": (5 / 9, "f fahrenheit degreef degreesf degreefahrenheit degreesfahrenheit"),
        "K": (1, "kelvin degk"),
    },
    "share": {
        "dimensionless": (1, "pu perunit fraction"),
        "percent": (1e-2, "% pct vol% %vol"),
        "permille": (1e-3, "‰"),
        "mg/g": (1e-3, "mgkoh/g mgofkoh/g mgkoh/gr mgkoh/goil mgkoh/gaceite mgkoh/gm mgkohg mgkoh"),
        "ppm": (1e-6, "ppmv ppmw ppmv/v μl/l ul/l mg/kg μg/g ug/g"),
        "ppb": (1e-9, "nl/l μg/kg ug/kg μg/l ug/l ng/g"),
    },
    "current": {
        "A": (1, "amp amps ampere amperes \N{CYRILLIC SMALL LETTER A}"),
        "kA": (1e3, ""),
        "mA": (1e-3, "milliamp milliamps milliampere ма"),
        "uA": (1e-6, "μa microamp microamps microampere мка"),
    },
    "voltage": {"V": (1, "volt volts в"), "kV": (1e3, "kilovolt кв"), "mV": (1e-3, "millivolt millivolts мв")},
    "charge": {"pC": (1, "picocoulomb"), "nC": (1e3, "nanocoulomb")},
    "capacitance": {"pF": (1, ""), "nF": (1e3, ""), "uF": (1e6, "μf")},
    "pressure": {
        "Pa": (1, ""),
        "hPa": (1e2, ""),
        "kPa": (1e3, "kpag"),
        "MPa": (1e6, ""),
        "bar": (1e5, "barg"),
        "mbar": (1e2, ""),
        "psi": (6894.757293168, "psig psia"),
    },
    "power": {"W": (1, ""), "kW": (1e3, ""), "MW": (1e6, "")},
    "frequency": {"Hz": (1, "1/s pps"), "kHz": (1e3, "")},
    "length": {"m": (1, "metre meter"), "cm": (1e-2, ""), "mm": (1e-3, ""), "ft": (0.3048, "feet")},
    "speed": {"m/s": (1, ""), "mm/s": (1e-3, ""), "in/s": (0.0254, "ips")},
    "gradient": {"K/m": (1, "c/m"), "K/cm": (1e2, "c/cm")},
    "resistivity": {
        "ohm m": (1, "ohmm"),
        "ohm cm": (1e-2, "ohmcm"),
        "Mohm m": (1e6, "mohmm"),
        "Gohm cm": (1e7, "gohmcm"),
        "Gohm m": (1e9, "gohmm 109ohmm e9ohmm 1e9ohmm"),
        "Tohm cm": (1e10, "tohmcm 1012ohmcm e12ohmcm 1e12ohmcm ohmcm1012 ohmcme12 1010ohmm"),
        "Tohm m": (1e12, "tohmm 1012ohmm"),
    },
    "tension": {"mN/m": (1, "dyn/cm dyne/cm dynes/cm dina/cm dinas/cm dynescm mnm"), "N/m": (1e3, "")},
    "delay": {"ns": (1, ""), "us": (1e3, "μs")},
    "angle": {"degree": (1, "deg degrees"), "rad": (180 / math.pi, "radian")},
}
# Known so that a header which bears one is taken for another measurement, and not for ours in an unknown unit.
_FOREIGN_UNITS = ("%RS", "%RH", "%sat", "RS%", "RH%", "MVA", "Mvar", "dB", "mg/L", "years")

_KIND_OF = {unit: kind for kind, members in KINDS.items() for unit in members}
_SPELLINGS = {unit.casefold(): unit for unit in (*_KIND_OF, *_FOREIGN_UNITS)}
_SPELLINGS |= {
    word: unit for members in KINDS.values() for unit, (_, words) in members.items() for word in words.split()
}
_FREEZING = {"degF": 32, "K": 273.15}


def parse_unit(text: str) -> str | None:
    """Our spelling of the unit that `text` names, in any letter case; None if it is unknown."""
    text = unicodedata.normalize("NFKC", text.replace("º", "°").replace("˚", "°")).casefold()
    if "ohm" in (text := text.replace("ω", "ohm")):  # As in "x 10^12 Ohm-cm".
        text = re.sub(r"[\W_x]|(?<=ohm)s", "", text)
    return "degree" if text.strip() == "°" else _SPELLINGS.get(re.sub(r"^\s*in\s|[\s°._]", "", text))


def is_convertible(unit: str, target: str) -> bool:
    """Whether a value in `unit` can be converted to `target`."""
    return unit == target or unit in KINDS.get(_KIND_OF.get(target, ""), ())


def convert(values: np.ndarray, unit: str, target: str) -> np.ndarray:
    """`values` converted from `unit` to `target`, which must be convertible."""
    if unit == target:
        return values
    sizes = KINDS[_KIND_OF[target]]
    with np.errstate(over="ignore"):
        exact = (values - _FREEZING.get(unit, 0)) * (sizes[unit][0] / sizes[target][0]) + _FREEZING.get(target, 0)
        return np.round(exact, 10)  # So that 149 °F is 65 °C and not a hair more, which would matter at a limit.


def plausible_units(value: float, target: str, bounds: tuple[float, float]) -> list[str]:
    """The other units in which `value`, once converted to `target`, would lie within `bounds`."""
    others = [unit for unit in _KIND_OF if unit != target and is_convertible(unit, target)]
    return [unit for unit in others if bounds[0] <= convert(np.array([value]), unit, target)[0] <= bounds[1]]
