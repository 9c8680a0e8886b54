"""Infers `equipment_id` when no column holds it, and refuses ids that would merge different equipment."""

import operator
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import reduce
from pathlib import PurePosixPath

import pandas as pd

from data_contracts.errors import InputError, quote_list
from data_contracts.parsing import dates, strings
from data_contracts.parsing.headers import match_key
from data_contracts.schema.declaration import Campaign
from data_contracts.schema.source import PULLED

_NOT_ID_HEADERS = re.compile(
    r"remark|comment|note|bemerk|descri|qual|status|state|flag|alarm|operator|by$|technician|analyst|lab|sample|"
    r"report|order|job|result|diagnos|fault|condition|recommend|weather|mode|day|month|time|source|reason|method|test"
)
# Whole numbers that count rows or measure something.
_NOT_NUMERIC_IDS = re.compile(
    r"^(column\d+|unnamed\d*|no?|nr|s[lr]?no|item|index|row|record|line|)$|year|hour|td?cg|total|gas|c\dh|ppm|temp|"
    r"load|tap|fan|stage|count|volt|kv|mva|mw|index"
)
_PART = re.compile(r"phase|winding|(appr|apparatus|equipment|asset|object)type|(bushing|arrester)(id|no|name)?")
_SITE = re.compile(r"station|^site|plant|subesta|umspannwerk")
_NAME = re.compile(r"(?i).*[^\W\d].*\d.*|\d.*[^\W\de].*|0\d+")


def default_ids(file: str, rows: pd.Index, is_dated: bool, campaign: Campaign) -> pd.Series:
    """The id of each row: from the manifest, else from the file's name. An undated case gets one of its own."""
    name, _, sheet = file[:-1].partition(" [") if file.endswith("]") else (file, "", "")
    path = PurePosixPath(re.sub(r"(?i)\.\w+(\.gz)?$", "", name))
    if (source := campaign.manifest.source) and source.query and path.is_relative_to(PULLED):
        path = PurePosixPath(campaign.name)  # A query's files are pieces of one table.
    if stated := campaign.manifest.equipment_id:
        for slot, word in {"{file}": path.name, "{folder}": path.parent.name, "{sheet}": sheet}.items():
            stated = stated.replace(slot, word or path.name)
        if slots := re.findall(r"\{([^{}]+)\}", stated):
            remedy = f"Mend `equipment_id` in {campaign.manifest_name}."
            raise InputError(f"{campaign.name}/{file} lacks a column among {quote_list(slots)}. {remedy}")
        return strings.constant(strings.tidy_cell(stated), rows)
    if not is_dated:
        return f"{campaign.name}/{file}:" + rows.to_series().astype("str")
    campaign.notes.append(
        f"{campaign.name}: each file that names no equipment stands for one, which is named after it. "
        + campaign.advice("`equipment_id: NAME`, to name it or to join several files,")
    )
    stem = campaign.name if str(path) == campaign.name else f"{campaign.name}/{path}"
    return strings.constant(f"{stem} {sheet}".strip(), rows)


def from_columns(cells: Mapping[str, pd.Series], campaign: Campaign) -> tuple[pd.Series | None, list[str]]:
    """The ids that a template such as `{Substation} {Bank}` gives, and the headers used; None if it has no use."""
    pieces = re.split(r"\{([^{}]+)\}", campaign.manifest.equipment_id or "")
    used = pieces[1::2]
    if not used or not all(header in cells for header in used):
        return None, []
    parts = [strings.tidy(cells[piece]).fillna("") if number % 2 else piece for number, piece in enumerate(pieces)]
    return strings.tidy(reduce(operator.add, parts)), used


def refuse_shared_names(
    names: pd.Series, tank: pd.Series | None, unread: Mapping[str, pd.Series], campaign: Campaign, location: str
) -> None:
    """Raise `InputError` if one id may stand for several units: "T1" at two sites, or rounded serials."""
    if rounded := [name for name in names.dropna().unique() if re.fullmatch(r"\d[.,]\d+E\+\d\d", name)]:
        remedy = "Export it again, with that column as text."
        raise InputError(f'{location}: a spreadsheet has rounded "{names.name}" to {quote_list(rounded, 3)}. {remedy}')
    is_serial = bool(re.search(r"seri|^sn$", match_key(str(names.name))))  # It stays one unit wherever it is moved.
    for header, cells in unread.items():
        if _PART.fullmatch(match_key(header)) or (_SITE.search(match_key(header)) and not is_serial):
            units = [names] if tank is None else [names, tank.fillna(tank.groupby(names).transform("first")).fillna("")]
            is_shared = strings.unify_case(strings.tidy(cells)).groupby(units).transform("nunique") > 1
            if is_shared.any():
                both, one = f'`equipment_id: "{{{header}}} {{{names.name}}}"`', f'`"{{{names.name}}}"`'
                raise InputError(
                    f'{location}, row {is_shared.idxmax()}: "{names[is_shared].iloc[0]}" comes with more than one '
                    f'"{header}". ' + campaign.advice(f"{both} if they are different units, or {one} if not,")
                )


