"""Limits on the top-oil temperature."""

from models.status import Limits


class OilLimits(Limits, frozen=True):
    """IEC 60076-7 allows 105 °C in normal cyclic loading and 115 °C in an emergency; the margin is ours."""

    limit_c: float = 105.0
    emergency_c: float = 115.0
    margin_k: float = 10.0
