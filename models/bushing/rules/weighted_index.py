"""A bushing's level from limits on each indicator and from the weighted index S (the bushing paper, 2.3.2)."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from models.bushing import paper_values
from models.bushing.limits import BushingLimits

INDEX_CUTS = (0.25, 0.5, 0.75)
# A table, or its columns as plain arrays.
Columns: TypeAlias = pd.DataFrame | Mapping[str, np.ndarray]


class Measure(NamedTuple):
    """A quantity with limits: its indicator, the template of its reason, its unit and its value in a new bushing."""

    indicator: str
    template: str
    unit: str
    new: float = 0


# The first eight are those of the index, in the order of the paper's Table 1.
MEASURES = {
    "pd_pc": Measure("pd_pc", "Partial discharge {} pC", " pC"),
    "tan_delta_pct": Measure("tan_delta_pct", "Tan delta {}%", "%"),
    "delta_c_pct": Measure("delta_c_pct", "Capacitance change {}%", "%"),
    "tap_current_ratio": Measure("tap_current_ma", "Tap current {} times its reference", " times", new=1),
    "thd_pct": Measure("thd_pct", "Harmonic distortion {}%", "%"),
    "h2_ppm": Measure("h2_ppm", "Hydrogen {} ppm", " ppm"),
    "moisture_ppm": Measure("moisture_ppm", "Moisture {} ppm", " ppm"),
    "pressure_change_kpa": Measure("oil_pressure_kpa", "Oil pressure {} kPa from its reference", " kPa"),
    "c2h2_ppm": Measure("c2h2_ppm", "Acetylene {} ppm", " ppm"),
    "nameplate_ratio": Measure("tan_delta_pct", "Tan delta {1}%, {0} times its nameplate value", " times", new=1),
    "history_ratio": Measure("tan_delta_pct", "Tan delta {1}%, {0} times its first readings", " times", new=1),
    "sister_ratio": Measure("tan_delta_pct", "Tan delta {1}%, {0} times its sister phases", " times", new=1),
}
_REFERENCES = {
    "tap_current_ratio": "tap_reference_ma",
    "nameplate_ratio": "nameplate_tan_delta_pct",
    "history_ratio": "first_tan_delta_pct",
    "sister_ratio": "sister_tan_delta_pct",
}


def measures(values: Columns) -> np.ndarray:
    """What the limits apply to, shaped (row, measure), from the indicators and their references; missing if unknown."""
    columns = []
    for name, measure in MEASURES.items():
        column = np.asarray(values[measure.indicator])
        if name in _REFERENCES:
            column = column / np.asarray(values.get(_REFERENCES[name], np.nan))
        elif name == "pressure_change_kpa":
            column = np.abs(column - np.asarray(values["pressure_reference_kpa"]))
        elif name == "delta_c_pct":
            column = np.abs(column)
        columns.append(column)
    return np.array(columns, dtype=np.float32).T


class Rule:
    """Limits, and the weight of each core indicator in the index: by default those of the paper's Table 4."""

    def __init__(self, limits: BushingLimits, weights: np.ndarray | None = None) -> None:
        self.grades = np.array([getattr(limits, name) for name in MEASURES], np.float32)
        self.new = np.array([measure.new for measure in MEASURES.values()], np.float32)
        self.weights = np.array(paper_values.WEIGHTS if weights is None else weights, np.float32)

    def levels(self, measured: np.ndarray) -> np.ndarray:
        """The level, 0 to 3, that each measure has reached."""
        reached = [(measured >= grade).view(np.int8) for grade in self.grades.T]
        return reached[0] + reached[1] + reached[2]

    def shares(self, measured: np.ndarray) -> np.ndarray:
        """How far each measure has come from a new bushing's value to its severe limit; 0 where unknown."""
        return np.fmax((measured - self.new) / (self.grades[:, -1] - self.new), 0)

    def index(self, measured: np.ndarray) -> np.ndarray:
        """The weighted index S of each row, from 0 for a new bushing to 1 for one at every severe limit.

        The paper scales each indicator to its range in the training rows. That would stretch the noise of a healthy
        fleet over the whole scale, so the severe limit is 1 here.

        Args:
            measured: From `measures`: shaped (row, measure), in the order and the units of `MEASURES`.

        Example:
            >>> rule = Rule(BushingLimits())
            >>> new, severe = rule.new, rule.grades[:, -1]
            >>> rule.index(np.array([new, (new + severe) / 2, severe])).round(2).tolist()
            [0.0, 0.5, 1.0]
        """
        return np.minimum(self.shares(measured)[:, : len(self.weights)], 1) @ self.weights

    def level(self, measured: np.ndarray) -> np.ndarray:
        """The worse of the level by the limits and the level by the index."""
        return np.maximum(self.levels(measured).max(axis=1), np.digitize(self.index(measured), INDEX_CUTS))
