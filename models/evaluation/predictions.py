"""The table of predictions from which the studies take scores, confusion matrices and leak tables.

Each experiment stores its results under its family's own column names, and its study reads them into this form.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from models.evaluation import metrics
from models.evaluation.bootstrap import Estimate, mean_interval


@dataclass(frozen=True)
class Predictions(ABC):
    """A row for each case that a method predicted.

    Attributes:
        rows: `score`, which is 1 or 0 for a class and the squared error for a forecast; `group`, shared by cases that
            are not independent, such as those of one equipment; and any other columns, such as `protocol`.
        case_columns: The columns that identify a case. Without them, two methods are compared row by row.
    """

    rows: pd.DataFrame
    case_columns: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    @abstractmethod
    def scores(self) -> dict[str, float]:
        """The scores of all rows, the first of them with its interval."""

    def mean_score(self) -> Estimate:
        """The mean `score`, with an interval from resampling the groups."""
        return mean_interval(self.rows["score"], self.rows["group"])

    def where(self, **values: object) -> Self:
        """The rows in which each of these columns has this value."""
        return replace(self, rows=self.rows[self.rows[list(values)].eq(list(values.values())).all(axis=1)])

    def by(self, *columns: str) -> Iterator[tuple[tuple[Any, ...], Self]]:
        """Each distinct combination of these columns' values with its rows, in order of first appearance."""
        for key, rows in self.rows.groupby(list(columns), sort=False):
            yield key, replace(self, rows=rows)

    def lead_over(self, other: "Predictions") -> Estimate:
        """The mean `score` less that of `other`. It has an interval only where the two predicted the same cases."""
        if keys := list(self.case_columns):
            both = self.rows.merge(other.rows[[*keys, "score"]], on=keys, suffixes=("", "_other"), validate="1:1")
            return mean_interval(both["score"] - both["score_other"], both["group"])
        if np.array_equal(self.rows["group"], other.rows["group"]):
            return mean_interval(self.rows["score"].to_numpy() - other.rows["score"].to_numpy(), self.rows["group"])
        return Estimate(float(self.rows["score"].mean() - other.rows["score"].mean()), np.nan, np.nan)

    def score_table(self, *by: str) -> pd.DataFrame:
        """A row for each combination of the columns `by`, with its number of `cases` and its `scores`."""
        return pd.DataFrame(
            {**dict(zip(by, key, strict=True)), "cases": len(part), **part.scores()} for key, part in self.by(*by)
        )

    def leak_table(self, honest: str, *by: str) -> pd.DataFrame:
        """The `score_table` by `by` and `protocol`, with the `gain` of each protocol over the `honest` one."""
        gains = [
            part.lead_over(self.where(**dict(zip(by, key, strict=False)), protocol=honest)).named("gain")
            for key, part in self.by(*by, "protocol")
        ]
        return self.score_table(*by, "protocol").join(pd.DataFrame(gains))


@dataclass(frozen=True)
class ClassPredictions(Predictions):
    """Predicted classes; the rows also hold `truth` and `predicted`.

    Attributes:
        uses_wilson: Give accuracy Wilson's interval over the number of groups, which stays open at 100%.
    """

    uses_wilson: bool = False

    @classmethod
    def from_table(
        cls, table: pd.DataFrame, truth: str, predicted: str, group: str, is_right: str | None = None, **options: Any
    ) -> Self:
        """From a table and the names of its columns. `is_right` is for labels that allow more than one class."""
        score = table[is_right] if is_right else table[truth] == table[predicted]
        columns = {"truth": table[truth], "predicted": table[predicted], "group": table[group]}
        return cls(table.assign(**columns, score=score.astype(float)), **options)

    def mean_score(self) -> Estimate:
        """The accuracy, from 0 to 1, with its interval."""
        if self.uses_wilson:
            return metrics.wilson_interval(float(self.rows["score"].mean()), self.rows["group"].nunique())
        return super().mean_score()

    def scores(self) -> dict[str, float]:
        """`accuracy` with its interval, and macro `precision`, `recall` and `f1`, all from 0 to 1."""
        return self.mean_score().named("accuracy") | metrics.macro_scores(self.rows["truth"], self.rows["predicted"])

    def confusion(self, names: Sequence[str] | None = None) -> pd.DataFrame:
        """The confusion matrix, with the true class in rows; see `class_scores` for `names`."""
        return metrics.confusion(*self._classes(names))

    def class_scores(self, names: Sequence[str] | None = None) -> pd.DataFrame:
        """Support, precision, recall and F1 of each class. With `names`, a class is an index into them."""
        return metrics.class_scores(*self._classes(names))

    def commonest_share(self) -> float:
        """The accuracy of always predicting the commonest class."""
        return float(self.rows["truth"].value_counts(normalize=True).max())

    def _classes(self, names: Sequence[str] | None) -> tuple[np.ndarray, np.ndarray, list[Any]]:
        truth, predicted = self.rows["truth"].to_numpy(), self.rows["predicted"].to_numpy()
        if names is None:
            return truth, predicted, list(np.union1d(truth, predicted))
        return np.array(names)[truth], np.array(names)[predicted], list(names)


@dataclass(frozen=True)
class Forecasts(Predictions):
    """Forecasts from each origin; the rows also hold the mean `absolute_error`, and `first_error` one step ahead."""

    @classmethod
    def from_errors(cls, table: pd.DataFrame, errors: np.ndarray, group: np.ndarray) -> Self:
        """From a row for each origin, and its errors shaped (origin, horizon)."""
        columns = {"absolute_error": np.abs(errors).mean(axis=1), "first_error": errors[:, 0], "group": group}
        return cls(table.assign(score=np.mean(errors**2, axis=1), **columns))

    def scores(self) -> dict[str, float]:
        """`rmse` with its interval, `mse` and `mae` over all horizons, and `first_rmse` one step ahead."""
        mse = self.mean_score()
        return Estimate(*np.sqrt(mse)).named("rmse") | {
            "mse": mse.value,
            "mae": float(self.rows["absolute_error"].mean()),
            "first_rmse": float(np.sqrt(np.mean(self.rows["first_error"] ** 2))),
        }


def in_percent(scores: Any, *names: str, suffix: str = "_pct") -> dict[str, Any]:
    """The named scores and the ends of their intervals, times 100: `NAME_pct`, `NAME_pct_low` and `NAME_pct_high`."""
    ends = ("", "_low", "_high")
    return {name + suffix + end: 100 * scores[name + end] for name in names for end in ends if name + end in scores}
