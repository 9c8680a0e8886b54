"""A family's one declaration, from which its reading, its contract and its documentation follow."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from data_contracts.manifest import MANIFEST, Manifest
from data_contracts.refusal import Refusal


@dataclass(frozen=True)
class Quantity:
    """A measured column of `readings`.

    Attributes:
        name: Ours, ending in the unit.
        unit: The unit as pint spells it.
        description: What it measures.
        aliases: Other headers for it.
        possible: Values outside this range are no measurements.
        typical_median: A campaign whose median lies outside this range is in another unit.
        is_required: Without the column the campaign is refused; without a value the row is rejected.
    """

    name: str
    unit: str
    description: str
    aliases: tuple[str, ...]
    possible: tuple[float, float]
    typical_median: tuple[float, float] | None = None
    is_required: bool = False


@dataclass(frozen=True)
class Text:
    """A column of `readings` that holds words."""

    name: str
    description: str
    aliases: tuple[str, ...] = ()


class Parsed(NamedTuple):
    """Rows in our names, units and UTC, and for each the reason to reject it, missing if there is none."""

    rows: pd.DataFrame
    reason: pd.Series


@dataclass(frozen=True)
class Schema:
    """What one family's readings hold.

    Attributes:
        family: The family's name.
        quantities: Its measured columns.
        texts: Its columns of words, beside `equipment_id` and `label`.
        identity: Columns that, beside equipment and time, tell two readings apart, such as a tank or a spot.
        labels: Our word for each spelling of a label, in lower case.
        needs_time: Whether undated cases are refused.
        manifest: The keys of its manifests.
        read: Replaces `tables.read`, for instrument files. It gives the `raw` table.
        parse: Replaces `columns.parse`, where `raw` is no plain table or more columns follow from it.
        screen: The family's own reasons to reject rows; missing for a row that may pass.
    """

    family: str
    quantities: tuple[Quantity, ...]
    texts: tuple[Text, ...] = ()
    identity: tuple[str, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    needs_time: bool = True
    manifest: type[Manifest] = Manifest
    read: "Callable[[Campaign], pd.DataFrame] | None" = None
    parse: "Callable[[pd.DataFrame, Campaign], Parsed] | None" = None
    screen: Callable[[pd.DataFrame], pd.Series] | None = None


@dataclass(frozen=True)
class Campaign:
    """A folder of one family's files, with its manifest."""

    name: str
    folder: Path
    manifest: Manifest
    schema: Schema

    @property
    def manifest_name(self) -> str:
        """The manifest as messages name it."""
        return f"{self.name}/{MANIFEST}"

    def path(self, name: str, named_in: str) -> Path:
        """The file that a manifest or a sheet names. It must lie inside the campaign's folder, links followed.

        Args:
            name: Relative to the folder, with either kind of slash.
            named_in: The place to blame, such as `lab/samples.csv, row 4`.
        """
        path = self.folder / name.strip().replace("\\", "/")
        if "\0" in name or not Path(os.path.realpath(path)).is_relative_to(self.folder.resolve()):
            raise Refusal(f"{named_in}: {name!r} lies outside {self.name}. Copy it into the campaign's folder.")
        if not os.path.isfile(path):  # noqa: PTH113  (`Path.is_file` raises for a name that is too long.)
            raise Refusal(f"{named_in}: {self.name} has no file {name!r}. Add it, or mend the name.")
        return path

    def files(self, suffixes: tuple[str, ...]) -> list[Path]:
        """The files with these endings that the manifest selects, by name, without hidden and lock files."""
        found = {path for pattern in self.manifest.files or ["**/*"] for path in self.folder.glob(pattern)}
        return sorted(
            path
            for path in found
            if path.is_file() and path.name.lower().endswith(suffixes) and not path.name.startswith((".", "~$"))
        )
