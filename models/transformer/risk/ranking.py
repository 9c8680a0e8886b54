"""What the risk does to the list: it orders the units within a status, and may raise one to `attention`."""

import numpy as np
import pandas as pd

from models import runs
from models.assessment.rules import Grade, Kind, Rule
from models.assessment.status import Status
from models.transformer.risk.escalations import LARGEST_GAS, LEVEL_PPM, WATCHED, GasHistory
from models.transformer.risk.model import RiskModel
from models.transformer.rules.samples import Samples

_SENTENCE = "The chance of an escalation within 400 days is {value:.1f}%, past {limit:.1f}%. {drivers}"
_ACTION = "Sample again within six months."


def columns(samples: Samples, model: RiskModel | None) -> pd.DataFrame:
    """For each reading its `urgency`; and from each unit's newest recent sample on, its `risk` and `risk_drivers`.

    The urgency is the model's forecast or, without a model, the largest gas's share of its escalation level.
    """
    history = GasHistory(samples)
    everywhere = np.arange(len(history.rows))
    table = pd.DataFrame({"urgency": history.plain_rankings[LARGEST_GAS], "risk": np.nan})
    table["risk_drivers"] = pd.Series(index=table.index, dtype="str")
    if model:
        recent = history.last_samples(history.span[1])
        table["urgency"] = model.predict(history, everywhere)
        table.loc[recent, "risk"] = table["urgency"].iloc[recent]
        table.loc[recent, "risk_drivers"] = model.drivers(history, recent).array
    is_held = np.zeros(len(samples.days), dtype=bool)
    is_held[history.rows] = True
    table = table.set_axis(history.rows).reindex(runs.last_where(is_held, samples.life)).reset_index(drop=True)
    if not model:  # The history has only a monitor's newest reading, and the plain ranking needs none.
        last = runs.last_where(samples.is_sample, samples.life)
        share = np.nan_to_num(samples.ppm[:, WATCHED] / LEVEL_PPM).max(axis=1)[last]
        table["urgency"] = table["urgency"].mask(samples.is_monitor[last] & (last >= 0) & samples.is_tank, share)
    return table.fillna({"urgency": 0})


def rule(samples: Samples, risk: pd.DataFrame, model: RiskModel, has_gas_finding: np.ndarray) -> Rule:
    """The finding on a unit that is likelier to escalate than its fleet's average, where no gas gives one.

    Args:
        risk: From `columns`.
    """
    limit = 100 * np.clip(model.average, *samples.limits.risk)
    is_first = risk["risk"].notna() & np.isnan(runs.previous(risk["risk"].to_numpy(), samples.life))
    grade = Grade(Status.ATTENTION, limit, _SENTENCE, _ACTION, ~has_gas_finding)
    value = 100 * risk["risk"].where(is_first).to_numpy()
    return Rule("escalation_risk", Kind.GASES, value, "%", [grade], details={"drivers": risk["risk_drivers"]})
