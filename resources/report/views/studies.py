"""A page for each paper: every table with ours beside the published value, the figures, and our departures."""

import base64
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd

from resources.home import Home
from resources.lake.store import Lake
from resources.report import formatting
from resources.report.pages import Pages
from resources.report.views import methods, tables

_LABELS = ["data_origin", "profile"]
_NOT_MADE = "Not made yet. Run `gridhealth run --studies`."


@dataclass(frozen=True)
class Study:
    """A family's study.

    Attributes:
        captions: The caption of each of its tables and figures, by asset name.
        experiments: The tables of the fits that those read.
        campaigns: Those that it would learn from today.
        is_current: Whether making it again, with its own seed and profile, would leave it as it is.
    """

    family: str
    captions: Mapping[str, str]
    experiments: Collection[str] = ()
    campaigns: Collection[str] = ()
    is_current: bool = True

    @property
    def paper(self) -> ModuleType:
        """The paper's `TITLE`, the key to its `NAMES`, and its `PRINTED` tables."""
        return import_module(f"models.{self.family}.paper_values")

    @property
    def departures(self) -> str:
        """Where we depart from the paper and why, in Markdown."""
        document = files(f"models.{self.family}.study") / "departures.md"
        return re.sub(r"(?m)^# .*", "", document.read_text(encoding="utf-8"))


def write(home: Home, studies: list[Study]) -> Path:
    """Write the page of each study that was run. Returns the overview's path."""
    pages, paths = Pages(home.reports), []
    with pages.lock():
        for study in studies:
            parts = [home.lake.metadata(f"{study.family}/{name}") for name in (*study.captions, *study.experiments)]
            if any(parts):
                paths.append(path := f"studies/{study.family}.html")
                content = (study, study.departures, [each.cells for each in study.paper.PRINTED.values()], parts)
                pages.refresh(f"{study.family} study", [path], content, partial(_page, pages, home.lake, study, path))
        pages.keep_only("studies", paths)
        methods.write(pages, home, [study.family for study in studies])
    return home.reports / methods.OVERVIEW


def _page(pages: Pages, lake: Lake, study: Study, path: str) -> None:
    making = _making(lake, study)
    outputs = [_paper_output(lake, study, name, making["withdrawn"]) for name in study.captions]
    leak = [output for output in outputs if output["name"] == "study_leak"]

    def of_kind(kind: str) -> list[dict[str, Any]]:
        chosen = [output for output in outputs if output["name"].startswith(kind) and output not in leak]
        return sorted(chosen, key=lambda output: output["number"] or 0)

    of_home = [output for output in outputs if output["is_from_campaigns"]]
    origins = sorted({origin for output in of_home for origin in output["data_origin"]})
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
        profiles=sorted({profile for output in of_home for profile in output["profile"]}),
        is_simulated="simulated" in origins,
        **making,
    )


def _making(lake: Lake, study: Study) -> dict[str, Any]:
    """When, from what and with which seeds the study was made, and which campaigns have come and gone since."""
    found = (lake.metadata(f"{study.family}/{name}") for name in (*study.captions, *study.experiments))
    parts = [part for part in found if part]
    times = sorted(part.made_at for part in parts if part.made_at)
    campaigns = sorted({name for part in parts for name in part.campaigns.split("/") if name})
    subject = lake.read(f"{study.family}/subject") if "subject" in study.experiments else None
    return {
        "made": _describe_times(times) if times else None,
        "seeds": sorted({part.seed for part in parts if part.seed is not None}),
        "campaigns": campaigns,
        "withdrawn": [name for name in campaigns if name not in study.campaigns],
        "added": [name for name in study.campaigns if name not in campaigns] if times else [],
        "subject": None if subject is None or subject.empty else _describe_subject(subject),
    }


def _describe_times(times: list[pd.Timestamp]) -> str:
    newest = formatting.moment(times[-1])
    return (
        newest
        if times[-1] - times[0] < pd.Timedelta(days=1)
        else f"In parts, from {formatting.day(times[0])} to {newest}"
    )


def _describe_subject(rows: pd.DataFrame) -> str:
    first, last = (formatting.day(time) for time in rows["time"].agg(["min", "max"]))
    return f"{rows['equipment_id'].iloc[0]} alone, from {first} to {last}"


def _paper_output(lake: Lake, study: Study, name: str, withdrawn: list[str]) -> dict[str, Any]:
    number, subject = re.findall(r"[a-z]+_(?:(\d\d)_)?(.+)", name)[0]
    metadata, frame = lake.metadata(f"{study.family}/{name}"), lake.read(f"{study.family}/{name}")
    printed = study.paper.PRINTED.get(int(number) if number else subject if name.startswith("study") else None)
    is_from_campaigns = bool(metadata and (metadata.campaigns or not metadata.made_at))
    empty_reason = _NOT_MADE if metadata is None else metadata.empty_reason or "It has no rows."
    if withdrawn and is_from_campaigns:
        frame, empty_reason = (
            frame[:0],
            "Ours is not shown: it was made from a campaign that the study may no longer use.",
        )

    labels = {label: sorted(map(str, frame[label].dropna().unique())) if label in frame else [] for label in _LABELS}
    frame = frame.drop(columns=[label for label, values in labels.items() if len(values) == 1])
    ours = None if frame.empty or "png" in frame else tables.from_frame(frame, printed)
    return labels | {
        "name": name,
        "number": int(number) if number else None,
        "title": formatting.heading(subject),
        "caption": re.sub(r"`(\w+)`", lambda found: f"*{formatting.heading(found[1])}*", study.captions[name]),
        "is_from_campaigns": is_from_campaigns,
        "is_from_settings": bool(metadata and metadata.limits and not is_from_campaigns)
        and "published" not in labels["data_origin"],
        "empty_reason": empty_reason if frame.empty else None,
        "png": base64.b64encode(frame["png"].iloc[0]).decode() if "png" in frame and len(frame) else None,
        "table": ours,
        "printed": printed and tables.from_printed(printed),
        "is_all_beside_ours": bool(ours and printed and tables.shows_all(frame, printed)),
    }
