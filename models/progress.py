"""Progress of long loops, shown on a terminal and nowhere else."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress_bar(items: Iterable[Item], task: str) -> Iterable[Item]:
    """The same items, with a bar that appears after a second and is gone at the end."""
    return tqdm(items, desc=task, disable=None, leave=False, delay=1)
