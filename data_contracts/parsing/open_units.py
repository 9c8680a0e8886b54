"""A column whose header states no unit, where laboratories use several: ppb or ppm, a fraction or percent."""

from collections.abc import Callable

import pandas as pd

from data_contracts.parsing import strings
from data_contracts.parsing.numbers import Numbers
from data_contracts.schema.declaration import OpenUnit

_SHARE_PLAUSIBLE = 0.9


def parse(cells: pd.Series, open_unit: OpenUnit, parse_in: Callable[[str], Numbers]) -> tuple[Numbers, list[str]]:
    """The column's numbers, and the units between which the user must choose; none if the file settles it.

    A unit is ruled out if the values make no sense in it. If several remain and every value is sound in each, the
    choice changes no verdict, and the first is taken. Otherwise only the values that are unsound in every unit are
    kept, at their mildest; the others are missing, and keep their text.

    Args:
        parse_in: The column's numbers in our unit, if its cells are in the given one.
    """
    parsed = {unit: parse_in(unit) for unit in open_unit.units}
    values = pd.DataFrame({unit: numbers.values for unit, numbers in parsed.items()})
    positive = values[(values > 0).all(axis=1)]
    plausible = positive.apply(lambda column: column.between(*open_unit.plausible)).mean().fillna(1)
    remaining = list(plausible.index[plausible >= min(_SHARE_PLAUSIBLE, plausible.max())])
    values, first = values[remaining], parsed[remaining[0]]
    low, high = open_unit.sound
    is_unsound = ((values < low) | (values > high)) & (values > 0)
    is_open = values.nunique(axis=1) > 1
    if not (is_open & is_unsound.any(axis=1)).any():
        return first, []
    mildest = values.min(axis=1).where(values.min(axis=1) > high, values.max(axis=1))
    is_withheld = is_open & ~is_unsound.all(axis=1)
    text = (strings.tidy(cells) + " in an unstated unit").where(is_withheld, first.text)
    is_bound = ~is_withheld & (False if first.is_bound is None else first.is_bound)
    return Numbers(mildest.mask(is_withheld), text, is_bound), remaining
