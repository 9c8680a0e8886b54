"""What is worth a notification: a failed night, a refused campaign, a status that got worse."""

import pandas as pd

from models.assessment.status import WORDS
from pipelines import partitions
from resources.home import Home
from resources.lake.history import History
from resources.notifications import Notifications

_FAILURE = "failure "


class Post:
    """Sends a home's notifications. Each method gives a message for each address that could not be reached."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.notifications = Notifications(home.settings().notify, home.root / "notified.json")
        self.notifications.check()

    def after_run(self, failures: list[str], is_whole: bool) -> list[str]:
        """Tell what a run has found. Only a whole night can show that an earlier failure is over."""
        if not self.notifications.addresses:
            return []
        matters = _failures(failures) | self._refusals() | self._statuses()
        return self.notifications.send(matters, lambda key: is_whole or not key.startswith(_FAILURE))

    def of_failure(self, failure: str) -> list[str]:
        """Tell of a run that could not tell for itself."""
        return self.notifications.send(_failures([failure]), lambda _: False)

    def _refusals(self) -> dict[str, str]:
        lines = [f"{row['campaign']} was refused. {row['message']}" for row in partitions.refusals(self.home)]
        return {line: line for line in lines}

    def _statuses(self) -> dict[str, str]:
        """From the record of verdicts, to which a look into the past adds nothing."""
        matters = {}
        for row in History(self.home.lake).standing(pd.Timestamp.now("UTC")).to_dict("records"):
            before = row["previous_status"] if pd.notna(row["previous_status"]) else "normal"
            # An alarm that turns `unknown` has not been cleared: its evidence is gone.
            if row["status"] == "unknown" or WORDS.index(row["status"]) > WORDS.index(before):
                origin = ", simulated" if row["data_origin"] == "simulated" else ""
                key = f"status {row['family']} {row['equipment_id']} {row['status']} {row['status_since']}"
                matters[key] = f"{row['equipment_id']} ({row['family']}{origin}) is {row['status']}. {row['reason']}"
        return matters


def _failures(failures: list[str]) -> dict[str, str]:
    first_lines = [failure.partition("\n")[0] for failure in failures]
    return {_FAILURE + line.partition(" failed")[0]: line for line in first_lines}
