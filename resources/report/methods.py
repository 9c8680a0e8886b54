"""A page for each family's served model, and the overview of models and studies."""

from collections.abc import Sequence
from functools import partial

from models import metrics
from resources.home import Home
from resources.report import tables
from resources.report.pages import Pages

OVERVIEW = "methods.html"
_LISTED_VERSIONS = 30


def write(pages: Pages, home: Home, families: Sequence[str]) -> None:
    """Write the model pages that have changed, and the overview."""
    rows = []
    for family in families:
        registry, path = home.registry(family), f"models/{family}.html"
        served, versions = registry.served(), registry.versions()
        decided = home.lake.tag(f"{family}/model")
        row = {
            "family": family,
            "card": None if served is None else registry.card(served),
            "shortage": decided and decided.shortage,
            "has_data": bool(home.lake.parts(f"{family}/readings")),
            "has_model_page": bool(versions),
            "has_study": (pages.root / f"studies/{family}.html").exists(),
        }
        rows.append(row)
        if versions:
            shown = (served, versions, decided, _is_used(home, family, served))
            pages.refresh(f"{family} model", [path], shown, partial(_model_page, pages, home, family, path))
    pages.keep_only("models", [f"models/{row['family']}.html" for row in rows if row["has_model_page"]])
    origins = {tag.facts["origin"] for family in families for tag in home.lake.tags(f"{family}/readings").values()}
    pages.write(OVERVIEW, "methods.html", rows=rows, is_simulated="simulated" in origins)


def _is_used(home: Home, family: str, version: int | None) -> bool:
    tag = home.lake.tag(f"{family}/verdicts")
    return tag is not None and tag.facts.get("model_version") == str(version)


def _model_page(pages: Pages, home: Home, family: str, path: str) -> None:
    registry = home.registry(family)
    served, versions = registry.served(), registry.versions()
    card = registry.card(versions[-1] if served is None else served)
    holdout, decisions = registry.holdout(card.version), home.lake.read(f"{family}/model").to_dict("records")
    listed = [registry.card(version) for version in sorted({*versions[-_LISTED_VERSIONS:], card.version}, reverse=True)]
    pages.write(
        path,
        "model.html",
        card=card,
        is_served=served is not None,
        is_used=_is_used(home, family, served),
        is_simulated=any(each.data_origin == "simulated" for each in listed),
        decision=decisions[0].get("reason") if decisions else None,
        losses={
            name: metrics.mean_interval(holdout[column].dropna(), holdout["equipment_id"][holdout[column].notna()])
            for name, column in {"This model": "loss", f"Baseline: {card.baseline}": "baseline_loss"}.items()
        },
        held_out=len(holdout),
        held_out_equipment=holdout["equipment_id"].nunique(),
        learned=registry.learned(card.version),
        scores={name: score for name, score in card.scores.items() if name not in ("loss", "baseline_loss")},
        versions=tables.plain(
            ["Version", "Trained", "Data", "Profile", "Loss", "Baseline's loss"],
            [
                (
                    f"{each.version}{' (served)' * (each.version == served)}",
                    *(each.trained_at, each.data_origin, each.profile),
                    *(each.scores.get("loss"), each.scores.get("baseline_loss")),
                )
                for each in listed
            ],
        ),
    )
