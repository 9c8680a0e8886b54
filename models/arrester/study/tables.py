"""The paper's Tables 10-15, from the calls that the experiments left."""

import numpy as np
import pandas as pd

from models.arrester import paper_values
from models.evaluation import metrics
from models.evaluation.paper_values import beside

BY_ARRESTER = "by arrester (ours)"
BY_WINDOW = "by window, all arresters"
PAPERS = "by window, one arrester a state (the paper's)"
PAPERS_ELSEWHERE = "the paper's network on unseen arresters"
NAMES = {
    "current": "Current only",
    "temperature": "Temperature only",
    "uhf": "Discharges only",
    "voltage": "Voltage only",
    "rule": "Temperature against peers",
    "fitted_rule": "Temperature against peers, gate chosen in training",
    "forest": "Random forest on handcrafted features",
    "literal": "Fusion, flattened as printed",
    "manual": "Fusion without search",
    "random": "Fusion, random search",
    "tpe": "Fusion, TPE",
    "sparrow": "Fusion, sparrow search",
}
_RANGES = {
    "hidden": "16-64",
    "batch_size": "8-32",
    "learning_rate": "1e-4 to 1e-2",
    "l2": "1e-5 to 1e-2",
    "epochs": "30-80",
}
_SCORES = ["accuracy_pct", "macro_f1_pct"]


def scored(calls: pd.DataFrame) -> dict[str, float]:
    """Accuracy and macro-F1. Wilson's interval counts arresters, not windows, and stays open at 100%."""
    scores = metrics.classification_scores(calls["label"], calls["predicted"], calls["equipment_id"])
    accuracy = metrics.wilson_interval(scores["accuracy"], calls["equipment_id"].nunique())
    return {**accuracy.named("accuracy_pct", 100), "macro_f1_pct": 100 * scores["f1"]}


def first_run(calls: pd.DataFrame, part: str = "test") -> pd.DataFrame:
    """The calls on one part of the first seed's split."""
    return calls[(calls["seed"] == calls["seed"].min()) & (calls["part"] == part)]


def noise(scores: pd.DataFrame) -> pd.DataFrame:
    """Table 10."""
    table = scores[["scenario", "accuracy_pct", "accuracy_pct_low", "accuracy_pct_high", "macro_f1_pct"]]
    return beside(table, "scenario", paper_values.NOISE, _SCORES).rename(columns={"scenario": "snr"})


def architecture(layers: pd.DataFrame, literal: pd.DataFrame) -> pd.DataFrame:
    """Table 11."""
    as_printed = literal.set_index("module")[["output_size", "weights"]].add_prefix("as_printed_")
    columns = ["input_size", "architecture"]
    return beside(layers.join(as_printed, on="module"), "module", paper_values.LAYERS, columns)


def hyperparameters(trials: pd.DataFrame) -> pd.DataFrame:
    """Table 12, with a column for each search method."""
    trials = trials[trials["seed"] == trials["seed"].min()]
    best = trials.sort_values("loss", kind="stable").drop_duplicates("method").set_index("method")
    facts = {"validation_error": best["loss"], "chosen_trial": best["trial"]}
    facts["trials"] = trials.groupby("method")["trial"].max()
    table = best.assign(**facts).loc[trials["method"].unique(), [*_RANGES, *facts]].astype(float).T
    table = table.rename_axis(index="hyperparameter", columns=None).reset_index()
    table.insert(1, "range", table["hyperparameter"].map(_RANGES))
    return table.assign(published_sparrow=table["hyperparameter"].map({**paper_values.RECIPE, "trials": 150}))


def confusions(search_calls: pd.DataFrame, protocol_calls: pd.DataFrame) -> dict[tuple[str, str], pd.DataFrame]:
    """The fused network's confusion matrices, by protocol and part."""
    calls = pd.concat([search_calls, protocol_calls[protocol_calls["protocol"] == PAPERS]])
    calls = calls[(calls["model"] == "sparrow") & (calls["seed"] == calls["seed"].min())]
    states = list(np.union1d(calls["label"], calls["predicted"]))
    return {
        key: metrics.confusion(cases["label"], cases["predicted"], states)
        for key, cases in calls.groupby(["protocol", "part"], sort=False)
    }


