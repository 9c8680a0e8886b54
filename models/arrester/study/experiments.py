"""The study's fits. Each gives calls: the true and the predicted state of every case that a model was asked about."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from models.arrester.budgets import BUDGETS
from models.arrester.features.indicators import KEY
from models.arrester.features.windows import as_published
from models.arrester.limits import ArresterLimits
from models.arrester.ml import dataset, search
from models.arrester.ml.classifier import Classifier, Lesson, Recipe
from models.arrester.ml.dataset import Parts
from models.arrester.serving import by_rule
from models.arrester.study.tables import BY_ARRESTER, BY_WINDOW, PAPERS, PAPERS_ELSEWHERE, scored
from models.evaluation import robustness
from models.profile import Profile

_ELECTRICAL = ("current", "voltage", "uhf")
_SNR_DB = (30, 25, 20)
_GATES_K = np.arange(0.05, 1.5, 0.05)
_MEASURES = ["total_current_ma", "resistive_current_ma", "phase_angle_deg", "third_harmonic_ma", "voltage_kv"]
_MEASURES += ["uhf_pulses", "uhf_pulse_v"]
# The paper's six specimens give few windows, and so few steps an epoch.
_MORE_EPOCHS = 3


def searches(windows: pd.DataFrame, profile: Profile, seed: int) -> dict[str, pd.DataFrame]:
    """For each seed a new split, the sparrows and the manual recipe; for the first, random search and TPE too."""
    rows, kind = dataset.labelled(windows)
    budget, trials, calls = BUDGETS[profile], [], []
    tables: dict[str, pd.DataFrame] = {}
    for run in range(seed + 1, seed + 1 + budget.seeds):
        parts = dataset.by_arrester(rows, run)
        lesson = Lesson(parts, kind.sources, budget.epoch_share)
        manual = search.start(lesson, Recipe(), run)
        calls.append(_calls(manual.classifier, parts, "manual", run))
        for method in search.METHODS[:1] if tables else search.METHODS:
            found = search.run(lesson, manual, method, budget, run)
            trials.append(found.trials.assign(method=method, seed=run))
            calls.append(_calls(found.classifier, parts, method, run))
            tables = tables or {
                "search_epochs": found.epochs,
                "layers": found.classifier.network.layers(),
                "noise_scores": _under_noise(found.classifier, parts.test, budget.noise_repeats, run),
            }
    return {"search_trials": pd.concat(trials), "search_calls": pd.concat(calls), **tables}


def rivals(
    windows: pd.DataFrame, comparisons: pd.DataFrame, trials: pd.DataFrame, limits: ArresterLimits, profile: Profile
) -> dict[str, pd.DataFrame]:
    """On the first split, with the sparrows' recipe: each source alone, the network as printed, a forest, the rule."""
    rows, kind = dataset.labelled(windows)
    (recipe, seed), share = _chosen(trials), BUDGETS[profile].epoch_share
    parts = dataset.by_arrester(rows, seed)
    networks = {source: Lesson(parts, [source], share).fit(recipe, seed)[0] for source in kind.sources}
    networks["literal"] = Lesson(parts, kind.sources, share, is_literal=True).fit(recipe, seed)[0]
    calls = [
        _calls(classifier, parts._replace(train=parts.train[:0]), name, seed) for name, classifier in networks.items()
    ]

    known, test = pd.concat(parts[:2]).drop_duplicates(KEY), parts.test.drop_duplicates(KEY)
    forest = RandomForestClassifier(100, random_state=seed).fit(_handcrafted(known, comparisons), known["label"])
    gate_k = max(_GATES_K, key=lambda gate_k: np.mean(by_rule(known, comparisons, gate_k) == known["label"]))
    plain = {
        "forest": forest.predict(_handcrafted(test, comparisons)),
        "rule": by_rule(test, comparisons, limits.excess_attention_k),
        "fitted_rule": by_rule(test, comparisons, gate_k),
    }
    facts = {"seed": seed, "part": "test", "protocol": BY_ARRESTER}
    calls += [test[[*KEY, "label"]].assign(predicted=states, model=name, **facts) for name, states in plain.items()]
    return {"rival_calls": pd.concat(calls), "literal_layers": networks["literal"].network.layers()}


