"""Stretches in which one piece of equipment reported a quantity in another unit, inside files that are sound.

A fault must never pass for a change of unit. So a stretch counts only after a week, or two if it has not ended, and
until then its values raise whatever alarm they would.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign, Quantity, Schema

_MIN_DAYS_ENDED, _MIN_DAYS = 7, 14
_MIN_STEP_K = 25
# Of a step, what may be left once Fahrenheit is taken for Celsius.
_UNEXPLAINED_SHARE = 0.3
# Oil that comes back into service also steps from 10 to 50. Only a level this near the top of the range is suspect.
_SUSPECT_SHARE = 0.8


class Stretch(NamedTuple):
    """The days from 1970 in which a unit's quantity is wrong. At either end it is so only `beyond` a value."""

    equipment_id: str
    quantity: str
    first_day: int
    last_day: int
    beyond: float
    is_high: bool
    message: str


def checked(schema: Schema) -> list[Quantity]:
    """The quantities whose level shows their unit."""
    return [quantity for quantity in schema.quantities if quantity.typical_median]


def find(medians: pd.DataFrame, campaign: Campaign) -> list[Stretch]:
    """The stretches in a campaign, from each quantity's median for each `equipment_id` and `day`."""
    found: list[Stretch] = []
    for quantity in (quantity for quantity in checked(campaign.schema) if quantity.name in medians):
        low, high = _typical(quantity)
        values = medians[quantity.name]
        is_suspect = (values < low) | (values > high * (_SUSPECT_SHARE if quantity.unit == "degC" else 1))
        suspects = medians[medians["equipment_id"].isin(medians["equipment_id"][is_suspect]) & values.notna()]
        for name, days in suspects.groupby("equipment_id"):
            found += _stretches(str(name), days.groupby("day")[quantity.name].median(), quantity, campaign)
    return found


def blank(rows: pd.DataFrame, days: np.ndarray, stretches: Sequence[Stretch]) -> None:
    """Make the values in these stretches missing, in place, and keep their text. `days` has the day of each row."""
    for stretch in (stretch for stretch in stretches if stretch.quantity in rows):
        values = rows[stretch.quantity]
        is_near = (days >= stretch.first_day - 1) & (days <= stretch.last_day + 1)
        is_inside = (days > stretch.first_day) & (days < stretch.last_day) & values.notna()
        is_beyond = values > stretch.beyond if stretch.is_high else values < stretch.beyond
        blank_values(
            rows, stretch.quantity, rows["equipment_id"].eq(stretch.equipment_id) & is_near & (is_inside | is_beyond)
        )


def blank_values(rows: pd.DataFrame, name: str, is_wrong: pd.Series) -> None:
    """Make these values of a column missing, in place, and keep their text. The rest of their rows still counts."""
    if is_wrong.any():
        text = rows.loc[is_wrong, name].astype("str").reindex(rows.index)
        rows[f"{name}_text"] = text.fillna(rows[f"{name}_text"]) if f"{name}_text" in rows else text
        rows[f"{name}_is_bound"] = ~is_wrong & rows.get(f"{name}_is_bound", False)
        rows[name] = rows[name].mask(is_wrong)


def _stretches(name: str, medians: pd.Series, quantity: Quantity, campaign: Campaign) -> Iterator[Stretch]:
    (low, high), days, values = _typical(quantity), medians.index.to_numpy(), medians.to_numpy()
    if quantity.unit == "degC":
        steps = _fahrenheit_steps(days, values)
    else:
        steps = np.diff(((values < low) | (values > high)).astype(int), prepend=0)
    for start, stop in pairwise(np.union1d(np.flatnonzero(steps), [0, len(days)])):
        level, has_ended = float(np.median(values[start:stop])), stop < len(days) and steps[stop] < 0
        is_stepped = quantity.unit == "degC" and level > _SUSPECT_SHARE * high and (steps[start] > 0 or has_ended)
        others = ["degF"] if is_stepped else units.plausible_units(level, quantity.unit, (low, high))
        is_long = stop - start >= (_MIN_DAYS_ENDED if has_ended else _MIN_DAYS)
        if is_long and others and (is_stepped or not low <= level <= high):
            first, last = (np.datetime64(int(day), "D") for day in (days[start], days[stop - 1]))
            message = (
                f"{campaign.name}: from {first} to {last}, {quantity.name} of {name} has a median of {level:.4g}, "
                f"which is not in {quantity.unit} but may be in {' or '.join(others)}. These values count as missing. "
                "Convert them, or put them in a file of their own and state its unit under `overrides:`."
            )
            sound = float(units.convert(values[start : start + 1], others[0], quantity.unit)[0])
            span = int(days[start]), int(days[stop - 1])
            yield Stretch(name, quantity.name, *span, (values[start] + sound) / 2, values[start] > sound, message)


def _fahrenheit_steps(days: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each day, 1 if the values went from Celsius to Fahrenheit, -1 if they went back, else 0."""
    steps, as_celsius = np.zeros(len(days), int), units.convert(values, "degF", "degC")
    for lag in (2, 1):  # The day of the change may be half in each.
        rise, is_close = values[lag:] - values[:-lag], days[lag:] - days[:-lag] <= lag + 1
        left = np.where(rise > 0, as_celsius[lag:] - values[:-lag], values[lag:] - as_celsius[:-lag])
        is_step = is_close & (abs(rise) > _MIN_STEP_K) & (abs(left) < _UNEXPLAINED_SHARE * abs(rise))
        steps[lag:][is_step] = np.sign(rise[is_step])
    steps[1:][steps[1:] == steps[:-1]] = 0
    return steps


def _typical(quantity: Quantity) -> tuple[float, float]:
    return quantity.typical_median or quantity.possible
