"""What stands of one family's equipment in service: its verdicts, wrong clocks, and what was not assessed."""

import pandas as pd

from models.assessment import clock, evidence
from models.assessment.evaluator import NOT_MEASURED
from models.assessment.findings import Staleness
from models.assessment.status import ASSESSMENT_COLUMNS
from models.fleet import ranking
from models.fleet.listing import Standing
from resources.home import Home
from resources.lake import layout, unit_days
from resources.lake.readings import ReadingsView
from resources.lake.store import PartMetadata


def of_family(
    home: Home, readings: ReadingsView, held: tuple[pd.Timestamp, pd.Timestamp], staleness: Staleness
) -> Standing:
    """What stands, with the model version and limits that gave the verdicts.

    Args:
        held: The time from `findings.held_since`, and now.
    """
    family, lake = readings.family, home.lake
    days = readings.days[readings.days["campaign"].isin(readings.in_service)]
    newest = lake.read(f"{family}/verdicts").filter([*ASSESSMENT_COLUMNS, *ranking.OPTIONAL_TYPES])
    found = lake.read(f"{family}/current_evidence")
    newest = newest[newest["equipment_id"].isin(days["equipment_id"])] if len(newest) and len(found) else _no_verdicts()
    found = found[found["equipment_id"].isin(newest["equipment_id"])] if len(found) else evidence.no_evidence()
    is_assessed = days["equipment_id"].isin(newest["equipment_id"])
    if len(newest) and len(wrong_clocks := _wrong_clocks(home, family, days[is_assessed], newest, held[1])):
        found = pd.concat([found, wrong_clocks], ignore_index=True)
    if not is_assessed.all():
        more_verdicts = _not_assessed(readings, days[~is_assessed])
        more_found = evidence.stated(more_verdicts.rename(columns={"reason": "sentence"}), NOT_MEASURED, held[1])
        newest, found = (
            pd.concat(filter(len, each), ignore_index=True) for each in ([newest, more_verdicts], [found, more_found])
        )
    metadata = lake.metadata(f"{family}/verdicts") or PartMetadata()
    newest = newest.assign(
        data_origin=readings.data_origin, model_version=metadata.model_version, limits=metadata.limits
    )
    return Standing.of_family(family, newest, found, home.events(family), held, staleness)


def _wrong_clocks(home: Home, family: str, days: pd.DataFrame, newest: pd.DataFrame, now: pd.Timestamp) -> pd.DataFrame:
    is_timed = (days["day"] != unit_days.UNDATED) & (~days["is_sampled"] | (days["day"] > unit_days.day_of(now)))
    examined = clock.days_to_examine(days[is_timed], newest, now)
    rows = layout.read_ids(home.lake, f"{family}/assessments", examined["id"].to_numpy(), ASSESSMENT_COLUMNS)
    if rows.empty:
        return rows
    files = (
        rows.loc[rows["is_monitor"], ["campaign", "source_file"]].drop_duplicates().itertuples(index=False, name=None)
    )
    return clock.findings(rows, now, {file: time for file in files if (time := home.campaigns.saved_at(*file))})


def _not_assessed(readings: ReadingsView, days: pd.DataFrame) -> pd.DataFrame:
    """A verdict of `unknown` at each unit's last reading, so that a missing table takes no unit off the list."""
    last_days = days.sort_values("day").drop_duplicates("equipment_id", keep="last")
    last = readings.read_days(last_days, ASSESSMENT_COLUMNS).drop_duplicates("equipment_id", keep="last")
    reason = f"Not assessed: it has readings, but {readings.family}.verdicts or its evidence is missing."
    return last.assign(
        status="unknown", reason=reason, action="Run `gridhealth run`, and read its messages.", is_monitor=False
    )


def _no_verdicts() -> pd.DataFrame:
    return pd.DataFrame(columns=ASSESSMENT_COLUMNS, dtype="str").astype({"is_monitor": bool})
