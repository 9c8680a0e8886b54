"""One source of a campaign, from its cells to rows in our names, units and UTC.

A source is a file of tables, or a piece of one. Instrument files refer to one another, so all those of a campaign are
a single source. No source depends on another, so each is read once, and a bad one holds back none.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from data_contracts.errors import InputError, quote_list
from data_contracts.ingest import columns, expectations, wrong_units
from data_contracts.parsing import strings
from data_contracts.readers import pieces, tables
from data_contracts.readers.pieces import Piece
from data_contracts.schema.declaration import Campaign

LEADING = ["campaign", "equipment_id", "time"]
REJECTED_COLUMNS = ["campaign", "source_file", "source_row", "reason"]
# The name of the one source that holds a campaign's instrument files.
ALL_FILES = ""
_MAX_NOTES = 10


class NeedsWholeFile(InputError):
    """A piece begins or ends in the repeated hour of autumn, which only the order of all its rows can tell apart."""


@dataclass
class Findings:
    """What reading a source showed, beside its rows.

    Attributes:
        problems: Why it is refused, if it is.
        notes: What the user should know, that is no error.
        lacks: The message for each column that the campaign needs and it does not have. None if it has no rows.
        absorbed: The file and row of each raw row that was folded into another, as a spectrum into its sheet.
        needs_whole: It was refused only for being read in pieces.
    """

    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    lacks: dict[str, str] | None = None
    absorbed: list[tuple[str, int]] = field(default_factory=list)
    needs_whole: bool = False

    def add(self, other: "Findings") -> None:
        """Take in what another piece showed."""
        self.problems = list(dict.fromkeys(self.problems + other.problems))
        self.notes = list(dict.fromkeys(self.notes + other.notes))[:_MAX_NOTES]
        self.absorbed += other.absorbed
        self.needs_whole |= other.needs_whole
        if other.lacks is not None:
            self.lacks = shared_lacks([self, other])


@dataclass
class Admitted:
    """A source's cells, its usable rows, and those left out. `statistics` are for the contract."""

    findings: Findings
    raw: pd.DataFrame = field(default_factory=pd.DataFrame)
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    rejected: pd.DataFrame = field(default_factory=pd.DataFrame)
    statistics: list[expectations.Statistic] = field(default_factory=list)


def sources(campaign: Campaign) -> dict[str, Path]:
    """A campaign's sources by name, each before those that overrule it."""
    if campaign.schema.sources:
        return campaign.schema.sources(campaign)
    return {ALL_FILES: campaign.folder} if campaign.schema.read else tables.data_files(campaign)


def admit(path: Path, name: str, campaign: Campaign, is_alone: bool, piece: Piece | None = None) -> Admitted:
    """Read a source or a piece of it, normalize it and reject its unusable rows. `enforce` must follow."""
    piece = piece or Piece(0)
    try:
        return _admit(path, name, campaign, is_alone, piece, is_sampled=False)
    except InputError as error:
        if not piece.rows_before or isinstance(error, NeedsWholeFile):
            raise
        return _admit(path, name, campaign, is_alone, piece, is_sampled=True)


def enforce(admitted: Mapping[str, Admitted], campaign: Campaign, is_alone: bool) -> None:
    """Give a problem to each of these sources that fails the contract."""
    statistics = {name: source.statistics for name, source in admitted.items()}
    for name, messages in expectations.violations(statistics, campaign, is_alone).items():
        admitted[name].findings.problems += messages


def shared_lacks(findings: Iterable[Findings]) -> dict[str, str]:
    """The first message for each needed column that none of these sources has. Each may hold some of them."""
    first, *others = [each.lacks for each in findings if each.lacks is not None] or [{}]
    return {name: message for name, message in first.items() if all(name in lacks for lacks in others)}


def refuse_if_unusable(findings: list[Findings], rows: int, rejected: pd.DataFrame, campaign: Campaign) -> None:
    """Raise `InputError` if a campaign's sources together lack a needed column, or have no usable row."""
    problems = [problem for each in findings for problem in each.problems]
    if not rows and len(rejected):
        first = rejected.iloc[0]
        location = f"{campaign.name}/{first['source_file']}, row {first['source_row']}"
        problems.append(f"{campaign.name} has no usable row. {location}: {first['reason']}. {_remedy(campaign)}")
    if not rows:
        notes = [note for each in findings for note in each.notes]
        raise InputError(*problems) if problems else tables.no_data_error(campaign, notes)
    if lacks := shared_lacks(findings):
        raise InputError(*problems, *lacks.values())


def name_units(rows: pd.DataFrame, campaign: Campaign) -> pd.DataFrame:
    """Rows from all of a campaign's sources, in their order, with each piece of equipment named alike in all."""
    rows = campaign.schema.name_units(rows) if campaign.schema.name_units else rows
    return rows.assign(equipment_id=strings.unify_case(rows["equipment_id"]))


def without_unused_text(rows: pd.DataFrame, campaign: Campaign) -> pd.DataFrame:
    """The rows with their columns in order, and `NAME_text` and `NAME_is_bound` only where a cell needs them."""
    names = [name for name in columns.measured_columns(campaign) if f"{name}_text" in rows]
    unused = [name + end for name in names if rows[f"{name}_text"].isna().all() for end in ("_text", "_is_bound")]
    return rows[[*LEADING, *rows.columns.drop([*LEADING, *tables.SOURCE, *unused], errors="ignore"), *tables.SOURCE]]


