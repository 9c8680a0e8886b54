"""The alerts of a run: a failure, a refused campaign, or a status that got worse."""

import pandas as pd

from assets.factory.dagster_ingestion import refused_campaigns
from models.assessment.status import STATUS_NAMES
from resources.home import Home
from resources.lake.history import History
from resources.notifications import Notifications

_FAILURE_PREFIX = "failure "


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
        alerts = _failure_alerts(failures) | self._refusal_alerts() | self._status_alerts()
        return self.notifications.send(alerts, lambda key: is_full_run or not key.startswith(_FAILURE_PREFIX))

    def report_failure(self, failure: str) -> list[str]:
        """Send an alert about a run that ended before it could send its own."""
        return self.notifications.send(_failure_alerts([failure]), lambda _: False)

    def _refusal_alerts(self) -> dict[str, str]:
        lines = [f"{row['campaign']} was refused. {row['message']}" for row in refused_campaigns(self.home)]
        return {line: line for line in lines}

    def _status_alerts(self) -> dict[str, str]:
        """An alert for each status that worsened. They come from the history, so a backdated run raises none."""
        alerts = {}
        for row in History(self.home.lake).latest_as_of(pd.Timestamp.now("UTC")).to_dict("records"):
            before = row["previous_status"] if pd.notna(row["previous_status"]) else "normal"
            # An alarm that turns `unknown` has not been cleared: its evidence is gone.
            if row["status"] == "unknown" or STATUS_NAMES.index(row["status"]) > STATUS_NAMES.index(before):
                origin = ", simulated" if row["data_origin"] == "simulated" else ""
                key = f"status {row['family']} {row['equipment_id']} {row['status']} {row['status_since']}"
                alerts[key] = f"{row['equipment_id']} ({row['family']}{origin}) is {row['status']}. {row['reason']}"
        return alerts


def _failure_alerts(failures: list[str]) -> dict[str, str]:
    first_lines = [failure.partition("\n")[0] for failure in failures]
    return {_FAILURE_PREFIX + line.partition(" failed")[0]: line for line in first_lines}
