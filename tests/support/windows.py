"""Windows' rules for files, laid over Linux."""

import contextlib
import errno
import fcntl
import io
import os
import re
from pathlib import Path
from unittest import mock

from resources.fs.names import is_windows_device

# What 259 characters leave for the path within a home, if the home's own has 100.
MAX_PATH_IN_HOME = 159


@contextlib.contextmanager
def windows_rules(root):
    """Under `root`, what is open cannot be renamed or deleted, and names must be legal, short and not twins by case.

    Everywhere, text is in a code page and has carriage returns unless told otherwise, and only a writer may flush.
    """
    real_open, real_fsync = io.open, os.fsync

    def inside(path):
        return not isinstance(path, int) and Path(os.fsdecode(path)).is_relative_to(root)

    def check_name(path):
        name = Path(path).relative_to(root).as_posix()
        assert len(name) <= MAX_PATH_IN_HOME and not re.search(r'[<>:"\\|?*\x00-\x1f]|[. ](/|$)', name), name
        assert not any(map(is_windows_device, name.split("/"))), name

    def guarded(change):
        def call(*paths, **options):
            for path in map(Path, filter(inside, paths)):
                check_name(path)
                twins = [other for other in path.parent.glob("*") if other.name.lower() == path.name.lower()]
                assert twins in ([], [path]), twins
                if any(held == str(path) or held.startswith(f"{path}/") for held in _held()):
                    raise PermissionError(errno.EACCES, "It is being used by another process", str(path))
            return change(*paths, **options)

        return call

    def open_file(file, mode="r", buffering=-1, encoding=None, errors=None, newline=None, *others, **options):
        if inside(file) and "w" in mode:
            check_name(file)
        if "b" not in mode:
            encoding = "cp1252" if encoding in (None, "locale") else encoding
            newline = "\r\n" if newline is None and "r" not in mode else newline
        return real_open(file, mode, buffering, encoding, errors, newline, *others, **options)

    def fsync(descriptor):
        if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            raise OSError(errno.EBADF, "Bad file descriptor")
        real_fsync(descriptor)

    changes = {name: guarded(getattr(os, name)) for name in ("replace", "rename", "unlink", "remove")}
    with (
        mock.patch.multiple(os, fsync=fsync, linesep="\r\n", **changes),
        mock.patch("io.open", open_file),
        mock.patch("builtins.open", open_file),
    ):
        yield


def _held():
    """The files that this process has open or mapped."""
    for link in Path("/proc/self/fd").iterdir():
        with contextlib.suppress(OSError):
            yield str(link.readlink())
    yield from re.findall(r" (/.*)", os.fsdecode(Path("/proc/self/maps").read_bytes()))
