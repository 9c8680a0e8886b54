"""Pulling the new and changed files at a URL.

Each file is renamed into place whole. A hidden list says which files are ours, and which version of each was pulled.
A file that has left the source stays.
"""

import filecmp
import json
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from fsspec import AbstractFileSystem
from fsspec.callbacks import Callback

from data_contracts import size_limits
from data_contracts.errors import InputError, Problems
from data_contracts.schema.source import PULLED
from resources.fs import atomic
from resources.sources import file_systems, listing, secrets
from resources.sources.listing import RemoteFile
from resources.sources.request import Pulled, Request

_FORMAT = 1
_STATE = ".files.json"
_WEB_PAGE = re.compile(rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html)")


class _Unchanged(Exception):
    """A download is the same as the file that it would replace."""


def pull(request: Request, on_progress: Callable[[], None]) -> Pulled:
    """Download each file that is new or has changed. One that is unusable holds back no other."""
    url, folder = str(request.source.url), request.folder
    fs, path = file_systems.connect(secrets.expand_url(url), secrets.expand(request.source.options))
    found, versions = listing.find(fs, path, url, on_progress), _load(folder)
    due = [name for name, file in sorted(found.items()) if not _is_current(folder / name, versions.get(name), file)]
    known, due = len(found) - len(due), due[-(request.sample or 0) :]
    # A name is claimed before its file is written, so that after a kill the file is still known to be ours.
    versions |= {name: "" for name in due if not (folder / name).exists()}
    _save(folder, versions)
    problems, new, spellings = Problems(), 0, Counter(map(str.casefold, found))
    try:
        for name in due:
            with problems.collect():
                _check_target(folder, name, name in versions, spellings[name.casefold()] > 1)
                new += _download(fs, found[name], folder, name, on_progress)
                versions[name] = found[name].version
    finally:
        _save(folder, {name: version for name, version in versions.items() if (folder / name).exists()})
    problems.raise_if_any()
    return Pulled(new, known + len(due) - new, "file")


def _is_current(target: Path, version: str | None, file: RemoteFile) -> bool:
    return bool(file.version) and version == file.version and target.is_file()


def _check_target(folder: Path, name: str, is_ours: bool, has_twin: bool) -> None:
    target = folder / name
    if not target.resolve().is_relative_to(folder):
        raise InputError(f"{PULLED}/{name} leads outside the campaign's folder. Remove the link.")
    if has_twin:  # On Windows and macOS one would replace the other.
        raise InputError(f"{name} differs only in case from another file at the source. Rename one of them there.")
    if not is_ours:
        raise InputError(f"{PULLED}/{name} was not written by a pull, and is left as it is. Move it out of {PULLED}/.")


def _download(
    fs: AbstractFileSystem, file: RemoteFile, folder: Path, name: str, on_progress: Callable[[], None]
) -> bool:
    """Replace a file by the remote one. Returns whether that differed."""

    def on_bytes(count: int) -> None:
        size_limits.FILE.check(count, name)
        on_progress()

    target = folder / name
    on_bytes(file.size or 0)
    try:
        with atomic.atomic_path(target) as temporary:
            if "sftp" in fs.protocol:  # fsspec's own method tells nothing of its progress there.
                fs.ftp.get(file.path, str(temporary), lambda count, _: on_bytes(count))
            else:
                callback = Callback(hooks={"progress": lambda size, value, **_: on_bytes(value)})
                fs.get_file(file.path, str(temporary), callback=callback)
            _check_content(temporary, file, target, name)
            if target.exists() and filecmp.cmp(temporary, target, shallow=False):
                raise _Unchanged
    except _Unchanged:
        return False
    return True


def _check_content(download: Path, file: RemoteFile, target: Path, name: str) -> None:
    size = download.stat().st_size
    with download.open("rb") as opened:
        is_page = _WEB_PAGE.match(opened.read(200)) and target.suffix.lower() not in (".htm", ".html")
    if is_page:
        raise InputError(f"{name} came as a web page, such as one that asks for a login. Check `url` and `options`.")
    # Without a version the file may be made anew for each request, and so differ in size.
    if file.version and size < (file.size or 0):
        raise InputError(f"{name} came with {size:,} of its {file.size:,} bytes.")
    if not size and target.exists() and target.stat().st_size:
        raise InputError(f"{name} is now empty at the source. Its earlier version stands.")


def _load(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / _STATE).read_bytes())["files"])
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError):
        raise InputError(f"{PULLED}/{_STATE} is damaged. Restore it, or rename {PULLED}/ to pull all anew.") from None


def _save(folder: Path, versions: dict[str, str]) -> None:
    if versions != _load(folder):
        atomic.write_text(folder / _STATE, json.dumps({"format": _FORMAT, "files": versions}))
