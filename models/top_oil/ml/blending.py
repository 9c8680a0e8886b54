"""The weight of each member in a unit's forecast."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import nnls

from models.top_oil.features.series import DAY_H

# What did best over rolling validation periods of the two public transformers.
PRIOR = {"linear": 0.65, "trees": 0.35}
_OUTCLASSED = 1.5
_MIN_SHARE = 0.03
# Days of validation that count for as much as the prior, between members whose forecasts differ as much as they err.
_PRIOR_DAYS = 15.0


def shares(errors: Mapping[str, np.ndarray]) -> dict[str, float]:
    """Shares that sum to one and give the least validation error, drawn toward `PRIOR`.

    A few weeks of validation cannot rank members that lie within a few percent, and picking the winner would
    chase that noise. A member that is clearly better or worse overrules the prior.

    Args:
        errors: Each member's, shaped (origin, horizon).
    """
    squared = {name: float(np.mean(error**2)) + 1e-9 for name, error in errors.items()}
    lowest = min(squared.values())
    names = [name for name in errors if squared[name] <= _OUTCLASSED * lowest]
    stacked = np.column_stack([errors[name].ravel() for name in names])
    prior = np.array([PRIOR.get(name, 0) for name in names]) + 1e-6
    pull = _PRIOR_DAYS * DAY_H / len(errors[names[0]])
    # With shares that sum to one, the distance from the prior is a quadratic form as well.
    away = np.eye(len(names)) - (prior / prior.sum())[:, None]
    cost = stacked.T @ stacked / (len(stacked) * lowest) + pull * away.T @ away + 1e-6 * np.eye(len(names))
    found = nnls(np.vstack([np.linalg.cholesky(cost).T, np.ones(len(names))]), np.eye(len(names) + 1)[-1])[0]
    found[found < _MIN_SHARE * found.sum()] = 0
    return {name: float(share / found.sum()) for name, share in zip(names, found, strict=True) if share}
