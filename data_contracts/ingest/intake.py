"""From a campaign's folder to its validated readings: the one path for every family and every command."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd

from data_contracts.errors import InputError, quote_list, suggestion
from data_contracts.families import schema_of
from data_contracts.ingest import columns, deduplicate, equipment_ids, expectations
from data_contracts.parsing import headers
from data_contracts.readers import tables
from data_contracts.readers.yaml_files import read_yaml, validate
from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign
from data_contracts.schema.manifest import MANIFEST, Manifest

LEADING = ["campaign", "equipment_id", "time"]
REJECTED_COLUMNS = ["campaign", "source_file", "source_row", "reason"]

_MAX_REMARKS = 10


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
    expectations: int
    notes: tuple[str, ...]

    @property
    def counts(self) -> dict[str, int]:
        """The rows that were accepted, repeated and rejected. They add up to those read."""
        joined = int(self.merged["kind"].eq("joined").sum())
        accepted, repeated = len(self.readings) + joined, len(self.merged) - joined
        return {"accepted": accepted, "repeated": repeated, "rejected": len(self.rejected)}

    def remarks(self) -> list[str]:
        """The notes, the first corrections, and the first row for each of the commonest reasons to reject one."""
        lines = [*self.notes[:_MAX_REMARKS], *deduplicate.corrections(self.merged)]
        alike = self.rejected.groupby(self.rejected["reason"].str.replace(r'".*"', "", regex=True), sort=False)
        firsts = alike.first().assign(more=alike.size() - 1).nlargest(_MAX_REMARKS, "more")
        for row in firsts.itertuples():
            more = f" (and {row.more:,} more)" * bool(row.more)
            lines.append(f"{row.campaign}/{row.source_file}, row {row.source_row}{more} rejected: {row.reason}.")
        return lines

    def __str__(self) -> str:
        accepted, repeated, rejected = self.counts.values()
        joined = f" (joined into {len(self.readings):,})" * (accepted != len(self.readings))
        corrected = int(self.merged["kind"].eq("corrected").sum())
        changes = f" ({corrected:,} corrected)" * bool(corrected)
        return f"{accepted:,} accepted{joined}, {repeated:,} repeated{changes}, {rejected:,} rejected"


def open_campaign(folder: Path) -> Campaign:
    """The campaign that a folder's manifest describes."""
    shown_as = f"{folder.name}/{MANIFEST}"
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{shown_as} is missing. Write one with the line `family: NAME`, or use `gridhealth add`.")
    return campaign_from_keys(folder.name, folder, read_yaml(folder / MANIFEST, shown_as))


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
    """Read a campaign and admit it."""
    return admit(read(campaign), campaign)


def read(campaign: Campaign) -> pd.DataFrame:
    """The campaign's `raw` table: its files under their own headers."""
    return (campaign.schema.read or tables.read)(campaign)


def admit(raw: pd.DataFrame, campaign: Campaign) -> Intake:
    """Normalize `raw`, check it against the contract, reject the unusable rows and merge the duplicates."""
    rows, reason = (campaign.schema.parse or columns.parse)(raw, campaign)
    absorbed = _absorbed_rows(raw, rows) if campaign.schema.read else None
    del raw  # If the caller holds it no longer, its memory goes column by column.
    expectations_met = expectations.enforce(rows, reason.isna().to_numpy(), campaign)
    if campaign.schema.screen:
        reason = reason.fillna(campaign.schema.screen(rows))
    # A monitor's status word says that the sensor was out at that time, which is worth keeping.
    has_status = np.zeros(len(rows), bool)
    for name in columns.measured_columns(campaign) if campaign.schema.needs_time else ():
        if f"{name}_is_bound" in rows:
            has_status |= rows[f"{name}_text"].notna().to_numpy()
    _blank_impossible(rows, campaign)
    reason = _reject_empty_rows(rows, reason, has_status, campaign)
    usable = reason.isna().to_numpy()
    rejected = rows.loc[~usable, REJECTED_COLUMNS[:-1]].assign(reason=reason[~usable].astype("str"))
    _refuse_if_empty(rows, usable, rejected, campaign)
    for name in (name for name in columns.measured_columns(campaign) if f"{name}_text" in rows):
        if rows[f"{name}_text"].notna().to_numpy()[usable].any():
            _note_non_numbers(rows, name, usable, campaign)
        else:
            rows = rows.drop(columns=[f"{name}_text", f"{name}_is_bound"], errors="ignore")
    ordered = {name: rows[name] for name in (*LEADING, *rows.columns.drop([*LEADING, *tables.SOURCE]), *tables.SOURCE)}
    del rows, reason
    readings, merged = deduplicate.resolve(ordered, campaign.schema.identity, usable)
    if absorbed is not None and len(absorbed):
        merged = pd.concat([merged, absorbed.assign(campaign=campaign.name, kind="joined")], ignore_index=True)
    notes = dict.fromkeys([*campaign.notes, *equipment_ids.lookalike_notes(readings["equipment_id"].unique())])
    return Intake(readings, rejected.reset_index(drop=True), merged, expectations_met, tuple(notes))


def _absorbed_rows(raw: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """The file and row of each raw row that a family's parser folded into another, as a spectrum into its sheet."""
    read, parsed = (pd.MultiIndex.from_frame(table[tables.SOURCE]) for table in (raw, rows))
    return raw.loc[~read.isin(parsed), tables.SOURCE]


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


def _blank_impossible(rows: pd.DataFrame, campaign: Campaign) -> None:
    """Make each impossible value missing, in place, and keep its text. The rest of its row still counts."""
    for quantity in campaign.schema.quantities:
        name, (low, high) = quantity.name, quantity.possible
        if name in rows and (is_impossible := (rows[name] < low) | (rows[name] > high)).any():
            text = rows.loc[is_impossible, name].astype("str").reindex(rows.index)
            rows[f"{name}_text"] = text.fillna(rows[f"{name}_text"]) if f"{name}_text" in rows else text
            rows[f"{name}_is_bound"] = ~is_impossible & rows.get(f"{name}_is_bound", False)
            rows[name] = rows[name].mask(is_impossible)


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


def _refuse_if_empty(rows: pd.DataFrame, usable: np.ndarray, rejected: pd.DataFrame, campaign: Campaign) -> None:
    remedy = f"Mend the file, or the columns and their units in {campaign.manifest_name}."
    if not usable.any():
        first = rejected.iloc[0]
        location = f"{campaign.name}/{first['source_file']}, row {first['source_row']}"
        raise InputError(f"{campaign.name} has no usable row. {location}: {first['reason']}. {remedy}")
    for quantity in campaign.schema.quantities:
        if quantity.is_required and not rows[quantity.name].notna().to_numpy()[usable].any():
            raise InputError(f"{campaign.name}/{rows['source_file'].iloc[0]} has no value of {quantity.name}. {remedy}")


def _note_non_numbers(rows: pd.DataFrame, name: str, usable: np.ndarray, campaign: Campaign) -> None:
    if f"{name}_is_bound" not in rows:
        return
    is_word = rows[f"{name}_text"].notna() & rows[name].isna() & rows[f"{name}_is_bound"].ne(True) & usable
    if is_word.any():
        first = rows.iloc[is_word.argmax()]
        more = f", as are {is_word.sum() - 1:,} more" * bool(is_word.sum() > 1)
        campaign.notes.append(
            f"{campaign.name}/{first['source_file']}, row {first['source_row']}: "
            f"{quote_list([first[f'{name}_text']])} is no value of {name}, and is kept as missing{more}."
        )
