"""The types in which a family declares its columns. Its reader, contract and descriptions are derived from them."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from data_contracts.errors import InputError
from data_contracts.schema.manifest import MANIFEST, Manifest
from data_contracts.schema.source import PULLED


class OpenUnit(NamedTuple):
    """How to read a quantity that is written in several units, where a header states none. Ranges are in our unit.

    Attributes:
        units: The usual units, the standard's first.
        plausible: A unit that puts many values outside this range is not the file's.
        sound: Within this range no limit is near, so that the unit cannot change a verdict.
    """

    units: tuple[str, ...]
    plausible: tuple[float, float]
    sound: tuple[float, float]


@dataclass(frozen=True)
class Quantity:
    """A measured column of `readings`.

    Attributes:
        name: Ours, ending in the unit.
        unit: The unit as `units.KINDS` spells it.
        description: What it measures.
        aliases: Other headers for it, without a unit.
        possible: Values outside this range are no measurements.
        typical_median: A campaign whose median lies outside this range is in another unit.
        is_required: A campaign with no value of it is refused.
        open_unit: Set where a header without a unit need not mean ours.
    """

    name: str
    unit: str
    description: str
    aliases: tuple[str, ...]
    possible: tuple[float, float]
    typical_median: tuple[float, float] | None = None
    is_required: bool = False
    open_unit: OpenUnit | None = None


@dataclass(frozen=True)
class TextColumn:
    """A column of `readings` that is read as text, with the other headers that it may have.

    Attributes:
        describes_equipment: It tells of the equipment and not of the reading, so it may show that ids are shared.
    """

    name: str
    description: str
    aliases: tuple[str, ...] = ()
    describes_equipment: bool = False


class Parsed(NamedTuple):
    """Rows in our names, units and UTC, and for each the reason to reject it, or a missing value if it is usable."""

    rows: pd.DataFrame
    reason: pd.Series


@dataclass(frozen=True)
class Schema:
    """What one family's readings hold.

    Attributes:
        family: The family's name.
        quantities: Its measured columns.
        texts: Its columns of words. One named `equipment_id`, `time` or `label` adds aliases to that column.
        identity: Columns that, beside equipment and time, tell two readings apart, such as a tank or a spot.
        prefix: The column of words that a prefix of the headers stands for, as in `LTC: Hydrogen`.
        labels: Our word for each spelling of a label, in lower case.
        needs_time: Whether undated cases are refused.
        earliest_year: Where a time is needed, one before this year is that of a clock that was never set.
        urgent: Quantities that cannot wait: a file with any is not refused for another column's open unit.
        manifest: The keys of its manifests.
        recognize: The quantity and unit of a header that no list of aliases could cover; None if it is not one.
        rearrange: Makes a plain table of the cells of a small sheet that is laid out in the family's own way.
        read: Replaces `tables.read`, for instrument files. It gives the `raw` table.
        sources: Beside `read`: a campaign's sources by name, where some of its tables are read on their own.
        parse: Replaces `columns.parse`, where `raw` is no plain table or more columns follow from it.
        name_units: Gives rows the `equipment_id` that only all of a campaign's files together can settle.
        screen: The family's own reasons to reject rows; missing for a row that may pass.
    """

    family: str
    quantities: tuple[Quantity, ...]
    texts: tuple[TextColumn, ...] = ()
    identity: tuple[str, ...] = ()
    prefix: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    needs_time: bool = True
    urgent: tuple[str, ...] = ()
    earliest_year: int = 1980
    manifest: type[Manifest] = Manifest
    recognize: Callable[[str], tuple[str, str | None] | None] | None = None
    rearrange: "Callable[[pa.Table, Campaign], pa.Table] | None" = None
    read: "Callable[[Campaign], pd.DataFrame] | None" = None
    sources: "Callable[[Campaign], dict[str, Path]] | None" = None
    parse: "Callable[[pd.DataFrame, Campaign], Parsed] | None" = None
    name_units: Callable[[pd.DataFrame], pd.DataFrame] | None = None
    screen: Callable[[pd.DataFrame], pd.Series] | None = None


@dataclass(frozen=True)
class Campaign:
    """A folder of one family's files, with its manifest.

    Attributes:
        notes: What the readers want the user to know, that is no error.
        headers_read: The header under which each file, by name, was found to hold each of our columns.
        lacks: Where its files are parsed one at a time, the message for each needed column that this one lacks.
    """

    name: str
    folder: Path
    manifest: Manifest
    schema: Schema
    notes: list[str] = field(default_factory=list, compare=False)
    headers_read: dict[tuple[str, str], str] = field(default_factory=dict, compare=False)
    lacks: dict[str, str] | None = field(default=None, compare=False)

    @property
    def manifest_name(self) -> str:
        """The manifest as messages name it."""
        return f"{self.name}/{MANIFEST}"

    @cached_property
    def _root(self) -> Path:
        return self.folder.resolve()

    def advice(self, line: str) -> str:
        """A sentence that asks the user to add `line` to the manifest."""
        return f"Add {line} to {self.manifest_name}."

    def for_file(self, name: str) -> "Campaign":
        """The campaign with the `overrides` that apply to one file, or to one sheet such as `book.xlsx [T1]`."""
        manifest = self.manifest
        for written, options in manifest.overrides.items():
            pattern = written if written == name else written.replace("\\", "/")
            if (
                pattern == name
                or fnmatchcase(name, pattern)
                or fnmatchcase(re.sub(r"( \[[^][]*\])+$", "", name), pattern)
            ):
                changes = {key: getattr(options, key) for key in options.model_fields_set}
                manifest = manifest.model_copy(update=changes | {"columns": manifest.columns | options.columns})
        return replace(self, manifest=manifest)

    def path(self, name: str, named_in: str) -> Path:
        """The file that a manifest or a sheet names. It must lie inside the campaign's folder, links followed.

        Args:
            name: Relative to the folder, with either kind of slash.
            named_in: The location to blame, such as `lab/samples.csv, row 4`.
        """
        path = self.folder / name.replace("\\", "/").rstrip()
        if "\0" in name or not Path(os.path.realpath(path)).is_relative_to(self._root):
            raise InputError(f"{named_in}: {name!r} lies outside {self.name}. Copy it into the campaign's folder.")
        if not os.path.isfile(path):  # noqa: PTH113  (`Path.is_file` raises for a name that is too long.)
            raise InputError(f"{named_in}: {self.name} has no file {name!r}. Add it, or mend the name.")
        return path

    def files(self, suffixes: tuple[str, ...]) -> list[Path]:
        """The files with these endings that the manifest selects or pulls, by name, without hidden and lock files."""
        found = set(self.folder.glob(f"{PULLED}/**/*") if self.manifest.source and self.manifest.files else ())
        for pattern in self.manifest.files or ["**/*"]:
            exact = self.folder / pattern
            found.update([exact] if os.path.isfile(exact) else self.folder.glob(pattern))  # noqa: PTH113
        names = sorted(
            path.relative_to(self.folder).as_posix()
            for path in found
            if path.name.lower().endswith(suffixes) and not path.is_dir()
        )
        return [self.path(name, self.name) for name in names if not any(map(is_hidden, name.split("/")))]


def is_hidden(name: str) -> bool:
    """Whether a file or folder is one that a system or an open spreadsheet leaves about."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db", "desktop.ini")
