"""A campaign as a whole: its manifest, the account of its rows, and its readings in memory."""

import glob
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd

from data_contracts.errors import InputError, quote_list, suggestion
from data_contracts.families import schema_of
from data_contracts.ingest import admission, deduplicate, equipment_ids, wrong_units
from data_contracts.ingest.admission import REJECTED_COLUMNS, Admitted, Findings
from data_contracts.parsing import headers
from data_contracts.readers import tables
from data_contracts.readers.yaml_files import read_yaml, validate
from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign
from data_contracts.schema.manifest import MANIFEST, Manifest

_MAX_REMARKS = 10


@dataclass(frozen=True)
class Account:
    """Where the rows of a campaign went.

    Attributes:
        kinds: How many rows were merged in each way; see `deduplicate.Resolved`.
    """

    readings: int
    rejected: int
    kinds: Mapping[str, int]

    @property
    def counts(self) -> dict[str, int]:
        """The rows that were accepted, repeated and rejected. They add up to those read."""
        joined = self.kinds.get("joined", 0)
        repeated = sum(self.kinds.values()) - joined
        return {"accepted": self.readings + joined, "repeated": repeated, "rejected": self.rejected}

    def __str__(self) -> str:
        accepted, repeated, rejected = self.counts.values()
        joined = f" (joined into {self.readings:,})" * (accepted != self.readings)
        corrected = self.kinds.get("corrected", 0)
        changes = f" ({corrected:,} corrected)" * bool(corrected)
        return f"{accepted:,} accepted{joined}, {repeated:,} repeated{changes}, {rejected:,} rejected"


@dataclass(frozen=True)
class Intake:
    """A campaign that has passed its contract. Each row that was read is in one of the three tables.

    Attributes:
        merged: Each row that went into another's reading; see `deduplicate.Resolved`.
        notes: What the user should know, that is no error.
    """

    readings: pd.DataFrame
    rejected: pd.DataFrame
    merged: pd.DataFrame
    notes: tuple[str, ...]

    @property
    def counts(self) -> dict[str, int]:
        """The rows that were accepted, repeated and rejected."""
        return self._account.counts

    def remarks(self) -> list[str]:
        """What the user should know of it."""
        return remarks(self.notes, self.merged, self.rejected)

    @property
    def _account(self) -> Account:
        return Account(len(self.readings), len(self.rejected), self.merged["kind"].value_counts().to_dict())

    def __str__(self) -> str:
        return str(self._account)


def remarks(notes: Sequence[str], merged: pd.DataFrame, rejected: pd.DataFrame) -> list[str]:
    """The first notes and corrections, and the first row for each of the commonest reasons to reject one."""
    lines = [*notes[:_MAX_REMARKS], *deduplicate.corrections(merged)]
    alike = rejected.groupby(rejected["reason"].astype("str").str.replace(r'".*"', "", regex=True), sort=False)
    firsts = alike.first().assign(more=alike.size() - 1).nlargest(_MAX_REMARKS, "more")
    for row in firsts.itertuples():
        more = f" (and {row.more:,} more)" * bool(row.more)
        lines.append(f"{row.campaign}/{row.source_file}, row {row.source_row}{more} rejected: {row.reason}.")
    return lines


def open_campaign(folder: Path) -> Campaign:
    """The campaign that a folder's manifest describes."""
    shown_as = f"{folder.name}/{MANIFEST}"
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{shown_as} is missing. Write one with the line `family: NAME`, or use `gridhealth add`.")
    return campaign_from_keys(folder.name, folder, read_yaml(folder / MANIFEST, shown_as))


def campaign_at(path: Path, given: dict[str, object]) -> Campaign:
    """The campaign of a folder. For a file, a campaign of that file alone, under any manifest above it."""
    folder = path if path.is_dir() else next((up for up in path.parents if (up / MANIFEST).is_file()), path.parent)
    shown_as = f"{folder.name}/{MANIFEST}"
    keys = read_yaml(folder / MANIFEST, shown_as) if (folder / MANIFEST).exists() else {}
    if not keys and "family" not in given:
        raise InputError(f"{path.name} has no manifest. Name its family, as with --family.")
    if "family" in given and "family" in keys and schema_of(keys["family"], shown_as).family != given["family"]:
        keys = {}
    if not path.is_dir() and path.name != MANIFEST:
        keys["files"] = [glob.escape(path.relative_to(folder).as_posix())]
        keys.pop("source", None)
    return campaign_from_keys(folder.name, folder, keys | given)


def campaign_from_keys(name: str, folder: Path, keys: dict[str, object]) -> Campaign:
    """The campaign that these manifest keys describe. Raises `InputError` if they are invalid."""
    shown_as = f"{name}/{MANIFEST}"
    if "family" not in keys and (typos := get_close_matches("family", list(keys))):
        raise InputError(f"{shown_as}, `{typos[0]}`: there is no such key. Did you mean `family`?")
    schema = schema_of(keys.get("family"), shown_as)
    campaign = Campaign(name, folder, validate(schema.manifest, keys | {"family": schema.family}, shown_as), schema)
    if problems := [f"{shown_as}, {problem}" for problem in _manifest_problems(campaign)]:
        raise InputError(*problems)
    return campaign


