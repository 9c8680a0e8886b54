"""The study's fits. Each returns predictions: the true and the predicted state of every case."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from models.arrester.budgets import BUDGETS
from models.arrester.features.indicators import KEY
from models.arrester.features.windows import paper_windows
from models.arrester.limits import ArresterLimits
from models.arrester.ml import dataset, search
from models.arrester.ml.classifier import Classifier, Hyperparameters, TrainingSet
from models.arrester.ml.dataset import Split
from models.arrester.serving import predict_by_rule
from models.arrester.study.tables import BY_ARRESTER, BY_WINDOW, PAPERS, PAPERS_ELSEWHERE, scores
from models.evaluation import robustness
from models.parallel import parallel_map
from models.profile import Profile

_ELECTRICAL = ("current", "voltage", "uhf")
_SNR_DB = (30, 25, 20)
_GATES_K = np.arange(0.05, 1.5, 0.05)
_MEASURES = ["total_current_ma", "resistive_current_ma", "phase_angle_deg", "third_harmonic_ma", "voltage_kv"]
_MEASURES += ["uhf_pulses", "uhf_pulse_v"]
# The paper's six specimens give few windows, and so few steps an epoch.
_MORE_EPOCHS = 3


def searches(windows: pd.DataFrame, profile: Profile, seed: int) -> dict[str, pd.DataFrame]:
    """For each seed a new split, a sparrow search and the default network; for the first also random search and TPE."""
    rows, kind = dataset.select_labelled(windows)
    budget = BUDGETS[profile]
    runs = range(seed + 1, seed + 1 + budget.seeds)

    def search_split(run: int) -> list[dict[str, pd.DataFrame]]:
        parts = dataset.split_by_arrester(rows, run)
        training_set = TrainingSet(parts, kind.sources, budget.epoch_share)
        manual = search.first_trial(training_set, Hyperparameters(), run)

        def search_by(method: str) -> dict[str, pd.DataFrame]:
            result = search.run(training_set, manual, method, budget, run)
            tables = {
                "search_trials": result.trials.assign(method=method, seed=run),
                "search_calls": _prediction_rows(result.classifier, parts, method, run),
            }
            if (run, method) == (runs[0], search.METHODS[0]):
                tables["search_epochs"], tables["layers"] = result.epochs, result.classifier.network.layers()
                tables["noise_scores"] = _under_noise(result.classifier, parts.test, budget.noise_repeats, run)
            return tables

        found = parallel_map(search_by, search.METHODS if run == runs[0] else search.METHODS[:1], "methods")
        return [{"search_calls": _prediction_rows(manual.classifier, parts, "manual", run)}, *found]

    pieces = [tables for of_run in parallel_map(search_split, runs, "seeds") for tables in of_run]
    names = dict.fromkeys(name for tables in pieces for name in tables)
    return {name: pd.concat([tables[name] for tables in pieces if name in tables]) for name in names}


def baselines(
    windows: pd.DataFrame, comparisons: pd.DataFrame, trials: pd.DataFrame, limits: ArresterLimits, profile: Profile
) -> dict[str, pd.DataFrame]:
    """The predictions on the first split of each single source, the network as printed, a forest and the rule."""
    rows, kind = dataset.select_labelled(windows)
    (hyperparameters, seed), share = _best_of_sparrow_search(trials), BUDGETS[profile].epoch_share
    parts = dataset.split_by_arrester(rows, seed)
    networks = {source: TrainingSet(parts, [source], share).fit(hyperparameters, seed)[0] for source in kind.sources}
    networks["literal"] = TrainingSet(parts, kind.sources, share, is_literal=True).fit(hyperparameters, seed)[0]
    predictions = [
        _prediction_rows(classifier, parts._replace(train=parts.train[:0]), name, seed)
        for name, classifier in networks.items()
    ]

    train, test = pd.concat(parts[:2]).drop_duplicates(KEY), parts.test.drop_duplicates(KEY)
    forest = RandomForestClassifier(100, random_state=seed).fit(
        _handcrafted_features(train, comparisons), train["label"]
    )
    gate_k = max(_GATES_K, key=lambda gate_k: np.mean(predict_by_rule(train, comparisons, gate_k) == train["label"]))
    plain = {
        "forest": forest.predict(_handcrafted_features(test, comparisons)),
        "rule": predict_by_rule(test, comparisons, limits.excess_attention_k),
        "fitted_rule": predict_by_rule(test, comparisons, gate_k),
    }
    marks = {"seed": seed, "part": "test", "protocol": BY_ARRESTER}
    predictions += [
        test[[*KEY, "label"]].assign(predicted=states, model=name, **marks) for name, states in plain.items()
    ]
    return {"rival_calls": pd.concat(predictions), "literal_layers": networks["literal"].network.layers()}


def protocols(readings: pd.DataFrame, windows: pd.DataFrame, trials: pd.DataFrame, profile: Profile) -> pd.DataFrame:
    """Fusion and each source under the split by window: on all arresters, and as the paper, on one in each state."""
    rows, kind = dataset.select_labelled(windows)
    (hyperparameters, seed), share = _best_of_sparrow_search(trials), BUDGETS[profile].epoch_share
    apart = dataset.split_by_arrester(rows, seed)
    few = apart.train[apart.train["equipment_id"].isin(apart.train.drop_duplicates("label")["equipment_id"])]
    mixed, papers = dataset.split_by_window(rows, seed), paper_windows(readings, few)
    unseen = paper_windows(readings, apart.test)

    predictions = []
    for name, sources in {"sparrow": kind.sources, **{source: [source] for source in kind.sources}}.items():
        classifier = TrainingSet(mixed, sources, share).fit(hyperparameters, seed)[0]
        predictions.append(_prediction_rows(classifier, mixed._replace(train=rows[:0]), name, seed, BY_WINDOW))
        if len(papers) >= 10:
            parts = dataset.split_by_window(papers, seed)
            classifier = TrainingSet(parts, sources, share * _MORE_EPOCHS).fit(hyperparameters, seed)[0]
            predictions.append(_prediction_rows(classifier, parts, name, seed, PAPERS))
            predictions.append(
                _prediction_rows(classifier, Split(rows[:0], rows[:0], unseen), name, seed, PAPERS_ELSEWHERE)
            )
    return pd.concat(predictions)


def add_noise(rows: pd.DataFrame, random: np.random.Generator, snr_db: float) -> pd.DataFrame:
    """The windows with white noise on each electrical source, this far under that window's own power."""

    def disturbed(window: np.ndarray) -> np.ndarray:
        return window + random.normal(0, window.std() * 10 ** (-snr_db / 20), len(window))

    return rows.assign(**{source: rows[source].map(disturbed, na_action="ignore") for source in _ELECTRICAL})


