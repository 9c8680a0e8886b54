"""`source` in a manifest: the database or the URL from which a campaign's files are pulled."""

import re
from collections.abc import Iterator
from datetime import timedelta
from typing import Any, Self

from pydantic import BaseModel, Field, field_validator, model_validator

# The folder, inside a campaign's own, that holds what was pulled.
PULLED = "pulled"
VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")
SECRET_NAME = re.compile(r"(?i)passw|passphrase|pwd|secret|token|authorization|cookie|sig(nature)?$|key$")
SCHEMES = ("s3", "sftp", "https", "http")

_SECONDS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_USE_VARIABLE = "Write `${NAME}` in its place, and set NAME in the environment"


class Source(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    """A `query` to a `database`, or a `url`. In the addresses and the options, `${NAME}` is an environment variable.

    Attributes:
        database: A SQLAlchemy URL.
        cursor: The query's column that grows as rows arrive. Without one, the whole query is run each time.
        overlap: How far before the cursor's last value a pull begins; a number, if the cursor is one.
        options: The arguments of the fsspec file system, or of the database driver's `connect`.
        timeout_s: The longest wait for the next rows or bytes.
    """

    database: str | None = None
    query: str | None = None
    cursor: str | None = None
    overlap: timedelta | int = timedelta(days=3)
    url: str | None = None
    options: dict[str, Any] = {}
    timeout_s: float = Field(default=300, ge=1, le=86400)

    @field_validator("overlap", mode="plain")
    @classmethod
    def _length(cls, given: object) -> timedelta | int:
        if isinstance(given, timedelta):
            return given
        if re.fullmatch(r"\d{1,18}", str(given)):
            return int(str(given))
        if found := re.fullmatch(r"(\d{1,4}) ?(min(ute)?s?|h(ours?)?|d(ays?)?|w(eeks?)?)", str(given)):
            return timedelta(seconds=int(found[1]) * _SECONDS[found[2][0]])
        raise ValueError("write a time such as `6 hours` or `3 days`, or a whole number if the cursor is a number")

    @field_validator("database", "url")
    @classmethod
    def _address_without_secrets(cls, address: str | None) -> str | None:
        if address and "://" not in address and not VARIABLE.fullmatch(address):
            raise ValueError("write a URL, such as postgresql://user@host/name or s3://bucket/folder/*.csv")
        password = re.match(r"[^/]*://[^/:]*:(?!\d+/)(.+)@", address or "")
        parameters = re.findall(r"[?&;]([^=&;]+)=([^&;]+)", address or "")
        secrets = [*(password.groups() if password else ()), *(v for name, v in parameters if SECRET_NAME.search(name))]
        if not all(map(VARIABLE.search, secrets)):
            raise ValueError(f"it holds a password or a token. {_USE_VARIABLE}")
        return address

    @field_validator("options")
    @classmethod
    def _options_without_secrets(cls, options: dict[str, Any]) -> dict[str, Any]:
        if name := next(_literal_secrets(options), None):
            raise ValueError(f"`{name}` is a secret. {_USE_VARIABLE}")
        return options

    @model_validator(mode="after")
    def _of_one_kind(self) -> Self:
        if self.url and self.model_fields_set & {"database", "query", "cursor", "overlap"}:
            raise ValueError("a `url` goes without `database`, `query`, `cursor` and `overlap`")
        if not (self.url or (self.database and self.query)):
            raise ValueError("give a `database` and a `query`, or a `url`")
        if "overlap" in self.model_fields_set and not self.cursor:
            raise ValueError("`overlap` needs a `cursor`: the query's column that grows as rows arrive")
        return self


def _literal_secrets(options: dict[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        if isinstance(value, dict):
            yield from _literal_secrets(value)
        elif SECRET_NAME.search(str(name)) and not isinstance(value, bool) and not VARIABLE.search(str(value)):
            yield name
