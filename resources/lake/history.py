"""`fleet/history`: what was said of each equipment, and when. Unlike the rest of the lake, it cannot be made again."""

from dataclasses import dataclass

import pandas as pd
from filelock import BaseFileLock, FileLock

from models.assessment.fleet import IDENTITY
from resources.lake.store import Lake, Tag

KEY = "fleet/history"
# A verdict that differs in none of these from the day's last is not written again.
_SAID = [
    *IDENTITY,
    *("status", "reason", "action", "last_seen", "is_stale", "data_origin"),
    *("campaign", "source_file", "source_row", "model_version", "limits"),
]


@dataclass(frozen=True)
class History:
    """A part for each day (UTC) with a run: every equipment once, then a row whenever its verdict differs."""

    lake: Lake

    def lock(self) -> BaseFileLock:
        """Held from `standing` to `record`. The system frees it when its process dies."""
        return FileLock(self.lake.root / ".history.lock")

    def standing(self, now: pd.Timestamp) -> pd.DataFrame:
        """The last thing said of each equipment up to `now`."""
        for day in reversed([day for day in self.lake.parts(KEY) if day <= _day(now)]):
            rows = self.lake.read(KEY, [day])
            if len(rows := rows[rows["as_of"] <= now]):
                return rows.drop_duplicates(IDENTITY, keep="last")
        return pd.DataFrame()

    def record(self, health: pd.DataFrame, now: pd.Timestamp) -> int:
        """Add what is new in `health`; give the number of rows added.

        A look back to before the newest record, or ahead of the clock, is a question and adds nothing.
        """
        clock, days = pd.Timestamp.now("UTC"), self.lake.parts(KEY)
        newest = self.lake.read(KEY, days[-1:])
        if now > clock or (len(newest) and now < newest["as_of"].max()):
            return 0
        rows = health[[*_SAID, "change", "previous_status", "status_since"]].assign(recorded_at=clock)
        rows.insert(0, "as_of", now.as_unit("us"))
        today = [newest] if _day(now) in days else []
        if today:
            both = pd.concat([newest.drop_duplicates(IDENTITY, keep="last"), rows])
            rows = rows[~both.duplicated(_SAID).to_numpy()[len(both) - len(rows) :]]
        if len(rows):
            self.lake.write(KEY, pd.concat([*today, rows]), Tag(), _day(now))
        return len(rows)


def _day(time: pd.Timestamp) -> str:
    return time.tz_convert("UTC").date().isoformat()
