"""Messages of the command. Results go to standard output, and all else to standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


def log(message: object) -> None:
    """Print a line to standard error, above any progress bar."""
    tqdm.write(str(message), file=sys.stderr)


@contextmanager
def progress() -> Iterator[Callable[[str, str], None]]:
    """A function to call with the title and id of each run that starts. A terminal shows the newest."""
    with tqdm(bar_format="{elapsed} run {n}: {desc}", disable=None, leave=False, mininterval=0) as bar:

        def announce(title: str, _run_id: str) -> None:
            bar.set_description_str(title, refresh=False)
            bar.update()

        yield announce
