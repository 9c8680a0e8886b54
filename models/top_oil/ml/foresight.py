"""The forecast where there is an outlook.

The oil is split into its response to each driver and the rest. The response is learned from what was measured, and is
then run on what the outlook lets one expect; the rest is forecast from its own history. So an outlook needs no long
record: that only tells how far to trust it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import nnls

from models import thermal
from models.thermal import ThermalConstants
from models.top_oil.features.series import DAY_H, HORIZONS, WEEK_H, HourlyArrays, Signal
from models.top_oil.features.tabular import Features
from models.top_oil.ml import linear
from models.top_oil.ml.drivers import Driver, Trust
from models.top_oil.ml.intervals import COVERAGE
from models.top_oil.ml.linear import Linear

_LAGS_H = np.array([0.4, 1.2, 3.5, 10])
_MIN_ORIGINS = WEEK_H
_FIRST_SHARE = 0.75
# Held-out rows lie in one season, and the oil answers the weather otherwise in the next.
_BELIEF_IN_ONE_SEASON = 0.7
_PRIOR_ORIGINS = 2 * DAY_H
# The part of a planned change's effect by which the interval widens: plans slip, and the fit has seen few.
_DOUBT_OF_NEWS = 0.2


class Response(NamedTuple):
    """How the oil follows one driver: a gain for each of a few lags."""

    gains: np.ndarray
    trust: Trust
    is_measured: bool


class Informed(NamedTuple):
    """A forecast that has taken in the outlook. Each part is shaped (origin, horizon).

    Attributes:
        refinement_k: What the fitted model would add to the blend's change.
        added_k: What is added in full: news, and the effect of a driver that the model has not learned.
        news_k: The part of that which is news.
        is_informed: Where the fitted model had an outlook to go by.
    """

    refinement_k: np.ndarray
    added_k: np.ndarray
    news_k: np.ndarray
    is_informed: np.ndarray


@dataclass(frozen=True)
class Foresight:
    """One unit's use of its outlook. The default needs no training: it follows the unit's thermal model.

    Attributes:
        responses: By the driver's column.
        rest: The forecaster of what the responses leave.
        share: Of this model beside the blend, which knows no outlook.
        narrowing: The interval's width with an outlook over that without, for each horizon.
    """

    responses: Mapping[str, Response] = field(default_factory=dict)
    rest: Linear | None = None
    share: float = _FIRST_SHARE
    narrowing: np.ndarray = field(default_factory=lambda: np.ones(len(HORIZONS)))

    def inform(
        self, series: HourlyArrays, origins: np.ndarray, blend_k: np.ndarray, constants: ThermalConstants
    ) -> Informed:
        """What the outlook adds to the blend's change from each origin."""
        refinement, added, news = np.zeros((3, *blend_k.shape))
        found = Informed(refinement, added, news, np.zeros(blend_k.shape, bool))
        if not series.outlook:
            return found
        if self.rest:
            found = self._fitted(self.rest, series, origins, blend_k, constants)
        lag_h = constants.k11 * constants.oil_minutes / 60
        for name in series.outlook:
            driver = Driver(series, name, constants, is_measured=True)
            left = ~found.is_informed[:, -1] | (name not in self.responses)
            course = driver.course(origins[left], driver.first_trust)
            refinement, news = (thermal.first_order_lag(part, 1 / lag_h, 0) for part in course[1:])
            found.added_k[left] += refinement + news
            found.news_k[left] += news
        return found

    def change_k(self, blend_k: np.ndarray, informed: Informed) -> np.ndarray:
        """The served change."""
        return blend_k + self.share * informed.refinement_k + informed.added_k

    def half_width_k(self, with_k: np.ndarray, without_k: np.ndarray, informed: Informed) -> np.ndarray:
        """The served interval's half-width, from the blend's as corrected by errors with an outlook, and without."""
        width_k = np.where(informed.is_informed, with_k * self.narrowing, without_k)
        return np.hypot(width_k, _DOUBT_OF_NEWS * informed.news_k)

    def weigh(self, blend_errors: np.ndarray, informed: Informed, spread: np.ndarray) -> "Foresight":
        """This model with the share and the narrowing that its errors from held-out origins call for."""
        where, days = informed.is_informed, informed.is_informed.sum(axis=0)
        if not where.any():
            return self
        belief = days / (days + _PRIOR_ORIGINS)
        refinement, errors = informed.refinement_k[where], (blend_errors + informed.added_k)[where]
        best = np.clip(-refinement @ errors / (refinement @ refinement + 1e-9), 0, 1)
        weighed = replace(self, share=float(_FIRST_SHARE + _BELIEF_IN_ONE_SEASON * belief[-1] * (best - _FIRST_SHARE)))
        scores = np.abs([weighed.change_k(blend_errors, informed), blend_errors]) / spread
        ratios = np.ones(len(HORIZONS))
        for horizon in np.flatnonzero(days):
            near = slice(max(horizon - 1, 0), horizon + 2)
            informed_k, uninformed_k = np.quantile(scores[:, :, near][:, where[:, near]], COVERAGE, axis=1)
            ratios[horizon] = (informed_k + 1e-6) / (uninformed_k + 1e-6)
        return replace(weighed, narrowing=1 + belief * (ratios - 1))

    def to_stored(self, prefix: str) -> tuple[dict[str, Any] | None, dict[str, np.ndarray]]:
        """The settings and the arrays for the registry; None for the untrained one."""
        if not self.rest:
            return None, {}
        drivers = {name: [each.trust.news_k, each.is_measured] for name, each in self.responses.items()}
        arrays = {"rest": self.rest.weights, "narrowing": self.narrowing}
        for name, each in self.responses.items():
            arrays |= {f"{name}/gains": each.gains, f"{name}/trust": each.trust.weights}
        settings = {"drivers": drivers, "covariates": list(self.rest.covariates), "share": self.share}
        return settings, {prefix + name: np.ascontiguousarray(array) for name, array in arrays.items()}

    @classmethod
    def from_stored(
        cls, settings: Mapping[str, Any] | None, arrays: Mapping[str, np.ndarray], prefix: str
    ) -> "Foresight":
        """What `to_stored` gave."""
        if settings is None:
            return cls()
        responses = {
            name: Response(arrays[f"{prefix}{name}/gains"], Trust(news_k, arrays[f"{prefix}{name}/trust"]), is_measured)
            for name, (news_k, is_measured) in settings["drivers"].items()
        }
        rest = Linear(arrays[f"{prefix}rest"], settings["covariates"])
        return cls(responses, rest, settings["share"], arrays[f"{prefix}narrowing"])

    def _fitted(
        self, rest: Linear, series: HourlyArrays, origins: np.ndarray, blend_k: np.ndarray, constants: ThermalConstants
    ) -> Informed:
        drivers = [Driver(series, name, constants, each.is_measured) for name, each in self.responses.items()]
        lagged = [_lagged(series, driver) for driver in drivers]
        explained = np.concatenate([each.gains for each in self.responses.values()]) @ np.vstack(lagged)
        is_informed = np.any([driver.is_foreseen(origins) for driver in drivers], axis=0)
        is_informed &= ~np.isnan(explained[origins, None])
        refinement, news = np.zeros((2, *blend_k.shape))
        if (used := is_informed[:, -1]).any():
            rest_series, at = _rest(series, explained, origins[used])
            refinement[used] = rest.change_k(Features(rest_series, at)) - blend_k[used]
            for driver, values, response in zip(drivers, lagged, self.responses.values(), strict=True):
                course, now = driver.course(origins[used], response.trust), driver.signal.values[origins[used], None]
                for gain, lag_h, start in zip(response.gains, _LAGS_H, values[:, origins[used]], strict=True):
                    coming = thermal.first_order_lag(now + course.usual_k + course.refinement_k, 1 / lag_h, start)
                    refinement[used] += gain * (coming - start[:, None])
                    news[used] += gain * thermal.first_order_lag(course.news_k, 1 / lag_h, 0)
        return Informed(refinement * is_informed, news, news.copy(), is_informed)


