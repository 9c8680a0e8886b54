"""Messages through Apprise. Each address hears of each matter once, and later if it could not be reached."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel

from data_contracts.errors import Refusal
from resources.fs import atomic
from resources.settings import SETTINGS

_MOST_LINES = 30


class _Heard(BaseModel):
    """The open matters that each address has heard of. An address holds secrets, so only its digest is kept."""

    matters: dict[str, set[str]] = {}
    format: int = 1


@dataclass(frozen=True)
class Notifications:
    """A home's addresses, and the file that remembers what they were told."""

    addresses: Sequence[str]
    memory: Path

    def check(self) -> None:
        """Refuse an address that could never be reached."""
        for number, address in enumerate(self.addresses, 1):
            if not _apprise().Apprise().add(address):
                raise Refusal(f"{SETTINGS}, `notify`: address {number} is no Apprise URL, such as mailtos://host.")

    def send(self, matters: Mapping[str, str], is_settled: Callable[[str], bool]) -> list[str]:
        """Tell each address what it has not heard; give a message for each one that could not be reached.

        Args:
            matters: The line of text for each open matter, by a key that stays the same while it is open.
            is_settled: Whether a matter that is not among them is over, and would be news if it came back.
        """
        if not self.addresses:
            return []
        failures = []
        with FileLock(self.memory.with_name(f".{self.memory.name}.lock")):
            heard = _Heard.model_validate_json(self.memory.read_bytes()) if self.memory.exists() else _Heard()
            for number, address in enumerate(self.addresses, 1):
                known = heard.matters.setdefault(hashlib.sha256(address.encode()).hexdigest()[:16], set())
                known -= {key for key in known - matters.keys() if is_settled(key)}
                news = [line for key, line in matters.items() if key not in known]
                if news and not _deliver(address, news):
                    failures.append(f"Address {number} of `notify` could not be reached; the next run tries again.")
                else:
                    known.update(matters)
            atomic.write_text(self.memory, heard.model_dump_json())
        return failures


def _deliver(address: str, lines: list[str]) -> bool:
    apprise, rest = _apprise(), len(lines) - _MOST_LINES
    body = "\n".join([*lines[:_MOST_LINES], *([f"And {rest:,} more, in the report."] if rest > 0 else [])])
    title = f"gridhealth: {len(lines):,} new {'matter' if len(lines) == 1 else 'matters'}"
    # Without its images, which a mail reader would fetch from the internet.
    sender = apprise.Apprise(address, asset=apprise.AppriseAsset(image_url_mask="", image_url_logo=""))
    return bool(sender.notify(body, title, apprise.NotifyType.WARNING, apprise.NotifyFormat.TEXT))


def _apprise() -> Any:
    try:
        import apprise
    except ImportError:
        raise Refusal(f"`notify` in {SETTINGS} needs an extra: pip install 'gridhealth[notify]'") from None
    return apprise
