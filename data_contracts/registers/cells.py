"""The cells, headers and dates of a register, which is read like any table but has no manifest."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd

from data_contracts.errors import InputError, Problems, quote_list
from data_contracts.families import schema_of
from data_contracts.parsing import headers, strings, times
from data_contracts.readers import tables
from data_contracts.schema.declaration import Campaign, Quantity, Schema, TextColumn
from data_contracts.schema.manifest import Manifest

FAMILY = TextColumn("family", "The family that the row is about", ("equipment family",))


class Register(Campaign):
    """A register, as a campaign whose times are UTC unless they give an offset."""

    @classmethod
    def at(cls, path: Path, texts: Sequence[TextColumn], quantities: Sequence[Quantity] = ()) -> "Register":
        """The register in this file, with the columns that it may have."""
        schema = Schema("", tuple(quantities), tuple(texts))
        return cls(path.name, path.parent, Manifest(family="", timezone="UTC"), schema)

    def advice(self, line: str) -> str:
        return "Write dates as 2026-03-31, numbers as 1234.5, and one column for each thing."

    def read(self, needed: Sequence[str]) -> tuple[pd.DataFrame, dict[str, list[headers.HeaderMatch]]]:
        """The cells by row, and the headers that may be each of our columns. The file may be absent or empty."""
        path, cells = self.folder / self.name, pd.DataFrame(columns=needed, dtype="str")
        with suppress(tables.NoRows):
            cells = tables.read_file(path, self.name, self).set_index("source_row") if path.exists() else cells
        if "source_problem" in cells:
            problems = cells["source_problem"].dropna().items()
            raise InputError(*(f"{self.name}, row {row}: {why}." for row, why in problems))
        matches = headers.match(cells.columns, self, self.name)
        if absent := [name for name in needed if name not in matches]:
            raise InputError(f"{self.name} needs a column named {' and one named '.join(absent)}.")
        return cells, matches

    def parse_times(self, cells: pd.Series) -> pd.Series:
        """UTC times. Unlike those of readings, they may be a bare year, and long ago."""
        time = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce").astype(times.UTC_TIME)
        if len(others := cells[time.isna()].dropna()):
            time = time.fillna(times.parse(others, self, self.name))
        if len(wrong := cells[time.isna()].dropna()):
            message = "is no date. Write it as 2026-03-31, or leave it blank."
            raise InputError(
                *(f"{self.name}, row {row}: {quote_list([cell])} {message}" for row, cell in wrong.items())
            )
        return time

    def parse_families(self, cells: pd.Series) -> pd.Series:
        """Our name of each family; missing where the cell is."""
        problems, names = Problems(), {}
        for row, cell in cells.dropna().drop_duplicates().items():
            with problems.collect():
                names[cell] = schema_of(strings.tidy_cell(cell, "NFKC"), f"{self.name}, row {row}").family
        problems.raise_if_any()
        return cells.map(names).astype("str")
