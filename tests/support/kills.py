"""Kills without a process: a run that stops dead between two changes to the disk."""

import itertools
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock


class Killed(BaseException):
    pass


@contextmanager
def killed_at(step):
    """Ends the block just before its `step`th renaming or removal of a file, and lets it change nothing after."""
    steps = itertools.count()

    def guarded(change):
        def guard(path, *arguments, **options):
            if next(steps) >= step:
                raise Killed
            return change(path, *arguments, **options)

        return guard

    with mock.patch.multiple(Path, replace=guarded(Path.replace), unlink=guarded(Path.unlink)), suppress(Killed):
        yield
