"""Limits on how far a spectrum may depart from the unaged one."""

from pydantic import NonNegativeFloat, PositiveFloat

from models.assessment.status import Limits


class AgeingLimits(Limits, frozen=True):
    """No standard sets limits on band ratios, so these are ours.

    Attributes:
        attention_loss_pct: Loss of methyl groups, for each unit of backbone, against the unaged rubber.
        hydroxyl_gain_pct: Growth of the hydroxyl band, in percent of the backbone's area, that asks for attention.
        spreads: A change counts only beyond this many standard deviations of the unaged repeats.
        inspection_days: Spectra this close to an insulator's newest belong to the same inspection.
    """

    attention_loss_pct: PositiveFloat = 15.0
    abnormal_loss_pct: PositiveFloat = 30.0
    severe_loss_pct: PositiveFloat = 45.0
    hydroxyl_gain_pct: PositiveFloat = 15.0
    spreads: NonNegativeFloat = 3.0
    inspection_days: NonNegativeFloat = 30.0
