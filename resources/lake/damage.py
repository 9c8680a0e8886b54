"""Finding the parts that are not as they were written, and setting them aside so that they are made again."""

import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from resources.fs import atomic
from resources.lake import part_file
from resources.lake.history import KEY as HISTORY
from resources.lake.store import SUSPECT_MTIME, WORK, Lake

_SET_ASIDE = ".damaged"


class Damage(NamedTuple):
    """What became of a damaged part. If it `is_lost`, it cannot be made again."""

    message: str
    is_lost: bool


def damaged_parts(lake: Lake, key: str) -> list[Path]:
    """A table's parts that fail their checksum, of those that changed since the last run or proved unreadable."""
    marker = _marker(lake)
    checked_at = marker.stat().st_mtime_ns if marker.exists() else 0
    found = []
    for part in lake.parts(key):
        try:
            stat = (path := lake.path(key, part)).stat()
            changed_at = max(stat.st_ctime_ns, stat.st_mtime_ns)  # On Windows, ctime is when the file was made.
            if (changed_at >= checked_at or stat.st_mtime == SUSPECT_MTIME) and not part_file.is_intact(path):
                found.append(path)
        except FileNotFoundError:  # A run has just removed it.
            continue
    return found


def set_aside(lake: Lake) -> list[Damage]:
    """Move every damaged part out of its table."""
    found = []
    for key in _keys(lake):
        for path in damaged_parts(lake, key):
            target = lake.root / _SET_ASIDE / key / f"{path.name}.{uuid.uuid4().hex[:8]}"
            target.parent.mkdir(parents=True, exist_ok=True)
            atomic.rename(path, target)
            fate = "It cannot be made again: restore it from a backup" if key == HISTORY else "It is made again"
            found.append(
                Damage(f"{path} was damaged, and is set aside in {lake.root / _SET_ASIDE}. {fate}.", key == HISTORY)
            )
    return found


def mark_checked(lake: Lake) -> None:
    """Record that every part was either checked or written by the run that is ending."""
    _marker(lake).parent.mkdir(parents=True, exist_ok=True)
    _marker(lake).touch()


def _keys(lake: Lake) -> Iterator[str]:
    for folder, subfolders, _ in os.walk(lake.root):
        subfolders[:] = [name for name in subfolders if name != _SET_ASIDE]
        yield Path(folder).relative_to(lake.root).as_posix()


def _marker(lake: Lake) -> Path:
    return lake.root / WORK / "checked"
