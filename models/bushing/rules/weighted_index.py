"""A bushing's level from limits on each indicator and from the weighted index S (the bushing paper, 2.3.2)."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from models.bushing import paper_values
from models.bushing.limits import BushingLimits

INDEX_CUTS = (0.25, 0.5, 0.75)
_ALL = slice(None)
_TIMES = "Tan delta {tan_delta:.2f}%, {value} times "
# A table, or its columns as plain arrays.
Columns: TypeAlias = pd.DataFrame | Mapping[str, np.ndarray]


class Measure(NamedTuple):
    """A quantity with limits: its indicator, its finding, how a reason states it, its unit and its value when new."""

    indicator: str
    finding: str
    template: str
    unit: str
    new: float = 0


# The first eight are those of the index, in the order of the paper's Table 1.
MEASURES = {
    "pd_pc": Measure("pd_pc", "pd_level", "Partial discharge {value} pC", "pC"),
    "tan_delta_pct": Measure("tan_delta_pct", "tan_delta_level", "Tan delta {value:.2f}%", "%"),
    "delta_c_pct": Measure("delta_c_pct", "capacitance_change", "Capacitance {direction} {value:.1f}%", "%"),
    "tap_current_ratio": Measure(
        "tap_current_ma", "tap_current_rise", "Tap current {value} times its reference", "times", 1
    ),
    "thd_pct": Measure("thd_pct", "thd_level", "Harmonic distortion {value}%", "%"),
    "h2_ppm": Measure("h2_ppm", "h2_level", "Hydrogen {value} ppm", "ppm"),
    "moisture_ppm": Measure("moisture_ppm", "moisture_level", "Moisture {value} ppm", "ppm"),
    "pressure_change_kpa": Measure(
        "oil_pressure_kpa", "oil_pressure_change", "Oil pressure {value} kPa from its reference", "kPa"
    ),
    "c2h2_ppm": Measure("c2h2_ppm", "c2h2_level", "Acetylene {value} ppm", "ppm"),
    "nameplate_ratio": Measure(
        "tan_delta_pct", "tan_delta_against_nameplate", _TIMES + "its nameplate value", "times", 1
    ),
    "history_ratio": Measure("tan_delta_pct", "tan_delta_rise", _TIMES + "its first value", "times", 1),
    "sister_ratio": Measure("tan_delta_pct", "tan_delta_against_sisters", _TIMES + "its sister phases", "times", 1),
}
_REFERENCES = {
    "tap_current_ratio": "tap_reference_ma",
    "nameplate_ratio": "nameplate_tan_delta_pct",
    "history_ratio": "first_tan_delta_pct",
    "sister_ratio": "sister_tan_delta_pct",
}


def measures(values: Columns) -> np.ndarray:
    """What the limits apply to, shaped (row, measure), from the indicators and their references; missing if unknown."""
    return np.array([measure(name, values) for name in MEASURES], dtype=np.float32).T


def measure(name: str, values: Columns) -> np.ndarray:
    """One of `MEASURES`, from its indicator and that indicator's reference."""
    column = np.asarray(values[MEASURES[name].indicator])
    if name in _REFERENCES:
        return column / np.asarray(values.get(_REFERENCES[name], np.nan))
    if name == "pressure_change_kpa":
        return np.abs(column - np.asarray(values["pressure_reference_kpa"]))
    return np.abs(column) if name == "delta_c_pct" else column


class LevelRule:
    """Limits, and the weight of each core indicator in the index: by default those of the paper's Table 4."""

    def __init__(self, limits: BushingLimits, weights: np.ndarray | None = None) -> None:
        self.grades = np.array([getattr(limits, name) for name in MEASURES], np.float32)
        self.new = np.array([measure.new for measure in MEASURES.values()], np.float32)
        self.weights = np.array(paper_values.WEIGHTS if weights is None else weights, np.float32)

    def levels(self, measured: np.ndarray, at: int | slice = _ALL) -> np.ndarray:
        """The level, 0 to 3, that each measure has reached; or only the measure at this place in `MEASURES`."""
        reached = [(measured >= grade).view(np.int8) for grade in self.grades[at].T]
        return reached[0] + reached[1] + reached[2]

    def shares(self, measured: np.ndarray, at: int | slice = _ALL) -> np.ndarray:
        """How far each measure has come from a new bushing's value to its severe limit; 0 where unknown."""
        return np.fmax((measured - self.new[at]) / (self.grades[at, -1] - self.new[at]), 0)

    def index(self, measured: np.ndarray) -> np.ndarray:
        """The weighted index S of each row, from 0 for a new bushing to 1 for one at every severe limit.

        The paper scales each indicator to its range in the training rows. That would stretch the noise of a healthy
        fleet over the whole scale, so the severe limit is 1 here.

        Args:
            measured: From `measures`: shaped (row, measure), in the order and the units of `MEASURES`.

        Example:
            >>> rule = LevelRule(BushingLimits())
            >>> new, severe = rule.new, rule.grades[:, -1]
            >>> rule.index(np.array([new, (new + severe) / 2, severe])).round(2).tolist()
            [0.0, 0.5, 1.0]
        """
        return np.minimum(self.shares(measured)[:, : len(self.weights)], 1) @ self.weights

    def level(self, measured: np.ndarray) -> np.ndarray:
        """The worse of the level by the limits and the level by the index."""
        return np.maximum(self.levels(measured).max(axis=1), np.digitize(self.index(measured), INDEX_CUTS))
