"""`add`, `check` and `fetch`: the commands that bring files in."""

import glob
import sys
from pathlib import Path

from data_contracts import intake
from data_contracts.documents import read_yaml
from data_contracts.manifest import MANIFEST
from data_contracts.refusal import Refusal
from pipelines.commands import tell
from resources import ett
from resources.home import Home


def add(folder: Path, paths: list[Path], family: str, name: str, timezone: str | None) -> None:
    """Make a campaign, and say what its manifest still lacks."""
    campaigns = Home(folder).campaigns
    keys: dict[str, object] = {"family": family, **({"timezone": timezone} if timezone else {})}
    intake.described(name, folder, keys)
    campaigns.add(name, paths, keys)
    tell(f"Made {campaigns.root / name}")
    campaign = campaigns.open(name)
    print(f"{name}: {intake.admit(intake.read(campaign), campaign)}")


def check(path: Path, family: str | None, timezone: str | None, rows: bool) -> None:
    """Take a folder or a file through the contract."""
    path = path.resolve()
    folder = path if path.is_dir() else path.parent
    keys = read_yaml(folder / MANIFEST, f"{folder.name}/{MANIFEST}") if (folder / MANIFEST).exists() else {}
    given = {"family": family, "timezone": timezone, "files": path.is_file() and [glob.escape(path.name)]}
    keys |= {key: value for key, value in given.items() if value}
    if "family" not in keys:
        raise Refusal(f"{path.name} has no manifest. Name its family with --family.")
    campaign = intake.described(folder.name, folder, keys)
    taken = intake.admit(intake.read(campaign), campaign)
    for row in taken.rejected.head(10).itertuples():
        tell(f"{row.source_file}, row {row.source_row}: {row.reason}")
    if rows:
        taken.readings.to_csv(sys.stdout, index=False)
    (tell if rows else print)(f"{path.name}: {taken}")


def fetch_ett(folder: Path, source: str | None) -> None:
    """Add the ETT transformers."""
    for name in ett.fetch(Home(folder).campaigns, source or ett.SOURCE):
        print(f"Added {name}")
