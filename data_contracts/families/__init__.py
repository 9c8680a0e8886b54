"""The declaration of each family: the `SCHEMA` of the module that bears its name."""

import pkgutil
import re
from importlib import import_module

from data_contracts.errors import InputError, quote_list
from data_contracts.schema.declaration import Schema

FAMILIES = tuple(module.name for module in pkgutil.iter_modules(__path__))


def schema_of(family: object, location: str) -> Schema:
    """The declaration of a family that a user named at `location`."""
    name = re.sub(r"[ -]", "_", str(family).casefold())
    if name not in FAMILIES:
        problem = "`family:` is missing" if family is None else f"there is no family {quote_list([family])}"
        raise InputError(f"{location}: {problem}. The families are {', '.join(FAMILIES)}.")
    return import_module(f"{__name__}.{name}").SCHEMA
