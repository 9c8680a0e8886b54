"""`add`, `check` and `fetch`: the commands that bring files in."""

import glob
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from data_contracts.errors import Refusal
from data_contracts.families import schema_of
from data_contracts.ingest import columns, equipment_and_events, intake
from data_contracts.parsing import strings
from data_contracts.readers.yaml_files import read_yaml
from data_contracts.schema.declaration import Campaign
from data_contracts.schema.manifest import MANIFEST
from pipelines.cli.messages import tell
from resources.campaigns.folder import write_manifest

_REGISTERS: dict[str, Callable[[Path], pd.DataFrame]] = {
    "equipment.csv": partial(equipment_and_events.read_equipment, tell=tell),
    "events.csv": equipment_and_events.read_events,
}


def add(folder: Path, paths: list[Path], family: str, name: str, timezone: str | None) -> None:
    """Make a campaign. One that lacks only lines of its manifest is kept, so that they can be added."""
    from resources.home import Home

    campaigns, given = Home(folder).campaigns, _given(family, timezone)
    intake.described(name, folder, given)
    with campaigns.creating(name, given) as draft:
        campaigns.copy(paths, draft)
        own = read_yaml(draft / MANIFEST, f"{name}/{MANIFEST}") if (draft / MANIFEST).exists() else {}
        outcome, implied = _tried(intake.described(name, draft, own | given))
        if own != own | given:
            write_manifest(draft, own | given | ({"columns": implied} if implied and not own else {}))
    tell(f"Made {campaigns.root / name}")
    if isinstance(outcome, Refusal):
        raise Refusal(f"{outcome}\nIt is refused until then. To try again: gridhealth check {campaigns.root / name}")
    _explain(outcome)
    print(f"{name}: {outcome}")


def check(path: Path, family: str | None, timezone: str | None, rows: bool) -> None:
    """Take a folder or a file through the contract."""
    path = path.resolve()
    if path.name in _REGISTERS and not family:
        table = _REGISTERS[path.name](path)
        print(table.to_csv(index=bool(table.index.name)).rstrip() if rows else f"{path.name}: {len(table):,} accepted")
        return
    taken = intake.of(_campaign_at(path, _given(family, timezone)))
    _explain(taken)
    if rows:
        _printable(taken.readings).to_csv(sys.stdout, index=False)
    (tell if rows else print)(f"{path.name}: {taken}")


def fetch_ett(folder: Path, source: str | None) -> None:
    """Add the ETT transformers."""
    from resources.campaigns import ett
    from resources.home import Home

    for name in ett.fetch(Home(folder).campaigns, source or ett.SOURCE):
        print(f"Added {name}")


def _given(family: str | None, timezone: str | None) -> dict[str, object]:
    keys = {"family": family and schema_of(family, "--family").family, "timezone": timezone}
    return {key: value for key, value in keys.items() if value}


def _tried(campaign: Campaign) -> tuple[intake.Intake | Refusal, dict[str, str]]:
    """What comes of a new campaign, and the columns that its headers imply."""
    try:
        raw = intake.read(campaign)
        taken = intake.admit(raw, campaign)
    except Refusal as refusal:
        if all(MANIFEST in problem for problem in refusal.problems):
            return refusal, {}
        raise Refusal(f"{refusal}\nNo campaign was made.") from refusal
    return taken, {} if campaign.schema.read else columns.implied(raw, campaign)


def _campaign_at(path: Path, given: dict[str, object]) -> Campaign:
    """A folder's campaign. A file stands alone, under the manifest of any campaign of its family that it lies in."""
    folder = path if path.is_dir() else next((up for up in path.parents if (up / MANIFEST).is_file()), path.parent)
    shown_as = f"{folder.name}/{MANIFEST}"
    keys = read_yaml(folder / MANIFEST, shown_as) if (folder / MANIFEST).exists() else {}
    if not keys and "family" not in given:
        raise Refusal(f"{path.name} has no manifest. Name its family with --family.")
    if "family" in given and "family" in keys and schema_of(keys["family"], shown_as).family != given["family"]:
        keys = {}
    if not path.is_dir() and path.name != MANIFEST:
        keys["files"] = [glob.escape(path.relative_to(folder).as_posix())]
    return intake.described(folder.name, folder, keys | given)


def _explain(taken: intake.Intake) -> None:
    for line in taken.remarks():
        tell(line)


def _printable(readings: pd.DataFrame) -> pd.DataFrame:
    """The readings without spectra, waveforms and images, in text that stays text in a spreadsheet."""
    firsts = {name: cells.dropna().head(1) for name, cells in readings.items() if cells.dtype == object}
    bulky = [name for name, first in firsts.items() if any(isinstance(cell, np.ndarray | bytes) for cell in first)]
    texts = {name: strings.inert(cells) for name, cells in readings.items() if cells.dtype == "str"}
    return readings.drop(columns=bulky).assign(**texts)
