"""A page for each family's served model, and the overview of models and studies."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from models.evaluation.bootstrap import mean_interval
from resources.home import Home
from resources.registry.store import Registry
from resources.report.pages import Pages
from resources.report.views import tables

OVERVIEW = "methods.html"
_LISTED_VERSIONS = 30


def write(pages: Pages, home: Home, families: Sequence[str]) -> None:
    """Write the model pages that have changed, and the overview."""
    rows, paths = [], []
    for family in families:
        registry = home.registry(family)
        versions, decisions = registry.versions(), home.lake.read(f"{family}/model").to_dict("records")
        decision = decisions[0] if decisions else {}
        served = next((version for version in versions if version == decision.get("served_version")), None)
        reason = decision.get("reason", "")
        rows.append(
            {
                "family": family,
                "card": served and registry.card(served),
                "reason": reason,
                "has_data": bool(home.lake.parts(f"{family}/readings")),
                "has_model_page": bool(versions),
                "has_study": (pages.root / f"studies/{family}.html").exists(),
            }
        )
        if versions:
            paths.append(path := f"models/{family}.html")
            content = (served, reason, registry.card(versions[-1]), versions, registry.deployment())
            pages.refresh(f"{family} model", [path], content, partial(_page, pages, path, registry, served, reason))
    pages.keep_only("models", paths)
    pages.write(OVERVIEW, "methods.html", rows=rows, is_simulated=is_simulated(home, families))


def is_simulated(home: Home, families: Sequence[str]) -> bool:
    """Whether the home's readings are simulated; it never holds both kinds."""
    parts = (metadata for family in families for metadata in home.lake.metadata_by_part(f"{family}/readings").values())
    return any(metadata.origin == "simulated" for metadata in parts)


def _page(pages: Pages, path: str, registry: Registry, served: int | None, reason: str) -> None:
    versions, reasons = registry.versions(), registry.deployment().reasons
    card = registry.card(served or versions[-1])
    holdout = registry.holdout(card.version).dropna(subset=["loss", "baseline_loss"])
    listed = [registry.card(version) for version in sorted({*versions[-_LISTED_VERSIONS:], card.version}, reverse=True)]
    record = [
        (
            f"{each.version}{' (served)' * (each.version == served)}",
            *(each.trained_at, each.data_origin, each.profile),
            *(each.scores.get("loss"), each.scores.get("baseline_loss"), reasons.get(each.version)),
        )
        for each in listed
    ]
    scores = tables.from_frame(pd.DataFrame([card.scores]).drop(columns=["loss", "baseline_loss"], errors="ignore"))
    pages.write(
        path,
        "model.html",
        card=card,
        is_served=served is not None,
        is_simulated=card.data_origin == "simulated",
        decision=reason,
        losses={
            name: mean_interval(holdout[column], holdout["equipment_id"])
            for name, column in {"This model": "loss", f"Baseline: {card.baseline}": "baseline_loss"}.items()
        },
        held_out=len(holdout),
        held_out_equipment=holdout["equipment_id"].nunique(),
        learned=registry.learned(card.version),
        scores=[
            (column.heading, *cell) for row in scores.rows for column, cell in zip(scores.columns, row, strict=True)
        ],
        versions=tables.from_rows(
            ["Version", "Trained", "Data", "Profile", "Loss", "Baseline's loss", "Decision"], record
        ),
    )
