"""The limits of IEEE C57.104-2019, and ours for acting at once and for the other sources."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, NonNegativeFloat, PositiveFloat, ValidationInfo, field_validator

from models.assessment.status import Limits


def _spread(count: int) -> BeforeValidator:
    return BeforeValidator(lambda given: (given,) * count if isinstance(given, int | float) else given)


# Age unknown, up to 9 years, 10 to 30, over 30. One number stands for all four.
ByAge = Annotated[tuple[PositiveFloat, PositiveFloat, PositiveFloat, PositiveFloat], _spread(4)]
# Over 4 to 9 months, and over 10 to 24.
BySpan = Annotated[tuple[NonNegativeFloat, NonNegativeFloat], _spread(2)]


class GasLimits(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """One gas's limits in ppm: the standard's for sealed units (O2/N2 up to 0.2) and breathing ones, then ours.

    Attributes:
        typical_sealed: Table 1, the 90th percentile.
        high_sealed: Table 2, the 95th percentile.
        change_sealed: Table 3, between successive samples.
        rate_sealed: Table 4, ppm a year.
        severe: A level at which to act now.
        severe_rise: A rise within a month at which to act now.
    """

    typical_sealed: ByAge
    typical_breathing: ByAge
    high_sealed: ByAge
    high_breathing: ByAge
    change_sealed: PositiveFloat
    change_breathing: PositiveFloat
    rate_sealed: BySpan
    rate_breathing: BySpan
    severe: PositiveFloat | None = None
    severe_rise: PositiveFloat | None = None


def _gas(*values: object) -> GasLimits:
    return GasLimits.model_validate(dict(zip(GasLimits.model_fields, values, strict=False)))


class TransformerLimits(Limits, frozen=True):
    """For mineral oil in the main tank.

    Attributes:
        c2h2: The standard's change and rate are "any rise". Less than half a ppm is within a laboratory's scatter.
        arcing_ppm: Acetylene's `severe_rise` counts from this level, and however long the rise took.
        noise_sigmas: A monitor's rise must pass its limit by this many standard deviations of the sensor.
        hold_days: A monitor keeps a status this long after the last reading that earned it.
        watch_days: A faulty unit stays at `attention` this long after its oil is processed.
        ir_max_c: For `attention` and `abnormal`, as is `pd_pc`. Oil quality asks for `attention` only.
        image_checkpoint: A timm ResNet for the image branch, by its name on the Hugging Face
            hub or as a folder. Without one nothing is downloaded.
    """

    h2: GasLimits = _gas((80, 75, 75, 100), 40, 200, 90, 40, 25, (50, 20), (25, 10), 1800, 500)
    ch4: GasLimits = _gas(
        (90, 45, 90, 110), 20, (150, 100, 150, 200), (50, 60, 60, 30), 30, 10, (15, 10), (4, 3), 1000, 300
    )
    c2h6: GasLimits = _gas((90, 30, 90, 150), 15, (175, 70, 175, 250), (40, 30, 40, 40), 25, 7, (15, 9), (3, 2))
    c2h4: GasLimits = _gas(
        (50, 20, 50, 90), (50, 25, 60, 60), (100, 40, 95, 175), (100, 80, 125, 125), 20, 20, (10, 7), (7, 5), 1000, 200
    )
    c2h2: GasLimits = _gas(1, 2, (2, 2, 2, 4), 7, 0.5, 0.5, 0, 0, 35, 5)
    co: GasLimits = _gas(900, 500, 1100, 600, 250, 175, (200, 100), (100, 80))
    co2: GasLimits = _gas(
        *((9000, 5000, 10000, 10000), (5000, 3500, 5500, 5500), (12500, 7000, 14000, 14000), (7000, 5000, 8000, 8000)),
        *(2500, 1750, (1750, 1000), (1000, 800)),
    )
    arcing_ppm: PositiveFloat = 7
    noise_sigmas: NonNegativeFloat = 3
    hold_days: NonNegativeFloat = 60
    watch_days: NonNegativeFloat = 365
    ir_max_c: tuple[float, float] = (90, 105)
    pd_pc: tuple[PositiveFloat, PositiveFloat] = (500, 2500)
    breakdown_kv: PositiveFloat = 40
    moisture_ppm: PositiveFloat = 30
    acidity_mg_g: PositiveFloat = 0.2
    image_checkpoint: str | None = None

    @property
    def gases(self) -> tuple[GasLimits, ...]:
        """In the order of `gases.GASES`."""
        return self.h2, self.ch4, self.c2h6, self.c2h4, self.c2h2, self.co, self.co2

    @field_validator("h2", "ch4", "c2h6", "c2h4", "c2h2", "co", "co2", mode="before")
    @classmethod
    def _over_defaults(cls, given: Any, field: ValidationInfo) -> Any:
        return cls.model_fields[str(field.field_name)].default.model_dump() | given if type(given) is dict else given
