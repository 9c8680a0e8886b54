"""The paper's Tables 10-15, from the experiments' predictions."""

from typing import Any

import pandas as pd

from models.arrester import paper_values
from models.evaluation.paper_values import join_paper_values
from models.evaluation.predictions import ClassPredictions, in_percent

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


def read_predictions(*tables: pd.DataFrame) -> ClassPredictions:
    """The experiments' tables as one. Intervals count arresters, not windows."""
    return ClassPredictions.from_table(pd.concat(tables), "label", "predicted", "equipment_id", uses_wilson=True)


def scores(table: pd.DataFrame) -> dict[str, float]:
    """Accuracy with its interval, and macro-F1, in percent."""
    return _as_printed(read_predictions(table).scores())


def _first_test(*tables: pd.DataFrame) -> ClassPredictions:
    """The predictions on the test part of the first seed's split."""
    predictions = read_predictions(*tables)
    return predictions.where(seed=predictions.rows["seed"].min(), part="test")


def _as_printed(shares: Any) -> dict[str, Any]:
    return in_percent(shares, "accuracy") | {"macro_f1_pct": 100 * shares["f1"]}


def noise(scores: pd.DataFrame) -> pd.DataFrame:
    """Table 10: accuracy and macro-F1 at each level of noise."""
    table = scores[["scenario", "accuracy_pct", "accuracy_pct_low", "accuracy_pct_high", "macro_f1_pct"]]
    return join_paper_values(table, "scenario", paper_values.NOISE).rename(columns={"scenario": "snr"})


def architecture(layers: pd.DataFrame, literal: pd.DataFrame) -> pd.DataFrame:
    """Table 11: each module's sizes, as we build it and as printed."""
    as_printed = literal.set_index("module")[["output_size", "weights"]].add_prefix("as_printed_")
    return join_paper_values(layers.join(as_printed, on="module"), "module", paper_values.LAYERS)


def hyperparameters(trials: pd.DataFrame) -> pd.DataFrame:
    """Table 12: the hyperparameters that each search method chose."""
    trials = trials[trials["seed"] == trials["seed"].min()]
    best = trials.sort_values("loss", kind="stable").drop_duplicates("method").set_index("method")
    summary = {"validation_error": best["loss"], "chosen_trial": best["trial"]}
    summary["trials"] = trials.groupby("method")["trial"].max()
    table = best.assign(**summary).loc[trials["method"].unique(), [*_RANGES, *summary]].astype(float).T
    table = table.rename_axis(index="hyperparameter", columns=None).reset_index()
    table.insert(1, "range", table["hyperparameter"].map(_RANGES))
    return table.assign(published_sparrow=table["hyperparameter"].map(paper_values.HYPERPARAMETERS))


def confusions(search_predictions: pd.DataFrame, protocol_predictions: pd.DataFrame) -> dict[Any, pd.DataFrame]:
    """The fused network's confusion matrices by protocol and part, all with the same states."""
    fused = _fused(search_predictions, protocol_predictions)
    states = fused.confusion().index
    return {
        key: part.confusion().reindex(index=states, columns=states, fill_value=0)
        for key, part in fused.by("protocol", "part")
    }


def _fused(search_predictions: pd.DataFrame, protocol_predictions: pd.DataFrame) -> ClassPredictions:
    """The predictions of the first sparrow search's network, under our protocol and the paper's."""
    both = read_predictions(search_predictions, protocol_predictions[protocol_predictions["protocol"] == PAPERS])
    return both.where(model="sparrow", seed=both.rows["seed"].min())


def classes(search_predictions: pd.DataFrame, protocol_predictions: pd.DataFrame) -> pd.DataFrame:
    """Table 13: the scores of each state. A state's accuracy is that of telling it from all the others."""
    fused, tables, shares = _fused(search_predictions, protocol_predictions), [], ["precision", "recall", "f1"]
    states = fused.confusion().index
    for (protocol, part), predictions in fused.by("protocol", "part"):
        by_state, rows = predictions.class_scores().reindex(states), predictions.rows
        cases = by_state["support"].fillna(0).astype(int)
        table = pd.DataFrame({"protocol": protocol, "part": part, "state": states, "cases": cases}).assign(
            **in_percent(by_state, *shares),
            accuracy_pct=[100 * rows["truth"].eq(state).eq(rows["predicted"] == state).mean() for state in states],
            overall_accuracy_pct=100 * rows["score"].mean(),
        )
        published = paper_values.CLASSES.frame.set_axis(pd.MultiIndex.from_tuples(paper_values.CLASSES)).loc[part]
        table = join_paper_values(table, "state", published, where=table["protocol"] == PAPERS)
        if protocol != PAPERS:
            table["published_overall_accuracy_pct"] = paper_values.ACCURACY_BY_SPECIMEN[part]
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def comparison(search_predictions: pd.DataFrame, baseline_predictions: pd.DataFrame) -> pd.DataFrame:
    """Table 14: every method's scores, with the lead of fusion over it on the same arresters."""
    tested = _first_test(search_predictions, baseline_predictions)
    fusion, rows = tested.where(model="sparrow"), []
    for model in NAMES:
        if predictions := tested.where(model=model):
            lead = fusion.lead_over(predictions).named("fusion_lead_pct", 100) if model != "sparrow" else {}
            rows.append({"model": model, **_as_printed(predictions.scores()), **lead})
    table = join_paper_values(pd.DataFrame(rows), "model", paper_values.MODELS)
    return table.assign(
        model=table["model"].map(NAMES),
        chance_pct=100 * fusion.commonest_share(),
        arresters=fusion.rows["group"].nunique(),
    )


def repeats(search_predictions: pd.DataFrame) -> pd.DataFrame:
    """Table 15: the mean and spread of the scores over the seeds, with and without sparrow search."""
    rows, columns = [], paper_values.REPEATS.columns
    for model in paper_values.REPEATS:
        runs = search_predictions[
            (search_predictions["model"] == model) & (search_predictions["part"] == "test")
        ].groupby("seed")
        spread = pd.DataFrame(scores(predictions) for _, predictions in runs)[_SCORES].agg(["mean", "std"])
        figures = dict(zip(columns, spread.to_numpy().T.flat, strict=True))
        rows.append({"model": model, "seeds": ", ".join(map(str, runs.groups)), **figures})
    table = join_paper_values(pd.DataFrame(rows), "model", paper_values.REPEATS)
    return table.assign(model=table["model"].map(NAMES))


def leak(
    search_predictions: pd.DataFrame, baseline_predictions: pd.DataFrame, protocol_predictions: pd.DataFrame
) -> pd.DataFrame:
    """Each network's accuracy under each protocol, and what that gains over the split by arrester."""
    gains = _first_test(search_predictions, baseline_predictions, protocol_predictions).leak_table(BY_ARRESTER, "model")
    gains = gains.set_index("model").loc[protocol_predictions["model"].unique()].reset_index()
    published = gains["model"].map(paper_values.MODELS.column("accuracy_pct"))
    return gains[["model", "protocol"]].assign(
        model=gains["model"].map(NAMES),
        **_as_printed(gains),
        gain_pct=100 * gains["gain"],
        published_accuracy_pct=published.where(gains["protocol"] == PAPERS),
    )
