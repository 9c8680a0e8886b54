"""Messages of the command. Results go to standard output, and all else to standard error."""

import sys


def log(message: object) -> None:
    """Print a line to standard error."""
    print(message, file=sys.stderr, flush=True)
