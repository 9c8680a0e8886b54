"""The asset that sets what inspections found beside what we had said."""

import dagster as dg
import pandas as pd

from assets.factory.metadata import table_metadata
from models.fleet import inspections
from models.fleet.ranking import IDENTITY
from resources.lake import layout
from resources.lake.history import History
from resources.lake.store import Lake, PartMetadata
from resources.run_settings import RunSettings

_ASSESSED = ["equipment_id", "time", *inspections.SAID]


@dg.asset(key=["fleet", "inspections"], group_name="fleet", kinds={"parquet"}, deps=[dg.AssetKey(["fleet", "history"])])
def checked_inspections(workspace: RunSettings) -> dg.MaterializeResult:
    """What each inspection found, beside the status and the fault that we had given before it."""
    lake, now = workspace.home.lake, workspace.now
    found = inspections.labelled(workspace.home.events())
    found = found.loc[found["time"] <= now, [*IDENTITY, "time", "label", "by", "note"]]
    said = inspections.with_record(found, {time: History(lake).latest_as_of(time) for time in found["time"].unique()})
    for family, unrecorded in said[~said["is_on_record"]].groupby("family"):
        assessed = _assessments(lake, f"{family}/assessments", unrecorded["equipment_id"])
        said.update(inspections.said_of_samples(unrecorded, assessed))
    table = inspections.judge(said)
    lake.write("fleet/inspections", table, PartMetadata(as_of=now))
    return dg.MaterializeResult(metadata=table_metadata(table))


def _assessments(lake: Lake, key: str, ids: pd.Series) -> pd.DataFrame:
    """Rows of a family's assessments, among them all of these units'."""
    if not lake.is_daily(key):
        return lake.read(key, columns=_ASSESSED) if lake.rows(key) else layout.blank()
    days = layout.stored_days(lake, key)
    return layout.read(lake, key, days[days["equipment_id"].isin(ids)], _ASSESSED)