def fill_down(names: pd.Series, is_reading: pd.Series, campaign: Campaign, location: str) -> pd.Series:
    """The ids, with blanks taken from above if the manifest says so. Raises `InputError` if it should say."""
    stated, is_blank = campaign.manifest.fill_down, names.isna() & is_reading
    is_likely = pd.notna(names.iloc[0]) and (names.dropna().is_unique or 5 * is_blank.sum() > len(names))
    if stated is None and is_blank.any() and is_likely:
        advice = campaign.advice(
            "`fill_down: true` if a blank means the same as above, or `false` to reject such rows,"
        )
        raise InputError(f'{location}, row {is_blank.idxmax()}: "{names.name}" is blank. {advice}')
    return names.ffill() if stated else names


def refuse_unread_names(columns: Mapping[str, pd.Series], when: pd.Series, campaign: Campaign, location: str) -> None:
    """Raise `InputError` if an unknown column may hold ids, lest several units become one history.

    A column is suspect if it looks like names, or if it tells apart rows that often share their time, `when`.
    """
    if campaign.manifest.equipment_id:
        return
    is_twin = when.duplicated()
    for header, cells in columns.items():
        sample = [] if _NOT_ID_HEADERS.search(match_key(header)) else strings.sample(cells)
        names = [cell for cell in sample if _NAME.fullmatch(cell) and not dates.looks_like_date(cell)]
        is_whole = bool(sample) and not any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in sample)
        if is_whole and 5 * is_twin.sum() > len(when) and cells.groupby(when).nunique().max() > 1:
            names = sample = list(cells.head(50).unique())
        if len(set(names)) > 1 and 2 * len(names) > len(sample):
            raise _may_name_equipment(header, names, campaign, location)


def refuse_unread_numbers(
    columns: Mapping[str, pd.Series], leading: Collection[str], campaign: Campaign, location: str
) -> None:
    """Raise `InputError` if an unknown column of whole numbers may hold ids.

    It may if it is among the `leading` columns, before any measurement, or if its numbers are long and equally so.
    """
    for header, cells in ({} if campaign.manifest.equipment_id else columns).items():
        if _NOT_ID_HEADERS.search(match_key(header)) or _NOT_NUMERIC_IDS.search(match_key(header)):
            continue
        sample = [cell.removesuffix(".0") for cell in strings.sample(cells)]
        widths = set(map(len, sample))
        is_placed = header in leading or (len(widths) == 1 and min(widths) >= 4)
        if is_placed and all(map(str.isdigit, sample)) and len(set(sample)) > 1:
            raise _may_name_equipment(header, sample, campaign, location)


def _may_name_equipment(header: str, names: list[str], campaign: Campaign, location: str) -> InputError:
    return InputError(
        f'{location}: "{header}" may name the equipment: {quote_list(dict.fromkeys(names), 3)}. '
        + campaign.advice(f'`columns: {{equipment_id: "{header}"}}`, or `equipment_id: NAME` if it is all one,')
    )


def _id_key(name: str) -> str:
    """An id without what retyping or a spreadsheet may change: letter case, or leading zeros."""
    return name.lstrip("0") if name.isdigit() else name.casefold()


def match_known(names: pd.Series, known: Collection[str]) -> pd.Series:
    """Each id as the readings spell it, if exactly one of theirs has the same `_id_key`."""
    alike = defaultdict(list)
    for name in known:
        alike[_id_key(name)].append(name)
    return strings.map_distinct(names, lambda name: found[0] if len(found := alike[_id_key(name)]) == 1 else name)


def lookalike_notes(ids: Collection[str], others: Collection[str] = ()) -> list[str]:
    """Notes on the first few of a campaign's ids that may be another spelling of one of its own or of others."""
    first: dict[str, str] = {}
    for name in (*sorted(others), *sorted(ids)):
        first.setdefault(_id_key(name), name)
    pairs = [(first[_id_key(name)], name) for name in sorted(ids) if first[_id_key(name)] != name]
    return [
        f"{quote_list(pair)} count as two pieces of equipment. If they are one, spell them alike." for pair in pairs[:3]
    ]
