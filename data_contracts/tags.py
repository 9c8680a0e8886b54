"""Long tables, with a tag and one value in each row, as historians and laboratory systems export them."""

import re
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from data_contracts import numbers, units, words
from data_contracts.headers import Vocabulary
from data_contracts.manifest import Tagged
from data_contracts.refusal import Refusal, listed
from data_contracts.schema import Campaign

ANY_EQUIPMENT = "{equipment_id}"

_BAD = r"bad|invalid|fail|error|no data|timeout|offline|not connected|out of serv"


class Meanings(NamedTuple):
    """For each row, our column, the equipment and the unit that its tag stands for; missing where unknown."""

    column: pd.Series
    equipment_id: pd.Series
    unit: pd.Series


def meanings(tags: pd.Series, own_units: pd.Series | None, campaign: Campaign, place: str) -> Meanings:
    """What the manifest says of each tag. One that it leaves out may be an alias of a quantity, such as `H2`."""
    vocabulary = Vocabulary.of(campaign)
    exact = {words.tidied(tag).casefold(): tagged for tag, tagged in campaign.manifest.tags.items()}
    patterns = {tag: tagged for tag, tagged in exact.items() if ANY_EQUIPMENT in tag}
    known = {tag: _meaning(tag, exact, patterns, vocabulary) for tag in tags.dropna().unique()}
    if not any(known.values()):
        example = f'"{next(iter(known), "TAG")}": {{equipment_id: NAME, column: {next(iter(vocabulary.quantities))}}}'
        raise Refusal(
            f'{place}: nothing says what the tags in "{tags.name}" measure: {listed(known)}. '
            + campaign.advice(f"`tags:` with a line for each, such as `{example}`,")
        )
    column, equipment_id, unit = (
        words.mapped(tags, lambda tag, name=name: getattr(known[tag], name, None))  # type: ignore[misc]
        for name in Meanings._fields
    )
    if own_units is not None:
        unit = unit.fillna(words.mapped(own_units, lambda cell: cell.strip("- ") or None))
    return Meanings(column, equipment_id, words.mapped(unit, lambda cell: units.spelled(cell) or cell))


def unless_bad(cells: pd.Series, quality: pd.Series) -> pd.Series:
    """The values, with its quality's word for each that the historian disowns; it often writes 0 there."""
    is_bad = quality.str.contains(_BAD, case=False)
    if not is_bad.any():
        return cells
    if cells.dtype == float:
        cells = pd.Series(numbers.all_written(pa.chunked_array([cells])), cells.index, "str", cells.name)
    return cells.mask(is_bad, quality)


def _meaning(tag: str, exact: dict[str, Tagged], patterns: dict[str, Tagged], vocabulary: Vocabulary) -> Tagged | None:
    if tagged := exact.get(tag.casefold()):
        return tagged
    for pattern, tagged in patterns.items():
        start, _, end = map(re.escape, pattern.partition(ANY_EQUIPMENT))
        if found := re.fullmatch(f"{start}(.+){end}", tag, re.IGNORECASE):
            return tagged.model_copy(update={"equipment_id": found[1]})
    claim = vocabulary.claim(tag)
    if claim and claim.name in vocabulary.quantities and not claim.puzzle and not claim.prefix:
        return Tagged(column=claim.name, unit=claim.unit)
    return None
