"""`kept/`: the readings that a rolling export no longer holds. Unlike the lake, they cannot be made again.

They lie in `kept/CAMPAIGN/FILE/`, as Parquet files in our names, units and UTC.
"""

import uuid
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from data_contracts.errors import InputError
from resources.fs import atomic
from resources.lake import part_file, unit_days
from resources.lake.part_file import PartMetadata

# A kept source's name begins with this, which no file's name in a campaign does.
_PREFIX = "/kept/"
_WITHDRAWN = ".withdrawn"


@dataclass(frozen=True)
class Kept:
    """The kept readings of one home."""

    root: Path

    def sources(self, campaign: str) -> dict[str, Path]:
        """A campaign's kept files by their name as sources, oldest first."""
        paths = sorted((self.root / campaign).rglob("[!.]*.parquet"))
        return {_PREFIX + path.relative_to(self.root / campaign).as_posix(): path for path in paths if path.is_file()}

    def add(self, campaign: str, file: str, rows: pd.DataFrame) -> None:
        """Keep rows that have left a file. To keep the same rows again changes nothing."""
        name = f"{rows['time'].min():%Y-%m-%d}-{unit_days.row_digests(rows).sum():016x}"
        rows = rows.assign(source_file=rows["source_file"] + f" [kept {name[:-10]}]")
        path = self.root / campaign / file / f"{name}.parquet"
        part_file.write(path, part_file.to_arrow(rows), {"gridhealth": PartMetadata().to_json()})

    def set_aside(self, campaign: str, files: Collection[str] | None = None) -> None:
        """Move what was kept of these withdrawn files, or of a whole campaign, to where it no longer counts."""
        for name in [campaign] if files is None else [f"{campaign}/{file}" for file in files if file]:
            if (self.root / name).is_dir():
                target = self.root / _WITHDRAWN / f"{name}.{uuid.uuid4().hex[:8]}"
                target.parent.mkdir(parents=True, exist_ok=True)
                atomic.rename(self.root / name, target)


def is_kept(source: str) -> bool:
    """Whether a source's name is that of a kept file."""
    return source.startswith(_PREFIX)


def origin(source: str) -> str:
    """The campaign's file that a source's rows came from."""
    return source.removeprefix(_PREFIX).rpartition("/")[0] if is_kept(source) else source


def read(path: Path) -> pd.DataFrame:
    """The rows of one kept file."""
    if not part_file.is_intact(path):
        raise InputError(f"{path} is damaged, and cannot be made again. Restore it from a backup, or delete it.")
    return pd.read_parquet(path)
