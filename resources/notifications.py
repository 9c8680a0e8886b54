"""Sends alerts through Apprise: each to each address once, and at the next run if it could not be reached."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from data_contracts.errors import InputError
from resources.fs import atomic
from resources.settings import SETTINGS

_MAX_LINES = 30
# Some services count the title, with its number and its markup, as part of the message.
_TITLE_SLACK = 16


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
            alerts: The text of each open alert, worst first, by a key that stays the same while it is open.
            has_cleared: Whether an alert that is no longer among them is over, and should be sent again if it recurs.
        """
        if not self.addresses:
            return []
        failures = []
        with FileLock(self.state_file.with_name(f".{self.state_file.name}.lock")):
            sent = self._sent()
            for number, address in enumerate(self.addresses, 1):
                known = sent.matters.setdefault(hashlib.sha256(address.encode()).hexdigest()[:16], set())
                known -= {key for key in known - alerts.keys() if has_cleared(key)}
                unsent = {key: line for key, line in alerts.items() if key not in known}
                known.update(_deliver(address, unsent) if unsent else ())
                if not known >= unsent.keys():
                    failures.append(f"Address {number} of `notify` could not be reached; the next run tries again.")
            atomic.write_text(self.state_file, sent.model_dump_json())
        return failures

    def _sent(self) -> _Sent:
        """What has been sent. If that record is damaged, the open alerts are sent once more."""
        try:
            return _Sent.model_validate_json(self.state_file.read_bytes())
        except (FileNotFoundError, ValidationError):
            return _Sent()


def _deliver(address: str, alerts: Mapping[str, str]) -> set[str]:
    """Send alerts in order, in as many messages as the service needs. Returns the keys of those that arrived."""
    apprise, keys = _apprise(), list(alerts)
    # Without its images, which a mail reader would fetch from the internet.
    sender = apprise.Apprise(address, asset=apprise.AppriseAsset(image_url_mask="", image_url_logo=""))
    for service in sender:
        service.overflow_mode = apprise.OverflowMode.SPLIT  # Escaping may still make a message too long.
    lines = [([key], alerts[key]) for key in keys[:_MAX_LINES]]
    lines += [(rest, f"And {len(rest):,} more, in the report.")] if (rest := keys[_MAX_LINES:]) else []
    title = f"gridhealth: {len(keys):,} new {'alert' if len(keys) == 1 else 'alerts'}"
    messages = _pack(lines, min(service.body_maxlen for service in sender) - len(title) - _TITLE_SLACK)
    arrived = set()
    for number, (told, body) in enumerate(messages, 1):
        numbered = f"{title} ({number}/{len(messages)})" if len(messages) > 1 else title
        if sender.notify(body, numbered, apprise.NotifyType.WARNING, apprise.NotifyFormat.TEXT):
            arrived.update(told)
    return arrived


def _pack(lines: list[tuple[list[str], str]], max_length: int) -> list[tuple[list[str], str]]:
    """Whole lines, each with the keys that it tells of, joined into messages. A line that fits in none is cut."""
    messages: list[tuple[list[str], str]] = []
    for keys, line in lines:
        if messages and len(messages[-1][1]) + 1 + len(line) <= max_length:
            messages[-1] = (messages[-1][0] + keys, f"{messages[-1][1]}\n{line}")
        else:
            messages.append((keys, line if len(line) <= max_length else line[: max_length - 1] + "…"))
    return messages


def _apprise() -> Any:
    try:
        import apprise
    except ImportError:
        raise InputError(f'`notify` in {SETTINGS} needs an extra: pip install "gridhealth[notify]"') from None
    return apprise
