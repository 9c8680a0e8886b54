"""Whose reading a row is, where the row does not say."""

import operator
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import reduce
from pathlib import PurePosixPath

import pandas as pd

from data_contracts.errors import Refusal, listed
from data_contracts.parsing import dates, strings
from data_contracts.parsing.headers import key
from data_contracts.schema.declaration import Campaign

_NO_NAMES = re.compile(
    r"remark|comment|note|bemerk|descri|qual|status|state|flag|alarm|operator|by$|technician|analyst|lab|sample|"
    r"report|order|job|result|diagnos|fault|condition|recommend|weather|mode|day|month|time|source|reason|method|test"
)
_PART = re.compile(r"phase|winding|(appr|apparatus|equipment|asset)type|(bushing|arrester)(id|no|name)?")
_SITE = re.compile(r"station|^site|plant")
_NAME = re.compile(r"(?i).*[^\W\d].*\d.*|\d.*[^\W\de].*|0\d+")


def default(file: str, rows: pd.Index, is_dated: bool, campaign: Campaign) -> pd.Series:
    """The manifest's equipment, else the file's; an undated case is its own."""
    name, _, sheet = file[:-1].partition(" [") if file.endswith("]") else (file, "", "")
    path = PurePosixPath(re.sub(r"(?i)\.\w+(\.gz)?$", "", name))
    if stated := campaign.manifest.equipment_id:
        for slot, word in {"{file}": path.name, "{folder}": path.parent.name, "{sheet}": sheet}.items():
            stated = stated.replace(slot, word or path.name)
        if slots := re.findall(r"\{([^{}]+)\}", stated):
            remedy = f"Mend `equipment_id` in {campaign.manifest_name}."
            raise Refusal(f"{campaign.name}/{file} lacks a column among {listed(slots)}. {remedy}")
        return strings.constant(strings.tidied(stated), rows)
    if not is_dated:
        return f"{campaign.name}/{file}:" + rows.to_series().astype("str")
    campaign.notes.append(
        f"{campaign.name}: each file that names no equipment stands for one, which is named after it. "
        + campaign.advice("`equipment_id: NAME`, to name it or to join several files,")
    )
    own = campaign.name if str(path) == campaign.name else f"{campaign.name}/{path}"
    return strings.constant(f"{own} {sheet}".strip(), rows)


def from_columns(cells: Mapping[str, pd.Series], campaign: Campaign) -> tuple[pd.Series | None, list[str]]:
    """The names that a manifest's `{Substation} {Bank}` spells, if it names headers of this file, and those headers."""
    pieces = re.split(r"\{([^{}]+)\}", campaign.manifest.equipment_id or "")
    used = pieces[1::2]
    if not used or not all(header in cells for header in used):
        return None, []
    parts = [strings.tidy(cells[piece]).fillna("") if number % 2 else piece for number, piece in enumerate(pieces)]
    return strings.tidy(reduce(operator.add, parts)), used


def refuse_shared_names(
    names: pd.Series, tank: pd.Series | None, unread: Mapping[str, pd.Series], campaign: Campaign, place: str
) -> None:
    """One name may stand for several units: "T1" at two substations, or serials that a spreadsheet has rounded."""
    if rounded := [name for name in names.dropna().unique() if re.fullmatch(r"\d[.,]\d+E\+\d\d", name)]:
        remedy = "Export it again, with that column as text."
        raise Refusal(f'{place}: a spreadsheet has rounded "{names.name}" to {listed(rounded, 3)}. {remedy}')
    is_serial = bool(re.search(r"seri|^sn$", key(str(names.name))))  # It stays one unit wherever it is moved.
    for header, cells in unread.items():
        if _PART.fullmatch(key(header)) or (_SITE.search(key(header)) and not is_serial):
            units = [names] if tank is None else [names, tank.fillna(tank.groupby(names).transform("first")).fillna("")]
            is_shared = strings.in_one_case(strings.tidy(cells)).groupby(units).transform("nunique") > 1
            if is_shared.any():
                both, one = f'`equipment_id: "{{{header}}} {{{names.name}}}"`', f'`"{{{names.name}}}"`'
                raise Refusal(
                    f'{place}, row {is_shared.idxmax()}: "{names[is_shared].iloc[0]}" comes with more than one '
                    f'"{header}". ' + campaign.advice(f"{both} if they are different units, or {one} if not,")
                )


def filled_down(names: pd.Series, is_reading: pd.Series, campaign: Campaign, place: str) -> pd.Series:
    """Some lists name the equipment only on its first row. Where that looks likely, the manifest must say."""
    stated, is_blank = campaign.manifest.fill_down, names.isna() & is_reading
    is_likely = pd.notna(names.iloc[0]) and (names.dropna().is_unique or 5 * is_blank.sum() > len(names))
    if stated is None and is_blank.any() and is_likely:
        advice = campaign.advice(
            "`fill_down: true` if a blank means the same as above, or `false` to reject such rows,"
        )
        raise Refusal(f'{place}, row {is_blank.idxmax()}: "{names.name}" is blank. {advice}')
    return names.ffill() if stated else names


def refuse_unread_names(columns: Mapping[str, pd.Series], when: pd.Series, campaign: Campaign, place: str) -> None:
    """Names under a header that we do not know would make one history of several units' readings.

    A column is suspect if it looks like names, or if it tells apart rows that often share their time, `when`.
    """
    if campaign.manifest.equipment_id:
        return
    is_twin = when.duplicated()
    for header, cells in columns.items():
        sample = [] if _NO_NAMES.search(key(header)) else strings.sample(cells)
        names = [cell for cell in sample if _NAME.fullmatch(cell) and not dates.looks_like_one(cell)]
        is_whole = bool(sample) and not any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in sample)
        if is_whole and 5 * is_twin.sum() > len(when) and cells.groupby(when).nunique().max() > 1:
            names = sample = list(cells.head(50).unique())
        if len(set(names)) > 1 and 2 * len(names) > len(sample):
            raise Refusal(
                f'{place}: "{header}" may name the equipment: {listed(dict.fromkeys(names), 3)}. '
                + campaign.advice(f'`columns: {{equipment_id: "{header}"}}`, or `equipment_id: NAME` if it is all one,')
            )


def likeness(name: str) -> str:
    """What is left of an id when it has been typed again, or has passed through a spreadsheet as a number."""
    return name.lstrip("0") if name.isdigit() else name.casefold()


def as_known(names: pd.Series, known: Collection[str]) -> pd.Series:
    """Each name as the readings spell it, where just one of theirs is like it."""
    alike = defaultdict(list)
    for name in known:
        alike[likeness(name)].append(name)
    return strings.mapped(names, lambda name: found[0] if len(found := alike[likeness(name)]) == 1 else name)


def lookalikes(own: Collection[str], others: Collection[str] = ()) -> list[str]:
    """Notes on the first few of a campaign's ids that may be another spelling of one of its own or of others."""
    first: dict[str, str] = {}
    for name in (*sorted(others), *sorted(own)):
        first.setdefault(likeness(name), name)
    pairs = [(first[likeness(name)], name) for name in sorted(own) if first[likeness(name)] != name]
    return [
        f"{listed(pair)} count as two pieces of equipment. If they are one, spell them alike." for pair in pairs[:3]
    ]
