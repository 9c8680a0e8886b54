"""The paper's stages before the search: the window, the modes, their components and the choice of inputs.

Each choice is made by untuned SOFTS on the validation rows. The paper makes them on its test rows.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from models.top_oil.features import resample, vmd, windows
from models.top_oil.study import kernel_pca, tshap
from models.top_oil.study.dataset import Case, Design

MODE_COUNTS = range(3, 9)
THRESHOLDS_C = (0.0, 0.2, 1.0, 4.0)
COMPONENTS = ["component_1", "component_2"]


class Selection(NamedTuple):
    """TSHAP's values, the error at each threshold, and the outcome: a row for each input, with the window."""

    attributions: pd.DataFrame
    thresholds: pd.DataFrame
    choices: pd.DataFrame


def lookbacks(case: Case) -> pd.DataFrame:
    """The validation error of each window, on the oil alone."""
    fits = {hours: case.fit(case.untuned(hours), []) for hours in case.budget.lookbacks_h}
    return _with_choice([{"lookback_h": hours, **case.validated(fit)} for hours, fit in fits.items()])


def decomposed(case: Case, lookbacks: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each number of modes, and the subject's rows with the best one's modes and components."""
    series, rows, tables = case.series, [], {}
    learned, design = series.oil_c[: case.learned], case.untuned(int(_chosen(lookbacks, "lookback_h")))
    for count in MODE_COUNTS:
        modes = windows.completed(windows.trailing_modes(series.oil_c, series.history_h, count), series.oil_c)
        tables[count] = with_components(case, modes)
        whole, centres = vmd.decompose(learned[None], count)
        trial = case.with_rows(tables[count])
        rows.append(
            {
                "modes": count,
                "residual_energy_pct": 100 * np.mean((learned - whole[0].sum(axis=0)) ** 2) / learned.var(),
                "centres_per_day": ", ".join(f"{24 * centre:.2f}" for centre in np.sort(centres[0])),
                **trial.validated(trial.fit(design, COMPONENTS)),
            }
        )
    scores = _with_choice(rows)
    return scores, tables[int(_chosen(scores, "modes"))]


def with_components(case: Case, modes: np.ndarray) -> pd.DataFrame:
    """The subject's rows with these modes and their two kernel components."""
    components = kernel_pca.components(case.scaled(modes), case.learned, len(COMPONENTS), case.seed)
    names = [*windows.mode_names(modes.shape[1]), *COMPONENTS]
    return case.series.rows.assign(**dict(zip(names, np.hstack([modes, components]).T, strict=True)))


def modes_of(channels: pd.DataFrame) -> list[str]:
    """The columns of modes."""
    return [name for name in windows.mode_names(max(MODE_COUNTS)) if name in channels]


def candidates(channels: pd.DataFrame) -> list[str]:
    """What TSHAP ranks: the covariates and the components. The oil's own history is always kept."""
    return [name for name in resample.covariates(channels) if name not in modes_of(channels)]


def importance_c(attributions: pd.DataFrame) -> pd.Series:
    """Each candidate's mean absolute value, the largest first."""
    return attributions["shap_c"].abs().groupby(attributions["feature"]).mean().sort_values(ascending=False)


def retained(importance: pd.Series, threshold: float) -> list[str]:
    """The features that reach a threshold."""
    return importance.index[importance >= threshold].tolist()


def selection(case: Case, lookbacks: pd.DataFrame) -> Selection:
    """Rank the candidates, and keep those above the threshold that does best."""
    attributions, design = _attributions(case), case.untuned(int(_chosen(lookbacks, "lookback_h")))
    kept = {threshold: retained(importance_c(attributions), threshold) for threshold in THRESHOLDS_C}
    thresholds = _with_choice(
        [
            {"threshold_c": threshold, "features": len(names), **case.validated(case.fit(design, names))}
            for threshold, names in kept.items()
        ]
    )
    inputs = ["top_oil_c", *kept[_chosen(thresholds, "threshold_c")]]
    return Selection(attributions, thresholds, pd.DataFrame({"input": inputs, "lookback_h": design.lookback_h}))


def outcome(case: Case, choices: pd.DataFrame) -> tuple[Design, list[str]]:
    """Untuned SOFTS with the chosen window, and the inputs beside the oil."""
    return case.untuned(int(choices["lookback_h"].iloc[0])), choices["input"].tolist()[1:]


def _attributions(case: Case) -> pd.DataFrame:
    """For some training origins, each candidate's scaled value and its TSHAP value, summed over the window."""
    series, names = case.series, candidates(case.series.rows)
    scaled = case.scaled(series.rows[names].to_numpy(float))

    def pairs(origins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return scaled[series.past(origins, tshap.WINDOW_H)], series.oil_c[origins + 1]

    train, explained = pairs(case.train), case.some(case.train, case.budget.explained)
    forecast = tshap.fit_mlp(train, pairs(case.validation), case.seed)
    values = tshap.values(forecast, pairs(explained)[0], train[0], case.seed).sum(axis=1)
    return pd.DataFrame(
        {
            "time": series.rows["time"].array[explained.repeat(len(names))],
            "feature": names * len(explained),
            "scaled_value": scaled[explained].ravel(),
            "shap_c": values.ravel(),
        }
    )


def _with_choice(rows: list[dict]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    return table.assign(is_chosen=table.index == table["rmse_c"].idxmin())


def _chosen(table: pd.DataFrame, column: str) -> float:
    return float(table.loc[table["is_chosen"], column].item())
