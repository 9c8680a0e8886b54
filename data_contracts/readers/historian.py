"""Long tables, with a tag and one value in each row, as historians and laboratory systems export them."""

import re
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from data_contracts.errors import InputError, quote_list
from data_contracts.parsing import numbers, strings
from data_contracts.parsing.headers import Vocabulary
from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign
from data_contracts.schema.manifest import TagMapping

ANY_EQUIPMENT = "{equipment_id}"

_BOUND = r"[<>≤]|<=|U|ND"
_BAD = r"^false$|bad|invalid|fail|error|no data|timeout|offline|not connected|out of serv"


class MappedTags(NamedTuple):
    """For each row, our column, the equipment and the unit that its tag stands for; missing where unknown."""

    column: pd.Series
    equipment_id: pd.Series
    unit: pd.Series


def map_tags(tags: pd.Series, stated_units: pd.Series | None, campaign: Campaign, location: str) -> MappedTags:
    """The column, equipment and unit of each row's tag, from the manifest or else from an alias such as `H2`."""
    vocabulary = Vocabulary.of(campaign)
    known = {tag: mapping_of(tag, campaign) or _mapping_by_alias(tag, vocabulary) for tag in tags.dropna().unique()}
    if not any(known.values()):
        example = f'"{next(iter(known), "TAG")}": {{equipment_id: NAME, column: {next(iter(vocabulary.quantities))}}}'
        raise InputError(
            f'{location}: nothing says what the tags in "{tags.name}" measure: {quote_list(known)}. '
            + campaign.advice(f"`tags:` with a line for each, such as `{example}`,")
        )
    column, equipment_id, unit = (
        strings.map_distinct(tags, lambda tag, name=name: getattr(known[tag], name, None))  # type: ignore[misc]
        for name in MappedTags._fields
    )
    if stated_units is not None:
        unit = unit.fillna(strings.map_distinct(stated_units, lambda cell: cell.strip("- ") or None))
    return MappedTags(column, equipment_id, strings.map_distinct(unit, lambda cell: units.parse_unit(cell) or cell))


def mapping_of(tag: str, campaign: Campaign) -> TagMapping | None:
    """The manifest's entry for a tag: its own, else that of the first pattern that it fits."""
    lines = campaign.manifest.tags
    if mapping := lines.get(tag):
        return mapping
    for pattern in sorted(lines, key=lambda pattern: ANY_EQUIPMENT in pattern):
        start, slot, end = strings.tidy_cell(pattern).casefold().partition(ANY_EQUIPMENT)
        if not slot and start == tag.casefold():
            return lines[pattern]
        if slot and (found := re.fullmatch(f"{re.escape(start)}(.+){re.escape(end)}", tag, re.IGNORECASE)):
            return lines[pattern].model_copy(update={"equipment_id": found[1]})
    return None


def apply_quality(cells: pd.Series, quality: pd.Series | None, qualifier: pd.Series | None) -> pd.Series:
    """The values, with a bad one replaced by its quality word (historians write 0) and a bound by `<1` or `ND`."""
    if qualifier is not None and (is_bound := qualifier.str.fullmatch(_BOUND, case=False)).any():
        cells = _as_text(cells)
        bound = qualifier.where(qualifier == ">", "<") + cells
        cells = cells.mask(is_bound, bound.mask(bound == "<", "ND"))
    if quality is not None and (is_bad := quality.str.contains(_BAD, case=False)).any():
        cells = _as_text(cells).mask(is_bad, quality)
    return cells


def _as_text(cells: pd.Series) -> pd.Series:
    if cells.dtype != float:
        return cells
    return pd.Series(numbers.column_to_text(pa.chunked_array([cells])), cells.index, "str", cells.name)


def _mapping_by_alias(tag: str, vocabulary: Vocabulary) -> TagMapping | None:
    match = vocabulary.match_header(tag)
    if match and match.name in vocabulary.quantities and not match.unknown_unit and not match.prefix:
        return TagMapping(column=match.name, unit=match.unit)
    return None
