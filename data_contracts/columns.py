"""From the user's headers and cells to our names, numbers and units."""

import re

import pandas as pd

from data_contracts import times
from data_contracts.refusal import Refusal
from data_contracts.schema import Campaign, Parsed, Quantity, Text
from data_contracts.tables import SOURCE

TIME = Text("time", "When it was measured, in UTC", ("date", "timestamp", "datetime", "sample date"))
EQUIPMENT = Text("equipment_id", "What was measured", ("equipment", "serial no", "serial number", "asset"))
LABEL = Text("label", "The known condition")


def parse(raw: pd.DataFrame, campaign: Campaign) -> Parsed:
    """Every row in our names, units and UTC.

    Where a quantity's cell is no plain number, `NAME_text` keeps it. For `<1` and `ND`, `NAME_is_bound` is
    true and the value is the bound, missing if unstated.
    """
    files: list[Parsed] = []
    problems: list[str] = []
    for name, cells in raw.groupby("source_file", sort=False):
        try:
            files.append(_parse_file(cells.dropna(axis=1, how="all"), campaign, f"{campaign.name}/{name}"))
        except Refusal as refusal:
            problems += refusal.problems
    if problems:
        raise Refusal(*problems)
    return Parsed(pd.concat(file.rows for file in files), pd.concat(file.reason for file in files))


def match(headers: list[str], campaign: Campaign) -> dict[str, str]:
    """The user's header for each of our columns that the file has."""
    by_words = {_words(header): header for header in headers}
    matched = {}
    declared: list[Text | Quantity] = [
        TIME,
        EQUIPMENT,
        LABEL,
        *campaign.schema.texts,
        *campaign.schema.quantities,
    ]
    for column in declared:
        stated = campaign.manifest.columns.get(column.name)
        spellings = [stated.source] if stated else [column.name, *column.aliases]
        if found := [by_words[words] for words in map(_words, spellings) if words in by_words]:
            matched[column.name] = found[0]
    return matched


def _parse_file(cells: pd.DataFrame, campaign: Campaign, place: str) -> Parsed:
    schema, manifest = campaign.schema, campaign.manifest
    headers = match(list(cells.columns), campaign)
    needed = [quantity.name for quantity in schema.quantities if quantity.is_required] + ["time"] * schema.needs_time
    problems = [
        f"{place} has no column for {name}. "
        f"Add one, or name yours under `columns:` in {campaign.manifest_name}, as `{name}: HEADER`."
        for name in needed
        if name not in headers
    ]
    problems += [
        f"{place} has no column {name!r}. Take it out of `covariates:` in {campaign.manifest_name}."
        for name in manifest.covariates
        if name not in cells
    ]
    if "time" in headers and "equipment_id" not in headers and manifest.equipment_id is None:
        problems.append(f"{place} names no equipment. Add `equipment_id: NAME` to {campaign.manifest_name}.")
    if problems:
        raise Refusal(*problems)

    rows = cells[SOURCE].assign(campaign=campaign.name)
    reason = pd.Series(None, index=cells.index, dtype="str")
    for text in (EQUIPMENT, LABEL, *schema.texts):
        if text.name in headers:
            rows[text.name] = cells[headers[text.name]].str.strip().replace("", None)
    if "equipment_id" not in rows:
        own = place + ":" + rows["source_row"].astype("str")
        rows["equipment_id"] = manifest.equipment_id or own
    reason = reason.mask(rows["equipment_id"].isna(), "no equipment is named")
    rows["time"] = pd.Series(pd.NaT, index=cells.index, dtype=times.UTC_TIME)
    if "time" in headers:
        rows["time"] = times.parse(cells[headers["time"]].str.strip(), campaign, place)
        reason = reason.mask(rows["time"].isna(), '"' + cells[headers["time"]] + '" is no time')
    if "label" in rows:
        ours = rows["label"].str.lower().map(schema.labels).astype("str")
        reason = reason.mask(rows["label"].notna() & ours.isna(), '"' + rows["label"] + '" is no known label')
        rows["label"] = ours
    for quantity in schema.quantities:
        if quantity.name in headers:
            rows = rows.assign(**_numbers(cells[headers[quantity.name]], quantity.name))
            stated = manifest.columns.get(quantity.name)
            if stated and stated.unit and stated.unit != quantity.unit:
                rows[quantity.name] = _converted(rows[quantity.name], stated.unit, quantity, campaign)
    for name in manifest.covariates:
        rows[name] = _numbers(cells[name], name)[name]
    return Parsed(rows, reason)


def _words(header: str) -> str:
    return re.sub(r"[\W_]+", " ", header.casefold()).strip()


def _numbers(cells: pd.Series, name: str) -> dict[str, pd.Series]:
    cells = cells.str.strip()
    values = pd.to_numeric(cells.str.removeprefix("<"), errors="coerce").astype(float)
    is_bound = (cells.str.startswith("<") & values.notna()) | cells.str.upper().eq("ND")
    text = cells.where(is_bound | (values.isna() & cells.ne("")))
    return {name: values} | ({f"{name}_text": text, f"{name}_is_bound": is_bound} if text.notna().any() else {})


def _converted(values: pd.Series, unit: str, quantity: Quantity, campaign: Campaign) -> pd.Series:
    import pint

    try:
        return pd.Series(pint.Quantity(values.to_numpy(), unit).m_as(quantity.unit), index=values.index)
    except (pint.PintError, ValueError) as error:
        raise Refusal(
            f"{campaign.manifest_name}: {unit!r} is no unit of {quantity.name}. Write one such as {quantity.unit}."
        ) from error
