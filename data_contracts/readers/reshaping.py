"""Tables that do not have one reading in each row, brought into that shape."""

import re
from collections import defaultdict

import numpy as np
import pyarrow as pa

from data_contracts.parsing.headers import Vocabulary
from data_contracts.readers import header_detection, historian
from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign


def upright(block: pa.Table, campaign: Campaign, shown_as: str) -> pa.Table:
    """A report with our headers down its side and a column for each sample, turned; any other block as it is."""
    if len(block) > header_detection.HEAD_ROWS or campaign.manifest.header_row:
        return block
    vocabulary, head = Vocabulary.of(campaign), header_detection.head(block)
    sides = list(zip(*head.values(), strict=True))
    claims = [claim.name for claim in map(vocabulary.claim, max(sides[:3], key=vocabulary.known)) if claim]
    is_turned = "time" in claims and len(set(claims)) > max(2, *map(vocabulary.known, head.values()))
    if not is_turned:
        return block
    campaign.notes.append(f"{shown_as} has a column for each sample, so the rows that we name are its columns.")
    columns = {str(row): pa.array(cells, pa.string()) for row, cells in head.items()}
    places = {"source_row": np.arange(len(sides)) + 1, "source_problem": pa.nulls(len(sides), pa.string())}
    return pa.table(columns | places)


def by_equipment(table: pa.Table, campaign: Campaign) -> dict[str, pa.Table]:
    """A table whose headers are tags of the manifest, as one table for each equipment; any other under ""."""
    tagged: dict[str, dict[str, str]] = defaultdict(dict)
    for header in table.column_names if campaign.manifest.tags else ():
        tag, unit = re.fullmatch(r"(.*?)(?: \(([^()]*)\))?", header, re.DOTALL).groups()  # type: ignore[union-attr]
        if meaning := historian.stated(header, campaign) or historian.stated(tag, campaign):
            unit = meaning.unit or unit
            name = f"{meaning.column} ({units.spelled(unit) or unit})" if unit else meaning.column
            tagged[meaning.equipment_id or ""][header] = name
    shared = [header for header in table.column_names if not any(header in own for own in tagged.values())]
    parts = {}
    for equipment in [name for name in tagged if name] or [""]:
        names = tagged.get("", {}) | tagged.get(
            equipment, {}
        )  # A tag without equipment, as for the air, is everyone's.
        parts[equipment] = table.select([*shared, *names]).rename_columns(
            header_detection.distinct([*shared, *names.values()])
        )
        if equipment:
            parts[equipment] = parts[equipment].append_column("equipment_id", pa.repeat(equipment, len(table)))
    return parts
