"""The `campaigns/` folder: one folder for each campaign, whose files we never change."""

import hashlib
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import yaml

from data_contracts import size_limits
from data_contracts.errors import InputError
from data_contracts.ingest import intake
from data_contracts.schema.declaration import Campaign, is_hidden
from data_contracts.schema.manifest import MANIFEST
from resources.fs.atomic import atomic_path
from resources.fs.file_signature import FileSignature


@dataclass(frozen=True)
class Campaigns:
    """The campaigns of one home."""

    root: Path

    def names(self) -> list[str]:
        """Every campaign folder, in order."""
        return sorted(path.name for path in self.root.glob("[!.]*") if path.is_dir())

    def open(self, name: str) -> Campaign:
        """The campaign of this name. Raises `InputError` if its manifest is invalid."""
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

    def fingerprint(self, name: str) -> str:
        """A digest of the names and contents of a campaign's files."""
        digest = hashlib.sha256()
        for relative, path in _files_in(self.root / name).items():
            digest.update(bytes(name / relative))
            with suppress(OSError):  # The reader will say what is wrong with it.
                if (signature := FileSignature.of(path)) and signature.size <= size_limits.FILE.maximum:
                    digest.update(_digest(signature))
        return digest.hexdigest()

    @contextmanager
    def create(self, name: str, keys: Mapping[str, object]) -> Iterator[Path]:
        """A temporary folder to fill, which then becomes the campaign. Without a manifest it gets one of `keys`."""
        if not re.fullmatch(r"\w([\w .-]{0,98}\w)?", name):
            raise InputError(f"{name!r} cannot name a campaign. Use letters, digits, spaces, `-`, `_` and `.`.")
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