def _admit(path: Path, name: str, campaign: Campaign, is_alone: bool, piece: Piece, is_sampled: bool) -> Admitted:
    lacks, read = dict[str, str](), campaign.schema.read if name == ALL_FILES else None
    campaign = replace(campaign, notes=[], headers_read={}, lacks=None if read and is_alone else lacks)
    raw = read(campaign) if read else pieces.read(path, name, piece, campaign, is_sampled)
    if raw.empty:
        return Admitted(Findings(notes=campaign.notes))
    rows, reason = (campaign.schema.parse or columns.parse)(raw, campaign)
    statistics = expectations.statistics(rows, reason.isna().to_numpy(), campaign, is_alone)
    if piece.span is not None:
        is_own = (rows["source_row"] > piece.rows_before).to_numpy()
        raw, rows, reason = raw[raw["source_row"] > piece.rows_before], rows[is_own], reason[is_own]
        _refuse_repeated_hour(rows, name, campaign)
    absorbed = _absorbed_rows(raw, rows) if read else []
    reason = _reasons_to_reject(rows, reason, campaign)
    usable = reason.isna().to_numpy()
    rejected = rows.loc[~usable, REJECTED_COLUMNS[:-1]].assign(reason=reason[~usable].astype("str"))
    rows = without_unused_text(rows if usable.all() else rows[usable], campaign)
    for quantity in (quantity for quantity in campaign.schema.quantities if quantity.is_required):
        if quantity.name in rows and rows[quantity.name].isna().all():
            lacks[quantity.name] = f"{campaign.name}/{name} has no value of {quantity.name}. {_remedy(campaign)}"
    for column in columns.measured_columns(campaign):
        _note_non_numbers(rows, column, campaign)
    findings = Findings([], list(dict.fromkeys(campaign.notes)), lacks, absorbed)
    return Admitted(findings, raw, rows, rejected, statistics)


def _reasons_to_reject(rows: pd.DataFrame, reason: pd.Series, campaign: Campaign) -> pd.Series:
    """`reason`, with the family's own and one for each empty row. Impossible values are made missing, in place."""
    if campaign.schema.screen:
        reason = reason.fillna(campaign.schema.screen(rows))
    # A monitor's status word says that the sensor was out at that time, which is worth keeping.
    has_status = np.zeros(len(rows), bool)
    for name in columns.measured_columns(campaign) if campaign.schema.needs_time else ():
        if f"{name}_is_bound" in rows:
            has_status |= rows[f"{name}_text"].notna().to_numpy()
    for quantity in (quantity for quantity in campaign.schema.quantities if quantity.name in rows):
        values, (low, high) = rows[quantity.name], quantity.possible
        wrong_units.blank_values(rows, quantity.name, (values < low) | (values > high))
    return _reject_empty_rows(rows, reason, has_status, campaign)


def _refuse_repeated_hour(rows: pd.DataFrame, name: str, campaign: Campaign) -> None:
    zone, timed = campaign.for_file(name).manifest.timezone, rows[["source_row", "time"]].dropna()
    if zone and len(timed):
        ends = timed["time"].iloc[[timed["source_row"].argmin(), timed["source_row"].argmax()]]
        if ends.dt.tz_convert(zone).dt.tz_localize(None).dt.tz_localize(zone, ambiguous="NaT").hasnans:
            raise NeedsWholeFile(f"{campaign.name}/{name} must be read whole.")


def _absorbed_rows(raw: pd.DataFrame, rows: pd.DataFrame) -> list[tuple[str, int]]:
    read, parsed = (pd.MultiIndex.from_frame(table[tables.SOURCE]) for table in (raw, rows))
    return [(file, int(row)) for file, row in read[~read.isin(parsed)]]


def _remedy(campaign: Campaign) -> str:
    return f"Mend the file, or the columns and their units in {campaign.manifest_name}."


def _reject_empty_rows(rows: pd.DataFrame, reason: pd.Series, has_status: np.ndarray, campaign: Campaign) -> pd.Series:
    """`reason`, with one for each row that holds no value, no bound and no status."""
    declared = [quantity.name for quantity in campaign.schema.quantities if quantity.name in rows]
    if not declared:
        return reason
    is_empty = reason.isna().to_numpy() & ~has_status
    for name in columns.measured_columns(campaign):
        if name in rows:
            is_empty &= rows[name].isna().to_numpy()
        if f"{name}_is_bound" in rows:
            is_empty &= rows[f"{name}_is_bound"].ne(True).to_numpy()
    if not is_empty.any():
        return reason
    messages = pd.Series(None, rows.index[is_empty], "str")
    for name in declared:
        if f"{name}_text" in rows:
            messages = messages.fillna(f'{name} cannot be "' + rows.loc[is_empty, f"{name}_text"] + '"')
    return reason.fillna(messages.fillna("no value"))


def _note_non_numbers(rows: pd.DataFrame, name: str, campaign: Campaign) -> None:
    if f"{name}_is_bound" not in rows:
        return
    is_word = rows[f"{name}_text"].notna() & rows[name].isna() & rows[f"{name}_is_bound"].ne(True)
    if is_word.any():
        first = rows.iloc[is_word.argmax()]
        more = f", as are {is_word.sum() - 1:,} more" * bool(is_word.sum() > 1)
        campaign.notes.append(
            f"{campaign.name}/{first['source_file']}, row {first['source_row']}: "
            f"{quote_list([first[f'{name}_text']])} is no value of {name}, and is kept as missing{more}."
        )
