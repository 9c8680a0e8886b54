"""Pulling a campaign's source, in a process of its own.

That process can be ended when a driver hangs, and nothing that a driver prints, logs or raises reaches this one.
"""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from data_contracts.errors import InputError
from data_contracts.schema.declaration import Campaign
from data_contracts.schema.source import PULLED
from resources.fs import atomic, process_id
from resources.sources.request import Pulled, Request

_SAMPLE_ROWS = 100_000
_SAMPLE_FILES = 20
_PACKAGES = Path(__file__).parents[2]


def pull(campaign: Campaign, lock: Path) -> Pulled:
    """Bring what is new at a campaign's source into its folder. Raises `InputError` with the cause if that fails."""
    return _pull(campaign, campaign.folder, lock, None)


def is_pulled(campaign: Campaign) -> bool:
    """Whether a campaign holds anything from its source."""
    return any((campaign.folder / PULLED).glob("[!.]*"))


@contextmanager
def trial(campaign: Campaign) -> Iterator[tuple[Campaign, str]]:
    """A temporary copy of a campaign, into which a sample of what is new has been pulled; and a sentence on that."""
    is_query = bool(campaign.manifest.source and campaign.manifest.source.query)
    # An instrument's record may take several files, of which a sample could miss one.
    sample = _SAMPLE_ROWS if is_query else None if campaign.schema.read else _SAMPLE_FILES
    with tempfile.TemporaryDirectory() as temporary:
        copy = shutil.copytree(campaign.folder, Path(temporary, "campaign"), symlinks=True)
        try:
            pulled = _pull(campaign, copy, Path(temporary, "lock"), sample)
        except InputError as error:
            raise InputError(failure(campaign.name, str(error))) from None
        more = "; a run pulls the rest" * (pulled.new == sample)
        yield replace(campaign, folder=copy), f"{campaign.name}: the source has {pulled}{more}."


def failure(name: str, cause: str) -> str:
    """The message for a campaign whose pull has failed."""
    return f"The pull of {name} failed: {cause}"


def _pull(campaign: Campaign, into: Path, lock: Path, sample: int | None) -> Pulled:
    if (source := campaign.manifest.source) is None:
        raise InputError(f"{campaign.manifest_name} names no `source`.")
    folder = into.resolve() / PULLED
    if folder.is_symlink() or folder.is_file():
        raise InputError(f"{campaign.name}/{PULLED} is a link or a file. Rename it: pulled files go there.")
    # Without keys, an S3 client would ask a cloud's metadata address for some.
    environment = {"AWS_EC2_METADATA_DISABLED": "true", **os.environ}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_PACKAGES), os.environ.get("PYTHONPATH")]))
    ended = subprocess.run(
        [sys.executable, "-P", "-m", "resources.sources.process", process_id.current()],
        input=pickle.dumps(Request(source, folder, lock.resolve(), sample)),
        capture_output=True,
        cwd=campaign.folder,
        env=environment,
    )
    atomic.remove_stale_temp_files(folder)
    if not ended.stdout:
        if b"Timeout (" in ended.stderr:
            raise InputError(f"the source sent nothing for {source.timeout_s:g} s. If it is slow, raise `timeout_s`.")
        raise InputError(f"its process ended with status {ended.returncode}.")
    kind, _, answer = ended.stdout.decode().partition(" ")
    if kind == "failed":
        raise InputError(answer)
    new, known = map(int, answer.split())
    return Pulled(new, known, kind)
