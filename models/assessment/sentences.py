"""Sentences for many rows at once. Each distinct number is formatted once, since millions of readings share a few."""

import re
from collections.abc import Mapping, Sequence
from string import Formatter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_TEXT = pa.large_string()


def fill(template: str, fields: Mapping[str, Any], rows: np.ndarray) -> pa.Array:
    """The template, filled in for each of these rows.

    Args:
        template: As for `str.format`. A number without a format is rounded as by `format_numbers`.
        fields: For each name, one value or a column of them: numbers, or text that may be missing.
        rows: Positions in those columns.

    Example:
        >>> fill("Oil at {value} °C, {share:.0%}.", {"value": np.array([7, 101.26]), "share": 0.5}, np.array([1]))[0]
        <pyarrow.LargeStringScalar: 'Oil at 101 °C, 50%.'>
    """
    pieces = [pa.repeat(pa.scalar("", _TEXT), len(rows))]
    for literal, name, spec, _ in Formatter().parse(template):
        pieces.append(pa.scalar(literal, _TEXT))
        if name:
            pieces.append(_format_field(fields[name], rows, spec or ""))
    return pc.binary_join_element_wise(*pieces, pa.scalar("", _TEXT), null_handling="replace")


def join_by_row(sentences: pa.Array, rows: np.ndarray, count: int) -> pd.Series:
    """For each of `count` rows, its sentences in their order; empty if it has none. `rows` must be sorted."""
    offsets = np.concatenate([[0], np.bincount(rows, minlength=count).cumsum()])
    joined = pc.binary_join(pa.LargeListArray.from_arrays(offsets, sentences), pa.scalar(" ", _TEXT))
    return pd.Series(pd.array(joined, dtype="str"))


def to_arrow(texts: Any) -> pa.Array:
    """A column of text as one Arrow array."""
    return pa.chunked_array(pd.Series(texts, dtype="str"), _TEXT).combine_chunks()


def take_text(texts: Sequence[str], indices: np.ndarray) -> pd.Series:
    """The text at each index; missing at -1."""
    return pd.Series(pd.array(list(texts), dtype="str").take(indices.astype(int), allow_fill=True))


def format_numbers(values: np.ndarray, spec: str = "") -> pd.Series:
    """Numbers in a fixed-point format, or else as an engineer writes them: 0.025, 12.5, 3,807."""
    size = np.abs(values)
    if decimals := re.search(r"\.(\d+)([f%])", spec):
        scale: Any = 10 ** (int(decimals[1]) + 2 * (decimals[2] == "%"))
    else:
        scale = np.select([size < 1, size < 10, size < 100], [1000, 100, 10], 1)
    indices, distinct = pd.factorize((values * scale).round() / scale + 0.0)
    return take_text([format(number, spec or ",.15g") for number in distinct.tolist()], indices)


def format_dates(days: np.ndarray) -> pd.Series:
    """Days since 1970 as `4 Mar 2026`; missing where the day is."""
    indices, distinct = pd.factorize(np.where(np.isfinite(days), np.floor(days), np.nan))
    return take_text([f"{day.day} {day:%b %Y}" for day in pd.to_datetime(distinct, unit="D")], indices)


def local_times(rows: pd.DataFrame) -> pd.Series:
    """Each row's `time` as the clock showed it where it was measured, though still labelled UTC."""
    offset = rows["utc_offset_min"].fillna(0).astype(int) if "utc_offset_min" in rows else 0
    return rows["time"] + pd.to_timedelta(offset, unit="min")


def _format_field(field: Any, rows: np.ndarray, spec: str) -> pa.Array | pa.Scalar:
    if isinstance(field, str):
        return pa.scalar(field, _TEXT)
    if np.ndim(field) == 0:
        return pa.scalar(format_numbers(np.array([field], dtype=float), spec)[0], _TEXT)
    taken = pd.Series(field.take(rows))
    if pd.api.types.is_numeric_dtype(taken):
        taken = format_numbers(taken.to_numpy(dtype=float, na_value=np.nan), spec)
    return to_arrow(taken)
