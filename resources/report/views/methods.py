"""The overview of models and studies, and each family's page of models."""

from collections.abc import Sequence
from functools import partial

from resources.home import Home
from resources.report.pages import Pages
from resources.report.views import hindsight, inspections, models

OVERVIEW = "methods.html"


def write(pages: Pages, home: Home, families: Sequence[str]) -> None:
    """Write the model pages that have changed, and the overview."""
    rows, paths = [], []
    for family in families:
        outputs = models.outputs(home, family)
        has_model_page = any(output.card for output in outputs)
        rows.append(
            {
                "family": family,
                "outputs": outputs,
                "has_data": bool(home.lake.parts(f"{family}/readings")),
                "has_model_page": has_model_page,
                "has_study": (pages.root / f"studies/{family}.html").exists(),
            }
        )
        if has_model_page:
            paths.append(path := f"models/{family}.html")
            content = [output.state for output in outputs]
            pages.refresh(f"{family} model", [path], content, partial(_write_models, pages, path, family, outputs))
    pages.keep_only("models", paths)
    tally = inspections.tally(home.lake.read("fleet/inspections"))
    pages.write(
        OVERVIEW,
        "methods.html",
        rows=rows,
        hindsight=hindsight.facts(home.lake),
        inspections=tally,
        is_simulated=is_simulated(home, families),
    )


def is_simulated(home: Home, families: Sequence[str]) -> bool:
    """Whether the home's readings are simulated; it never holds both kinds."""
    parts = (metadata for family in families for metadata in home.lake.metadata_by_part(f"{family}/readings").values())
    return any(metadata.origin == "simulated" for metadata in parts)


def _write_models(pages: Pages, path: str, family: str, outputs: list[models.Output]) -> None:
    is_simulated = any(output.card.data_origin == "simulated" for output in outputs if output.card)
    pages.write(
        path, "model.html", family=family, sections=[each.facts() for each in outputs], is_simulated=is_simulated
    )
