"""Tables 1 to 5, which describe the data and the method."""

import pandas as pd

from models.bushing import paper_values
from models.bushing.indicators import CORE, ELECTRICAL, INDICATORS, LEVELS
from models.bushing.limits import BushingLimits
from models.bushing.ml import inputs, labels, screening
from models.bushing.ml.splits import split
from models.bushing.rules.graded import ACTIONS
from models.bushing.rules.weighted_index import INDEX_CUTS, MEASURES
from models.bushing.study import stability
from models.evaluation.paper_values import join_paper_values


def indicators(samples: pd.DataFrame) -> pd.DataFrame:
    """Table 1: the twelve candidate indicators, and their screening."""
    train = samples.iloc[split(samples).train]
    screened = screening.screen(inputs.candidates(train), train["level"].to_numpy())
    titles = {name: indicator.title for name, indicator in INDICATORS.items()}
    table = pd.DataFrame(
        {
            "indicator": titles,
            "unit": {name: indicator.unit for name, indicator in INDICATORS.items()},
            "kind": {name: "electrical" if name in ELECTRICAL else "non-electrical" for name in INDICATORS},
        }
    ).join(screened)
    return table.assign(
        correlated_with=table["correlated_with"].map(titles),
        published_is_input=table.index.isin(CORE),
        published_fisher_ratio=pd.Series(paper_values.FISHER_RATIO),
        published_correlation=pd.Series(paper_values.CORRELATION),
    )


def levels(limits: BushingLimits) -> pd.DataFrame:
    """Table 2: the four levels, with the limits that the paper does not print."""
    return pd.DataFrame(
        {
            "level": LEVELS,
            "index_from": [0, *INDEX_CUTS],
            **{name: [None, *getattr(limits, name)] for name in MEASURES},
            "action": ["None; continue monitoring.", *ACTIONS.values()],
        }
    )


def distribution(samples: pd.DataFrame) -> pd.DataFrame:
    """Table 3: samples, hours and levels by defect. Bushings marked `holdout` have rows of their own."""
    step_h = samples["elapsed_h"].diff().where(samples["history"] > 1)
    rows = samples.assign(
        use=samples["is_holdout"].map({False: "series", True: "holdout"}),
        hours=step_h.fillna(step_h.groupby(samples["equipment_id"]).transform("median")).astype(float),
    )
    table = pd.DataFrame(
        {
            "use": use,
            "defect": defect,
            "bushings": part["equipment_id"].nunique(),
            "samples": len(part),
            "share_pct": 100 * len(part) / len(group),
            "hours": round(part["hours"].sum(), 2),
            **{name: int(part["level"].eq(number).sum()) for number, name in enumerate(LEVELS)},
            "labels": labels.describe_source(part["is_given"]),
        }
        for use, group in reversed(list(rows.groupby("use")))
        for defect, part in [*group.groupby("defect", sort=False), ("all", group)]
    )
    return join_paper_values(table, "defect", paper_values.SAMPLES, where=table["use"] == "series")


def weights(samples: pd.DataFrame) -> pd.DataFrame:
    """Table 4: the spread and weight of each core indicator."""
    scaled = stability.scaled_core(samples)
    return pd.DataFrame(
        {
            "indicator": [INDICATORS[name].title for name in CORE],
            "standard_deviation": scaled.std(),
            "mean": scaled.mean(),
            "variation": scaled.std() / scaled.mean(),
            "weight": screening.variation_weights(scaled.std(), scaled.mean()),
            **paper_values.WEIGHTING.frame.set_axis(CORE).add_prefix("published_"),
        }
    )


def strengths() -> pd.DataFrame:
    """Table 5: the weight of the physics loss at each level."""
    return pd.DataFrame(
        {
            "level": LEVELS,
            "risk_from": [0, *INDEX_CUTS],
            "risk_to": [*INDEX_CUTS, 1],
            "strength": paper_values.STRENGTHS,
        }
    )
