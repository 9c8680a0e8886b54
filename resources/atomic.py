"""Writes that go aside and are renamed into place, so that a reader sees the old result or the new one."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def aside(target: Path) -> Iterator[Path]:
    """A hidden path at which to make a file or folder; it becomes `target` if the block ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        yield draft
        draft.replace(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        draft.unlink(missing_ok=True)


def write_text(target: Path, text: str) -> None:
    """Replace a text file in one step."""
    with aside(target) as draft:
        draft.write_text(text, encoding="utf-8")
