"""The one path from a campaign's folder to its readings, for every family and every command."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from data_contracts import columns, contract, repeats, tables
from data_contracts.documents import read_yaml, validated
from data_contracts.families import schema_of
from data_contracts.manifest import MANIFEST
from data_contracts.refusal import Refusal
from data_contracts.schema import Campaign, Schema

LEADING = ["campaign", "equipment_id", "time"]
REJECTED_COLUMNS = ["campaign", "source_file", "source_row", "reason"]


@dataclass(frozen=True)
class Intake:
    """A campaign that has passed its contract. Accepted, repeated and rejected rows add up to those read."""

    readings: pd.DataFrame
    rejected: pd.DataFrame
    repeated: int
    expectations: int

    def __str__(self) -> str:
        return f"{len(self.readings):,} accepted, {self.repeated:,} repeated, {len(self.rejected):,} rejected"


def open_campaign(folder: Path) -> Campaign:
    """The campaign that a folder's manifest describes."""
    shown_as = f"{folder.name}/{MANIFEST}"
    if not (folder / MANIFEST).is_file():
        raise Refusal(f"{shown_as} is missing. Write one with the line `family: NAME`, or use `gridhealth add`.")
    return described(folder.name, folder, read_yaml(folder / MANIFEST, shown_as))


def described(name: str, folder: Path, keys: dict[str, object]) -> Campaign:
    """The campaign that these manifest keys describe."""
    schema = schema_of(keys.get("family"), f"{name}/{MANIFEST}")
    return Campaign(name, folder, validated(schema.manifest, keys, f"{name}/{MANIFEST}"), schema)


def read(campaign: Campaign) -> pd.DataFrame:
    """The campaign's files as they stand."""
    return (campaign.schema.read or tables.read)(campaign)


def admit(raw: pd.DataFrame, campaign: Campaign) -> Intake:
    """Bring `raw` into our form, hold it to the contract, and set aside the rows that cannot be used."""
    rows, reason = (campaign.schema.parse or columns.parse)(raw, campaign)
    expectations = contract.enforce(rows, campaign)
    if campaign.schema.screen:
        reason = reason.fillna(campaign.schema.screen(rows))
    rows, reason = _within_range(rows, reason, campaign.schema)
    rejected = rows.assign(reason=reason).loc[reason.notna(), REJECTED_COLUMNS]
    if reason.notna().all():
        first = rejected.iloc[0]
        raise Refusal(
            f"{campaign.name} has no usable row. {first['source_file']}, row {first['source_row']}: "
            f"{first['reason']}. Mend the file, or the columns in {campaign.manifest_name}."
        )
    readings = repeats.merged(rows[reason.isna()], campaign.schema.identity)
    ordered = [*LEADING, *readings.columns.drop([*LEADING, *tables.SOURCE]), *tables.SOURCE]
    return Intake(readings[ordered], rejected, len(rows) - len(rejected) - len(readings), expectations)


def _within_range(rows: pd.DataFrame, reason: pd.Series, schema: Schema) -> tuple[pd.DataFrame, pd.Series]:
    """An impossible value is missing, with its text kept, so that it hides nothing else in its row."""
    present = [quantity for quantity in schema.quantities if quantity.name in rows]
    for quantity in present:
        name, values = quantity.name, rows[quantity.name]
        is_impossible = values.notna() & ~values.between(*quantity.possible)
        if is_impossible.any():
            text = values[is_impossible].astype("str").reindex(rows.index)
            rows[f"{name}_text"] = text.fillna(rows[f"{name}_text"]) if f"{name}_text" in rows else text
            rows[name] = values.mask(is_impossible)
        if quantity.is_required:
            told = rows.get(f"{name}_text", pd.Series(index=rows.index, dtype="str"))[rows[name].isna()]
            reason = reason.fillna((f'{name} cannot be "' + told + '"').fillna(f"{name} is blank"))
    values = rows[[quantity.name for quantity in present]]
    is_blank = values.isna().all(axis=1) & ~rows.filter(like="_is_bound").eq(True).any(axis=1)
    return rows, reason.mask(reason.isna() & is_blank, "no value") if present else reason
