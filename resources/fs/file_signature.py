"""A cache key for a file: its path, size, inode, mtime and ctime."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple


class FileSignature(NamedTuple):
    """A value that changes with any write to a file, even one that keeps the size and restores the date.

    Windows keeps no time of the last change, so there such a write goes unseen.
    """

    path: Path
    size: int
    inode_and_times: tuple[int, ...]

    @classmethod
    def of(cls, path: Path) -> "FileSignature | None":
        """The signature of a file, or None if it does not exist."""
        try:
            stat = path.stat()
        except FileNotFoundError:
            return None
        return cls(path, stat.st_size, (stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns))


def file_digest(path: Path) -> str:
    """A digest of a file's content, or "" if there is no such file. An unchanged file is not read again."""
    signature = FileSignature.of(path)
    return _digest(signature) if signature else ""


@lru_cache(maxsize=1000)
def _digest(signature: FileSignature) -> str:
    with signature.path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
