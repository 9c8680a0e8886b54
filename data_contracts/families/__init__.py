"""The declaration of each family: the `SCHEMA` of the module that bears its name."""

import pkgutil
from importlib import import_module

from data_contracts.refusal import Refusal
from data_contracts.schema import Schema

FAMILIES = tuple(module.name for module in pkgutil.iter_modules(__path__))


def schema_of(family: object, place: str) -> Schema:
    """The declaration of a family that a user named at `place`."""
    if family not in FAMILIES:
        raise Refusal(f"{place}: the family must be one of {', '.join(FAMILIES)}, not {family!r}.")
    return import_module(f"{__name__}.{family}").SCHEMA
