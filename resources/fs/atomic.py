"""Writes that go aside and are renamed into place, so that a reader sees the old result or the new one."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from resources.fs import process_id

_DRAFT = re.compile(r"\.[0-9a-f]{32}\.(?P<owner>\d+@.*)\.draft")


@contextmanager
def aside(target: Path, durable: bool = True) -> Iterator[Path]:
    """A hidden path at which to make a file or folder; it becomes `target` if the block ends well.

    Args:
        target: What to make or replace.
        durable: Wait for the disk before renaming, so that a power cut cannot leave the name without the content.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}.{process_id.mark()}.draft")
    try:
        yield draft
        for path in filter(Path.is_file, [draft, *draft.rglob("*")] if durable else []):
            with path.open("rb") as file:
                os.fsync(file.fileno())
        draft.replace(target)
    finally:
        _remove(draft)


def write_text(target: Path, text: str, durable: bool = True) -> None:
    """Replace a text file in one step."""
    with aside(target, durable) as draft:
        draft.write_text(text, encoding="utf-8")


def sweep(root: Path) -> None:
    """Remove the drafts that killed processes left under a folder."""
    for folder, subfolders, files in os.walk(root):
        for found in filter(None, map(_DRAFT.fullmatch, [*subfolders, *files])):
            draft = Path(folder, found.string)
            with suppress(FileNotFoundError):
                if process_id.is_gone(found["owner"], draft.stat().st_ctime):
                    _remove(draft)


def _remove(draft: Path) -> None:
    shutil.rmtree(draft, ignore_errors=True)
    draft.unlink(missing_ok=True)
