"""Progress of long loops, shown on a terminal and nowhere else."""

import threading
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress_bar(items: Iterable[Item], task: str) -> Iterable[Item]:
    """The same items, with a bar that appears after a second and is gone at the end.

    Workers and the threads that wait for them show none: their bars would overwrite one another.
    """
    is_alone = threading.current_thread() is threading.main_thread()
    return tqdm(items, desc=task, disable=None if is_alone else True, leave=False, delay=1)