def fit(
    series: HourlyArrays, stop: int, covariates: Sequence[str], constants: ThermalConstants, earlier: Foresight
) -> Foresight:
    """The responses to the drivers that had a regular outlook before row `stop`; share and narrowing as in `earlier`.

    A load that is planned only now and then is better forecast as part of the rest.
    """
    drivers, origins = {}, series.valid_origins(0, stop)
    for name, outlook in series.outlook.items():
        is_measured = bool(np.sum(~np.isnan(series.measured(name)[origins])) >= _MIN_ORIGINS)
        driver = Driver(series, name, constants, is_measured)
        is_covered = ~np.isnan(outlook[:stop]).all(axis=1)
        is_regular = max(is_covered.mean(), is_covered[-WEEK_H:].mean()) >= 0.5
        if is_regular and np.sum(~np.isnan(driver.signal.values[origins])) >= _MIN_ORIGINS:
            drivers[name] = driver, is_measured
    if not drivers:
        return Foresight()
    lagged = np.vstack([_lagged(series, driver) for driver, _ in drivers.values()])
    is_known = ~np.isnan(lagged.sum(axis=0))
    origins = origins[is_known[origins] & is_known[series.future(origins)].all(axis=1)]
    if len(origins) < _MIN_ORIGINS:
        return Foresight()

    gains = _gains(series, lagged, origins)
    responses = {
        name: Response(own, driver.learn_trust(origins), is_measured)
        for (name, (driver, is_measured)), own in zip(drivers.items(), gains.reshape(len(drivers), -1), strict=True)
    }
    return replace(earlier, responses=responses, rest=linear.fit(*_rest(series, gains @ lagged, origins), covariates))


def _gains(series: HourlyArrays, lagged: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """The gains by which surprises in the lagged drivers best explain those in the oil.

    The values themselves would not do: they share their daily and yearly cycles with the sun and with each other.
    """
    surprises = []
    for values in (series.oil_c, *lagged):
        usual = Signal(values, series.compact_hour, series.is_valid).untrained_forecast(origins)
        surprises.append((values[series.future(origins)] - values[origins, None] - usual).ravel())
    gram = np.array(surprises) @ np.array(surprises).T / len(surprises[0])
    root = np.linalg.cholesky(gram[1:, 1:] + 1e-4 * np.eye(len(lagged)))
    return nnls(root.T, np.linalg.solve(root, gram[1:, 0]))[0]


def _lagged(series: HourlyArrays, driver: Driver) -> np.ndarray:
    """The driver through each lag, shaped (lag, row)."""
    steps_h = np.diff(series.hour, prepend=series.hour[0])
    return np.array([thermal.first_order_lag(driver.signal.values, steps_h / lag_h) for lag_h in _LAGS_H])


def _rest(series: HourlyArrays, explained_c: np.ndarray, origins: np.ndarray) -> tuple[HourlyArrays, np.ndarray]:
    """The series of what the responses leave, without the rows at which a driver is unknown; and the origins in it."""
    known = np.flatnonzero(~np.isnan(explained_c))
    rows = series.rows.assign(top_oil_c=series.oil_c - explained_c, is_filled=~series.is_valid).iloc[known]
    return HourlyArrays(rows), known.searchsorted(origins)
