"""Atomic writes: a file is built under a temporary name and renamed, so a reader sees the old one or the new.

Windows can neither rename nor delete a file that any program has open. So close every file before its block ends, and
use `rename` and `remove`, which wait for readers and virus scanners.
"""

import os
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from resources.fs import process_id

_TEMP_NAME = re.compile(r"\.[0-9a-f]{12,32}\.(?P<owner>\d+@.*)\.draft")
# About ten seconds in all.
_WAITS_S = (0.01, 0.05, 0.2, 0.5, *[1] * 9)


@contextmanager
def atomic_path(target: Path, durable: bool = True) -> Iterator[Path]:
    """A hidden temporary path at which to make a file or folder. It becomes `target` unless the block raises.

    Args:
        target: What to make or replace.
        durable: Wait for the disk before renaming, so that a power cut cannot leave the name without the content.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    # A short name, since a whole path may have only 259 characters on Windows.
    temporary = target.with_name(f".{uuid.uuid4().hex[:12]}.{process_id.current()}.draft")
    try:
        yield temporary
        for path in filter(Path.is_file, [temporary, *temporary.rglob("*")] if durable else []):
            with path.open("r+b") as file:  # Windows flushes only what is open for writing.
                os.fsync(file.fileno())
        rename(temporary, target)
    finally:
        _discard(temporary)


def write_text(target: Path, text: str, durable: bool = True) -> None:
    """Replace a text file atomically, in UTF-8 and with the line endings that it is given."""
    with atomic_path(target, durable) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


def rename(source: Path, target: Path) -> None:
    """Move a file or folder, over any file that is there."""
    _when_closed(target if target.exists() else source, lambda: source.replace(target))


def remove(path: Path) -> None:
    """Delete a file, if it is there."""
    _when_closed(path, lambda: path.unlink(missing_ok=True))


def remove_stale_temp_files(root: Path) -> None:
    """Remove the temporary files and folders that killed processes left under a folder."""
    for folder, subfolders, files in os.walk(root):
        for found in filter(None, map(_TEMP_NAME.fullmatch, [*subfolders, *files])):
            temporary = Path(folder, found.string)
            with suppress(FileNotFoundError):
                if process_id.is_dead(found["owner"], temporary.stat().st_ctime):
                    _discard(temporary)


def _when_closed(path: Path, change: Callable[[], object]) -> None:
    for wait_s in _WAITS_S:
        with suppress(PermissionError):
            change()
            return
        time.sleep(wait_s)
    try:
        change()
    except PermissionError as error:
        raise PermissionError(
            f"{path} cannot be changed ({error.strerror}). If a program has it open, close that and try again."
        ) from None


def _discard(temporary: Path) -> None:
    """Delete what can be. The rest is left to `remove_stale_temp_files`."""
    shutil.rmtree(temporary, ignore_errors=True)
    with suppress(OSError):
        temporary.unlink()
