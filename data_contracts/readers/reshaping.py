"""Tables that do not have one reading in each row, brought into that shape."""

import re
from collections import defaultdict

import numpy as np
import pyarrow as pa

from data_contracts.parsing.headers import Vocabulary
from data_contracts.readers import header_detection, historian
from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign


def straighten(block: pa.Table, campaign: Campaign, shown_as: str) -> pa.Table:
    """The cells of a small file with one row of headers, and a row for each reading below it."""
    block = _transpose_if_needed(block, campaign, shown_as)
    return campaign.schema.rearrange(block, campaign) if campaign.schema.rearrange else block


def _transpose_if_needed(block: pa.Table, campaign: Campaign, shown_as: str) -> pa.Table:
    """The block, transposed if it has our headers down its side and a column for each sample."""
    if len(block) > header_detection.HEAD_ROWS or campaign.manifest.header_row:
        return block
    vocabulary, head = Vocabulary.of(campaign), header_detection.head(block)
    sides = list(zip(*head.values(), strict=True))
    named = [match.name for match in map(vocabulary.match_header, max(sides[:3], key=vocabulary.count_known)) if match]
    is_turned = "time" in named and len(set(named)) > max(2, *map(vocabulary.count_known, head.values()))
    if not is_turned:
        return block
    campaign.notes.append(f"{shown_as} has a column for each sample, so row numbers in messages count its columns.")
    columns = {str(row): pa.array(cells, pa.string()) for row, cells in head.items()}
    source_columns = {"source_row": np.arange(len(sides)) + 1, "source_problem": pa.nulls(len(sides), pa.string())}
    return pa.table(columns | source_columns)


def split_by_equipment(table: pa.Table, campaign: Campaign) -> dict[str, pa.Table]:
    """One table for each equipment, if the headers are tags of the manifest; else the table under an empty name."""
    tagged = _tagged_headers(table.column_names, campaign) if campaign.manifest.tags else {}
    untagged = [header for header in table.column_names if not any(header in names for names in tagged.values())]
    # A tag without equipment, such as the air's temperature, belongs to each.
    common, parts = tagged.pop("", {}), {}
    for equipment, names in (tagged or {"": {}}).items():
        names = common | names
        part = table.select([*untagged, *names])
        part = part.rename_columns(header_detection.make_unique([*untagged, *names.values()]))
        parts[equipment] = part.append_column("equipment_id", pa.repeat(equipment, len(table))) if equipment else part
    return parts


def _tagged_headers(headers: list[str], campaign: Campaign) -> dict[str, dict[str, str]]:
    """For each equipment, our column and unit for each header that is one of its tags."""
    tagged: dict[str, dict[str, str]] = defaultdict(dict)
    for header in headers:
        tag, unit = re.fullmatch(r"(.*?)(?: \(([^()]*)\))?", header, re.DOTALL).groups()  # type: ignore[union-attr]
        if mapping := historian.mapping_of(header, campaign) or historian.mapping_of(tag, campaign):
            unit = mapping.unit or unit
            name = f"{mapping.column} ({units.parse_unit(unit) or unit})" if unit else mapping.column
            tagged[mapping.equipment_id or ""][header] = name
    return tagged
