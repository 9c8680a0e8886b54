"""The work behind each command. Results go to standard output, all else to standard error."""

import sys


def tell(message: object) -> None:
    """Say something that is not a result."""
    print(message, file=sys.stderr, flush=True)
