"""Which version of each table a fit has read, so that no table of a study mixes an old fit with a new one."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from assets.factory.inputs import Inputs, is_model, upstream
from assets.factory.versioning import digest
from data_contracts.errors import InputError


class _Use(NamedTuple):
    """That `reader` has read the table `name`; in an `earlier` version, or in today's if that is None."""

    reader: str
    name: str
    earlier: str | None


def record(inputs: Inputs, names: Collection[str]) -> str:
    """The version of each of these inputs that is a table, as JSON."""
    return json.dumps({name: _version(inputs, name) for name in _tables(inputs, names)})


def refuse_mixed_fits(inputs: Inputs, names: Collection[str]) -> None:
    """Raise `InputError` if these inputs rest on different results of one step. Inputs that are old alike pass."""
    by_step = defaultdict[str, list[_Use]](list)
    for use in _uses(inputs, _tables(inputs, names)):
        # The tables of one step share its cache key.
        stored = None if use.name == "readings" else inputs.lake.metadata(f"{inputs.family}/{use.name}")
        by_step[(stored and stored.cache_key) or use.name].append(use)
    for uses in by_step.values():
        old = [use for use in uses if use.earlier]
        if old and (len(old) < len(uses) or len({use[1:] for use in old}) > len({use.name for use in old})):
            family, (reader, name, _) = inputs.family, old[0]
            raise InputError(
                f"It would mix two fits: {family}/{reader} was made from an earlier {family}/{name}. "
                f"Materialize {family}/{reader} first, or run `gridhealth run --family {family} --studies`."
            )


def _uses(inputs: Inputs, names: list[str]) -> Iterator[_Use]:
    """The present use of these tables, and each use by which they, and those that they have read, were made."""
    yield from (_Use("", name, None) for name in names)
    readers = list(names)
    for reader in readers:
        stored = None if reader == "readings" else inputs.lake.metadata(f"{inputs.family}/{reader}")
        for name, version in json.loads((stored and stored.lineage) or "{}").items():
            yield _Use(reader, name, None if version == _version(inputs, name) else version)
            readers += [] if name in readers else [name]


def _tables(inputs: Inputs, names: Collection[str]) -> list[str]:
    return [key.path[-1] for key in upstream(inputs.family, names) if not is_model(key.path[-1])]


def _version(inputs: Inputs, name: str) -> str:
    return digest(inputs.version(name))
