"""The declaration of each family: the `SCHEMA` of the module that bears its name."""

import pkgutil
import re
from importlib import import_module

from data_contracts.errors import Refusal, listed
from data_contracts.schema.declaration import Schema

FAMILIES = tuple(module.name for module in pkgutil.iter_modules(__path__))


def schema_of(family: object, place: str) -> Schema:
    """The declaration of a family that a user named at `place`."""
    name = re.sub(r"[ -]", "_", str(family).casefold())
    if name not in FAMILIES:
        problem = "`family:` is missing" if family is None else f"there is no family {listed([family])}"
        raise Refusal(f"{place}: {problem}. The families are {', '.join(FAMILIES)}.")
    return import_module(f"{__name__}.{name}").SCHEMA
