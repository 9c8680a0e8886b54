"""What one pull is asked to do, and what came of it."""

import importlib.util
from pathlib import Path
from typing import NamedTuple

from data_contracts.errors import InputError
from data_contracts.schema.source import Source


class Request(NamedTuple):
    """One pull.

    Attributes:
        folder: The campaign's `pulled/`, which need not exist.
        lock: The file by which pulls into that folder take turns.
        sample: Stop after this many rows or files.
    """

    source: Source
    folder: Path
    lock: Path
    sample: int | None = None


class Pulled(NamedTuple):
    """How many rows or files were new or changed, and how many had been pulled before."""

    new: int
    known: int
    noun: str

    def __str__(self) -> str:
        return f"{self.new:,} new or changed {self.noun}{'s' * (self.new != 1)}, {self.known:,} unchanged"


def require(module: str, extra: str) -> None:
    """Raise `InputError` with the command that installs a driver, if it is missing."""
    if not importlib.util.find_spec(module):
        raise InputError(f'its driver needs an extra: pip install "gridhealth[{extra}]"')
