"""The limits on gases, oil and paper, and on the other sources. docs/transformer.md gives the source of each."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, NonNegativeFloat, PositiveFloat, ValidationInfo, field_validator

from models.assessment.status import Limits


def _spread(count: int) -> BeforeValidator:
    return BeforeValidator(lambda given: (given,) * count if isinstance(given, int | float) else given)


# Age unknown, up to 9 years, 10 to 30, over 30. One number stands for all four.
ByAge = Annotated[tuple[PositiveFloat, PositiveFloat, PositiveFloat, PositiveFloat], _spread(4)]
# Over 4 to 9 months, and over 10 to 24.
BySpan = Annotated[tuple[NonNegativeFloat, NonNegativeFloat], _spread(2)]
# Up to 72.5 kV, up to 170 kV, and over; for esters and ASTM's methods up to 69 kV, up to 230 kV, and over.
ByVoltage = Annotated[tuple[PositiveFloat, PositiveFloat, PositiveFloat], _spread(3)]
# H2, CH4, C2H6, C2H4, C2H2 and CO.
ByGas = tuple[PositiveFloat, PositiveFloat, PositiveFloat, PositiveFloat, PositiveFloat, PositiveFloat]
Chance = Annotated[float, Field(gt=0, le=1)]
# For `attention` and for `abnormal`.
TwoGrades = tuple[PositiveFloat, PositiveFloat]


class GasLimits(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """One gas's limits in ppm: the standard's for sealed units (O2/N2 up to 0.2) and breathing ones, then ours.

    Attributes:
        typical_sealed: Table 1, the 90th percentile.
        high_sealed: Table 2, the 95th percentile.
        change_sealed: Table 3, between successive samples.
        rate_sealed: Table 4, ppm a year.
        severe: A level at which to act now.
        severe_rise: A rise at which to act now: within a month or, for ethylene and acetylene, within 400 days.
        advanced: A level that is `abnormal` until a year of samples has shown it to be steady.
        stray: The level up to which the gas may be stray gas, if Duval's figures say so.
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
    advanced: PositiveFloat | None = None
    stray: PositiveFloat | None = None


def _gas(*standard: object, **ours: float) -> GasLimits:
    return GasLimits.model_validate(dict(zip(GasLimits.model_fields, standard, strict=False)) | ours)


