"""Environment variables in a source's keys: putting their values in, and keeping them out of messages."""

import base64
import os
import re
from typing import Any
from urllib.parse import quote, unquote

from data_contracts.errors import InputError
from data_contracts.schema.source import VARIABLE, Source

_MASK = "***"
_DRIVERS_SECRET = re.compile(r"(AWS_|PG).*(KEY|TOKEN|PASSWORD)")
# A library may quote, escape or cut a secret at its punctuation, so each run of letters and digits is masked too.
_RUN = re.compile(r"[A-Za-z0-9]{4,}")


def expand(value: Any) -> Any:
    """An option with each `${NAME}` in it, at any depth, replaced by its value."""
    if isinstance(value, dict):
        return {name: expand(each) for name, each in value.items()}
    return VARIABLE.sub(_value, value) if isinstance(value, str) else value


def expand_url(url: str) -> str:
    """A URL with each `${NAME}` replaced by its value, which is percent-encoded in a login or as a parameter."""
    login = re.match(r"[^/]*://[^/]*@", url)

    def replacement(found: re.Match[str]) -> str:
        before = url[: found.start()]
        is_encoded = (login and found.start() < login.end()) or ("?" in before and before.endswith("="))
        return quote(_value(found), safe="") if is_encoded else _value(found)

    return VARIABLE.sub(replacement, url)


def mask(text: str, source: Source) -> str:
    """Text without the value of any variable that the source names, or that a driver reads by itself."""
    named = set(VARIABLE.findall(repr([source.database, source.url, source.options])))
    implied = set(filter(_DRIVERS_SECRET.match, os.environ))
    forms = {form for name in named | implied for form in _forms(os.environ.get(name, "").strip()) if form}
    text = re.sub(r"(?<=://)[^/\s]*@", f"{_MASK}@", text)
    if not forms:
        return text
    return re.sub("|".join(map(re.escape, sorted(forms, key=len, reverse=True))), _MASK, text, flags=re.IGNORECASE)


def _value(found: re.Match[str]) -> str:
    if not (value := os.environ.get(found[1], "").strip("\r\n")):
        raise InputError(f"the environment variable {found[1]} is not set. Set it where gridhealth is started.")
    return value


def _forms(secret: str) -> list[str]:
    """The ways in which a secret, or a part of it, may stand in a library's message."""
    wholes = [secret, unquote(secret), quote(secret, safe=""), repr(secret)[1:-1], ascii(secret)[1:-1]]
    wholes.append(base64.b64encode(os.fsencode(secret)).decode().rstrip("="))
    login = re.match(r"[^/]*://[^/:]*:(.+)@", secret)
    parts = [run for whole in wholes[:2] for run in _RUN.findall(whole.split("://", 1)[-1])]
    return [*wholes, *parts, *(_forms(login[1]) if login else ())]
