"""A user's mistake, told with its place, its cause and its remedy."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_MOST_SHOWN = 40


class Refusal(Exception):
    """Every problem found, one a line. It is shown as it is, never as a traceback."""

    def __init__(self, *problems: str) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        unshown = len(self.problems) - _MOST_SHOWN
        super().__init__("\n".join([*self.problems[:_MOST_SHOWN], *[f"And {unshown:,} more."] * (unshown > 0)]))


class Problems(list[str]):
    """Gathers refusals, so that one message can list them all."""

    @contextmanager
    def gathered(self) -> Iterator[None]:
        """Keep the block's refusal for later."""
        try:
            yield
        except Refusal as refusal:
            self.extend(refusal.problems)

    def refuse(self) -> None:
        """Raise what was gathered, if anything was."""
        if self:
            raise Refusal(*self)


def suggestion(given: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or all of them."""
    known, word = list(known), str(given).casefold()[:100]
    nearest = [own for own in known if own.startswith(f"{word}_")] or get_close_matches(word, known, n=1)
    return f"Did you mean `{nearest[0]}`?" if nearest else f"Write one of {', '.join(known)}."


def listed(words: Iterable[object], most: int = 8) -> str:
    """The first few of a user's words, quoted and kept short."""
    quoted = [f'"{str(word)[:60]}"' for word in words]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most:,} more" if len(quoted) > most else "")
