"""The `campaigns/` folder: one folder for each campaign, whose files we never change."""

import hashlib
import json
import os
import re
import shutil
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath

import pandas as pd
import yaml

from data_contracts import size_limits
from data_contracts.errors import InputError
from data_contracts.ingest import intake
from data_contracts.schema.declaration import Campaign, is_hidden
from data_contracts.schema.manifest import MANIFEST
from resources.fs.atomic import atomic_path, write_text
from resources.fs.file_signature import FileSignature
from resources.fs.names import is_windows_device

GONE = "is empty or leads nowhere, like a share that is not mounted. Its readings stand. To withdraw them, delete it."


@dataclass(frozen=True)
class Campaigns:
    """The campaigns of one home.

    Attributes:
        memory: A file for what `remember` saw, by which a folder `campaigns` that is gone is told from an emptied one.
    """

    root: Path
    memory: Path

    def names(self) -> list[str]:
        """Every campaign folder, in order, with any that is gone but was not deleted."""
        found = sorted(path.name for path in self.root.glob("[!.]*") if path.is_dir() or _is_dangling(path))
        return found or self._remembered()

    def remember(self) -> None:
        """Note the campaigns, and which folder holds them."""
        if self.root.is_dir() and (any(self.root.glob("[!.]*")) or not self._remembered()):
            self.memory.parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps([*self._identity(), self.names()])
            if not self.memory.exists() or self.memory.read_text("utf-8", "replace") != text:
                write_text(self.memory, text)

    def open(self, name: str) -> Campaign:
        """The campaign of this name. Raises `InputError` if it is gone or its manifest is invalid."""
        if not os.path.lexists(self.root / name) and name in self._remembered():
            remedy = f"If you withdrew every campaign, delete {self.memory}."
            raise InputError(
                f"{name}: {self.root} is gone or empty, like a share that is not mounted. All stands. {remedy}"
            )
        if _is_dangling(self.root / name):
            raise InputError(f"{name} {GONE}")
        return intake.open_campaign(self.root / name)

    def open_all(self) -> tuple[dict[str, Campaign], dict[str, InputError]]:
        """The campaigns with valid manifests, and the error of each other one, both by name."""
        valid, invalid = {}, {}
        for name in self.names():
            try:
                valid[name] = self.open(name)
            except InputError as error:
                invalid[name] = error
        return valid, invalid

    def saved_at(self, name: str, file: str) -> pd.Timestamp | None:
        """When one of a campaign's files was last saved, if it is there."""
        found = FileSignature.of(self.root / name / file)
        return found and pd.Timestamp(found.inode_and_times[1], tz="UTC")

    @contextmanager
    def create(self, name: str, keys: Mapping[str, object]) -> Iterator[Path]:
        """A temporary folder to fill, which then becomes the campaign. Without a manifest it gets one of `keys`."""
        if not re.fullmatch(r"\w([\w .-]{0,98}\w)?", name):
            raise InputError(f"{name!r} cannot name a campaign. Use letters, digits, spaces, `-`, `_` and `.`.")
        if sys.platform == "win32" and is_windows_device(name):
            raise InputError(f"Windows keeps the name {name!r} for a device. Choose another for the campaign.")
        if (self.root / name).exists():
            raise InputError(f"The campaign {name} exists. Choose another name, or copy the files into its folder.")
        with atomic_path(self.root / name) as temporary:
            temporary.mkdir()
            yield temporary
            if not (temporary / MANIFEST).exists():
                write_manifest(temporary, keys)

    def copy(self, paths: Sequence[Path], temporary: Path) -> None:
        """Copy files, and what folders hold, into a new campaign. A folder may have this home inside it."""
        home, sources = self.root.parent.resolve(), list[tuple[Path, Path]]()
        for path in dict.fromkeys(path.absolute() for path in paths):
            found = _files_in(path.resolve()) if path.is_dir() else {Path(path.name): path}
            holds_home = home.is_relative_to(path.resolve())
            sources += [(name, file) for name, file in found.items() if not (holds_home and file.is_relative_to(home))]
        for _, file in sources:
            size_limits.FILE.check(file.stat().st_size, str(file))
        for name, file in sources:
            if (temporary / name).exists():
                raise InputError(f"Two of the files are named {name}. Rename one, or add the folder that holds both.")
            (temporary / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, temporary / name)

    def _identity(self) -> tuple[int, list[int] | None]:
        """The inode of our own folder, which shows a copied home; that of `campaigns`, and whether it is mounted."""
        ours, theirs = self.memory.parent.stat(), self.root.stat() if self.root.is_dir() else None
        return ours.st_ino, theirs and [theirs.st_ino, theirs.st_dev != ours.st_dev]

    def _remembered(self) -> list[str]:
        """The campaigns that were last seen, if their folder is gone or another stands in its place."""
        try:
            ours, theirs, names = json.loads(self.memory.read_bytes())
        except (FileNotFoundError, ValueError):
            return []
        ours_now, theirs_now = self._identity()
        return names if theirs_now is None or (ours_now == ours and theirs_now != theirs) else []


def signature(path: Path) -> str:
    """A digest of the size, inode and times of a file, or of all in a folder."""
    files = _files_in(path) if path.is_dir() else {Path(): path}
    found = [(bytes(name), stat[1:]) for name, file in files.items() if (stat := FileSignature.of(file))]
    return hashlib.sha256(repr(found).encode()).hexdigest()[:16]


def content_digest(path: Path, without: Collection[Path] = ()) -> str:
    """A digest of a file's bytes, or of the names and bytes of a folder's files."""
    digest, left_out = hashlib.sha256(), set(without)
    for name, file in (_files_in(path) if path.is_dir() else {Path(): path}).items():
        with suppress(OSError):  # The reader will say what is wrong with it.
            if file not in left_out and (found := FileSignature.of(file)) and found.size <= size_limits.FILE.maximum:
                digest.update(bytes(name) + _digest(found))
    return digest.hexdigest()


def gap_above(folder: Path, name: str) -> str | None:
    """The empty folder or dangling link, if any, on the way to a file that `folder` no longer has."""
    for above in map(str, PurePosixPath(name).parents[:-1]):
        if _is_dangling(folder / above) or ((folder / above).is_dir() and not any((folder / above).iterdir())):
            return above
    return None


def _is_dangling(path: Path) -> bool:
    return path.is_symlink() and not path.exists()


def write_manifest(folder: Path, keys: Mapping[str, object]) -> None:
    """Write the manifest of a campaign that is being made."""
    (folder / MANIFEST).write_text(yaml.safe_dump(dict(keys), sort_keys=False, allow_unicode=True), encoding="utf-8")


@lru_cache(maxsize=100_000)
def _digest(signature: FileSignature) -> bytes:
    with signature.path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _files_in(folder: Path) -> dict[Path, Path]:
    """Each file by its name in the folder, without those that a system or an open spreadsheet leaves about."""
    named = {path.relative_to(folder): path for path in sorted(folder.rglob("*"))}
    return {name: path for name, path in named.items() if not any(map(is_hidden, name.parts)) and path.is_file()}
