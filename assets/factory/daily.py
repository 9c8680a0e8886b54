"""Assets that are computed only for the unit-days whose context has changed."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from assets.factory.asset_def import AssetDef, Save
from assets.factory.context import Context, ContextOf
from assets.factory.cuts import Cut, Cutter
from assets.factory.inputs import Inputs
from models.parallel import parallel_map
from resources.lake import layout, part_file, unit_days
from resources.lake.layout import Rewrite
from resources.lake.store import WHOLE, Lake, PartMetadata


@dataclass(frozen=True, eq=False, kw_only=True)
class DailyDef(AssetDef):
    """An asset whose tables are kept by unit-days. They have the same parts, each written by one task."""

    context: ContextOf

    def _prepare(self, inputs: Inputs) -> Save:
        given = self.context
        context = given if isinstance(given, Context) else given(inputs.gather(["limits"])["limits"])
        lake, cutter = inputs.lake, Cutter(inputs, self.input_names, context)
        stored = self._stored_days(lake)
        wanted = self._wanted_days(inputs, cutter, stored)
        is_forced = not inputs.run_settings.reuse
        rewrites = layout.plan(stored, wanted, WHOLE, lake.parts(self.table_keys[0]), is_forced)
        for key in self.table_keys:
            lake.stamp(key, PartMetadata(content_digest="unfinished"))
        tasks = [(rewrite, self._cuts(cutter, rewrite)) for rewrite in rewrites]
        is_small = sum(rewrite.fresh["rows"].sum() for rewrite in rewrites) < 2 * layout.PART_ROWS
        parallel_map(partial(self._write_part, inputs.afresh()), tasks, self.name, is_small)
        return self._stamp

    def _stored_days(self, lake: Lake) -> pd.DataFrame:
        """The unit-days of its tables, after removing any part that is not whole in all of them."""
        footers = [lake.footers(key) for key in self.table_keys]

        def is_whole(part: str) -> bool:
            keys = {each[part].metadata.cache_key if part in each else None for each in footers}
            return len(keys) == 1 and footers[0][part].unit_days is not None

        whole = list(filter(is_whole, footers[0]))
        for key in self.table_keys:
            lake.keep_only(key, whole)
        return layout.stored_days(lake, self.table_keys[0], whole)

    def _wanted_days(self, inputs: Inputs, cutter: Cutter, stored: pd.DataFrame) -> pd.DataFrame:
        return cutter.timeline.days.assign(key=cutter.keys())

    def _cuts(self, cutter: Cutter, rewrite: Rewrite) -> list[Cut]:
        return cutter.cuts(rewrite.fresh)

    def _write_part(self, inputs: Inputs, task: tuple[Rewrite, list[Cut]]) -> None:
        rewrite, cuts = task
        results = [self._compute_cut(inputs, cut) for cut in cuts]
        for key, output in zip(self.table_keys, self.outputs, strict=True):
            rows = concat([tables.pop(output) for tables in results])
            rewrite.write(inputs.lake, key, self._merge(inputs, key, rewrite, rows), PartMetadata(rewrite.cache_key))

    def _compute_cut(self, inputs: Inputs, cut: Cut) -> dict[str, pd.DataFrame]:
        def is_asked(rows: pd.DataFrame) -> np.ndarray:
            return pd.Index(unit_days.ids_of(rows)).isin(cut.ids)

        read = cut.read(inputs)
        tables = self.compute(replace(read, given={**read.given, "is_asked": is_asked}))
        return {name: unit_days.within(tables[name], cut.ids) for name in self.outputs}

    def _merge(self, inputs: Inputs, key: str, rewrite: Rewrite, rows: pd.DataFrame) -> pd.DataFrame:
        return rewrite.merge(inputs.lake, key, rows)

    def _stamp(self, inputs: Inputs, metadata: PartMetadata) -> None:
        learnable = inputs.readings.equipment(*inputs.readings.for_training)
        for key in self.table_keys:
            days = layout.stored_days(inputs.lake, key)
            whole, to_learn = (str(each["digest"].sum()) for each in (days, days[days["equipment_id"].isin(learnable)]))
            inputs.lake.stamp(key, replace(metadata, content_digest=whole, learnable_digest=to_learn))


def concat(tables: Collection[pd.DataFrame]) -> pd.DataFrame:
    """The results of several calls, one under another."""
    if len(tables) < 2:
        return next(iter(tables), layout.blank())
    return part_file.to_frame(map(part_file.to_arrow, tables))
