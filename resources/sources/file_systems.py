"""The fsspec file system of a source's URL, with safe defaults for S3, SFTP and HTTP."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import fsspec

from data_contracts.errors import InputError
from data_contracts.schema.source import SCHEMES
from resources.sources.request import require


def connect(url: str, options: dict[str, Any]) -> tuple[fsspec.AbstractFileSystem, str]:
    """A URL's file system, and its path there."""
    scheme, _, rest = url.partition("://")
    if scheme not in SCHEMES:
        raise InputError(f"`url` must begin with one of {', '.join(f'{each}://' for each in SCHEMES)}.")
    if scheme == "s3":
        require("s3fs", "s3")
        return fsspec.filesystem("s3", **{"config_kwargs": {"retries": {"max_attempts": 1}}} | options), rest
    if scheme == "sftp":
        return _sftp(url, options), "/" + rest.partition("/")[2]
    return _http(url, options), url


def _sftp(url: str, options: dict[str, Any]) -> fsspec.AbstractFileSystem:
    """By itself fsspec trusts any server, and so would give the password to one that only poses as the right one."""
    require("paramiko", "sftp")
    import paramiko

    known_hosts = Path(options.pop("known_hosts", "~/.ssh/known_hosts")).expanduser()

    class KnownHostsOnly(paramiko.MissingHostKeyPolicy):
        def missing_host_key(self, client: Any, hostname: str, key: Any) -> None:
            if not (known_hosts.is_file() and paramiko.HostKeys(str(known_hosts)).check(hostname, key)):
                raise InputError(
                    f"the key of {hostname} ({key.get_name()} {key.fingerprint}) is not in {known_hosts}. "
                    "If it is the server's own, add it there with ssh-keyscan."
                )

    parts = urlsplit(url)
    login = {name: unquote(value) for name in ("username", "password") if (value := getattr(parts, name))}
    defaults = {"host": parts.hostname, "port": parts.port or 22, "host_key_policy": KnownHostsOnly()}
    return fsspec.filesystem("sftp", **defaults | login | options)


def _http(url: str, options: dict[str, Any]) -> fsspec.AbstractFileSystem:
    """Redirects to other servers are not followed unless asked for, since a header with a key would go along."""
    require("aiohttp", "http")
    import aiohttp
    from yarl import URL

    named, may_leave = URL(url), options.pop("follow_redirects", False)

    async def stay_on_server(request: Any, send: Any) -> Any:
        to = request.url
        if not may_leave and (to.scheme, to.host, to.port) != (named.scheme, named.host, named.port):
            raise InputError(
                f"the server redirects to {to.origin()}. If that is right, add `follow_redirects: true` to `options`."
            )
        return await send(request)

    client = {"middlewares": (stay_on_server,), "trust_env": True, "timeout": aiohttp.ClientTimeout(total=None)}
    return fsspec.filesystem("http", client_kwargs=client | options.pop("client_kwargs", {}), **options)
