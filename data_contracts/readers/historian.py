"""Long tables, with a tag and one value in each row, as historians and laboratory systems export them."""

import re
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from data_contracts.errors import Refusal, listed
from data_contracts.parsing import numbers, strings
from data_contracts.parsing.headers import Vocabulary
from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign
from data_contracts.schema.manifest import Tagged

ANY_EQUIPMENT = "{equipment_id}"

_BOUND = r"[<>≤]|<=|U|ND"
_BAD = r"^false$|bad|invalid|fail|error|no data|timeout|offline|not connected|out of serv"


class Meanings(NamedTuple):
    """For each row, our column, the equipment and the unit that its tag stands for; missing where unknown."""

    column: pd.Series
    equipment_id: pd.Series
    unit: pd.Series


def meanings(tags: pd.Series, own_units: pd.Series | None, campaign: Campaign, place: str) -> Meanings:
    """What the manifest says of each tag. One that it leaves out may be an alias of a quantity, such as `H2`."""
    vocabulary = Vocabulary.of(campaign)
    known = {tag: stated(tag, campaign) or _implied(tag, vocabulary) for tag in tags.dropna().unique()}
    if not any(known.values()):
        example = f'"{next(iter(known), "TAG")}": {{equipment_id: NAME, column: {next(iter(vocabulary.quantities))}}}'
        raise Refusal(
            f'{place}: nothing says what the tags in "{tags.name}" measure: {listed(known)}. '
            + campaign.advice(f"`tags:` with a line for each, such as `{example}`,")
        )
    column, equipment_id, unit = (
        strings.mapped(tags, lambda tag, name=name: getattr(known[tag], name, None))  # type: ignore[misc]
        for name in Meanings._fields
    )
    if own_units is not None:
        unit = unit.fillna(strings.mapped(own_units, lambda cell: cell.strip("- ") or None))
    return Meanings(column, equipment_id, strings.mapped(unit, lambda cell: units.spelled(cell) or cell))


def stated(tag: str, campaign: Campaign) -> Tagged | None:
    """What the manifest says of a tag: by its own line, else by the first pattern that it fits."""
    lines = campaign.manifest.tags
    if tagged := lines.get(tag):
        return tagged
    for pattern in sorted(lines, key=lambda pattern: ANY_EQUIPMENT in pattern):
        start, slot, end = strings.tidied(pattern).casefold().partition(ANY_EQUIPMENT)
        if not slot and start == tag.casefold():
            return lines[pattern]
        if slot and (found := re.fullmatch(f"{re.escape(start)}(.+){re.escape(end)}", tag, re.IGNORECASE)):
            return lines[pattern].model_copy(update={"equipment_id": found[1]})
    return None


def qualified(cells: pd.Series, quality: pd.Series | None, qualifier: pd.Series | None) -> pd.Series:
    """The values, with the word of a quality that disowns one (historians write 0 there), or the sign of a bound."""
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
    return pd.Series(numbers.all_written(pa.chunked_array([cells])), cells.index, "str", cells.name)


def _implied(tag: str, vocabulary: Vocabulary) -> Tagged | None:
    claim = vocabulary.claim(tag)
    if claim and claim.name in vocabulary.quantities and not claim.puzzle and not claim.prefix:
        return Tagged(column=claim.name, unit=claim.unit)
    return None
