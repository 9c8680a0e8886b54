"""Limits on the top oil, the hot spot, the current and the cooling."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from pydantic import NonNegativeFloat, PositiveFloat

from models.assessment.status import Limits

LOADINGS = ("normal cyclic", "long-time emergency", "short-time emergency")
Size = Literal["small", "medium", "large"]
Currents = tuple[PositiveFloat, PositiveFloat, PositiveFloat]


class Loading(NamedTuple):
    """The limits of one of IEC 60076-7's types of loading."""

    name: str
    top_oil_c: float
    hot_spot_c: float
    current_pu: float


class OilLimits(Limits, frozen=True):
    """The limits. The temperatures and currents are IEC 60076-7's; the margin and the cooling's are ours.

    Attributes:
        margin_k: Oil this near to `limit_c` asks for attention.
        small_current_pu: Of units up to 2.5 MVA, in normal cyclic, long-time and short-time emergency loading.
        medium_current_pu: The same up to 100 MVA, and where the rating is unknown.
        large_current_pu: The same over 100 MVA.
        cooling_k: Oil must exceed what load and ambient explain by this much to be warned of,
        cooling_share: and by this share of its expected rise over ambient.
        cooling_abnormal_k: The excess at which that warning becomes `abnormal`.
    """

    limit_c: float = 105.0
    emergency_c: float = 115.0
    margin_k: NonNegativeFloat = 10.0
    hot_spot_limit_c: float = 120.0
    hot_spot_emergency_c: float = 140.0
    hot_spot_short_time_c: float = 160.0
    small_current_pu: Currents = (1.5, 1.8, 2.0)
    medium_current_pu: Currents = (1.5, 1.5, 1.8)
    large_current_pu: Currents = (1.3, 1.3, 1.5)
    cooling_k: PositiveFloat = 4.0
    cooling_share: NonNegativeFloat = 0.12
    cooling_abnormal_k: PositiveFloat = 15.0

    def loadings(self, size: Size, equipment_id: str) -> list[Loading]:
        """One unit's limits for each of `LOADINGS`: its own where it has any, else those for its size."""

        def own(finding: str, statuses: Iterable[Any], defaults: Iterable[float]) -> Iterable[float]:
            limits = self.units.get(equipment_id, {}).get(finding, {})
            return [limits.get(status, default) for status, default in zip(statuses, defaults, strict=True)]

        rising = "attention", "abnormal", "severe"
        oil = own("top_oil", ("abnormal", "severe", "severe"), (self.limit_c, self.emergency_c, self.emergency_c))
        hot_spot = own("hot_spot", rising, self.hot_spots_c)
        return list(map(Loading, LOADINGS, oil, hot_spot, own("current", rising, getattr(self, f"{size}_current_pu"))))

    @property
    def hot_spots_c(self) -> tuple[float, float, float]:
        """The hot spot's limit for each of `LOADINGS`."""
        return self.hot_spot_limit_c, self.hot_spot_emergency_c, self.hot_spot_short_time_c
