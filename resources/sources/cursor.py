"""A query's cursor: the column that grows as rows arrive, from which a pull knows where to begin."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any

from data_contracts.errors import InputError

# A clock time without an offset is surely past once it is past in the last time zone.
_LAST_ZONE = timedelta(hours=12)


@dataclass(frozen=True)
class Cursor:
    """A column of times, dates, ISO text or numbers, and how far before its last value a pull begins."""

    name: str
    overlap: timedelta | int

    def latest(self, values: Iterable[Any]) -> Any:
        """The greatest value, or None. One in the future is left out: a wrong clock must not hide all later rows."""
        if not (present := [value for value in values if value is not None]):
            return None
        if isinstance(present[0], int | float | Decimal):
            return max(present)
        if (horizon := _horizon(present[0])) is None:
            raise self._unusable(present[0])
        return max((value for value in present if value <= horizon), default=None)

    def start(self, latest: Any) -> Any:
        """The value from which the pull after this one reads."""
        is_number = isinstance(latest, int | float | Decimal)
        if is_number and isinstance(self.overlap, int):
            return int(latest) - self.overlap
        if is_number or isinstance(self.overlap, int):
            wanted = "a whole number, in its units" if is_number else "a time, such as `3 days`"
            raise InputError(f"the cursor `{self.name}` needs an `overlap` that is {wanted}.")
        if isinstance(latest, datetime):
            return latest - self.overlap
        day = latest if isinstance(latest, date) else date.fromisoformat(latest[:10])
        start = (datetime.combine(day, datetime.min.time()) - self.overlap).date()
        # A bare date sorts before every time of its day, whether `T` or a space follows it.
        return start if isinstance(latest, date) else start.isoformat()

    def _unusable(self, value: object) -> InputError:
        return InputError(
            f"the cursor `{self.name}` holds {str(value)[:40]!r}, which is no time, ISO date or number. "
            "Cast it in the query, or name another column."
        )


def to_text(value: Any) -> str:
    """A value of `Cursor.start`, with its type."""
    return f"{type(value).__name__} {value}"


def from_text(text: str) -> Any:
    """The value that `to_text` was given."""
    kind, _, value = text.partition(" ")
    parsers: dict[str, Any] = {"datetime": datetime.fromisoformat, "date": date.fromisoformat, "int": int, "str": str}
    return parsers[kind](value)


def _horizon(example: object) -> Any:
    """The present, in the type of a cursor's value; None if that is no kind of time."""
    now = datetime.now(UTC)
    earliest = (now - _LAST_ZONE).replace(tzinfo=None)
    if isinstance(example, datetime):
        return now if example.tzinfo else earliest
    if isinstance(example, date):
        return earliest.date()
    try:
        is_iso = isinstance(example, str) and date.fromisoformat(example[:10]).isoformat() == example[:10]
    except ValueError:
        return None
    return earliest.isoformat() if is_iso else None
