"""The twelve candidate indicators, and the four levels of insulation."""

from typing import NamedTuple


class Indicator(NamedTuple):
    """A measured quantity as an engineer names it.

    Attributes:
        jump: The least step between readings that can be a spike, in `unit`.
    """

    title: str
    unit: str
    jump: float


INDICATORS = {
    "pd_pc": Indicator("partial discharge", "pC", 40),
    "tan_delta_pct": Indicator("tan delta", "%", 0.1),
    "delta_c_pct": Indicator("capacitance change", "%", 1),
    "tap_current_ma": Indicator("tap current", "mA", 2),
    "thd_pct": Indicator("harmonic distortion", "%", 2),
    "h2_ppm": Indicator("hydrogen", "ppm", 50),
    "moisture_ppm": Indicator("moisture", "ppm", 8),
    "oil_pressure_kpa": Indicator("oil pressure", "kPa", 10),
    "c2h2_ppm": Indicator("acetylene", "ppm", 1.5),
    "oil_temp_c": Indicator("oil temperature", "°C", 20),
    "ambient_c": Indicator("ambient temperature", "°C", 20),
    "load_pu": Indicator("load", "pu", 1),
}
ELECTRICAL = list(INDICATORS)[:5]
CORE = list(INDICATORS)[:8]

LEVELS = ["normal", "attention", "abnormal", "severe"]
SEVERE = 3
