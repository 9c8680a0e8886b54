"""Daily assets in which a model scores only new readings, and past rows keep what the model of their day said.

A model scores each unit's new days, and its `newest_days` if they have changed. So a first load scores only those. A
new model scores each unit's last day again, and after a rollback the newest days of the model that was taken back.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from assets.factory.context import Context
from assets.factory.cuts import Cut, Cutter
from assets.factory.daily import DailyDef, concat
from assets.factory.inputs import Inputs, is_model
from resources.lake import unit_days
from resources.lake.layout import Rewrite

_VERSIONS = np.uint64(2**20)


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoringDef(DailyDef):
    """A daily asset that takes served models. Its rows get the version of each, as `model_version` and the like."""

    context: Context
    newest_days: int

    def _write(self, inputs: Inputs) -> None:
        """Write the scores, unless `--as-of` hides every reading: an empty table would forget all that was said."""
        if inputs.campaigns or not inputs.readings.hides_readings or not inputs.lake.is_daily(self.table_keys[0]):
            super()._write(inputs)

    def _wanted_days(self, inputs: Inputs, cutter: Cutter, stored: pd.DataFrame) -> pd.DataFrame:
        days = super()._wanted_days(inputs, cutter, stored)
        age = days["day"].where(days["rows"] > 0).groupby(days["equipment_id"]).rank(ascending=False).to_numpy()
        place = pd.Index(stored["id"]).get_indexer(days["id"])
        is_new = (place < 0) & (days["day"] > days["equipment_id"].map(stored.groupby("equipment_id")["day"].min()))
        # A key has the context in its high bits, and in its low ones the versions that served, added up.
        then, served = np.append(stored["key"], np.uint64(0))[place], sum(filter(None, self._versions(inputs).values()))
        now, served_then = days["key"].to_numpy() * _VERSIONS + np.uint64(served), then % _VERSIONS
        is_outdated = (now // _VERSIONS != then // _VERSIONS) | (served_then > served) | (served_then == 0) | (age == 1)
        is_scored = is_new.to_numpy() | ((age <= self.newest_days) & is_outdated)
        key = np.where(is_scored, now, then)
        days = days.assign(key=key, rows=days["rows"] * is_scored, is_scored=is_scored, is_last=age == 1)
        # What was said of readings that `--as-of` hides cannot be said again, so it stays.
        is_hidden = stored["id"].isin(inputs.readings.stored_days["id"]) & ~stored["id"].isin(days["id"])
        hidden = stored[is_hidden].assign(kin="", rows=0, is_scored=False, is_last=False)
        return pd.concat([days, hidden.filter(list(days))], ignore_index=True)

    def _cuts(self, cutter: Cutter, rewrite: Rewrite) -> list[Cut]:
        return cutter.cuts(rewrite.fresh[rewrite.fresh["is_scored"]])

    def _compute_cut(self, inputs: Inputs, cut: Cut) -> dict[str, pd.DataFrame]:
        read, versions = cut.read(inputs), self._versions(inputs)
        if self.context == Context(rows_back=self.context.rows_back):
            trimmed = {name: _with_rows_before(read.given[name], cut.ids, self.context.rows_back) for name in cut.days}
            read = replace(read, given={**read.given, **trimmed})
        results = self.compute(read)
        tables = {name: unit_days.within(results[name], cut.ids) for name in self.outputs}
        return {name: rows.assign(**versions).astype(dict.fromkeys(versions, "Int64")) for name, rows in tables.items()}

    def _merge(self, inputs: Inputs, key: str, rewrite: Rewrite, rows: pd.DataFrame) -> pd.DataFrame:
        if inputs.lake.path(key, rewrite.part).exists():
            earlier = inputs.lake.read_days(key, rewrite.part, rewrite.fresh["id"].to_numpy()).to_pandas()
            if len(earlier) and len(earlier := earlier[self._stands(inputs, rewrite.fresh, earlier)]):
                rows = concat([earlier, rows[~unit_days.is_among(rows, earlier)]])
        return super()._merge(inputs, key, rewrite, rows)

    def _stands(self, inputs: Inputs, fresh: pd.DataFrame, earlier: pd.DataFrame) -> np.ndarray:
        """Whether each stored row stays as it is, and is not to be scored again."""
        day = fresh.set_index("id").loc[unit_days.ids_of(earlier)]
        # A model that never served, or no longer does, counts as version 0.
        behind = np.array([(now or 0) - earlier[name].fillna(0) for name, now in self._versions(inputs).items()])
        has_served = earlier[list(self._versions(inputs))].notna().any(axis=1).to_numpy()
        is_superseded = has_served & (behind >= 0).all(axis=0) & (behind > 0).any(axis=0)
        return ~day["is_scored"].to_numpy(bool) | (is_superseded & ~day["is_last"].to_numpy(bool))

    @property
    def _models(self) -> list[str]:
        return list(filter(is_model, self.input_names))

    def _versions(self, inputs: Inputs) -> dict[str, int | None]:
        cards = {name: inputs.served_card(name) for name in self._models}
        return {f"{name}_version": card.version if card else None for name, card in cards.items()}


def _with_rows_before(rows: pd.DataFrame, ids: np.ndarray, count: int) -> pd.DataFrame:
    """The rows of these unit-days, and only `count` rows before each. A whole day more would double the cost."""
    asked = np.append(np.flatnonzero(np.isin(unit_days.ids_of(rows), ids)), len(rows) + count)
    position = np.arange(len(rows))
    return rows[asked[asked.searchsorted(position)] - position <= count].reset_index(drop=True)
