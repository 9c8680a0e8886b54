"""From the cells of a bushing campaign to a row for each bushing and time."""

import numpy as np
import pandas as pd

from data_contracts.bushing import headings, offline, positions
from data_contracts.bushing.manifest import BushingManifest
from data_contracts.ingest import columns
from data_contracts.parsing import strings
from data_contracts.parsing.headers import match_key
from data_contracts.schema.declaration import Campaign, Parsed

_BLANK = "blank"
_FIRST_MONITORS = pd.Timestamp("1980-01-01", tz="UTC")
_CLOCK_NEVER_SET = pd.Timestamp("1970-01-01", tz="UTC")


def parse(raw: pd.DataFrame, campaign: Campaign) -> Parsed:
    """The rows in our names, units and UTC, each for one bushing.

    `is_offline` marks tests and samples. `is_lone` marks the rows of a file that holds each bushing once, and so
    cannot show their spacing.
    """
    manifest = campaign.manifest
    assert isinstance(manifest, BushingManifest)
    raw = raw.rename(columns=headings.respell_picofarads(raw.columns))
    parts = [_parse_position(*part) for part in positions.split_side_by_side(raw, campaign)]
    rows, reason = (
        pd.concat(each, ignore_index=True) if len(each) > 1 else each[0] for each in zip(*parts, strict=True)
    )
    for name in rows.filter(regex="_is_bound$").columns:
        rows[name] = rows[name].eq(True)
    if manifest.defect:
        rows["defect"] = rows["defect"].fillna(manifest.defect) if "defect" in rows else manifest.defect
    if "position" in rows or "phase" in rows:
        rows = positions.name_bushings(rows)

    if manifest.offline is None:
        is_offline, is_lone = offline.tell_by_spacing(rows)
    else:
        is_offline, is_lone = np.full(len(rows), manifest.offline), np.zeros(len(rows), bool)
    rows = offline.blank_untested(rows, is_offline)
    for name in rows.filter(regex="_text$").columns if is_offline.any() else ():
        rows[name] = rows[name].mask(is_offline & (rows[name] == _BLANK))
    if rows["time"].min() < _FIRST_MONITORS:
        is_unset = (rows["time"] < _FIRST_MONITORS) & (~is_offline | (rows["time"].dt.round("D") == _CLOCK_NEVER_SET))
        reason = reason.fillna('"' + rows["time"].where(is_unset).dt.strftime("%Y-%m-%d") + '" is no possible time')
    is_kept = _is_worth_a_row(rows, reason, campaign)
    rows = rows.drop(columns=["is_side_by_side", "is_test_sheet"]).assign(
        is_holdout=manifest.holdout, is_offline=is_offline, is_lone=is_lone
    )
    return Parsed(rows, reason) if is_kept.all() else Parsed(rows[is_kept], reason[is_kept])


def _parse_position(position: str | None, cells: pd.DataFrame, campaign: Campaign) -> Parsed:
    """The rows of the bushing at one position, or of the files that have a row for each bushing."""
    cells, test, test_problem = offline.take_test_columns(cells, campaign)
    cells, stated = (cells, None) if position else positions.take_position_column(cells, campaign)
    is_placed = position or stated is not None or "phase" in map(match_key, cells)
    cells, transformer = positions.take_transformer_column(cells, campaign) if is_placed else (cells, None)
    rows, reason = columns.parse(cells, campaign)
    if test is not None and test_problem is not None:
        rows, reason = offline.move_c2_values(rows, test == "C2"), reason.fillna(test_problem)
    if position or stated is not None:
        rows["position"] = position or stated
    if transformer is not None:
        rows["transformer"] = transformer
    _mark_blanks(rows, cells, campaign)
    is_test_sheet = test is not None or offline.has_headers_of_tests(cells, rows)
    return Parsed(rows.assign(is_side_by_side=bool(position), is_test_sheet=is_test_sheet), reason)


def _mark_blanks(rows: pd.DataFrame, raw: pd.DataFrame, campaign: Campaign) -> None:
    """Mark a column that a file has but leaves blank for a bushing, to tell it from a sensor that was never fitted."""
    names = [q.name for q in campaign.schema.quantities if q.name in rows and rows[q.name].hasnans]
    if not names:
        return
    series = rows.groupby(
        list(rows.filter(["source_file", "equipment_id", "position", "phase"])), sort=False, dropna=False
    )
    counts, number = series[names].count(), series.ngroup().to_numpy()
    for file, of_file in counts.groupby(level="source_file"):
        if of_file.all(axis=None):
            continue
        in_file = rows["source_file"] == file
        matched = columns.match(raw.columns[raw[in_file].notna().any()], campaign.for_file(str(file)))
        for name in (name for name in names if not of_file[name].all() and (name in matched or of_file[name].any())):
            text = rows.get(f"{name}_text", strings.constant(None, rows.index))
            rows[f"{name}_text"] = text.mask(in_file & text.isna() & (counts[name].to_numpy() == 0)[number], _BLANK)


def _is_worth_a_row(rows: pd.DataFrame, reason: pd.Series, campaign: Campaign) -> np.ndarray:
    """False for the empty positions of a row that holds bushings side by side. A wholly empty row is kept once."""
    is_wide = rows["is_side_by_side"].to_numpy()
    if not is_wide.any():
        return ~is_wide
    names = [quantity.name for quantity in campaign.schema.quantities if not quantity.name.endswith(("_c", "_pu"))]
    words = rows.filter([f"{name}_text" for name in names])
    has_value = rows.filter(names).notna().any(axis=1) | (words.notna() & (words != _BLANK)).any(axis=1)
    has_value &= reason.isna()
    source = [rows["source_file"], rows["source_row"]]
    stands_for_row = ~has_value.groupby(source).transform("any") & (has_value.groupby(source).cumcount() == 0)
    return ~is_wide | (has_value | stands_for_row).to_numpy()
