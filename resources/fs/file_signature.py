"""A file as it stands, as a key under which to remember what was read from it."""

from pathlib import Path
from typing import NamedTuple


class Edition(NamedTuple):
    """It differs after any write to the file, also one that keeps the size and restores the date."""

    path: Path
    size: int
    marks: tuple[int, ...]

    @classmethod
    def of(cls, path: Path) -> "Edition | None":
        """None if there is no such file."""
        try:
            about = path.stat()
        except FileNotFoundError:
            return None
        return cls(path, about.st_size, (about.st_ino, about.st_mtime_ns, about.st_ctime_ns))