def _under_noise(classifier: Classifier, test: pd.DataFrame, repeats: int, seed: int) -> pd.DataFrame:
    levels = {"clean": np.inf} | {f"{snr_db} dB": snr_db for snr_db in _SNR_DB}
    disturbances = {name: partial(add_noise, snr_db=snr_db) for name, snr_db in levels.items()}
    return robustness.sweep(test, disturbances, lambda rows: scores(classifier.predict(rows)), repeats, seed)


def _best_of_sparrow_search(trials: pd.DataFrame) -> tuple[Hyperparameters, int]:
    seed = int(trials["seed"].min())
    ours = trials[(trials["method"] == "sparrow") & (trials["seed"] == seed)]
    return Hyperparameters.from_mapping(ours.sort_values("loss", kind="stable").iloc[0]), seed


def _prediction_rows(
    classifier: Classifier, parts: Split, model: str, seed: int, protocol: str = BY_ARRESTER
) -> pd.DataFrame:
    to_predict = {"train": parts.train, "test": parts.test}
    predictions = [
        classifier.predict(rows, protocol != BY_ARRESTER).assign(part=part)
        for part, rows in to_predict.items()
        if len(rows)
    ]
    return pd.concat(predictions)[[*KEY, "label", "predicted", "part"]].assign(
        model=model, seed=seed, protocol=protocol
    )


def _handcrafted_features(cases: pd.DataFrame, comparisons: pd.DataFrame) -> np.ndarray:
    """The meter's values, the discharge, and each fifth of the column's last temperatures against the rest."""
    values = cases[KEY].merge(comparisons.drop_duplicates(KEY), on=KEY, how="left")[_MEASURES].to_numpy(float)
    if cases["temperature"].isna().any():
        return np.pad(values, [(0, 0), (0, 7)])
    last = np.stack(cases["temperature"].to_list()).reshape(len(cases), 5, 9, 7)[..., -1]
    fifths = last.mean(axis=2)
    return np.column_stack([values, fifths - fifths.mean(axis=1)[:, None], fifths.mean(axis=1), last.std(axis=(1, 2))])
