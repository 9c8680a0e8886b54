"""A cache key for a file: its path, size, inode, mtime and ctime."""

from pathlib import Path
from typing import NamedTuple


class FileSignature(NamedTuple):
    """A value that changes with any write to a file, even one that keeps the size and restores the date."""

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
