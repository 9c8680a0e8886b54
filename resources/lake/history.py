"""`fleet/history`: every verdict given, and when. Unlike the rest of the lake, it cannot be recomputed."""

from dataclasses import dataclass
from itertools import accumulate

import pandas as pd
from filelock import BaseFileLock, FileLock

from models.fleet.ranking import IDENTITY
from resources.lake.store import Lake, PartMetadata

KEY = "fleet/history"
_DAYS_COMPARED = 4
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
        for day in reversed(self._days(now)):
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
        days = self._days(now)[-3:]
        times = self.lake.read(KEY, days, ["as_of"])["as_of"] if days else []
        return [time for time in set(times) if time < now]

    def record(self, health: pd.DataFrame, now: pd.Timestamp) -> int:
        """Append the verdicts of `health` that are new today. Returns the number of rows added.

        A run as of a time before the newest record, or in the future, adds nothing. Records that lie in the future
        come from a clock that was ahead, and hold nothing up.
        """
        clock = pd.Timestamp.now("UTC")
        known = self.latest_as_of(clock)
        if now > clock or (len(known) and now < known["as_of"].max()):
            return 0
        rows = health[[*_COMPARED, "change", "previous_status", "status_since"]].assign(recorded_at=clock)
        rows.insert(0, "as_of", now.as_unit("us"))
        days, today = self.lake.parts(KEY), _day(now)
        newest = [*[day for day in days if day < today][-_DAYS_COMPARED:], *(day for day in days if day >= today)]
        rows["run_number"] = 1 + max(map(self._last_run_number, newest), default=0)
        earlier = [self.lake.read(KEY, [today])] if today in days else []
        if len(known) and earlier and earlier[0]["as_of"].max() == known["as_of"].max():
            both = pd.concat([known, rows])
            rows = rows[~both.duplicated(_COMPARED).to_numpy()[len(both) - len(rows) :]]
        if len(rows):
            self.lake.write(KEY, pd.concat([*earlier, rows]).astype({"run_number": "Int64"}), PartMetadata(), today)
        return len(rows)

    def _days(self, now: pd.Timestamp) -> list[str]:
        """The days with records up to `now`, less any of the last that was written before an earlier day was."""
        days = [day for day in self.lake.parts(KEY) if day <= _day(now)]
        older, last = days[:-_DAYS_COMPARED], days[-_DAYS_COMPARED:]
        numbers = list(map(self._last_run_number, last))
        return older + [day for day, n, top in zip(last, numbers, accumulate(numbers, max), strict=True) if n == top]

    def _last_run_number(self, day: str) -> int:
        """Records are numbered in the order of writing, whatever the clock said. Those of 0.1.0 count as 0."""
        numbers = self.lake.read(KEY, [day], ["run_number"])
        return int(numbers["run_number"].max()) if "run_number" in numbers else 0


def _day(time: pd.Timestamp) -> str:
    return time.tz_convert("UTC").date().isoformat()