def classes(search_calls: pd.DataFrame, protocol_calls: pd.DataFrame) -> pd.DataFrame:
    """Table 13. A state's accuracy is that of telling it from all the others."""
    tables, shares = [], ["precision", "recall", "f1", "accuracy"]
    for (protocol, part), counts in confusions(search_calls, protocol_calls).items():
        total, right = counts.to_numpy().sum(), np.diag(counts)
        scores = metrics.class_scores(counts)
        scores["accuracy"] = 1 - (counts.sum(axis=0) + counts.sum(axis=1) - 2 * right) / total
        table = pd.DataFrame({"protocol": protocol, "part": part, "state": counts.index, "cases": scores["support"]})
        table = table.join(100 * scores[shares].add_suffix("_pct")).assign(
            overall_accuracy_pct=100 * right.sum() / total
        )
        theirs = dict(enumerate(paper_values.CLASSES[part])) if protocol == PAPERS else {}
        overall = paper_values.ACCURACY_BY_WINDOW if protocol == PAPERS else paper_values.ACCURACY_BY_SPECIMEN
        table = beside(table, "state", theirs, [f"{name}_pct" for name in shares])
        tables.append(table.assign(published_overall_accuracy_pct=overall[part]))
    return pd.concat(tables, ignore_index=True)


def comparison(search_calls: pd.DataFrame, rival_calls: pd.DataFrame) -> pd.DataFrame:
    """Table 14, with the lead of fusion over each rival on the same arresters."""
    calls = dict(iter(first_run(pd.concat([search_calls, rival_calls])).groupby("model")))
    fusion, rows = calls["sparrow"], []
    for model in [model for model in NAMES if model in calls]:
        lead = metrics.mean_interval(100 * (_is_right(fusion) - _is_right(calls[model])), fusion["equipment_id"])
        leads = lead.named("fusion_lead_pct") if model != "sparrow" else {}
        rows.append({"model": model, **scored(calls[model]), **leads})
    table = beside(pd.DataFrame(rows), "model", paper_values.MODELS, _SCORES)
    chance = 100 * fusion["label"].value_counts(normalize=True).max()
    return table.assign(model=table["model"].map(NAMES), chance_pct=chance, arresters=fusion["equipment_id"].nunique())


def repeats(search_calls: pd.DataFrame) -> pd.DataFrame:
    """Table 15."""
    rows, shown = [], ["accuracy_pct", "accuracy_pct_sd", "macro_f1_pct", "macro_f1_pct_sd"]
    for model in paper_values.REPEATS:
        runs = search_calls[(search_calls["model"] == model) & (search_calls["part"] == "test")].groupby("seed")
        scores = pd.DataFrame(scored(calls) for _, calls in runs)[_SCORES].agg(["mean", "std"])
        figures = dict(zip(shown, scores.to_numpy().T.flat, strict=True))
        rows.append({"model": model, "seeds": ", ".join(map(str, runs.groups)), **figures})
    table = beside(pd.DataFrame(rows), "model", paper_values.REPEATS, shown)
    return table.assign(model=table["model"].map(NAMES))


def leak(search_calls: pd.DataFrame, rival_calls: pd.DataFrame, protocol_calls: pd.DataFrame) -> pd.DataFrame:
    """Each network's accuracy under each protocol, and what that gains over the split by arrester."""
    calls = first_run(pd.concat([search_calls, rival_calls, protocol_calls]))
    rows = []
    for model in protocol_calls["model"].unique():
        ours = {
            protocol: scored(cases)
            for protocol, cases in calls[calls["model"] == model].groupby("protocol", sort=False)
        }
        for protocol, scores in ours.items():
            gain = scores["accuracy_pct"] - ours[BY_ARRESTER]["accuracy_pct"]
            theirs = paper_values.MODELS[model][0] if protocol == PAPERS else np.nan
            figures = {**scores, "gain_pct": gain, "published_accuracy_pct": theirs}
            rows.append({"model": NAMES[model], "protocol": protocol, **figures})
    return pd.DataFrame(rows)


def _is_right(calls: pd.DataFrame) -> np.ndarray:
    return (calls["label"] == calls["predicted"]).to_numpy(float)
