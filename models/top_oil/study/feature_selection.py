"""The paper's stages before the search: the window, the modes, their components and the choice of inputs.

Each choice is made by untuned SOFTS on the validation rows. The paper makes them on its test rows.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from models.top_oil.features import resample, vmd, windows
from models.top_oil.study import kernel_pca, tshap
from models.top_oil.study.dataset import Hyperparameters, StudyDataset

MODE_COUNTS = range(3, 9)
THRESHOLDS_C = (0.0, 0.2, 1.0, 4.0)
COMPONENTS = ["component_1", "component_2"]


class Selection(NamedTuple):
    """TSHAP's values, the error at each threshold, and the outcome: a row for each input, with the window."""

    attributions: pd.DataFrame
    thresholds: pd.DataFrame
    choices: pd.DataFrame


def lookbacks(dataset: StudyDataset) -> pd.DataFrame:
    """The validation error of each window, on the oil alone."""
    fits = {hours: dataset.fit(dataset.untuned(hours), []) for hours in dataset.budget.lookbacks_h}
    return _mark_best([{"lookback_h": hours, **dataset.validation_errors(fit)} for hours, fit in fits.items()])


def choose_modes(dataset: StudyDataset, lookbacks: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each number of modes, and the study's series with the best one's modes and components."""
    series, rows, tables = dataset.series, [], {}
    learned, hyperparameters = (
        series.oil_c[: dataset.train_rows],
        dataset.untuned(int(_best_value(lookbacks, "lookback_h"))),
    )
    for count in MODE_COUNTS:
        modes = windows.fill_missing_modes(windows.trailing_modes(series.oil_c, series.history_h, count), series.oil_c)
        tables[count] = with_components(dataset, modes)
        whole, centres = vmd.decompose(learned[None], count)
        trial = dataset.with_rows(tables[count])
        rows.append(
            {
                "modes": count,
                "residual_energy_pct": 100 * np.mean((learned - whole[0].sum(axis=0)) ** 2) / learned.var(),
                "centres_per_day": ", ".join(f"{24 * centre:.2f}" for centre in np.sort(centres[0])),
                **trial.validation_errors(trial.fit(hyperparameters, COMPONENTS)),
            }
        )
    scores = _mark_best(rows)
    return scores, tables[int(_best_value(scores, "modes"))]


def with_components(dataset: StudyDataset, modes: np.ndarray) -> pd.DataFrame:
    """The study's series with these modes and their two kernel components."""
    components = kernel_pca.components(dataset.scale(modes), dataset.train_rows, len(COMPONENTS), dataset.seed)
    names = [*windows.mode_names(modes.shape[1]), *COMPONENTS]
    return dataset.series.rows.assign(**dict(zip(names, np.hstack([modes, components]).T, strict=True)))


def modes_of(channels: pd.DataFrame) -> list[str]:
    """The columns of modes."""
    return [name for name in windows.mode_names(max(MODE_COUNTS)) if name in channels]


def candidates(channels: pd.DataFrame) -> list[str]:
    """What TSHAP ranks: the covariates and the components. The oil's own history is always kept."""
    return [name for name in resample.covariates(channels) if name not in modes_of(channels)]


def importance_c(attributions: pd.DataFrame) -> pd.Series:
    """Each candidate's mean absolute value, the largest first."""
    return attributions["shap_c"].abs().groupby(attributions["feature"]).mean().sort_values(ascending=False)


def features_above(importance: pd.Series, threshold: float) -> list[str]:
    """The features that reach a threshold."""
    return importance.index[importance >= threshold].tolist()


def select_features(dataset: StudyDataset, lookbacks: pd.DataFrame) -> Selection:
    """Rank the candidates, and keep those above the threshold that does best."""
    attributions, hyperparameters = _attributions(dataset), dataset.untuned(int(_best_value(lookbacks, "lookback_h")))
    kept = {threshold: features_above(importance_c(attributions), threshold) for threshold in THRESHOLDS_C}
    thresholds = _mark_best(
        [
            {
                "threshold_c": threshold,
                "features": len(names),
                **dataset.validation_errors(dataset.fit(hyperparameters, names)),
            }
            for threshold, names in kept.items()
        ]
    )
    inputs = ["top_oil_c", *kept[_best_value(thresholds, "threshold_c")]]
    return Selection(
        attributions, thresholds, pd.DataFrame({"input": inputs, "lookback_h": hyperparameters.lookback_h})
    )


def chosen_inputs(dataset: StudyDataset, choices: pd.DataFrame) -> tuple[Hyperparameters, list[str]]:
    """The hyperparameters of untuned SOFTS with the chosen window, and the chosen inputs beside the oil."""
    return dataset.untuned(int(choices["lookback_h"].iloc[0])), choices["input"].tolist()[1:]


def _attributions(dataset: StudyDataset) -> pd.DataFrame:
    """For some training origins, each candidate's scaled value and its TSHAP value, summed over the window."""
    series, names = dataset.series, candidates(dataset.series.rows)
    scaled = dataset.scale(series.rows[names].to_numpy(float))

    def pairs(origins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return scaled[series.past(origins, tshap.WINDOW_H)], series.oil_c[origins + 1]

    train, explained = pairs(dataset.train), dataset.sample(dataset.train, dataset.budget.explained)
    forecast = tshap.fit_mlp(train, pairs(dataset.validation), dataset.seed)
    values = tshap.values(forecast, pairs(explained)[0], train[0], dataset.seed).sum(axis=1)
    return pd.DataFrame(
        {
            "time": series.rows["time"].array[explained.repeat(len(names))],
            "feature": names * len(explained),
            "scaled_value": scaled[explained].ravel(),
            "shap_c": values.ravel(),
        }
    )


def _mark_best(rows: list[dict]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    return table.assign(is_chosen=table.index == table["rmse_c"].idxmin())


def _best_value(table: pd.DataFrame, column: str) -> float:
    return float(table.loc[table["is_chosen"], column].item())
