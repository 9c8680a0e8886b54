"""What drives the oil, in kelvin: the air, and the steady rise under the load. What an outlook says of each."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from models import thermal
from models.thermal import ThermalConstants
from models.top_oil.features import resample, smoothing
from models.top_oil.features.series import DAY_H, HORIZONS, HourlyArrays, Signal

_FIRST_MISS_K = {"ambient_c": 1.5, "load_pu": 3.0}
# The half-life of a difference after the outlook has ended: weather lingers, and a planned load does not.
_FADING_H = {"ambient_c": 12, "load_pu": 0.5}
_MISSES_TO_NEWS = 3
# Origins that count for as much as the first trust.
_PRIOR_ORIGINS = 2 * DAY_H
# Before an outlook has shown its worth, it counts for more the further ahead it looks. A column for each input.
_FIRST_WEIGHTS = np.column_stack(
    [np.outer(HORIZONS / (HORIZONS + 1.5), [0.3, 0.5, 0.05, 0, 0, 0, 0.6]), np.ones(len(HORIZONS))]
)
_NEAR_HOURS = np.exp(-0.5 * (np.subtract.outer(HORIZONS, HORIZONS) / 1.5) ** 2)
_NEAR_HORIZONS = np.exp(-0.5 * (np.subtract.outer(np.log(HORIZONS), np.log(HORIZONS)) / 0.25) ** 2)
_NEAR_HORIZONS /= _NEAR_HORIZONS.sum(axis=1, keepdims=True)


class Trust(NamedTuple):
    """How far to follow one quantity's outlook.

    Attributes:
        news_k: A difference from the usual course beyond this is news: far larger than the outlook's misses, and than
            the driver's own surprises.
        weights: Of what it says, shaped (horizon, input).
    """

    news_k: float
    weights: np.ndarray = _FIRST_WEIGHTS


class Course(NamedTuple):
    """A driver's change from each origin, in parts that add up; each is shaped (origin, horizon).

    Attributes:
        usual_k: What its history alone suggests.
        refinement_k: What the outlook adds by small differences from that.
        news_k: What it adds by large ones, such as a planned switching.
    """

    usual_k: np.ndarray
    refinement_k: np.ndarray
    news_k: np.ndarray


class Driver:
    """One unit's ambient temperature or load, as measured and as in its outlook.

    Args:
        is_measured: If not, the outlook for each row's own time stands in for the measurement.
    """

    def __init__(self, series: HourlyArrays, name: str, constants: ThermalConstants, is_measured: bool) -> None:
        self.name, self._series = name, series
        outlook = series.outlook.get(name, np.full((len(series), len(HORIZONS) + 1), np.nan, np.float32))
        values = series.measured(name) if is_measured else outlook[:, 0].astype(float)
        values = pd.Series(values).ffill(limit=resample.LONGEST_FILL_H).to_numpy()
        if name == "load_pu":
            values, outlook = thermal.oil_rise_k(constants, values), thermal.oil_rise_k(constants, outlook)
        self.signal, self._outlook_k = Signal(values, series.compact_hour, ~series.is_filled), outlook

    @property
    def first_trust(self) -> Trust:
        """The trust in an outlook that has no record yet."""
        return Trust(_MISSES_TO_NEWS * _FIRST_MISS_K[self.name])

    def is_foreseen(self, origins: np.ndarray) -> np.ndarray:
        """For each origin and horizon, whether the outlook says anything of the hours up to it."""
        is_said = ~np.isnan(self._outlook_k[origins, 1:] + self.signal.values[origins, None])
        return np.logical_or.accumulate(is_said, axis=1)

    def course(self, origins: np.ndarray, trust: Trust) -> Course:
        """The change to expect from each origin."""
        usual = self.signal.untrained_forecast(origins)
        parts = self._inputs(origins, usual, trust.news_k) * trust.weights
        return Course(usual, parts[..., :-1].sum(axis=2), parts[..., -1])

    def learn_trust(self, origins: np.ndarray) -> Trust:
        """The trust that would have foreseen the driver best from these origins, drawn toward the first."""
        actual, usual = self.signal.values[self._series.future(origins)], self.signal.untrained_forecast(origins)
        surprises, first_k = actual - self.signal.values[origins, None] - usual, _FIRST_MISS_K[self.name]
        miss_k, surprise_k = (_usual_size(each, first_k) for each in (self._outlook_k[origins, 1:] - actual, surprises))
        news_k = _MISSES_TO_NEWS * max(miss_k, surprise_k, first_k)
        inputs = self._inputs(origins, usual, news_k) * ~np.isnan(surprises)[..., None]
        # Each horizon also learns from its neighbours.
        gram = np.einsum("gh,hij->gij", _NEAR_HORIZONS, np.einsum("ohi,ohj->hij", inputs, inputs))
        moment = _NEAR_HORIZONS @ np.einsum("ohi,oh->hi", inputs, np.nan_to_num(surprises))
        penalty = _PRIOR_ORIGINS * max(miss_k, 0.3) ** 2 * np.ones(inputs.shape[2])
        penalty[-1] = _PRIOR_ORIGINS * max(miss_k, first_k) ** 2
        weights = np.linalg.solve(gram + np.diag(penalty), (moment + penalty * _FIRST_WEIGHTS)[..., None])
        return Trust(news_k, weights[..., 0])

    def _inputs(self, origins: np.ndarray, usual_k: np.ndarray, news_k: float) -> np.ndarray:
        """What the outlook says beyond the usual course, shaped (origin, horizon, input); zero where it is silent.

        The inputs are its difference at that hour, around it and over the day; its bias, and its misses now and
        lately; the last difference, where it has ended; and whatever part of a difference is news.
        """
        bias_k, *recent_misses_k = self._past_misses(origins)
        differences = self._outlook_k[origins, 1:] - bias_k - self.signal.values[origins, None] - usual_k
        is_said = ~np.isnan(differences)
        last_said = np.maximum.accumulate(np.where(is_said, HORIZONS - 1, 0), axis=1)
        fading = 0.5 ** ((HORIZONS - 1 - last_said) / _FADING_H[self.name])
        differences = np.take_along_axis(np.nan_to_num(differences), last_said, axis=1) * fading
        small = np.clip(differences, -news_k, news_k)
        said = small * is_said
        around = said @ _NEAR_HOURS / np.maximum(is_said @ _NEAR_HOURS, 1e-9)
        whole_day = said.sum(axis=1, keepdims=True) / np.maximum(is_said.sum(axis=1, keepdims=True), 1)
        while_said = (each * is_said for each in (small, around, whole_day, bias_k, *recent_misses_k))
        return np.stack([*while_said, small - said, differences - small], axis=2)

    def _past_misses(self, origins: np.ndarray) -> list[np.ndarray]:
        """By how much the outlook is too high at each horizon's hour of day, and beyond that now and lately."""
        bound_k, hours = _MISSES_TO_NEWS * _FIRST_MISS_K[self.name], self._series.compact_hour
        misses = self._outlook_k[:, 0] - self.signal.values
        # A plan that was called off is no bias.
        misses = np.clip(misses, -2 * bound_k, 2 * bound_k)
        total, count = smoothing.decayed_sums(misses, 14 * DAY_H)
        any_hour = (total / (count + 2 * DAY_H))[origins, None]
        same_hour = hours[origins, None] + HORIZONS - DAY_H
        total, count = (part[same_hour] for part in smoothing.periodic_sums(misses, hours, DAY_H, 14))
        found = [(total + 6 * any_hour) / (count + 6)]
        for half_life_h in (0.2, 3):
            total, count = (part[origins, None] for part in smoothing.decayed_sums(misses, half_life_h))
            found.append((total - count * any_hour) / (count + 0.1))
        return found


def _usual_size(errors: np.ndarray, first: float) -> float:
    """The root mean square of the known errors, drawn toward `first` where they are few."""
    return float(np.sqrt(np.mean(np.r_[errors[~np.isnan(errors)], np.full(_PRIOR_ORIGINS, first)] ** 2)))
