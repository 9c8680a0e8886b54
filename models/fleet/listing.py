"""The fleet's tables, from each family's findings and the engineer's notes."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from models.assessment import findings
from models.assessment.findings import Staleness
from models.fleet import acknowledgements, due_dates, ranking, retirement
from models.fleet.ranking import IDENTITY

_TIME = "datetime64[us, UTC]"
_FINDING_TIMES = ["since", "last_seen", "last_measured"]
_DATE_COLUMNS = ["equipment_id", "kind", "time", "utc_offset_min", "is_stale"]


class Standing(NamedTuple):
    """What stands of one family's equipment, or of all. Each table has `family` and `equipment_id`.

    Attributes:
        dates: The newest measurement of each unit and kind.
    """

    verdicts: pd.DataFrame
    findings: pd.DataFrame
    dates: pd.DataFrame
    evidence: pd.DataFrame

    @classmethod
    def of_family(
        cls,
        family: str,
        newest: pd.DataFrame,
        evidence: pd.DataFrame,
        work: pd.DataFrame,
        held: tuple[pd.Timestamp, pd.Timestamp],
        staleness: Staleness,
    ) -> "Standing":
        """What a family's evidence says.

        Args:
            newest: The newest assessment of each unit.
            work: The family's events.
            held: The time from `findings.held_since`, and now.
        """
        since, now = held
        found, dates = findings.standing(evidence, work, now, since, staleness)
        tables = findings.verdicts(found, dates, newest), found, dates[_DATE_COLUMNS], evidence
        return cls(*(table.assign(family=pd.Series(family, table.index, dtype="str")) for table in tables))

    @classmethod
    def concat(cls, families: Sequence["Standing"], never_measured: pd.DataFrame) -> "Standing":
        """Several families together, with the units that are registered and were never measured."""
        verdicts, found, dates, evidence = (
            pd.concat(tables, ignore_index=True) for tables in zip(*families, strict=True)
        )
        if len(never_measured):
            more_found, more_verdicts = retirement.never_measured(never_measured)
            found = pd.concat([found, more_found.filter(found.columns)], ignore_index=True)
            verdicts = pd.concat([verdicts, more_verdicts], ignore_index=True)
        times = {name: pd.to_datetime(found[name], utc=True).astype(_TIME) for name in _FINDING_TIMES}
        found = found.assign(**times).astype(dict.fromkeys(["is_stale", "is_floor", "has_ended"], bool))
        verdicts = verdicts.assign(time=pd.to_datetime(verdicts["time"], utc=True))
        return cls(verdicts, found[["family", *findings.FINDING_COLUMNS]], dates, evidence)


class Listing(NamedTuple):
    """The tables of the same names under `fleet`."""

    health: pd.DataFrame
    findings: pd.DataFrame
    measurements: pd.DataFrame
    retired: pd.DataFrame


def make(
    standing: Standing,
    register: pd.DataFrame,
    events: pd.DataFrame,
    previous_findings: pd.DataFrame,
    now: pd.Timestamp,
    staleness: Staleness,
) -> Listing:
    """The ranked list with its findings and due dates, and the retired units apart.

    Args:
        register: What is known of the units, by `equipment_id`.
        events: Those that count by `now`, with their families.
        previous_findings: The last run's; it may be empty.
    """
    verdicts = retirement.apply(standing.verdicts, events)
    units, is_retired = ranking.describe(verdicts, register), verdicts["is_retired"]
    retired = units.join(verdicts[["retired_on", "retired_note"]])[is_retired].drop(columns=["limits", "action"])
    is_silent = verdicts["time"] < now - pd.Timedelta(days=staleness.sample_days)
    units = units.assign(is_silent=is_silent)[~is_retired]

    found, dates = (table.merge(units[IDENTITY], on=IDENTITY) for table in (standing.findings, standing.dates))
    found["is_old"] = ranking.is_old(found, now, staleness.sample_days)
    found = acknowledgements.apply(found, events, standing.evidence, previous_findings, now)
    measurements = due_dates.schedule(dates, found, standing.evidence, units, staleness)
    health = ranking.rank(units.assign(due=due_dates.next_due(units, measurements)), found)
    return Listing(health, found, measurements, retired.reset_index(drop=True))
