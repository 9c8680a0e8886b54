"""`fleet/history`: every verdict given, and when. Unlike the rest of the lake, it cannot be recomputed."""

from dataclasses import dataclass

import pandas as pd
from filelock import BaseFileLock, FileLock

from models.fleet.ranking import IDENTITY
from resources.lake.store import Lake, PartMetadata

KEY = "fleet/history"
# A verdict that differs in none of these from the day's last is not written again.
_COMPARED = [
    *IDENTITY,
    *("status", "reason", "action", "last_seen", "is_stale", "data_origin"),
    *("campaign", "source_file", "source_row", "model_version", "limits"),
    *("is_acknowledged", "finding_values", "fault"),
]


@dataclass(frozen=True)
class History:
    """The history, as a part for each UTC day with a run: every equipment once, then each changed verdict."""

    lake: Lake

    def lock(self) -> BaseFileLock:
        """The lock to hold from `latest_as_of` to `record`. The system frees it when its process dies."""
        return FileLock(self.lake.root / ".history.lock")

    def latest_as_of(self, now: pd.Timestamp) -> pd.DataFrame:
        """The newest verdict on each equipment up to `now`."""
        for day in reversed([day for day in self.lake.parts(KEY) if day <= _day(now)]):
            rows = self.lake.read(KEY, [day])
            if len(rows := rows[rows["as_of"] <= now]):
                return rows.drop_duplicates(IDENTITY, keep="last")
        return pd.DataFrame()

    def as_known_at(self, time: pd.Timestamp, now: pd.Timestamp) -> pd.DataFrame:
        """The verdicts that stood at `time` or, if the record begins between then and `now`, its first ones."""
        first = self.lake.read(KEY, self.lake.parts(KEY)[:1], ["as_of"])
        return self.latest_as_of(min(max(time, first["as_of"].min()), now)) if len(first) else first

    def run_times(self, now: pd.Timestamp) -> list[pd.Timestamp]:
        """The times of the runs before `now`, on the last three days that had one."""
        days = [day for day in self.lake.parts(KEY) if day <= _day(now)][-3:]
        times = self.lake.read(KEY, days, ["as_of"])["as_of"] if days else []
        return [time for time in set(times) if time < now]

    def record(self, health: pd.DataFrame, now: pd.Timestamp) -> int:
        """Append the verdicts of `health` that are new today. Returns the number of rows added.

        A run as of a time before the newest record, or in the future, adds nothing.
        """
        clock, days = pd.Timestamp.now("UTC"), self.lake.parts(KEY)
        newest = self.lake.read(KEY, days[-1:])
        if now > clock or (len(newest) and now < newest["as_of"].max()):
            return 0
        rows = health[[*_COMPARED, "change", "previous_status", "status_since"]].assign(recorded_at=clock)
        rows.insert(0, "as_of", now.as_unit("us"))
        today = [newest] if _day(now) in days else []
        if today:
            both = pd.concat([newest.drop_duplicates(IDENTITY, keep="last"), rows])
            rows = rows[~both.duplicated(_COMPARED).to_numpy()[len(both) - len(rows) :]]
        if len(rows):
            self.lake.write(KEY, pd.concat([*today, rows]), PartMetadata(), _day(now))
        return len(rows)


def _day(time: pd.Timestamp) -> str:
    return time.tz_convert("UTC").date().isoformat()
