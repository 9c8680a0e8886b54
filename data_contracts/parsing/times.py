"""Dates with clock times as users write them, into UTC."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from data_contracts.errors import InputError
from data_contracts.parsing import dates, strings
from data_contracts.schema.declaration import Campaign

UTC_TIME = "datetime64[us, UTC]"
CLOCK = (
    r"(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?)? ?"
    r"(?P<half>[AaPp]\.?[Mm]\.?)? ?(?P<zone>[A-Za-z]{1,4}|(?:UTC|GMT)? ?[+-]\d\d?(?::?\d\d)?)?"
)

_LOCAL = "datetime64[us]"
_DAY_AND_CLOCK = (
    r"^(?P<day>.+?)(?:(?:,? (?:at |- )?|[T_])(?P<clock>\d\d?(?:[:h]\d\d|\.\d\d(?:\.\d\d)?$| ?[AaPp][Mm]).*))?$"
)
_ZONE_AT_END = (
    r":\d\d(?:[.,]\d+)? ?(?:[AaPp]\.?[Mm]\.?)? ?(?:UTC|GMT)? ?(?P<zone>[A-Za-z]{3,4}|[+-]\d\d?(?::?\d\d)?)\s*$"
)
_RARER_FORMS = {
    r"^((?:19|20)\d{6})[T_ ]?(\d\d)(\d\d)(\d\d)": r"\1 \2:\3:\4",
    r"^((?:19|20)\d{6})[T_ ]?(\d\d)(\d\d)$": r"\1 \2:\3",
    r"^(\d\d[A-Za-z]{3}\d{2,4}):": r"\1 ",
    r"^(\w{3} \w{3} \d\d?) (\d\d:.*) (\d{4})$": r"\1 \3 \2",
    r"^(\d\d?:[\d:]+(?: ?[AaPp][Mm])?),? (\d+[-/. ].*)$": r"\2 \1",
}
# Any other name, such as CST or IST, can mean several zones, and the manifest must say which.
_HOURS_EAST = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "MEZ": 1, "CEST": 2, "MESZ": 2}
_HOURS_EAST |= {"EET": 2, "EEST": 3, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
_YEARS = (np.datetime64("1950"), np.datetime64("2100"))
_EPOCH = (np.datetime64("1969-12-31"), np.datetime64("1970-01-02"))


def parse(cells: pd.Series, campaign: Campaign, location: str, series: list[pd.Series] | None = None) -> pd.Series:
    """UTC times; missing where a cell is no time, or one that the spring change of clocks skipped.

    Dates without a clock need no time zone. Years before 1950 or after 2099 are typing errors, and the first day of
    1970 is a clock that was never set.

    Args:
        cells: Named by their header and indexed by their row, for messages.
        series: Columns that tell one sensor's rows from another's, to find where an hour is repeated in autumn.
    """
    if cells.dtype.kind != "M" and (plain := try_cast(pa.chunked_array(pa.array(cells)))) is not None:
        cells = pd.Series(plain.to_pandas().array, cells.index, name=cells.name)
    if cells.dtype.kind == "M":
        is_local = np.full(len(cells), cells.dt.tz is None)
        clock = (cells if cells.dt.tz is None else cells.dt.tz_convert(None)).to_numpy(_LOCAL)
    else:
        clock, is_local = _parse_text(cells, campaign, location)
    is_implausible = (clock < _YEARS[0]) | (clock >= _YEARS[1]) | ((clock >= _EPOCH[0]) & (clock < _EPOCH[1]))
    if is_implausible.any():
        clock = np.where(is_implausible, np.datetime64("NaT"), clock)
    is_local &= ~np.isnat(clock)
    if is_local.any() and not re.search(r"(?i)(\b|_)(utc|gmt)\b(?! ?[+-])", str(cells.name)):
        local = pd.Series(np.where(is_local, clock, np.datetime64("NaT")), cells.index, name=cells.name)
        clock = np.where(is_local, _local_to_utc(local, series or [], campaign, location), clock)
    return pd.Series(clock, cells.index, copy=False).dt.tz_localize("UTC")


def utc_offset_min(time: pd.Series, cells: pd.Series, campaign: Campaign) -> pd.Series:
    """Minutes by which the local clock was ahead of UTC at each `time`: as its cell says, else by the time zone."""
    own_zone = cells.dt.tz if cells.dtype.kind == "M" and str(cells.dt.tz) != "UTC" else None
    zone, minutes = own_zone or campaign.manifest.timezone or "UTC", np.zeros(len(time))
    if zone != "UTC":
        local = time.dt.tz_convert(zone).dt.tz_localize(None)
        minutes = (local - time.dt.tz_localize(None)).to_numpy() / np.timedelta64(1, "m")
    if cells.dtype == "str" and any(re.search(_ZONE_AT_END, cell) for cell in strings.sample(cells)):
        written = pc.struct_field(pc.extract_regex(pa.array(cells), _ZONE_AT_END), 0).to_pandas()
        east = written.map({name: _seconds_east(name) / 60 for name in written.dropna().unique()}).astype(float)
        minutes = np.where(east.fillna(0) != 0, east, minutes)  # A stamp in UTC says nothing of the local clock.
    is_missing = time.isna().to_numpy()
    return pd.Series(pd.arrays.IntegerArray(np.where(is_missing, 0, minutes).astype(np.int16), is_missing), time.index)


def try_cast(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """The column as times if every cell is ISO 8601, and all or none have an offset; otherwise None."""
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            cells[:100].cast(kind)  # A cast that fails is slow, so a little is tried first.
            return cells.cast(kind)
    return None


def _parse_text(cells: pd.Series, campaign: Campaign, location: str) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's time, and whether it is local. Dates and clock times repeat, so each is parsed once."""
    codes, distinct = cells.fillna("").factorize()
    text = pa.chunked_array([pa.array(distinct)]).cast(pa.string()).combine_chunks()
    if pc.any(pc.match_substring_regex(text, r"[^ -~]|^[ \"'=]| $|  ")).as_py():
        text = pa.array([strings.tidy_cell(cell, "NFKC") for cell in text.to_pylist()], pa.string())
    for pattern, plainer in _RARER_FORMS.items():
        if pc.any(pc.match_substring_regex(text, pattern)).as_py():
            text = pc.replace_substring_regex(text, pattern, plainer)
    day, clock = (part.fill_null("").dictionary_encode() for part in pc.extract_regex(text, _DAY_AND_CLOCK).flatten())
    day_codes, clock_codes = day.indices.to_numpy(), clock.indices.to_numpy()
    first_rows = cells.index[pd.Series(day_codes[codes]).drop_duplicates().index]
    days = dates.parse(pd.Series(day.dictionary.to_pylist(), first_rows, "str", cells.name), campaign, location)
    since_midnight, is_local = _parse_time_of_day(clock.dictionary)
    time, is_local = days.astype(_LOCAL)[day_codes] + since_midnight[clock_codes], is_local[clock_codes]
    if np.isnat(time).any():
        _fill_serial_times(text, time, is_local)
    return time[codes], is_local[codes]


