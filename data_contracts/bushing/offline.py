"""Offline tests: telling them from a monitor's readings, keeping C1 and C2 apart, and zeros that mean "not tested"."""

import re

import numpy as np
import pandas as pd

from data_contracts.parsing import strings
from data_contracts.parsing.headers import match_key
from data_contracts.schema.declaration import Campaign

C1_COLUMNS = (
    *("tan_delta_pct", "corrected_tan_delta_pct", "capacitance_pf"),
    *("nameplate_tan_delta_pct", "nameplate_capacitance_pf"),
)
C2_COLUMNS = tuple(f"c2_{name}" for name in C1_COLUMNS)

_ONLY_IN_SERVICE = ("tap_current_ma", "thd_pct", "load_pu")
_OUTAGES_APART = pd.Timedelta(days=14)
# One outage may give a few rows for a bushing: C1 and C2, two voltages, a retest.
_ROWS_AN_OUTAGE = 5
_TEST_HEADER = re.compile(r"(test|measurement|insulation)(block|type|name|id|tested|mode)?|mode|prueba|ensayo|messung")
_OTHER_TESTS = re.compile(
    r"(?i)c1\s*\+\s*c2|collar|overall|winding|excit|\bi?C[HLT]{1,2}\b|\boil test|arrester|ratio\b|leakage|resistance"
)
_MAIN_TEST, _TAP_TEST = (
    re.compile(r"(?i)\bUST|\bmain insul"),
    re.compile(r"(?i)\bGST\W*g(?!n|ro)|\btap( insul| test|\W*$)"),
)
_FREQUENCY_HEADER = re.compile(r"(test)?freq(uency)?(hz)?")
_MAINS_HZ = (45, 65)


def take_test_columns(raw: pd.DataFrame, campaign: Campaign) -> tuple[pd.DataFrame, pd.Series | None, pd.Series | None]:
    """The cells without the columns that name each row's test; that test, `C1` or `C2`; and why to reject the row.

    The last two are None where no column names a test.
    """
    stated = [column.source for column in campaign.manifest.columns.values() if column]
    headers = [header for header in raw if _TEST_HEADER.fullmatch(match_key(header)) and header not in stated]
    headers.sort(key=lambda header: "mode" in match_key(header))
    named = {header: strings.map_distinct(raw[header], name_of_test) for header in headers}
    named = {header: tests for header, tests in named.items() if tests.notna().any()}
    if not named:
        return raw, None, None
    test = pd.DataFrame(named).bfill(axis=1).iloc[:, 0].astype("str")
    reason = ('"' + test + '" is no test of C1 or C2').mask(test.isin(["C1", "C2"]))
    for header in (header for header in raw if _FREQUENCY_HEADER.fullmatch(match_key(header))):
        hertz = pd.to_numeric(raw[header].astype("str").str.extract(r"(\d+)", expand=False))
        reason = reason.mask(hertz.notna() & ~hertz.between(*_MAINS_HZ), "the limits hold only at 50 or 60 Hz")
    return raw.drop(columns=list(named)), test, reason


def move_c2_values(rows: pd.DataFrame, is_c2: pd.Series) -> pd.DataFrame:
    """The rows, with the values of those that test C2 under the names of C2."""
    if not is_c2.any():
        return rows
    moved = {}
    for name in rows.columns.intersection([c1 + part for c1 in C1_COLUMNS for part in ("", "_text", "_is_bound")]):
        if name.endswith("_is_bound"):
            moved[f"c2_{name}"], moved[name] = (rows[name] & is_c2) | rows.get(f"c2_{name}", False), rows[name] & ~is_c2
        else:
            moved[f"c2_{name}"] = rows[name].where(is_c2).fillna(rows.get(f"c2_{name}", np.nan))
            moved[name] = rows[name].mask(is_c2)
    return rows.assign(**moved)


def has_headers_of_tests(raw: pd.DataFrame, rows: pd.DataFrame) -> bool:
    """Whether a table has a nameplate's columns, or any such as `Test Date` or `C1 H1 %`."""
    return any(re.search(r"(?i)\btest\b(?!.tap)|\bC1\b.*%", header) for header in raw) or any(
        "nameplate" in name for name in rows
    )


def tell_by_spacing(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Whether each row is an offline test, and whether its file gives no way to tell.

    A monitor's readings come less than two weeks apart. A bushing with only a few rows is as the others of its file.
    C2 is measured only offline, and the load only in service. Where a file has each bushing once,
    `is_test_sheet` marks the tests.
    """
    series = rows.groupby(["source_file", "equipment_id"], sort=False, dropna=False)
    number, spans = series.ngroup().to_numpy(), series["time"].agg(["min", "max", "count"])
    gaps = (spans["count"] - 1).clip(lower=0).to_numpy()
    # Only a series whose span has room for enough long gaps needs sorting, which spares the large files.
    may_be_tests = (_ROWS_AN_OUTAGE * ((spans["max"] - spans["min"]) / _OUTAGES_APART)).to_numpy() >= gaps
    times = pd.DataFrame({"series": number, "time": rows["time"].array})[may_be_tests[number]].sort_values("time")
    is_long = times.groupby("series")["time"].diff() >= _OUTAGES_APART
    long_gaps = np.bincount(times["series"], is_long, len(spans))
    has_c2 = np.bincount(number, rows.filter(C2_COLUMNS).notna().any(axis=1), len(spans)) > 0
    is_tests = has_c2 | ((gaps > 0) & (_ROWS_AN_OUTAGE * long_gaps >= gaps))
    votes = pd.Series(np.where(has_c2 | (gaps > 0), is_tests, np.nan))
    share = votes.groupby(spans.index.get_level_values("source_file")).transform("mean").to_numpy()
    is_tests |= (gaps < _ROWS_AN_OUTAGE) & (share >= 0.5)
    has_no_spacing, is_test_sheet = np.isnan(share)[number], rows["is_test_sheet"].to_numpy()
    is_lone = has_no_spacing & ~is_test_sheet
    if is_lone.any():
        is_lone &= rows.filter(_ONLY_IN_SERVICE).isna().all(axis=1).to_numpy()
    return is_tests[number] | (has_no_spacing & is_test_sheet), is_lone


def blank_untested(rows: pd.DataFrame, is_test: np.ndarray) -> pd.DataFrame:
    """The rows without the zeros of offline tests. No insulation is without loss or capacitance: they mark a blank."""
    if not is_test.any():
        return rows
    names = rows.columns.intersection([*C1_COLUMNS, *C2_COLUMNS])
    return rows.assign(**{name: rows[name].mask(is_test & (rows[name] == 0)) for name in names})


def name_of_test(cell: str) -> str | None:
    """`C1`, `C2` or the name of another test; None if the cell does not say. C1 is measured ungrounded, C2 guarded."""
    named = {word.upper() for word in re.findall(r"(?i)(?<![^\W_])C[12](?![^\W_])", cell)}
    if len(named) == 1:
        return named.pop()
    if _OTHER_TESTS.search(cell):
        return strings.tidy_cell(cell)[:60]
    return "C1" if _MAIN_TEST.search(cell) else "C2" if _TAP_TEST.search(cell) else None
