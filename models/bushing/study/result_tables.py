"""Tables 6 to 12 and those beside them. They read predictions, and fit nothing."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from models.bushing import paper_values
from models.bushing.indicators import LEVELS
from models.bushing.ml import labels, scoring, warning
from models.bushing.ml.scoring import PGAE, STACKING, THRESHOLD, WITHOUT_DUAL_PHYSICS, WITHOUT_PHYSICS
from models.bushing.ml.splits import LATER
from models.evaluation.bootstrap import Estimate
from models.evaluation.paper_values import PrintedTable, join_paper_values

_SCORES = ["accuracy_pct", "precision_pct", "recall_pct", "f1"]


def methods(predictions: pd.DataFrame, baselines: pd.DataFrame) -> pd.DataFrame:
    """Table 6: every method's scores on each test set."""
    table = pd.DataFrame(
        {
            "test_set": part,
            "method": method,
            **scoring.scores(rows),
            "auc": scoring.auc(rows),
            "accuracy_without_override_pct": 100 * rows["own_call"].eq(rows["level"]).mean(),
            **_lead_columns(pgae_rows, rows, "pgae_lead_pct", 1),
            **_caveats(rows),
        }
        for part, method, rows, pgae_rows in _by_test_set_and_method(
            predictions, baselines[baselines["method"] != THRESHOLD]
        )
    )
    return _join_paper_values(table, "method", paper_values.METHODS)


def cross_validation(folds: pd.DataFrame) -> pd.DataFrame:
    """Table 7: the scores of each fold, with their mean and standard deviation."""
    each = pd.DataFrame(
        {"fold": fold, **scoring.scores(rows), **_caveats(rows)} for fold, rows in folds.groupby("method")
    )
    summary = each[_SCORES].agg(["mean", "std"]).assign(fold=["mean", "standard deviation"])
    return join_paper_values(
        pd.concat([each, summary], ignore_index=True), "fold", paper_values.FOLDS.frame.rename(index=str)
    )


def ablation(predictions: pd.DataFrame, ablations: pd.DataFrame, baselines: pd.DataFrame) -> pd.DataFrame:
    """Table 8: the scores with each part of the method left out."""
    others = pd.concat([ablations, baselines[baselines["method"] == STACKING]])
    table = pd.DataFrame(
        {
            "test_set": part,
            "configuration": method,
            **scoring.scores(rows),
            "warning_f1": warning.f1(rows) if rows["warns"].all() else np.nan,
            **_lead_columns(pgae_rows, rows, "change_pct", -1),
            **_caveats(rows),
        }
        for part, method, rows, pgae_rows in _by_test_set_and_method(predictions, others)
    ).drop(columns=["precision_pct", "recall_pct"])
    return _join_paper_values(table, "configuration", paper_values.ABLATIONS)


def level_scores(rows: pd.DataFrame) -> pd.DataFrame:
    """Table 9 for the predictions on one test set."""
    scores = scoring.read_predictions(rows).class_scores(LEVELS)
    support = scores.pop("support")
    scores.loc["weighted mean"] = scores.mul(support, axis=0).sum() / support.sum()
    return pd.DataFrame(
        {
            "level": scores.index,
            "samples": [*support, support.sum()],
            "precision_pct": 100 * scores["precision"].to_numpy(),
            "recall_pct": 100 * scores["recall"].to_numpy(),
            "f1": scores["f1"].to_numpy(),
        }
    )


def by_level(predictions: pd.DataFrame) -> pd.DataFrame:
    """Table 9: precision and recall at each level."""
    tables = {
        part: level_scores(rows).assign(labels=labels.describe_source(rows["is_given"]))
        for part, rows in predictions.groupby("part")
    }
    table = pd.concat(tables, names=["test_set"]).reset_index("test_set").reset_index(drop=True)
    return _join_paper_values(table, "level", paper_values.LEVELS)


def residuals(predictions: pd.DataFrame, ablations: pd.DataFrame) -> pd.DataFrame:
    """Table 10: the mean physics residual at each level, with and without the physics losses."""
    columns = {
        WITHOUT_DUAL_PHYSICS: "without_dual_physics_pct",
        PGAE: "pgae_pct",
        WITHOUT_PHYSICS: "without_any_physics_pct",
    }
    means = pd.concat([predictions, ablations]).pivot_table("residual", ["part", "level"], "method")
    table = (100 * means[list(columns)]).rename(columns=columns).rename_axis(["test_set", "level"]).reset_index()
    table = table.assign(
        level=np.array(LEVELS)[table["level"]], reduction_pct=table["without_dual_physics_pct"] - table["pgae_pct"]
    )
    return _join_paper_values(table.rename_axis(columns=None), "level", paper_values.RESIDUALS)