def read_and_admit(campaign: Campaign) -> Intake:
    """All of a campaign, in memory. Raises `InputError` with every problem, if any of its files has one."""
    sources, admitted = admission.sources(campaign), {}
    for name, path in sources.items():
        try:
            admitted[name] = admission.admit(path, name, campaign, len(sources) == 1)
            admitted[name].raw = pd.DataFrame()
        except InputError as error:
            admitted[name] = Admitted(Findings(list(error.problems)))
    admission.enforce(admitted, campaign, len(sources) == 1)
    findings = [source.findings for source in admitted.values()]
    if problems := [problem for each in findings for problem in each.problems]:
        raise InputError(*problems)
    rows, rejected = (_concat([getattr(each, table) for each in admitted.values()]) for table in ("rows", "rejected"))
    admission.refuse_if_unusable(findings, len(rows), rejected, campaign)
    rows = admission.name_units(admission.without_unused_text(rows, campaign), campaign)
    days = (rows["time"] - pd.Timestamp(0, tz="UTC")).dt.days
    levels = rows.filter([quantity.name for quantity in wrong_units.checked(campaign.schema)])
    if stretches := wrong_units.find(
        levels.groupby([rows["equipment_id"], days.rename("day")]).median().reset_index(), campaign
    ):
        raise InputError(*(stretch.message for stretch in stretches))
    readings, merged = deduplicate.resolve(dict(rows.items()), campaign.schema.identity)
    merged = with_absorbed(merged, findings, campaign)
    notes = notes_of(findings, readings["equipment_id"].unique(), campaign)
    return Intake(readings, rejected.reindex(columns=REJECTED_COLUMNS), merged, notes)


def with_absorbed(merged: pd.DataFrame, findings: list[Findings], campaign: Campaign) -> pd.DataFrame:
    """`merged`, with the raw rows that a family's parser folded into others."""
    absorbed = pd.DataFrame([row for each in findings for row in each.absorbed], columns=tables.SOURCE)
    if absorbed.empty:
        return merged
    return pd.concat([merged, absorbed.assign(campaign=campaign.name, kind="joined")], ignore_index=True)


def notes_of(findings: list[Findings], ids: Collection[str], campaign: Campaign) -> tuple[str, ...]:
    """The notes on a campaign's sources, on its other files and on the ids of its equipment."""
    unread = [] if campaign.schema.read else tables.unread_files_note(campaign)
    notes = [*unread, *(note for each in findings for note in each.notes), *equipment_ids.lookalike_notes(ids)]
    return tuple(dict.fromkeys(notes))


def _concat(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """Tables one under another. A flag that one of them lacks is false there."""
    filled = [part for part in parts if len(part)] or [pd.DataFrame()]
    flags = {name: False for part in filled for name, dtype in part.dtypes.items() if dtype == np.dtype(bool)}
    return pd.concat(filled, ignore_index=True).fillna(flags).astype(dict.fromkeys(flags, bool))


def _manifest_problems(campaign: Campaign) -> Iterator[str]:
    """A message for each column, unit or label in the manifest that its family does not have."""
    quantities = {quantity.name: quantity for quantity in campaign.schema.quantities}
    yield from _unknown_columns(campaign, list(quantities))
    for key, name, unit in _stated_units(campaign.manifest):
        if name in quantities and not units.is_convertible(units.parse_unit(unit) or unit, quantities[name].unit):
            yield f"`{key}`: {unit!r} is no unit of {name}. Write one such as {quantities[name].unit}."
    yield from _unknown_labels(campaign)


def _unknown_columns(campaign: Campaign, quantities: list[str]) -> Iterator[str]:
    schema, manifest = campaign.schema, campaign.manifest
    shared = (headers.EQUIPMENT, headers.TIME, headers.CLOCK, headers.LABEL, *headers.LONG_FORM)
    known = list(dict.fromkeys([*quantities, *(text.name for text in (*schema.texts, *shared))]))
    for options in (manifest, *manifest.overrides.values()):
        for name in options.columns:
            if name not in known:
                yield f"`columns.{name}`: {schema.family} has no such column. {suggestion(name, known)}"
    for tag, mapping in manifest.tags.items():
        if mapping.column not in (*quantities, *manifest.covariates):
            remedy = f"{suggestion(mapping.column, quantities)} Or list it under `covariates:`."
            yield f"`tags.{tag}`: {schema.family} has no column {mapping.column}. {remedy}"


def _stated_units(manifest: Manifest) -> Iterator[tuple[str, str, str]]:
    """The manifest's key, our column and the unit, for each unit that it states."""
    for options in (manifest, *manifest.overrides.values()):
        for name, column in options.columns.items():
            if column and column.unit:
                yield f"columns.{name}", name, column.unit
    for tag, mapping in manifest.tags.items():
        if mapping.unit:
            yield f"tags.{tag}", mapping.column, mapping.unit


def _unknown_labels(campaign: Campaign) -> Iterator[str]:
    labels = campaign.schema.labels
    known = {headers.match_key(word) for word in (*labels, *labels.values())}
    for theirs, ours in campaign.manifest.labels.items():
        if ours is not None and headers.match_key(ours) not in known:
            choices = quote_list(dict.fromkeys(labels.values()), 12)
            yield f"`labels.{theirs}`: {ours!r} is no label. Write one of {choices}."
