"""Errors in a user's input or set-up, each with its location, its cause and its remedy."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_MAX_SHOWN = 40


class InputError(Exception):
    """One or more problems that the user can mend, one a line. It is shown as a message, never as a traceback."""

    def __init__(self, *problems: str) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        unshown = len(self.problems) - _MAX_SHOWN
        super().__init__("\n".join([*self.problems[:_MAX_SHOWN], *[f"And {unshown:,} more."] * (unshown > 0)]))


class Problems(list[str]):
    """Collects the problems of several `InputError`s, so that one message can list them all."""

    @contextmanager
    def collect(self) -> Iterator[None]:
        """Catch an `InputError` in the block, and keep its problems."""
        try:
            yield
        except InputError as error:
            self.extend(error.problems)

    def raise_if_any(self) -> None:
        """Raise one `InputError` with all collected problems, if there are any."""
        if self:
            raise InputError(*self)


def suggestion(given: object, known: Iterable[str]) -> str:
    """A sentence that suggests the closest known word, or lists them all."""
    known, word = list(known), str(given).casefold()[:100]
    nearest = [option for option in known if option.startswith(f"{word}_")] or get_close_matches(word, known, n=1)
    return f"Did you mean `{nearest[0]}`?" if nearest else f"Write one of {', '.join(known)}."


def quote_list(words: Iterable[object], max_count: int = 8) -> str:
    """The first few of a user's words, quoted, shortened and joined by commas."""
    quoted = [f'"{str(word)[:60]}"' for word in words]
    return ", ".join(quoted[:max_count]) + (f" and {len(quoted) - max_count:,} more" if len(quoted) > max_count else "")
