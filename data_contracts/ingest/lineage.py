"""The rows from which a reading was joined.

Such a reading has `source_rows`, which names them all. For each quantity that came from another row than its own it has
`source_row_of_NAME` and, where they differ too, `source_file_of_NAME` and `campaign_of_NAME`.
"""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

SOURCE = ["campaign", "source_file", "source_row"]
_ALL = "source_rows"
_COLUMN = re.compile(rf"{_ALL}|({'|'.join(SOURCE)})_of_.+")


@dataclass
class Lineage:
    """Gathers the sources of the readings that several rows share.

    Attributes:
        earlier: The columns of lineage that the rows came with, from an earlier join.
        sources: The source of each row that shares its reading, and `shared` its position among all rows.
        ends: Whether each of those is its reading's last row, whose source the reading takes.
    """

    earlier: dict[str, pd.Series]
    sources: dict[str, pd.Series]
    shared: np.ndarray
    ends: np.ndarray
    _found: dict[str, pd.Series] = field(default_factory=dict)
    _givers: list[np.ndarray] = field(default_factory=list)

    @classmethod
    def taken_from(cls, columns: dict[str, pd.Series], shared: np.ndarray, ends: np.ndarray) -> "Lineage":
        """The lineage of these rows. It removes their own columns of lineage from `columns`."""
        earlier = {name: columns.pop(name) for name in list(columns) if _COLUMN.fullmatch(name)}
        return cls(earlier, {name: _take(columns[name], shared) for name in SOURCE if name in columns}, shared, ends)

    def add(self, quantity: str, winners: np.ndarray, has_value: np.ndarray) -> None:
        """Record, for each shared reading, which of the shared rows gave its value of a quantity."""
        own = np.flatnonzero(self.ends)
        if "source_row" not in self.sources or not (self.earlier or (has_value & (winners != own)).any()):
            return
        self._givers.append(winners[has_value])
        found = {name: self._source(name, quantity, winners) for name in self.sources}
        differs = {name: found[name].ne(_take(self.sources[name], own)).to_numpy(bool) & has_value for name in found}
        differs["source_row"] = np.any(list(differs.values()), axis=0)
        self._found |= {f"{name}_of_{quantity}": found[name].where(differs[name]) for name in found}

    def columns(self, kept: np.ndarray, is_shared: np.ndarray) -> dict[str, pd.Series]:
        """The columns of lineage that say anything, for the readings whose own rows are at the positions `kept`."""
        found = self._found | ({_ALL: self._all_rows()} if self._givers else {})
        columns = {name: _take(values, kept) for name, values in self.earlier.items()}
        for name, values in found.items():
            spread = pd.Series(values.array.take(np.where(is_shared, is_shared.cumsum() - 1, -1), allow_fill=True))
            columns[name] = spread.where(is_shared, columns[name]) if name in columns else spread
        return {name: values for name, values in columns.items() if values.notna().any()}

    def _source(self, name: str, quantity: str, rows: np.ndarray) -> pd.Series:
        source = _take(self.sources[name], rows).astype("Int64" if name == "source_row" else "str")
        before = self.earlier.get(f"{name}_of_{quantity}")
        return source if before is None else _take(before, self.shared[rows]).astype(source.dtype).fillna(source)

    def _all_rows(self) -> pd.Series:
        is_giver = self.ends.copy()
        is_giver[np.concatenate(self._givers)] = True
        rows = np.flatnonzero(is_giver)
        place = {name: _take(values, rows).astype("str") for name, values in self.sources.items()}
        label = place["source_file"] + ", row " + place["source_row"]
        label = place["campaign"] + "/" + label if "campaign" in place else label
        before = _take(self.earlier[_ALL], self.shared[rows]) if _ALL in self.earlier else label.where(label.isna())
        offsets = np.append(0, np.flatnonzero(self.ends[rows]) + 1)
        texts = pa.chunked_array([pa.array(before.fillna(label))]).combine_chunks()
        joined = pc.binary_join(pa.LargeListArray.from_arrays(offsets, texts), pa.scalar("; ", texts.type))
        return pd.Series(joined, dtype="str").where((np.diff(offsets) > 1) | before.notna().to_numpy()[offsets[1:] - 1])


def _take(values: pd.Series, rows: np.ndarray) -> pd.Series:
    return values.iloc[rows].reset_index(drop=True)