def by_defect(predictions: pd.DataFrame) -> pd.DataFrame:
    """Table 11: the scores for each defect."""
    table = pd.DataFrame(
        {
            "test_set": part,
            "defect": defect,
            "samples": len(rows),
            **scoring.scores(rows),
            "commonest_error": _commonest_error(rows),
            **_caveats(rows),
        }
        for (part, defect), rows in predictions.groupby(["part", "defect"])
    ).drop(columns=["precision_pct", "recall_pct"])
    return _join_paper_values(table, "defect", paper_values.DEFECTS)


def stability(disturbances: pd.DataFrame) -> pd.DataFrame:
    """Table 12: how often each disturbance changes the rule's level."""
    names = ["flips_pct", "mean_index_change", "p95_index_change"]
    columns = ["scenario", names[0], "flips_pct_sd", "flips_by_two_levels_pct", *names[1:]]
    return join_paper_values(
        disturbances.loc[~disturbances["is_one_channel"], columns], "scenario", paper_values.STABILITY
    )


def flips_by_channel(disturbances: pd.DataFrame) -> pd.DataFrame:
    """How often noise on one indicator alone changes the rule's level."""
    columns = ["scenario", "flips_pct", "flips_pct_sd", "mean_index_change"]
    return disturbances.loc[disturbances["is_one_channel"], columns].rename(columns={"scenario": "indicator"})


def warnings(predictions: pd.DataFrame, baselines: pd.DataFrame) -> pd.DataFrame:
    """Section 3.6, and the scores by transition that the paper declines to give."""
    single = baselines[baselines["method"] == THRESHOLD]
    budgeted = predictions.assign(method=f"{PGAE} tuned to the budget", is_warning=predictions["is_budgeted_warning"])
    others = pd.concat([budgeted, single, single.assign(method="always warn", is_warning=True)])
    table = pd.DataFrame(
        {"test_set": part, "method": method, **warning.scores(rows), "labels": labels.describe_source(rows["is_given"])}
        for part, method, rows, _ in _by_test_set_and_method(predictions, others)
    )
    return _join_paper_values(table, "method", paper_values.WARNINGS)


def _by_test_set_and_method(
    predictions: pd.DataFrame, others: pd.DataFrame
) -> Iterator[tuple[str, str, pd.DataFrame, pd.DataFrame]]:
    """Each test set and method, ours first, with the method's rows and ours."""
    for part, pgae_rows in predictions.groupby("part"):
        yield str(part), PGAE, pgae_rows, pgae_rows
        for method, rows in others[others["part"] == part].groupby("method", sort=False):
            yield str(part), str(method), rows, pgae_rows


def _lead_columns(pgae_rows: pd.DataFrame, rows: pd.DataFrame, name: str, sign: int) -> dict[str, object]:
    """PGAE-NN's lead over a method, times `sign`, and what its interval allows us to say."""
    if rows is pgae_rows:
        return {**Estimate(np.nan, np.nan, np.nan).named(name), "finding": None}
    lead = scoring.read_predictions(pgae_rows).lead_over(scoring.read_predictions(rows))
    finding = f"{PGAE} is better" if lead.low > 0 else f"{PGAE} is worse" if lead.high < 0 else "no clear difference"
    value, *ends = (100 * sign * number or 0.0 for number in lead)
    low, high = sorted(ends)
    if np.isnan(low):
        finding = "too few blocks to tell"
    return {**Estimate(value, low, high).named(name), "finding": finding}


def _caveats(rows: pd.DataFrame) -> dict[str, str]:
    return {"missing_levels": scoring.missing_levels(rows["level"]), "labels": labels.describe_source(rows["is_given"])}


def _commonest_error(rows: pd.DataFrame) -> str:
    errors = rows.loc[rows["call"] != rows["level"], ["level", "call"]].value_counts()
    if errors.empty:
        return "none"
    level, call = errors.index[0]
    return f"{LEVELS[level]} as {LEVELS[call]} ({errors.iloc[0]})"


def _join_paper_values(table: pd.DataFrame, key: str, values: PrintedTable) -> pd.DataFrame:
    """The table with the paper's values beside the later-time rows, since it tests only on those."""
    return join_paper_values(table, key, values, where=table["test_set"] == LATER)
