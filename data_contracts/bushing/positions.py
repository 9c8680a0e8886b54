"""Which of a transformer's bushings a value belongs to, whether its header says so or a column does."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import pandas as pd

from data_contracts.bushing import headings
from data_contracts.bushing.manifest import BushingManifest
from data_contracts.errors import InputError, quote_list
from data_contracts.ingest import columns
from data_contracts.parsing import strings
from data_contracts.parsing.headers import Vocabulary, match_key
from data_contracts.schema.declaration import Campaign
from data_contracts.schema.manifest import Column

_POSITION_HEADER = re.compile(r"(bushing)?(id|position|pos|designation|terminal)?|posicion|borne|bucha|boquilla")
_POSITION_CELL = f"(?i)(?:{headings.POSITION}|[ABCNUVW]|neutr(?:al|o))"
_TRANSFORMER_HEADER = re.compile(r"transformer.*|transformador|trafo")
# A column named Phase may also hold an angle, or the stage of a test.
_PHASE = r"(?i)^(?:phase\W?)?([A-Z]\d?|[1-3][UVWN]?|red|yellow|white|blue)$"


def split_side_by_side(raw: pd.DataFrame, campaign: Campaign) -> Iterator[tuple[str | None, pd.DataFrame, Campaign]]:
    """Each position that the headers name, with its cells and the campaign to read them by.

    The files that have one bushing in a row come under the position None.
    """
    manifest, found = campaign.manifest, _headers_by_position(raw, campaign)
    assert isinstance(manifest, BushingManifest)
    placed = [header for headers in found.values() for header in headers]
    if manifest.phases:
        yield from _stated_phases(raw, placed, campaign, manifest)
        return
    if not placed:
        yield None, raw, campaign
        return
    shared = raw.drop(columns=placed)
    if not (is_wide := raw[placed].notna().any(axis=1)).all():
        yield None, shared[~is_wide], _for_position(campaign, placed, [])
    for position, headers in found.items():
        cells = shared.assign(**{name: raw[header] for header, name in headers.items()})
        yield position, cells[raw[list(headers)].notna().any(axis=1)], _for_position(campaign, placed, headers.values())


def take_position_column(raw: pd.DataFrame, campaign: Campaign) -> tuple[pd.DataFrame, pd.Series | None]:
    """The cells without a column of positions, and each row's position; None where no file has such a column.

    A column that is all that names the equipment is left to do so.
    """
    manifest, vocabulary, positions = campaign.manifest, Vocabulary.of(campaign), _positions_in_tags(raw, campaign)
    stated = [column.source for column in manifest.columns.values() if column]
    ids = [header for header in raw if (match := vocabulary.match_header(header)) and match.name == "equipment_id"]
    for header in raw.columns:
        is_spoken_for = header in stated or f"{{{header}}}" in (manifest.equipment_id or "")
        if is_spoken_for or not match_key(header) or not _POSITION_HEADER.fullmatch(match_key(header)):
            continue
        cells = strings.tidy(raw[header])
        spelt = strings.map_distinct(cells, lambda cell: re.fullmatch(_POSITION_CELL, cell) and cell)
        is_position = (
            spelt.notna().where(cells.notna()).astype(float).groupby(raw["source_file"]).transform("mean") > 0.5
        )
        if header in ids and not manifest.equipment_id:
            is_position &= raw[[other for other in ids if other != header]].notna().any(axis=1)
        if is_position.any():
            named = strings.map_distinct(cells.where(is_position), headings.spell_position)
            positions = named if positions is None else positions.fillna(named)
            raw = raw.assign(**{header: raw[header].mask(is_position)})
    return raw, positions


def take_transformer_column(raw: pd.DataFrame, campaign: Campaign) -> tuple[pd.DataFrame, pd.Series | None]:
    """The cells, and each row's transformer or None. Its column stays among the cells if it is the id."""
    header = next((header for header in raw if _TRANSFORMER_HEADER.fullmatch(match_key(header))), None)
    if header is None:
        return raw, None
    filled = raw.columns[raw[raw[header].notna()].notna().any()]
    is_id = columns.match(filled, campaign).get("equipment_id") == header or campaign.manifest.equipment_id
    return raw if is_id else raw.drop(columns=header), strings.tidy(raw[header])


