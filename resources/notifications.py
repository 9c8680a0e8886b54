"""Sends alerts through Apprise: each to each address once, and at the next run if it could not be reached."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel

from data_contracts.errors import InputError
from resources.fs import atomic
from resources.settings import SETTINGS

_MAX_LINES = 30


class _Sent(BaseModel):
    """The keys of the open alerts that each address was sent. An address holds secrets, so only its digest is kept."""

    matters: dict[str, set[str]] = {}
    format: int = 1


@dataclass(frozen=True)
class Notifications:
    """A home's addresses, and the file that records which alerts they were sent."""

    addresses: Sequence[str]
    state_file: Path

    def check(self) -> None:
        """Raise `InputError` for an address that is no Apprise URL."""
        for number, address in enumerate(self.addresses, 1):
            if not _apprise().Apprise().add(address):
                raise InputError(f"{SETTINGS}, `notify`: address {number} is no Apprise URL, such as mailtos://host.")

    def send(self, alerts: Mapping[str, str], has_cleared: Callable[[str], bool]) -> list[str]:
        """Send each address the alerts that are new to it. Returns a message for each that could not be reached.

        Args:
            alerts: The text of each open alert, by a key that stays the same while it is open.
            has_cleared: Whether an alert that is no longer among them is over, and should be sent again if it recurs.
        """
        if not self.addresses:
            return []
        failures = []
        with FileLock(self.state_file.with_name(f".{self.state_file.name}.lock")):
            sent = _Sent.model_validate_json(self.state_file.read_bytes()) if self.state_file.exists() else _Sent()
            for number, address in enumerate(self.addresses, 1):
                known = sent.matters.setdefault(hashlib.sha256(address.encode()).hexdigest()[:16], set())
                known -= {key for key in known - alerts.keys() if has_cleared(key)}
                unsent = [line for key, line in alerts.items() if key not in known]
                if unsent and not _deliver(address, unsent):
                    failures.append(f"Address {number} of `notify` could not be reached; the next run tries again.")
                else:
                    known.update(alerts)
            atomic.write_text(self.state_file, sent.model_dump_json())
        return failures


def _deliver(address: str, lines: list[str]) -> bool:
    apprise, rest = _apprise(), len(lines) - _MAX_LINES
    body = "\n".join([*lines[:_MAX_LINES], *([f"And {rest:,} more, in the report."] if rest > 0 else [])])
    title = f"gridhealth: {len(lines):,} new {'alert' if len(lines) == 1 else 'alerts'}"
    # Without its images, which a mail reader would fetch from the internet.
    sender = apprise.Apprise(address, asset=apprise.AppriseAsset(image_url_mask="", image_url_logo=""))
    return bool(sender.notify(body, title, apprise.NotifyType.WARNING, apprise.NotifyFormat.TEXT))


def _apprise() -> Any:
    try:
        import apprise
    except ImportError:
        raise InputError(f"`notify` in {SETTINGS} needs an extra: pip install 'gridhealth[notify]'") from None
    return apprise
