"""`events.csv`: what was done to the equipment, what was found in it, and what the engineer has decided."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pandas as pd

from data_contracts.errors import InputError, Problems, quote_list, suggestion
from data_contracts.families import FAMILIES, schema_of
from data_contracts.ingest import equipment_ids
from data_contracts.parsing import strings
from data_contracts.parsing.headers import match_key
from data_contracts.registers.cells import FAMILY, Register
from data_contracts.schema.declaration import TextColumn

EVENTS = {
    "oil_processing": ("degassing", "degassed", "oil degassing", "oil treatment", "oil change", "oil replacement"),
    "sensor_change": ("sensor replacement", "sensor replaced", "monitor replacement", "recalibration"),
    "replacement": ("replaced",),
    "repair": ("repaired",),
    "inspection": ("inspected", "internal inspection"),
    "acknowledged": ("acknowledge", "acknowledgement", "acknowledgment", "ack", "accepted"),
    "retired": ("retire", "retirement", "removed", "failed", "scrapped", "decommissioned"),
    "returned": ("return", "returned to service", "back in service", "recommissioned"),
}
# These change what the readings mean, so the rules see them. The others change only the list.
WORK = ("oil_processing", "sensor_change", "replacement", "repair")
# The gases and the top oil under one name are those of one transformer.
TRANSFORMER_FAMILIES = frozenset({"transformer", "top_oil"})
NEEDED = ("equipment_id", "time", "event")
COLUMNS = ["equipment_id", "event", "time", "family", "finding", "until", "by", "label", "note"]

_OF_THE_WHOLE_UNIT = ("oil_processing", "replacement", "retired", "returned")
_NAME_THE_FAMILY = "Say which is meant, in a column `family`."
_SPELLINGS = {match_key(word): event for event, others in EVENTS.items() for word in (event, *others)}
_TEXTS = (
    TextColumn("event", "What happened", ("event type", "type", "action")),
    FAMILY,
    TextColumn("finding", "The one finding that it is about", ("finding name",)),
    TextColumn("until", "When an acknowledgement ends", ("valid until", "expires", "expiry", "review date")),
    TextColumn("by", "Who says so", ("who", "engineer", "author", "logged by", "acknowledged by", "done by")),
    TextColumn("label", "What an inspection found", ("fault found", "fault type")),
    TextColumn("note", "Why, in words", ("notes", "comment", "comments", "remark", "remarks", "text", "reason", "why")),
)


def register_at(path: Path) -> Register:
    """The register of events in this file."""
    return Register.at(path, _TEXTS)


def read_events(
    path: Path, known: Mapping[str, Collection[str]] | None = None, log: Callable[[str], object] = str
) -> pd.DataFrame:
    """The events in time order, with `COLUMNS` and `source_row`: a row for each family that an event is about.

    An event that could be about several things of one name is left out. `family` is missing where the file names
    none and no family has readings under that name.

    Args:
        known: The ids in each family's readings, which the file may spell in another case or without leading zeros.
        log: Receives a message about unread columns, and about each event that is left out.
    """
    known, register = known or {}, register_at(path)
    cells, matches = register.read(NEEDED)
    headers = {name: matches[name][0].header for name in COLUMNS if name in matches}
    if unread := cells.columns.difference([*headers.values(), "source_separator"], sort=False).tolist():
        log(f"{path.name}: not read: {quote_list(unread)}. The columns are {', '.join(COLUMNS)}.")
    texts = pd.DataFrame({name: strings.tidy(cells[header]) for name, header in headers.items()})
    events = _parse(texts.reindex(columns=COLUMNS).astype("str"), headers, register)
    events["equipment_id"] = equipment_ids.match_known(events["equipment_id"], set().union(*known.values()))
    events = events.drop_duplicates()

    families = {}
    for row, name, event, stated, label in events[["equipment_id", "event", "family", "label"]].itertuples():
        try:
            families[row] = [stated] if pd.notna(stated) else families_of(name, event, label, known, _NAME_THE_FAMILY)
        except InputError as error:
            log(f"{path.name}, row {row} is left out. {error}")
    events = events.loc[list(families)].assign(family=pd.Series(families, dtype=object)).explode("family")
    events["label"] = [
        _labels(family).get(match_key(str(label))) for family, label in events[["family", "label"]].values
    ]
    events = events.astype({"family": "str", "label": "str"}).assign(source_row=events.index.astype("int64"))
    return events.sort_values("time", kind="stable", ignore_index=True)


def parse_event(word: str) -> str:
    """Our name of an event."""
    if event := _SPELLINGS.get(match_key(word)):
        return event
    raise InputError(f"{quote_list([word])} is no event. {suggestion(word, EVENTS)}")


def families_of(
    name: str, event: str, label: str | None, known: Mapping[str, Collection[str]], remedy: str
) -> list[str]:
    """The families that an event which names none is about. Raises `InputError`, with `remedy`, if that is unclear."""
    families = [family for family, ids in known.items() if name in ids]
    if families and isinstance(label, str):
        _check_label(label, families)
        families = [family for family in families if match_key(label) in _labels(family)]
    if len(families) < 2 or (event in _OF_THE_WHOLE_UNIT and TRANSFORMER_FAMILIES.issuperset(families)):
        return families
    raise InputError(f"{quote_list([name])} is a name in {' and in '.join(families)}. {remedy}")


def _parse(texts: pd.DataFrame, headers: Mapping[str, str], register: Register) -> pd.DataFrame:
    """The events in our words and UTC. Raises one `InputError` with every problem in the file."""
    problems, events = Problems(), texts.copy()
    for name in NEEDED:
        problems += [
            f'{register.name}, row {row}: "{headers[name]}" is blank.' for row in texts.index[texts[name].isna()]
        ]
    for row, word in texts["event"].dropna().items():
        with problems.collect(), _at_row(register, row):
            events.loc[row, "event"] = parse_event(word)
    for name in ("time", "until"):
        with problems.collect():
            events[name] = register.parse_times(texts[name].rename(headers.get(name)))
    with problems.collect():
        events["family"] = register.parse_families(texts["family"])
    problems.raise_if_any()

    events["label"] = events["label"].where(events["event"] == "inspection")
    events["finding"] = events["finding"].str.casefold()
    for row, label, family in events[["label", "family"]].dropna(subset="label").itertuples():
        with problems.collect(), _at_row(register, row):
            _check_label(label, [family] if pd.notna(family) else FAMILIES)
    is_backwards = events["until"] < events["time"].dt.floor("D")
    problems += [f"{register.name}, row {row}: it ends before it begins." for row in events.index[is_backwards]]
    problems.raise_if_any()
    return events


@contextmanager
def _at_row(register: Register, row: object) -> Iterator[None]:
    """Put the file and row before the message of an `InputError` in the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{register.name}, row {row}: {error}") from None


def _check_label(label: str, families: Collection[str]) -> None:
    if not any(match_key(label) in _labels(family) for family in families):
        ours = dict.fromkeys(word for family in families for word in _labels(family).values())
        choices = f"Write one of {', '.join(ours)}, and put other" if ours else "Put the"
        raise InputError(f"{quote_list([label])} is no label of {' or '.join(families)}. {choices} words in the note.")


@cache
def _labels(family: str) -> dict[str, str]:
    """A family's word for each spelling of a label, by its `match_key`."""
    labels = schema_of(family, "events.csv").labels if family in FAMILIES else {}
    return {match_key(spelling): word for theirs, word in labels.items() for spelling in (theirs, word)}