def _parse_time_of_day(clocks: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The time since midnight, less any offset from UTC, and whether there is no offset."""
    parts = pd.Series(clocks, dtype="str").replace("", "0").str.extract(f"^{CLOCK}$").replace("", None)
    hour, minute = parts["hour"].astype(float), parts["minute"].astype(float).fillna(0)
    second = parts["second"].astype("str").str.replace(",", ".").astype(float).fillna(0)
    half = parts["half"].astype("str").str[0].str.upper()
    is_valid = (minute < 60) & (second < 61) & (hour * 3600 + minute * 60 + second <= 86400)
    is_valid &= half.isna() | (hour <= 12)
    hour = hour.mask(half.notna(), hour % 12 + 12 * half.eq("P"))
    east = parts["zone"].map({zone: _seconds_east(zone) for zone in parts["zone"].dropna().unique()}).astype(float)
    seconds = (hour * 3600 + minute * 60 + second - east.fillna(0)).where(is_valid)
    return _microseconds(seconds.to_numpy() * 1e6), east.isna().to_numpy()


def _seconds_east(zone: str) -> float:
    if found := re.search(r"([+-])(\d\d?):?(\d\d)?$", zone):
        return int(f"{found[1]}1") * (int(found[2]) * 3600 + int(found[3] or 0) * 60)
    return _HOURS_EAST.get(zone.upper(), np.nan) * 3600


def _fill_serial_times(text: pa.Array, time: np.ndarray, is_local: np.ndarray) -> None:
    """Read a spreadsheet's count of days, and Unix time in seconds or milliseconds, into `time`."""
    for pattern, start, seconds, is_utc in (
        (r"^[2-6]\d{4}([.,]\d+)?$", "1899-12-30", 86400, False),
        (r"^1\d{9}([.,]\d+)?$", "1970-01-01", 1, True),
        (r"^1\d{12}$", "1970-01-01", 0.001, True),
    ):
        is_count = pc.match_substring_regex(text, pattern).to_numpy(zero_copy_only=False)
        count = pc.replace_substring(text.filter(is_count), ",", ".").cast(pa.float64()).to_numpy()
        time[is_count] = np.datetime64(start) + _microseconds(np.round(count * seconds, 3 * is_utc) * 1e6)
        is_local[is_count] = not is_utc


def _microseconds(counts: np.ndarray) -> np.ndarray:
    return np.round(counts).astype("timedelta64[us]")


def _local_to_utc(clock: pd.Series, series: list[pd.Series], campaign: Campaign, location: str) -> np.ndarray:
    zone, timed = campaign.manifest.timezone, clock[clock.notna() & (clock != clock.dt.normalize())]
    if zone is None and len(timed):
        raise InputError(
            f'{location}, row {timed.index[0]}: "{clock.name}" {timed.iloc[0]} has no offset, so its time zone is '
            "unknown. " + campaign.advice("a line such as `timezone: Europe/Berlin` or `timezone: UTC`")
        )

    def in_utc(times: pd.Series, ambiguous: object) -> np.ndarray:
        skipped = "NaT" if len(timed) else "shift_forward"
        return times.dt.tz_localize(zone or "UTC", ambiguous, skipped).dt.tz_convert(None).to_numpy(_LOCAL, copy=True)

    utc = in_utc(clock, "NaT")
    is_ambiguous = np.isnat(utc) & clock.notna().to_numpy()
    if is_ambiguous.any():
        passes = np.stack(
            [in_utc(clock[is_ambiguous], np.full(is_ambiguous.sum(), is_summer)) for is_summer in (True, False)]
        )
        is_second = _is_second_pass(clock, is_ambiguous, series)
        utc[is_ambiguous] = np.where(is_second, passes.max(axis=0), passes.min(axis=0))
    return utc


def _is_second_pass(clock: pd.Series, is_ambiguous: np.ndarray, series: list[pd.Series]) -> np.ndarray:
    """Which rows of the repeated autumn hour fall after the change, as the order of each sensor's rows shows."""
    clock = clock.reset_index(drop=True)
    sensor = clock.groupby([np.zeros(len(clock), int), *(column.array for column in series)], dropna=False).ngroup()
    steps = np.sign(clock.groupby(sensor).diff().dt.total_seconds())
    trend = steps.groupby(sensor).sum()
    is_second = pd.Series(False, clock.index[is_ambiguous])
    for (which, _), night in clock[is_ambiguous].groupby([sensor[is_ambiguous], clock[is_ambiguous].dt.normalize()]):
        night = night[::-1] if (trend[which] or trend.sum()) < 0 else night
        steps_back = (night.diff() <= pd.Timedelta(0)).cumsum()
        # With several steps back, the file was sorted by the clock, or holds the night twice.
        passes = steps_back if steps_back.iloc[-1] == 1 else night.groupby(night).cumcount()
        is_second[night.index] = passes % 2 == 1
    return is_second.to_numpy()