def protocols(readings: pd.DataFrame, windows: pd.DataFrame, trials: pd.DataFrame, profile: Profile) -> pd.DataFrame:
    """Fusion and each source under the split by window: on all arresters, and as the paper, on one in each state."""
    rows, kind = dataset.labelled(windows)
    (recipe, seed), share = _chosen(trials), BUDGETS[profile].epoch_share
    apart = dataset.by_arrester(rows, seed)
    few = apart.train[apart.train["equipment_id"].isin(apart.train.drop_duplicates("label")["equipment_id"])]
    mixed, papers = dataset.by_window(rows, seed), as_published(readings, few)
    unseen = as_published(readings, apart.test)

    calls = []
    for name, sources in {"sparrow": kind.sources, **{source: [source] for source in kind.sources}}.items():
        classifier = Lesson(mixed, sources, share).fit(recipe, seed)[0]
        calls.append(_calls(classifier, mixed._replace(train=rows[:0]), name, seed, BY_WINDOW))
        if len(papers) >= 10:
            parts = dataset.by_window(papers, seed)
            classifier = Lesson(parts, sources, share * _MORE_EPOCHS).fit(recipe, seed)[0]
            calls.append(_calls(classifier, parts, name, seed, PAPERS))
            calls.append(_calls(classifier, Parts(rows[:0], rows[:0], unseen), name, seed, PAPERS_ELSEWHERE))
    return pd.concat(calls)


def noisy(rows: pd.DataFrame, random: np.random.Generator, snr_db: float) -> pd.DataFrame:
    """The windows with white noise on each electrical source, this far under that window's own power."""

    def disturbed(window: np.ndarray) -> np.ndarray:
        return window + random.normal(0, window.std() * 10 ** (-snr_db / 20), len(window))

    return rows.assign(**{source: rows[source].map(disturbed, na_action="ignore") for source in _ELECTRICAL})


def _under_noise(classifier: Classifier, test: pd.DataFrame, repeats: int, seed: int) -> pd.DataFrame:
    levels = {"clean": np.inf} | {f"{snr_db} dB": snr_db for snr_db in _SNR_DB}
    disturbances = {name: partial(noisy, snr_db=snr_db) for name, snr_db in levels.items()}
    return robustness.sweep(test, disturbances, lambda rows: scored(classifier.calls(rows)), repeats, seed)


def _chosen(trials: pd.DataFrame) -> tuple[Recipe, int]:
    seed = int(trials["seed"].min())
    ours = trials[(trials["method"] == "sparrow") & (trials["seed"] == seed)]
    return Recipe.of(ours.sort_values("loss", kind="stable").iloc[0]), seed


def _calls(classifier: Classifier, parts: Parts, model: str, seed: int, protocol: str = BY_ARRESTER) -> pd.DataFrame:
    asked = {"train": parts.train, "test": parts.test}
    calls = [
        classifier.calls(rows, protocol != BY_ARRESTER).assign(part=part) for part, rows in asked.items() if len(rows)
    ]
    return pd.concat(calls)[[*KEY, "label", "predicted", "part"]].assign(model=model, seed=seed, protocol=protocol)


def _handcrafted(cases: pd.DataFrame, comparisons: pd.DataFrame) -> np.ndarray:
    """The meter's values, the discharge, and each fifth of the column's last temperatures against the rest."""
    values = cases[KEY].merge(comparisons.drop_duplicates(KEY), on=KEY, how="left")[_MEASURES].to_numpy(float)
    if cases["temperature"].isna().any():
        return np.pad(values, [(0, 0), (0, 7)])
    last = np.stack(cases["temperature"].to_list()).reshape(len(cases), 5, 9, 7)[..., -1]
    fifths = last.mean(axis=2)
    return np.column_stack([values, fifths - fifths.mean(axis=1)[:, None], fifths.mean(axis=1), last.std(axis=(1, 2))])
