"""The alerts of a run: equipment that got worse or left the list, a failure, or a refused campaign."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pandas as pd

from assets.steps.campaigns import refused_campaigns
from models.assessment.status import STATUS_NAMES
from models.fleet.ranking import IDENTITY
from resources.home import Home
from resources.lake.history import History
from resources.notifications import Notifications

_GRAVE = ("severe", "abnormal")
_ORDER = (*_GRAVE, "failure", "refusal", "attention", "unknown", "normal")


class Alert(NamedTuple):
    """One matter to tell of. Its `gravity` is one of `_ORDER`, and its `key` stays the same while it is open."""

    gravity: str
    key: str
    text: str


class Notifier:
    """Sends a home's alerts. Each method returns a message for each address that could not be reached."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.notifications = Notifications(home.settings().notify, home.root / "notified.json")
        self.notifications.check()

    def after_run(self, failures: list[str], is_full_run: bool) -> list[str]:
        """Send the alerts of a finished run. Only a full run can show that an earlier failure has cleared."""
        if not self.notifications.addresses:
            return []
        now = pd.Timestamp.now("UTC")
        verdicts = History(self.home.lake).latest_as_of(now)
        listed = self.home.lake.metadata("fleet/changes")
        # A list that was made as of another time says nothing of today.
        is_current = bool(listed and listed.as_of and len(verdicts) and verdicts["as_of"].max() <= listed.as_of <= now)
        found = [*_status_alerts(verdicts), *(self._change_alerts(verdicts) if is_current else ())]
        found += [*_failure_alerts(failures), *self._refusal_alerts()]

        def has_cleared(key: str) -> bool:
            kind = key.partition(" ")[0]
            return {"failure": is_full_run, "left": is_current, "rose": is_current}.get(kind, True)

        return self.notifications.send(_worst_first(found), has_cleared)

    def report_failure(self, failure: str) -> list[str]:
        """Send an alert about a run that ended before it could send its own."""
        return self.notifications.send(_worst_first(_failure_alerts([failure])), lambda _: False)

    def _refusal_alerts(self) -> list[Alert]:
        lines = [f"{row['campaign']} was refused. {row['message']}" for row in refused_campaigns(self.home)]
        return [Alert("refusal", line, line) for line in lines]

    def _change_alerts(self, verdicts: pd.DataFrame) -> Iterator[Alert]:
        """An alert for each value that rose within its status, and each unit in a bad state that was withdrawn."""
        changes = self.home.lake.read("fleet/changes").merge(
            verdicts.reindex(columns=[*IDENTITY, "is_acknowledged"]), how="left", on=IDENTITY
        )
        for row in changes.to_dict("records"):
            unit, was = f"{row['equipment_id']} ({row['family']})", row["previous_status"]
            # The week's, so that an address that is down for a night still hears of it.
            if (row["period"], row["change"], row["detail"]) == ("week", "left", "withdrawn") and was in _GRAVE:
                yield Alert(was, f"left {unit}", f"{unit} was {was}, and has left the list: its readings are gone.")
            if (row["period"], row["change"]) == ("day", "rose") and row["is_acknowledged"] is not True:
                yield Alert(
                    row["status"], f"rose {unit}", f"{unit} is still {row['status']}, and worse: {row['detail']}."
                )


def _status_alerts(verdicts: pd.DataFrame) -> Iterator[Alert]:
    """An alert for each status that worsened. They come from the history, so a backdated run raises none."""
    for row in verdicts.to_dict("records"):
        status, is_first = row["status"], pd.isna(row["previous_status"])
        before = "normal" if is_first else row["previous_status"]
        # An alarm that turns `unknown` has not been cleared: its evidence is gone.
        is_worse = not is_first if status == "unknown" else STATUS_NAMES.index(status) > STATUS_NAMES.index(before)
        if is_worse and row.get("is_acknowledged") is not True:
            origin = ", simulated" if row["data_origin"] == "simulated" else ""
            key = f"status {row['family']} {row['equipment_id']} {status} {row['status_since']}"
            yield Alert(status, key, f"{row['equipment_id']} ({row['family']}{origin}) is {status}. {row['reason']}")


def _failure_alerts(failures: list[str]) -> list[Alert]:
    first_lines = [failure.partition("\n")[0] for failure in failures]
    return [Alert("failure", f"failure {line.partition(' failed')[0]}", line) for line in first_lines]


def _worst_first(alerts: Iterable[Alert]) -> dict[str, str]:
    return {alert.key: alert.text for alert in sorted(alerts, key=lambda alert: _ORDER.index(alert.gravity))}
