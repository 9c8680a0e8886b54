"""The remote files that a URL names, each with a name that is safe in a folder on any system."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from fsspec import AbstractFileSystem
from fsspec.utils import glob_translate

from data_contracts.errors import InputError
from data_contracts.schema.declaration import is_hidden
from data_contracts.schema.manifest import MANIFEST
from data_contracts.schema.source import VARIABLE
from resources.fs.names import is_windows_device

_MAX_DEPTH = 20
_VERSION_KEYS = ("ETag", "Last-Modified", "mtime")
_DATA_SUFFIX = re.compile(r"(?i)(\.(csv|tsv|txt)(\.gz)?|\.(xls[xm]?|parquet))$")


class RemoteFile(NamedTuple):
    """A file at the source.

    Attributes:
        version: Changes with its content; empty if the server does not tell.
    """

    path: str
    size: int | None
    version: str


def find(fs: AbstractFileSystem, path: str, url: str, on_progress: Callable[[], None]) -> dict[str, RemoteFile]:
    """The files at a path, which is a file, a folder or a pattern, by their local names.

    Args:
        url: As the manifest has it, with its variables.
    """
    is_http = "://" in path
    if (is_http and "?" in path) or ("*" not in path and not path.endswith("/")):
        if (info := fs.info(path))["type"] != "directory":
            return {_single_name(path, url, is_http): _remote_file(path, info)}
        path += "/"
    root = path.partition("*")[0].rpartition("/")[0] + "/"
    pattern = path.removeprefix(root) or "**"
    matches = re.compile(glob_translate(unquote(pattern) if is_http else pattern)).match
    found = {}
    for info in _walk(fs, root, _MAX_DEPTH if "**" in pattern else pattern.count("/"), on_progress):
        parts = [unquote(part) if is_http else part for part in info["name"].removeprefix(root).split("/")]
        if matches("/".join(parts)) and parts[-1].lower() != MANIFEST:
            on_progress()
            details = fs.info(info["name"]) if is_http or info["type"] == "link" else info
            found["/".join(map(safe_name, parts))] = _remote_file(info["name"], details)
    if not found:
        raise InputError(f"no file matches {url}")
    return found


def safe_name(name: str) -> str:
    """One part of a path, with `%` codes for what could leave a folder, hide the file, or is forbidden on Windows."""

    def code(found: re.Match[str]) -> str:
        return f"%{ord(found[0]):02X}"

    safe = re.sub(r'[<>:"|?*/\\%\x00-\x1f]|[. ]$|^[.~]', code, name) or "%"
    return re.sub("^.", code, safe) if is_windows_device(safe) else safe


def _walk(fs: AbstractFileSystem, folder: str, depth: int, on_progress: Callable[[], None]) -> Iterator[dict[str, Any]]:
    """The files in a folder and this many levels below it. fsspec's own walk takes a failure for an empty folder."""
    on_progress()
    for info in fs.ls(folder, detail=True):
        name = info["name"].removeprefix(folder).removesuffix("/")
        is_other_link = "://" in folder and re.search("[?#:]", name)
        if not info["name"].startswith(folder) or not name or is_other_link or any(map(is_hidden, name.split("/"))):
            continue
        if info["type"] != "directory":
            yield info
        elif depth:
            with suppress(FileNotFoundError):  # A bucket may still list a folder whose last file has left.
                yield from _walk(fs, f"{folder}{name}/", depth - 1, on_progress)


def _single_name(path: str, url: str, is_http: bool) -> str:
    """The name of the one file that a URL names. It takes nothing from a variable, which may hold a secret."""
    name = unquote(urlsplit(path).path.rpartition("/")[2]) if is_http else path.rpartition("/")[2]
    suffix = _DATA_SUFFIX.search(name)
    if VARIABLE.search(url.partition("?")[0].rpartition("/")[2]) or (is_http and not suffix):
        return "download" + (suffix[0] if suffix else ".csv")  # The readers go by the content.
    return safe_name(name)


def _remote_file(path: str, info: dict[str, Any]) -> RemoteFile:
    marks = [str(info[key]) for key in _VERSION_KEYS if info.get(key)]
    return RemoteFile(path, info.get("size"), " ".join([*marks, str(info.get("size"))]) if marks else "")
