"""Small tables that are folded from large ones, at the cost of only the parts that have changed.

The parts are the leaves of a tree. The result at each node is kept under a digest of all that lies below it.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from assets.factory.daily import concat
from assets.factory.inputs import Inputs
from assets.factory.versioning import digest
from models.parallel import parallel_map
from resources.lake import unit_days
from resources.lake.store import WORK, Lake, PartMetadata

Fold = Callable[[pd.DataFrame], pd.DataFrame]
_BRANCHES = 8


def fold(inputs: Inputs, name: str, table: str, function: Fold, combine: Fold) -> pd.DataFrame:
    """The summary `name` of the input `table`: what `function` gives for each part, folded by `combine`."""
    inputs.require([table])
    lake, source, store = inputs.lake, f"{inputs.family}/{table}", f"{WORK}/{inputs.family}/{name}"
    footers = lake.footers(source) if table != "readings" and inputs.is_daily(table) else {}
    leaves = [
        _Node(digest(inputs.code_version, int(footer.unit_days["digest"].to_numpy().sum())), part)
        for part, footer in footers.items()
        if footer.rows and footer.unit_days is not None
    ]
    if len(leaves) < 2:
        lake.keep_only(store, [])
        return function(inputs.gather([table])[table])

    def summarize(node: _Node) -> None:
        if node.children:
            rows = concat([lake.read(store, [child.digest]) for child in node.children])
            result = combine(unit_days.in_order(rows) if {"equipment_id", "time"} <= set(rows) else rows)
        else:
            result = function(lake.read(source, [node.part]))
        lake.write(store, result, PartMetadata(), node.digest)

    levels = list(_levels(leaves))
    lake.keep_only(store, [node.digest for level in levels for node in level if inputs.run_settings.reuse])
    for level in levels:
        missing = _missing(lake, store, {node.digest: node for node in level})
        parallel_map(summarize, missing, name, is_small=len(missing) < 4 * _BRANCHES)
    return lake.read(store, [levels[-1][0].digest])


@dataclass(frozen=True)
class _Node:
    digest: str
    part: str = ""
    children: tuple["_Node", ...] = ()


def _levels(nodes: list[_Node]) -> Iterator[list[_Node]]:
    """The nodes of each level of the tree, from these leaves up to the root."""
    yield nodes
    while len(nodes) > 1:
        broods = (nodes[start : start + _BRANCHES] for start in range(0, len(nodes), _BRANCHES))
        nodes = [_parent(brood) if len(brood) > 1 else brood[0] for brood in broods]
        yield nodes


def _parent(brood: list[_Node]) -> _Node:
    return _Node(digest(*(node.digest for node in brood)), children=tuple(_Node(node.digest) for node in brood))


def _missing(lake: Lake, store: str, nodes: Mapping[str, _Node]) -> list[_Node]:
    stored = set(lake.parts(store))
    return [node for name, node in nodes.items() if name not in stored]
