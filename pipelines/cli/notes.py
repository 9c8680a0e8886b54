"""The `note` command, which adds a checked line to `events.csv`."""

import getpass
import stat
import tempfile
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

import pandas as pd

from data_contracts.errors import InputError, quote_list, suggestion
from data_contracts.families import schema_of
from data_contracts.ingest import equipment_ids
from data_contracts.parsing import strings
from data_contracts.registers import event_line, events
from pipelines.cli.messages import log
from resources.fs import atomic
from resources.home import Home
from resources.registers import Registers

_ONLY_WITH = {"until": ("acknowledged",), "label": ("inspection",), "finding": ("acknowledged", "repair")}


def add(folder: Path, name: str, event: str, options: Mapping[str, str | None]) -> None:
    """Add one event. Nothing is written unless the whole file then reads without a problem.

    Args:
        options: The text for each further column of the file; None where it is not given.
    """
    if not folder.is_dir():
        raise InputError(f"There is no home at {folder}. Name one with --home.")
    home = Home(folder)
    given = {column: tidy for column, text in options.items() if (tidy := strings.tidy_cell(text or ""))}
    cells = _checked_cells(home, {"equipment_id": _known_id(home.registers, name), **given}, events.parse_event(event))
    path = home.registers.events_path.resolve()
    with home.lock(path.name):
        home.registers.events()
        content = event_line.with_line(path, cells)
        _check_content(content, home.registers.events_path.name)
        with atomic.atomic_path(path) as temporary:
            temporary.write_bytes(content)
            if path.exists():
                temporary.chmod(path.stat().st_mode | stat.S_IWUSR)
    print(", ".join(f"{column}: {cells[column]}" for column in events.COLUMNS if column in cells))
    log(f"Added to {path}. The next run shows it.")


def _known_id(registers: Registers, name: str) -> str:
    """The id as the readings or `equipment.csv` spell it."""
    known = set(registers.equipment().index).union(*registers.ids.values())
    found = equipment_ids.match_known(pd.Series([strings.tidy_cell(name)]), known)[0]
    if found not in known:
        nearest = "".join(f' Did you mean "{other}"?' for other in get_close_matches(found[:100], known, n=1))
        raise InputError(f"{quote_list([name])} is in no reading and not in equipment.csv.{nearest}")
    return found


def _checked_cells(home: Home, given: Mapping[str, str], event: str) -> dict[str, str]:
    """The line's cells, with the time and the author filled in."""
    for column, allowed in _ONLY_WITH.items():
        if column in given and event not in allowed:
            raise InputError(f"--{column} goes only with {' or '.join(allowed)}.")
    cells = {"time": f"{pd.Timestamp.now('UTC'):%Y-%m-%dT%H:%M:%SZ}", **given, "event": event}
    if event == "acknowledged" and "by" not in cells:
        cells["by"] = getpass.getuser()
    name, ids = cells["equipment_id"], home.registers.ids
    if "family" in cells:
        family = cells["family"] = schema_of(cells["family"], "--family").family
        if name not in ids.get(family, ()) and any(name in others for others in ids.values()):
            raise InputError(f"{quote_list([name])} has no readings in {family}.")
    if "finding" in cells:
        _check_finding(home, name, cells["finding"].casefold())
    if "family" not in cells:
        events.families_of(name, event, cells.get("label"), ids, remedy="Say which is meant, with --family.")
    return cells


def _check_finding(home: Home, name: str, finding: str) -> None:
    findings = home.lake.read("fleet/findings").reindex(columns=["equipment_id", "finding"])
    standing = findings.loc[findings["equipment_id"] == name, "finding"].tolist()
    if finding not in standing:
        advice = suggestion(finding, standing) if standing else "It has none."
        raise InputError(f"{quote_list([finding])} is no finding of {quote_list([name])}. {advice}")


def _check_content(content: bytes, file_name: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (trial := Path(folder, file_name)).write_bytes(content)
        try:
            events.read_events(trial)
        except InputError as error:
            raise InputError(f"{error}\nNothing was added.") from None
