"""The `campaigns/` folder: one folder for each campaign, whose files we never change."""

import hashlib
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import yaml

from data_contracts import intake
from data_contracts.manifest import MANIFEST
from data_contracts.refusal import Refusal
from data_contracts.schema import Campaign
from resources.atomic import aside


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
        for path in sorted(filter(Path.is_file, (self.root / name).rglob("*"))):
            with path.open("rb") as file:
                digest.update(bytes(path.relative_to(self.root)) + hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    @contextmanager
    def creating(self, name: str, keys: Mapping[str, object]) -> Iterator[Path]:
        """A folder to fill. It becomes the campaign, with a manifest of `keys`, if the block ends well."""
        if not re.fullmatch(r"\w[\w .-]*", name):
            raise Refusal(f"{name!r} cannot name a campaign. Use letters, digits, spaces, `-`, `_` and `.`.")
        if (self.root / name).exists():
            raise Refusal(f"The campaign {name} exists. Choose another name, or copy the files into its folder.")
        with aside(self.root / name) as draft:
            draft.mkdir()
            yield draft
            manifest = yaml.safe_dump(dict(keys), sort_keys=False, allow_unicode=True)
            (draft / MANIFEST).write_text(manifest, encoding="utf-8")

    def add(self, name: str, paths: Sequence[Path], keys: Mapping[str, object]) -> None:
        """Make a campaign from copies of files and of the contents of folders."""
        with self.creating(name, keys) as draft:
            for path in paths:
                if path.is_dir():
                    shutil.copytree(path, draft, dirs_exist_ok=True, copy_function=shutil.copyfile)
                elif (draft / path.name).exists():
                    raise Refusal(f"Two of the files are named {path.name}. Rename one.")
                else:
                    shutil.copyfile(path, draft / path.name)
