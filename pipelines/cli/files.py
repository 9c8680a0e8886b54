"""`add`, `check` and `fetch`: the commands that bring files in."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from data_contracts.errors import InputError
from data_contracts.families import schema_of
from data_contracts.ingest import columns, intake
from data_contracts.parsing import strings
from data_contracts.readers import tables
from data_contracts.readers.yaml_files import read_yaml
from data_contracts.registers import equipment, events, outlook
from data_contracts.schema.declaration import Campaign
from data_contracts.schema.manifest import MANIFEST
from pipelines.cli.messages import log
from resources.campaigns.folder import write_manifest
from resources.sources import pulling

_REGISTERS: dict[str, Callable[[Path], pd.DataFrame]] = {
    "equipment.csv": partial(equipment.read_equipment, log=log),
    "events.csv": partial(events.read_events, log=log),
    "outlook.csv": partial(outlook.read_outlook, log=log),
}


def add(folder: Path, paths: list[Path], family: str, name: str, timezone: str | None) -> None:
    """Make a campaign. One that lacks only lines of its manifest is kept, so that they can be added."""
    from resources.home import Home

    campaigns, given = Home(folder).campaigns, _manifest_keys(family, timezone)
    intake.campaign_from_keys(name, folder, given)
    with campaigns.create(name, given) as temporary:
        campaigns.copy(paths, temporary)
        existing = read_yaml(temporary / MANIFEST, f"{name}/{MANIFEST}") if (temporary / MANIFEST).exists() else {}
        outcome, implied = _try_intake(intake.campaign_from_keys(name, temporary, existing | given))
        if existing != existing | given:
            write_manifest(temporary, existing | given | ({"columns": implied} if implied and not existing else {}))
    log(f"Made {campaigns.root / name}")
    if isinstance(outcome, InputError):
        raise InputError(f"{outcome}\nIt is refused until then. To try again: gridhealth check {campaigns.root / name}")
    _log_remarks(outcome)
    print(f"{name}: {outcome}")


def check(path: Path, family: str | None, timezone: str | None, rows: bool) -> None:
    """Validate a campaign folder, one data file or a register, and write nothing."""
    path = path.resolve()
    if path.name in _REGISTERS and not family:
        table = _REGISTERS[path.name](path)
        print(table.to_csv(index=bool(table.index.name)).rstrip() if rows else f"{path.name}: {len(table):,} accepted")
        return
    admitted = _read_with_source(intake.campaign_at(path, _manifest_keys(family, timezone)))
    _log_remarks(admitted)
    if rows:
        _printable(admitted.readings).to_csv(sys.stdout, index=False)
    (log if rows else print)(f"{path.name}: {admitted}")


def fetch_ett(folder: Path, source: str | None) -> None:
    """Add the ETT transformers."""
    from resources.campaigns import ett
    from resources.home import Home

    for name in ett.fetch(Home(folder).campaigns, source or ett.SOURCE):
        print(f"Added {name}")


def _manifest_keys(family: str | None, timezone: str | None) -> dict[str, object]:
    keys = {"family": family and schema_of(family, "--family").family, "timezone": timezone}
    return {key: value for key, value in keys.items() if value}


def _read_with_source(campaign: Campaign) -> intake.Intake:
    """A campaign's intake, with a sample of what is new at its source if it names one."""
    if not campaign.manifest.source:
        return intake.read_and_admit(campaign)
    with pulling.trial(campaign) as (copy, summary):
        log(summary)
        return intake.read_and_admit(copy)


def _try_intake(campaign: Campaign) -> tuple[intake.Intake | InputError, dict[str, str]]:
    """A new campaign's intake, or the error that its manifest can mend; and the columns that its headers imply."""
    try:
        admitted = _read_with_source(campaign)
    except InputError as error:
        if all(MANIFEST in problem for problem in error.problems):
            return error, {}
        raise InputError(f"{error}\nNo campaign was made.") from error
    if campaign.schema.read or campaign.manifest.source:
        return admitted, {}
    return admitted, columns.implied_headers(tables.read(campaign), campaign)


def _log_remarks(admitted: intake.Intake) -> None:
    for line in admitted.remarks():
        log(line)


def _printable(readings: pd.DataFrame) -> pd.DataFrame:
    """The readings without spectra, waveforms and images, and with text escaped for a spreadsheet."""
    firsts = {name: cells.dropna().head(1) for name, cells in readings.items() if cells.dtype == object}
    bulky = [name for name, first in firsts.items() if any(isinstance(cell, np.ndarray | bytes) for cell in first)]
    texts = {name: strings.escape_formulas(cells) for name, cells in readings.items() if cells.dtype == "str"}
    return readings.drop(columns=bulky).assign(**texts)
