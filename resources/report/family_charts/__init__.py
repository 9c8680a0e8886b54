"""The charts on an equipment page, in one module for each family."""

from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from types import SimpleNamespace
from typing import Any, NamedTuple

from markupsafe import Markup

from resources.report.views.tables import Table


class Section(NamedTuple):
    """Charts and tables under one heading. Empty ones are left out, and so is a section with nothing else."""

    title: str
    parts: Sequence[Markup | Table | None]
    note: str = ""


def for_family(family: str) -> Any:
    """A family's `sections(unit)`, the `RULE` behind its verdicts, and the further `TABLES` that it reads.

    A family without a module gets pages without charts.
    """
    if find_spec(f"{__name__}.{family}"):
        return import_module(f"{__name__}.{family}")
    return SimpleNamespace(sections=lambda unit: [], RULE="", TABLES=())
