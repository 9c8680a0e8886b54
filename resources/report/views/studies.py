"""A page for each paper: every table with ours beside the published value, the figures, and our departures."""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Any

from resources.home import Home
from resources.lake.store import Lake
from resources.report import formatting
from resources.report.pages import Pages
from resources.report.views import methods, tables

_LABELS = ["data_origin", "profile"]


@dataclass(frozen=True)
class Study:
    """A family's study: the caption of each of its tables and figures, by asset name."""

    family: str
    captions: Mapping[str, str]

    @property
    def title(self) -> str:
        """The paper's title."""
        return import_module(f"models.{self.family}.paper_values").TITLE

    @property
    def departures(self) -> str:
        """Where we depart from the paper and why, in Markdown."""
        document = files(f"models.{self.family}.study") / "departures.md"
        return re.sub(r"(?m)^# .*", "", document.read_text(encoding="utf-8"))


def write(home: Home, studies: list[Study]) -> Path:
    """Write the page of each study that was run on campaigns still in the home. Returns the overview's path."""
    pages, paths = Pages(home.reports), []
    with pages.lock():
        for study in studies:
            parts = [home.lake.metadata(f"{study.family}/{name}") for name in study.captions]
            if any(parts) and home.lake.parts(f"{study.family}/readings"):
                paths.append(path := f"studies/{study.family}.html")
                content = (study, study.title, study.departures, parts)
                pages.refresh(f"{study.family} study", [path], content, partial(_page, pages, home.lake, study, path))
        pages.keep_only("studies", paths)
        methods.write(pages, home, [study.family for study in studies])
    return home.reports / methods.OVERVIEW


def _page(pages: Pages, lake: Lake, study: Study, path: str) -> None:
    outputs = [_paper_output(lake, study.family, name, caption) for name, caption in study.captions.items()]
    leak = [output for output in outputs if output["name"] == "study_leak"]

    def of_kind(kind: str) -> list[dict[str, Any]]:
        chosen = [output for output in outputs if output["name"].startswith(kind) and output not in leak]
        return sorted(chosen, key=lambda output: output["number"] or 0)

    origins = sorted({origin for output in outputs for origin in output["data_origin"]})
    pages.write(
        path,
        "study.html",
        study=study,
        leak=leak,
        chapters={
            "The paper's tables": of_kind("table"),
            "Further tables": of_kind("study"),
            "Figures": of_kind("figure"),
        },
        origins=origins,
        profiles=sorted({profile for output in outputs for profile in output["profile"]}),
        is_simulated=any("simulated" in origin for origin in origins),
    )


def _paper_output(lake: Lake, family: str, name: str, caption: str) -> dict[str, Any]:
    number, subject = re.findall(r"[a-z]+_(?:(\d\d)_)?(.+)", name)[0]
    metadata, frame = lake.metadata(f"{family}/{name}"), lake.read(f"{family}/{name}")
    labels = {label: sorted(map(str, frame[label].dropna().unique())) if label in frame else [] for label in _LABELS}
    frame = frame.drop(columns=[label for label, values in labels.items() if len(values) == 1])
    output = {"name": name, "number": int(number) if number else None, "title": formatting.heading(subject), **labels}
    output |= {"caption": caption, "table": None, "png": None, "empty_reason": None}
    if metadata is None:
        return output | {"empty_reason": "Not made yet. Run gridhealth run --studies."}
    if frame.empty:
        return output | {"empty_reason": metadata.empty_reason or "It has no rows."}
    if "png" in frame:
        return output | {"png": base64.b64encode(frame["png"].iloc[0]).decode()}
    return output | {"table": tables.from_frame(frame)}
