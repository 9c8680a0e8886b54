"""Limits on an arrester's leakage current, temperature and discharges."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat

from models.assessment.status import Limits


class ArresterLimits(Limits, frozen=True):
    """Defaults; `docs/arrester.md` gives the source and the grade of each.

    Attributes:
        watch_ma, replace_ma: Resistive current as such, from an instrument maker's guide.
        growth_attention_pct, growth_severe_pct: Resistive current over the unit's own first value (DL/T 596).
        total_growth_attention_pct, total_growth_abnormal_pct: The same for total current; ours.
        harmonic_growth_attention_pct, harmonic_growth_abnormal_pct: The same for the third harmonic; ours.
        scatter_ma, scatter_deg: A meter's scatter of current and of phase angle, within which a rise is none; ours.
        sister_ratio: Resistive current over that of the group's other arresters; ours.
        excess_attention_k, excess_abnormal_k: A section over the same section of like units (DL/T 664).
        model_confidence: The probability from which the network's finding raises a status; ours.
    """

    watch_ma: PositiveFloat = 0.35
    replace_ma: PositiveFloat = 0.5
    growth_attention_pct: PositiveFloat = 50
    growth_severe_pct: PositiveFloat = 100
    total_growth_attention_pct: PositiveFloat = 20
    total_growth_abnormal_pct: PositiveFloat = 50
    harmonic_growth_attention_pct: PositiveFloat = 100
    harmonic_growth_abnormal_pct: PositiveFloat = 300
    scatter_ma: NonNegativeFloat = 0.02
    scatter_deg: Annotated[float, Field(ge=0, le=10)] = 1.0
    sister_ratio: Annotated[float, Field(gt=1)] = 2.0
    excess_attention_k: PositiveFloat = 0.5
    excess_abnormal_k: PositiveFloat = 1.0
    model_confidence: Annotated[float, Field(gt=0, le=1)] = 0.8
