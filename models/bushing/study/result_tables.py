"""Tables 6 to 12 and those beside them. They read predictions, and fit nothing."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from models.bushing import paper_values
from models.bushing.indicators import LEVELS
from models.bushing.ml import labels, scoring, warning
from models.bushing.ml.scoring import PGAE, STACKING, THRESHOLD, WITHOUT_DUAL_PHYSICS, WITHOUT_PHYSICS
from models.bushing.ml.splits import LATER
from models.evaluation import metrics
from models.evaluation.paper_values import Figures, beside

_SCORES = ["accuracy_pct", "precision_pct", "recall_pct", "f1"]


def methods(predictions: pd.DataFrame, baselines: pd.DataFrame) -> pd.DataFrame:
    """Table 6."""
    table = pd.DataFrame(
        {
            "test_set": part,
            "method": method,
            **scoring.scores(rows),
            "auc": scoring.auc(rows),
            "accuracy_without_override_pct": 100 * rows["own_call"].eq(rows["level"]).mean(),
            **_against(ours, rows, "pgae_lead_pct", 1),
            **_caveats(rows),
        }
        for part, method, rows, ours in _beside_ours(predictions, baselines[baselines["method"] != THRESHOLD])
    )
    return _with_published(table, "method", paper_values.METHODS, [*_SCORES, "auc"])


def cross_validation(folds: pd.DataFrame) -> pd.DataFrame:
    """Table 7."""
    each = pd.DataFrame(
        {"fold": fold, **scoring.scores(rows), **_caveats(rows)} for fold, rows in folds.groupby("method")
    )
    summary = each[_SCORES].agg(["mean", "std"]).assign(fold=["mean", "standard deviation"])
    return beside(pd.concat([each, summary], ignore_index=True), "fold", paper_values.FOLDS, _SCORES)


def ablation(predictions: pd.DataFrame, ablations: pd.DataFrame, baselines: pd.DataFrame) -> pd.DataFrame:
    """Table 8."""
    others = pd.concat([ablations, baselines[baselines["method"] == STACKING]])
    table = pd.DataFrame(
        {
            "test_set": part,
            "configuration": method,
            **scoring.scores(rows),
            "warning_f1": warning.f1(rows) if rows["warns"].all() else np.nan,
            **_against(ours, rows, "change_pct", -1),
            **_caveats(rows),
        }
        for part, method, rows, ours in _beside_ours(predictions, others)
    ).drop(columns=["precision_pct", "recall_pct"])
    names = ["accuracy_pct", "change_pct", "f1", "warning_f1"]
    return _with_published(table, "configuration", paper_values.ABLATIONS, names)


def confusion(rows: pd.DataFrame) -> pd.DataFrame:
    """Counts with the true level in rows."""
    return metrics.confusion(np.array(LEVELS)[rows["level"]], np.array(LEVELS)[rows["call"]], LEVELS)


def level_scores(counts: pd.DataFrame) -> pd.DataFrame:
    """Table 9 of one confusion matrix."""
    scores = metrics.class_scores(counts)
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
    """Table 9."""
    tables = {
        part: level_scores(confusion(rows)).assign(labels=labels.source(rows["is_given"]))
        for part, rows in predictions.groupby("part")
    }
    table = pd.concat(tables, names=["test_set"]).reset_index("test_set").reset_index(drop=True)
    return _with_published(table, "level", paper_values.LEVELS, ["samples", *_SCORES[1:]])


def residuals(predictions: pd.DataFrame, ablations: pd.DataFrame) -> pd.DataFrame:
    """Table 10."""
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
    names = ["without_dual_physics_pct", "pgae_pct", "reduction_pct"]
    return _with_published(table.rename_axis(columns=None), "level", paper_values.RESIDUALS, names)


def by_defect(predictions: pd.DataFrame) -> pd.DataFrame:
    """Table 11."""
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
    return _with_published(table, "defect", paper_values.DEFECTS, ["samples", "accuracy_pct", "f1", "commonest_error"])


def stability(disturbances: pd.DataFrame) -> pd.DataFrame:
    """Table 12."""
    names = ["flips_pct", "mean_index_change", "p95_index_change"]
    shown = ["scenario", names[0], "flips_pct_sd", "flips_by_two_levels_pct", *names[1:]]
    return beside(disturbances.loc[~disturbances["is_one_channel"], shown], "scenario", paper_values.STABILITY, names)


def flips_by_channel(disturbances: pd.DataFrame) -> pd.DataFrame:
    """What noise on one indicator does."""
    shown = ["scenario", "flips_pct", "flips_pct_sd", "mean_index_change"]
    return disturbances.loc[disturbances["is_one_channel"], shown].rename(columns={"scenario": "indicator"})


def warnings(predictions: pd.DataFrame, baselines: pd.DataFrame) -> pd.DataFrame:
    """Section 3.6, and the scores by transition that the paper declines to give."""
    single = baselines[baselines["method"] == THRESHOLD]
    served = predictions.assign(method=f"{PGAE} as served", is_warning=predictions.eval("is_warning & has_cause"))
    others = pd.concat([served, single, single.assign(method="always warn", is_warning=True)])
    table = pd.DataFrame(
        {"test_set": part, "method": method, **warning.scores(rows), "labels": labels.source(rows["is_given"])}
        for part, method, rows, _ in _beside_ours(predictions, others)
    )
    return _with_published(table, "method", paper_values.WARNINGS, _SCORES[1:])


def leak(protocols: pd.DataFrame) -> pd.DataFrame:
    """Each protocol's accuracy, and its gain over ours."""
    table = protocols.copy()
    table.insert(4, "gain_pct", table["accuracy_pct"] - table["accuracy_pct"].iloc[0])
    return table


def _beside_ours(
    predictions: pd.DataFrame, others: pd.DataFrame
) -> Iterator[tuple[str, str, pd.DataFrame, pd.DataFrame]]:
    """Each test set and method, ours first, with the method's rows and ours."""
    for part, ours in predictions.groupby("part"):
        yield str(part), PGAE, ours, ours
        for method, rows in others[others["part"] == part].groupby("method", sort=False):
            yield str(part), str(method), rows, ours


def _against(ours: pd.DataFrame, rows: pd.DataFrame, name: str, sign: int) -> dict[str, object]:
    """PGAE-NN's lead over a method, times `sign`, and what its interval allows us to say."""
    if rows is ours:
        return {**metrics.Estimate(np.nan, np.nan, np.nan).named(name), "finding": None}
    lead = scoring.lead(ours, rows)
    finding = f"{PGAE} is better" if lead.low > 0 else f"{PGAE} is worse" if lead.high < 0 else "no clear difference"
    value, *ends = (sign * number or 0.0 for number in lead)
    low, high = sorted(ends)
    if np.isnan(low):
        finding = "too few blocks to tell"
    return {**metrics.Estimate(value, low, high).named(name), "finding": finding}


def _caveats(rows: pd.DataFrame) -> dict[str, str]:
    return {"missing_levels": scoring.missing_levels(rows["level"]), "labels": labels.source(rows["is_given"])}


def _commonest_error(rows: pd.DataFrame) -> str:
    errors = rows.loc[rows["call"] != rows["level"], ["level", "call"]].value_counts()
    if errors.empty:
        return "none"
    level, call = errors.index[0]
    return f"{LEVELS[level]} as {LEVELS[call]} ({errors.iloc[0]})"


def _with_published(table: pd.DataFrame, key: str, figures: Figures, names: list[str]) -> pd.DataFrame:
    """The paper tests only later in time, so its figures stand beside those rows."""
    return beside(table, key, figures, names, where=table["test_set"] == LATER)
