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
from data_contracts.errors import Refusal
from data_contracts.ingest import intake
from data_contracts.schema.declaration import Campaign, is_hidden
from data_contracts.schema.manifest import MANIFEST
from resources.fs.atomic import aside
from resources.fs.file_signature import Edition


@dataclass(frozen=True)
class Campaigns:
    """The campaigns of one home."""

    root: Path

    def names(self) -> list[str]:
        """Every campaign folder, in order."""
        return sorted(path.name for path in self.root.glob("[!.]*") if path.is_dir())

    def open(self, name: str) -> Campaign:
        """A campaign, or a refusal of its manifest."""
        return intake.open_campaign(self.root / name)

    def survey(self) -> tuple[dict[str, Campaign], dict[str, Refusal]]:
        """The campaigns whose manifests are sound, and the refusal of each other one."""
        sound, refused = {}, {}
        for name in self.names():
            try:
                sound[name] = self.open(name)
            except Refusal as refusal:
                refused[name] = refusal
        return sound, refused

    def fingerprint(self, name: str) -> str:
        """A digest of the names and contents of a campaign's files."""
        digest = hashlib.sha256()
        for own_name, path in _files_in(self.root / name).items():
            digest.update(bytes(name / own_name))
            with suppress(OSError):  # The reader will say what is wrong with it.
                if (edition := Edition.of(path)) and edition.size <= size_limits.FILE.most:
                    digest.update(_digest(edition))
        return digest.hexdigest()

    @contextmanager
    def creating(self, name: str, keys: Mapping[str, object]) -> Iterator[Path]:
        """A folder to fill. If the block ends well it becomes the campaign, by default with a manifest of `keys`."""
        if not re.fullmatch(r"\w([\w .-]{0,98}\w)?", name):
            raise Refusal(f"{name!r} cannot name a campaign. Use letters, digits, spaces, `-`, `_` and `.`.")
        if (self.root / name).exists():
            raise Refusal(f"The campaign {name} exists. Choose another name, or copy the files into its folder.")
        with aside(self.root / name) as draft:
            draft.mkdir()
            yield draft
            if not (draft / MANIFEST).exists():
                write_manifest(draft, keys)

    def copy(self, paths: Sequence[Path], draft: Path) -> None:
        """Copy files, and what folders hold, into a new campaign. A folder may have this home inside it."""
        home, sources = self.root.parent.resolve(), list[tuple[Path, Path]]()
        for path in dict.fromkeys(path.absolute() for path in paths):
            found = _files_in(path.resolve()) if path.is_dir() else {Path(path.name): path}
            holds_home = home.is_relative_to(path.resolve())
            sources += [(name, file) for name, file in found.items() if not (holds_home and file.is_relative_to(home))]
        for _, file in sources:
            size_limits.FILE.check(file.stat().st_size, str(file))
        for name, file in sources:
            if (draft / name).exists():
                raise Refusal(f"Two of the files are named {name}. Rename one, or add the folder that holds both.")
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, draft / name)


def write_manifest(folder: Path, keys: Mapping[str, object]) -> None:
    """Write the manifest of a campaign that is being made."""
    (folder / MANIFEST).write_text(yaml.safe_dump(dict(keys), sort_keys=False, allow_unicode=True), encoding="utf-8")


@lru_cache(maxsize=100_000)
def _digest(edition: Edition) -> bytes:
    with edition.path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _files_in(folder: Path) -> dict[Path, Path]:
    """Each file by its name in the folder, without those that a system or an open spreadsheet leaves about."""
    named = {path.relative_to(folder): path for path in sorted(folder.rglob("*"))}
    return {name: path for name, path in named.items() if not any(map(is_hidden, name.parts)) and path.is_file()}
