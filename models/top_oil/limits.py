"""Limits on the top oil, the hot spot and the cooling."""

from pydantic import NonNegativeFloat, PositiveFloat

from models.assessment.status import Limits


class OilLimits(Limits, frozen=True):
    """The limits. The four temperatures are IEC 60076-7's for normal cyclic and emergency loading; the rest are ours.

    Attributes:
        margin_k: Oil this near to `limit_c` asks for attention.
        cooling_k: Oil must exceed what load and ambient explain by this much to be warned of,
        cooling_share: and by this share of its expected rise over ambient.
        cooling_abnormal_k: The excess at which that warning becomes `abnormal`.
    """

    limit_c: float = 105.0
    emergency_c: float = 115.0
    margin_k: NonNegativeFloat = 10.0
    hot_spot_limit_c: float = 120.0
    hot_spot_emergency_c: float = 140.0
    cooling_k: PositiveFloat = 4.0
    cooling_share: NonNegativeFloat = 0.12
    cooling_abnormal_k: PositiveFloat = 15.0
