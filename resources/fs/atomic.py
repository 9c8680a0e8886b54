"""Atomic writes: a file is built under a temporary name and renamed, so a reader sees the old one or the new."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from resources.fs import process_id

_TEMP_NAME = re.compile(r"\.[0-9a-f]{32}\.(?P<owner>\d+@.*)\.draft")


@contextmanager
def atomic_path(target: Path, durable: bool = True) -> Iterator[Path]:
    """A hidden temporary path at which to make a file or folder. It becomes `target` unless the block raises.

    Args:
        target: What to make or replace.
        durable: Wait for the disk before renaming, so that a power cut cannot leave the name without the content.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{uuid.uuid4().hex}.{process_id.current()}.draft")
    try:
        yield temporary
        for path in filter(Path.is_file, [temporary, *temporary.rglob("*")] if durable else []):
            with path.open("rb") as file:
                os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        _remove(temporary)


def write_text(target: Path, text: str, durable: bool = True) -> None:
    """Replace a text file atomically."""
    with atomic_path(target, durable) as temporary:
        temporary.write_text(text, encoding="utf-8")


def remove_stale_temp_files(root: Path) -> None:
    """Remove the temporary files and folders that killed processes left under a folder."""
    for folder, subfolders, files in os.walk(root):
        for found in filter(None, map(_TEMP_NAME.fullmatch, [*subfolders, *files])):
            temporary = Path(folder, found.string)
            with suppress(FileNotFoundError):
                if process_id.is_dead(found["owner"], temporary.stat().st_ctime):
                    _remove(temporary)


def _remove(temporary: Path) -> None:
    shutil.rmtree(temporary, ignore_errors=True)
    temporary.unlink(missing_ok=True)