def name_bushings(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, with an id that is a transformer's made `NAME-POSITION`. A bushing's own serial number stays.

    Args:
        rows: With `position` or `phase`. `transformer` is the cell of such a column, and `is_side_by_side` marks the
            rows whose position came from a header.
    """
    ids, absent = rows["equipment_id"], strings.constant(None, rows.index)
    position, transformer = rows.get("position", absent), rows.get("transformer", absent)
    stated = strings.map_distinct(
        rows.get("phase", absent), lambda cell: (m := re.match(_PHASE, cell)) and m[1].upper()
    )
    phase = position.fillna(stated)
    # A bushing with a serial number of its own may be moved, but is never in two places at once.
    is_own_serial = transformer.notna() & (transformer.str.casefold() != ids.str.casefold())
    places = phase.groupby([ids, rows["time"].where(is_own_serial)], dropna=False).transform("nunique")
    is_certain = rows["is_side_by_side"] | (position.notna() & transformer.notna() & ~is_own_serial)
    is_shared = phase.notna() & (is_certain | (places > 1))
    return rows.drop(columns="position", errors="ignore").assign(
        phase=position.fillna(rows.get("phase", absent)),
        transformer=ids.where(is_shared, transformer.where(phase.notna() & is_own_serial)),
        equipment_id=ids.mask(is_shared, ids + "-" + phase),
    )


def name_across_files(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, with an id also made `NAME-POSITION` where each of its positions came in a file of its own."""
    if "phase" not in rows or "transformer" not in rows:
        return rows
    ids, transformer = rows["equipment_id"], rows["transformer"]
    phase = strings.map_distinct(rows["phase"], lambda cell: (m := re.match(_PHASE, cell)) and m[1].upper())
    places = phase.groupby(transformer.fillna(ids).str.casefold()).transform("nunique")
    is_shared = transformer.isna() & phase.notna() & (places > 1)
    return rows.assign(
        transformer=transformer.mask(is_shared, ids), equipment_id=ids.mask(is_shared, ids + "-" + phase)
    )


def _headers_by_position(raw: pd.DataFrame, campaign: Campaign) -> dict[str, dict[str, str]]:
    """For each position, its headers, each with the header under which it is to be read."""
    vocabulary, found, unclear = Vocabulary.of(campaign), defaultdict[str, dict[str, str]](dict), {}
    for header in raw.columns:
        position, rest = headings.split_position(header)
        if position and headings.read_heading(header):
            found[position][header] = header
        elif position and vocabulary.match_header(header) is None and _is_quantity(rest, vocabulary):
            found[position][header] = rest
        elif position and "ppm" not in header.casefold() and header not in _stated_headers(campaign):
            unclear[header] = position
    gases = [header for header in unclear if _is_quantity(header, vocabulary)]
    others = [header for header, position in unclear.items() if position in ("H1", "H3")]
    if gases and others:
        raise InputError(
            f"{campaign.name}: beside {quote_list(others, 2)}, {quote_list(gases, 2)} looks like a bushing's position, "
            f"but does not say what was measured. " + campaign.advice("`phases:`, with each position's columns,")
        )
    return found


def _positions_in_tags(raw: pd.DataFrame, campaign: Campaign) -> pd.Series | None:
    """Each row's position, where a table has a row for each value and names them as `Tan delta H1`."""
    vocabulary = Vocabulary.of(campaign)
    for header in () if campaign.manifest.tags else raw.columns:
        if (match := vocabulary.match_header(header)) and match.name == "tag":
            named = strings.map_distinct(raw[header], lambda tag: getattr(headings.read_heading(tag), "position", None))
            if named.notna().any():
                return named
    return None


def _is_quantity(header: str, vocabulary: Vocabulary) -> bool:
    return bool((match := vocabulary.match_header(header)) and match.name in vocabulary.quantities)


def _stated_headers(campaign: Campaign) -> set[str]:
    mappings = [campaign.manifest.columns, *getattr(campaign.manifest, "phases", {}).values()]
    return {column.source for mapping in mappings for column in mapping.values() if column}


def _stated_phases(
    raw: pd.DataFrame, placed: list[str], campaign: Campaign, manifest: BushingManifest
) -> Iterator[tuple[str, pd.DataFrame, Campaign]]:
    claimed = {column.source for phase_columns in manifest.phases.values() for column in phase_columns.values()}
    unclaimed = [header for header in placed if header not in _stated_headers(campaign)]
    shared = raw.drop(columns=[*claimed, *unclaimed], errors="ignore")
    if unclaimed:
        campaign.notes.append(f"{campaign.name}: not read, since `phases:` leaves them out: {quote_list(unclaimed)}.")
    for phase, phase_columns in manifest.phases.items():
        cells, named = shared.copy(deep=False), dict(manifest.columns)
        for name, column in phase_columns.items():
            if column.source not in raw:
                raise InputError(f'{campaign.name} has no column "{column.source}". Mend `phases:` in its manifest.')
            # Left alone, the letter of "Tan delta A" would be read as amperes.
            header = re.sub(rf"(?<![^\W_]){re.escape(phase)}(?![^\W_])", r"phase\g<0>", column.source, count=1)
            cells[header], named[name] = raw[column.source], Column(source=header, unit=column.unit)
        yield phase, cells, _with_columns(campaign, named)


def _for_position(campaign: Campaign, placed: list[str], headers: Iterable[str]) -> Campaign:
    """The campaign, with what `columns:` says of one position's header said of the like one among `headers`."""
    alike, stated = {headings.split_position(header)[1]: header for header in headers}, {}
    for name, column in campaign.manifest.columns.items():
        if not column or column.source not in placed:
            stated[name] = column
        elif header := alike.get(headings.split_position(column.source)[1]):
            stated[name] = Column(source=header, unit=column.unit)
    return _with_columns(campaign, stated)


def _with_columns(campaign: Campaign, columns: dict[str, Column | None]) -> Campaign:
    return replace(campaign, manifest=campaign.manifest.model_copy(update={"columns": columns}))