class TransformerLimits(Limits, frozen=True):
    """For mineral oil in the main tank, unless the name says otherwise.

    Attributes:
        c2h2: The standard's change and rate are "any rise". Less than half a ppm is within a laboratory's scatter.
        arcing_ppm: Acetylene's `severe_rise` counts from this level.
        scatter_sigmas: A laboratory's rise must be this many standard deviations of the scatter of two results.
        noise_sigmas: A monitor's rise must pass its limit by this many standard deviations of the sensor.
        hold_days: A monitor keeps a status this long after the last reading that earned it.
        watch_days: A faulty unit stays at `attention` this long after its oil is processed.
        risk: A chance of an escalation past the fleet's average asks for `attention`. These bound that limit.
        soybean_ester, sunflower_ester, synthetic_ester, silicone: Typical gases, by IEEE C57.155 and C57.146.
        tap_changer_c2h4_ppm: The ethylene from which a tap changer's zone counts, and at which coking is `severe`.
        breakdown_kv: The border of poor oil by IEC 60422, as are the five after it. Breakdown is by IEC 60156.
        ester_breakdown_kv: For natural esters, by IEEE C57.147, as are the two after it.
        image_checkpoint: A timm ResNet for the image branch, by its name on the Hugging Face
            hub or as a folder. Without one nothing is downloaded.
    """

    h2: GasLimits = _gas(
        *((80, 75, 75, 100), 40, 200, 90, 40, 25, (50, 20), (25, 10)),
        **{"severe": 1800, "severe_rise": 500, "advanced": 700, "stray": 300},
    )
    ch4: GasLimits = _gas(
        *((90, 45, 90, 110), 20, (150, 100, 150, 200), (50, 60, 60, 30), 30, 10, (15, 10), (4, 3)),
        **{"severe": 1000, "severe_rise": 300, "advanced": 400, "stray": 300},
    )
    c2h6: GasLimits = _gas(
        (90, 30, 90, 150), 15, (175, 70, 175, 250), (40, 30, 40, 40), 25, 7, (15, 9), (3, 2), severe=1000, stray=1000
    )
    c2h4: GasLimits = _gas(
        *((50, 20, 50, 90), (50, 25, 60, 60), (100, 40, 95, 175), (100, 80, 125, 125), 20, 20, (10, 7), (7, 5)),
        **{"severe": 1000, "severe_rise": 200, "advanced": 200},
    )
    c2h2: GasLimits = _gas(1, 2, (2, 2, 2, 4), 7, 0.5, 0.5, 0, 0, severe=35, severe_rise=5, advanced=10)
    co: GasLimits = _gas(900, 500, 1100, 600, 250, 175, (200, 100), (100, 80))
    co2: GasLimits = _gas(
        *((9000, 5000, 10000, 10000), (5000, 3500, 5500, 5500), (12500, 7000, 14000, 14000), (7000, 5000, 8000, 8000)),
        *(2500, 1750, (1750, 1000), (1000, 800)),
    )
    arcing_ppm: PositiveFloat = 7
    scatter_sigmas: NonNegativeFloat = 3
    noise_sigmas: NonNegativeFloat = 3
    hold_days: NonNegativeFloat = 60
    watch_days: NonNegativeFloat = 365
    risk: tuple[Chance, Chance] = (0.02, 0.1)
    soybean_ester: ByGas = (112, 20, 232, 18, 1, 161)
    # The guide's acetylene is 0, which no laboratory can tell from a trace.
    sunflower_ester: ByGas = (35, 25, 58, 16, 0.5, 497)
    synthetic_ester: ByGas = (64, 104, 124, 150, 13, 1344)
    silicone: ByGas = (200, 100, 30, 30, 1, 3000)
    tap_changer_c2h4_ppm: TwoGrades = (100, 1000)
    ir_max_c: tuple[float, float] = (90, 105)
    pd_pc: TwoGrades = (500, 2500)
    breakdown_kv: ByVoltage = (30, 40, 50)
    moisture_ppm: ByVoltage = (40, 30, 20)
    acidity_mg_g: ByVoltage = (0.3, 0.2, 0.15)
    oil_tan_delta: ByVoltage = (0.5, 0.5, 0.2)
    resistivity_gohm_m: ByVoltage = (0.2, 0.2, 3)
    interfacial_tension_mn_m: ByVoltage = (20, 20, 20)
    ester_breakdown_kv: ByVoltage = (40, 47, 50)
    ester_moisture_ppm: ByVoltage = (450, 350, 200)
    ester_acidity_mg_g: ByVoltage = (0.5, 0.3, 0.3)
    astm_d1816_1mm_kv: ByVoltage = (23, 28, 30)
    astm_d1816_2mm_kv: ByVoltage = (40, 47, 50)
    astm_d877_kv: ByVoltage = (26, 26, 26)
    furfural_ppm: TwoGrades = (1.3, 4.3)
    paper_dp: TwoGrades = (400, 250)
    image_checkpoint: str | None = None

    @property
    def gases(self) -> tuple[GasLimits, ...]:
        """In the order of `gases.GASES`."""
        return self.h2, self.ch4, self.c2h6, self.c2h4, self.c2h2, self.co, self.co2

    @property
    def typical_by_fluid(self) -> dict[str, ByGas]:
        """The typical gases of each liquid but mineral oil."""
        names = ("soybean_ester", "sunflower_ester", "synthetic_ester", "silicone")
        return {name.replace("_", " "): getattr(self, name) for name in names}

    @property
    def astm_breakdown_kv(self) -> dict[str, ByVoltage]:
        """The least breakdown voltage by each of ASTM's methods, whose gaps give other values than IEC's."""
        return {name: getattr(self, f"{name}_kv") for name in ("astm_d1816_1mm", "astm_d1816_2mm", "astm_d877")}

    @field_validator("h2", "ch4", "c2h6", "c2h4", "c2h2", "co", "co2", mode="before")
    @classmethod
    def _over_defaults(cls, given: Any, field: ValidationInfo) -> Any:
        return cls.model_fields[str(field.field_name)].default.model_dump() | given if type(given) is dict else given
