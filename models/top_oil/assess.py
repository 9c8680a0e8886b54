"""A status for each reading from the oil, the hot spot and the cooling; the forecast may raise the newest."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from models.assessment.reasons import worded
from models.assessment.status import Status, assessment_table, confirmed
from models.top_oil.features import resample
from models.top_oil.limits import OilLimits

ACTIONS = {
    Status.NORMAL: "None.",
    Status.UNKNOWN: "Check the temperature sensor and its feed.",
    Status.ATTENTION: "Confirm the reading; check the cooling and the planned load.",
    Status.ABNORMAL: "Plan to shed load; inspect fans and pumps.",
    Status.SEVERE: "Reduce the load now.",
}
_COOLING_ACTION = "Inspect fans, pumps and radiator valves."
_HEATING_LASTS = pd.Timedelta(hours=2)


def assess_readings(
    readings: pd.DataFrame, heating: pd.DataFrame, forecasts: pd.DataFrame, limits: OilLimits
) -> pd.DataFrame:
    """Judge the oil as read, before any cleaning, so that cleaning cannot hide a fault."""
    rows = _with_heating(readings.dropna(subset="top_oil_c"), heating)
    oil, hot_spot, excess = rows["top_oil_c"], rows["hot_spot_c"], rows["excess_k"]
    unit = pd.Series(pd.factorize(rows["equipment_id"])[0])
    peaks = forecasts.groupby("equipment_id")[["forecast_c", "upper_c"]].max()
    newest = rows.loc[unit != unit.shift(-1), "equipment_id"]
    peak, upper = (newest.map(peaks[name]).astype(float).reindex(rows.index) for name in peaks)

    limit, emergency = f"the limit of {limits.limit_c:g} °C", f"the emergency limit of {limits.emergency_c:g} °C"
    findings = [
        (confirmed(oil >= limits.emergency_c, unit), Status.SEVERE, f"past {emergency} on two readings in a row"),
        (confirmed(oil >= limits.limit_c, unit), Status.ABNORMAL, f"past {limit} on two readings in a row"),
        # A single reading past a limit asks to be confirmed, and a forecast that starts from it cannot do that.
        (oil >= limits.emergency_c, Status.ATTENTION, f"past {emergency} once, to be confirmed"),
        (oil >= limits.limit_c, Status.ATTENTION, f"past {limit} once, to be confirmed"),
        (peak >= limits.limit_c, Status.ABNORMAL, f"forecast to pass {limit} within a day"),
        (upper >= limits.limit_c, Status.ATTENTION, f"and the forecast's interval reaches {limit}"),
        (oil >= limits.limit_c - limits.margin_k, Status.ATTENTION, f"within {limits.margin_k:g} K of {limit}"),
        (rows["is_frozen"], Status.UNKNOWN, "unchanged for half a day or more: the sensor is frozen"),
    ]
    applies, statuses, texts = zip(*findings, strict=True)
    first = np.select(applies, range(len(findings)), len(findings))
    of_oil = np.array([*statuses, Status.NORMAL])[first]
    is_bubbling = confirmed(hot_spot >= limits.hot_spot_emergency_c, unit)
    of_hot_spot = _graded(confirmed(hot_spot >= limits.hot_spot_limit_c, unit), is_bubbling)
    of_cooling = _graded(excess.notna(), excess >= limits.cooling_abnormal_k)

    def of_winding(value: float) -> str:
        passed = limits.hot_spot_emergency_c if value >= limits.hot_spot_emergency_c else limits.hot_spot_limit_c
        return f"Hot spot estimated at {value:.1f} °C, past its limit of {passed:g} °C."

    def of_excess(value: float) -> str:
        least = f"limit {limits.cooling_k:g} K"
        return f"Oil up to {value:.1f} K hotter than load and ambient explain ({least}): check the cooling."

    oil_words = _told(oil, "Top oil {:.1f} °C,".format) + pd.array(
        [f"{text}. " for text in (*texts, f"under {limit}")], dtype="str"
    ).take(first)
    other_words = _told(hot_spot.where(of_hot_spot > Status.NORMAL), of_winding) + _told(excess, of_excess)
    status = np.max([of_oil, of_hot_spot, of_cooling], axis=0)
    worst_first = (oil_words + other_words).where(of_oil == status, other_words + oil_words)
    reason = (worst_first + _told(peak, "Forecast peak {:.1f} °C.".format)).str.rstrip()
    table = assessment_table(rows, status, reason, ACTIONS, is_monitor=True)
    action = table["action"].mask(of_cooling > np.maximum(of_oil, of_hot_spot), _COOLING_ACTION)
    table = table.assign(
        action=action.mask(is_bubbling, ACTIONS[Status.SEVERE]),
        top_oil_c=oil,
        expected_c=rows["expected_c"],
        excess_k=excess,
        hot_spot_c=hot_spot,
        forecast_peak_c=peak,
        urgency=np.fmax(np.fmax(oil, peak) / limits.limit_c, hot_spot / limits.hot_spot_limit_c),
    )
    return _with_failed_sensors(table, readings, newest[status[newest.index] > Status.NORMAL])


def _with_failed_sensors(table: pd.DataFrame, readings: pd.DataFrame, ailing: pd.Series) -> pd.DataFrame:
    """Add an `unknown` for each unit whose sensor last gave a status word, or never a number; worse verdicts stand."""
    has_spoken = readings["top_oil_c"].notna() | readings.reindex(columns=["top_oil_c_text"]).notna().any(axis=1)
    is_mute = ~has_spoken.groupby(readings["equipment_id"]).transform("any")
    last = readings[has_spoken | is_mute].drop_duplicates("equipment_id", keep="last")
    failed = last[last["top_oil_c"].isna() & ~last["equipment_id"].isin(ailing)]
    if failed.empty:
        return table
    status, reason = np.full(len(failed), Status.UNKNOWN), np.full(len(failed), "The oil sensor gives no temperature.")
    return pd.concat([table, assessment_table(failed, status, reason, ACTIONS, is_monitor=True)], ignore_index=True)


def _with_heating(readings: pd.DataFrame, heating: pd.DataFrame) -> pd.DataFrame:
    """Each reading with `is_frozen` and the findings of the latest hour of `heating` up to it."""
    names, hours = ["expected_c", "excess_k", "hot_spot_c"], heating.groupby("equipment_id").indices
    found, is_frozen = np.full((len(readings), len(names)), np.nan), np.zeros(len(readings), bool)
    values, sensor = heating[names].to_numpy(), readings[["time", "top_oil_c"]]
    for name, own in readings.groupby("equipment_id").indices.items():
        is_frozen[own] = resample.is_frozen(sensor.iloc[own])
        if name in hours:
            read_at, known_at = readings["time"].array[own], heating["time"].array[hours[name]]
            latest = known_at.searchsorted(read_at, side="right") - 1
            is_current = (latest >= 0) & (read_at - known_at[latest] <= _HEATING_LASTS)
            found[own[is_current]] = values[hours[name][latest[is_current]]]
    return readings.reset_index(drop=True).assign(is_frozen=is_frozen, **dict(zip(names, found.T, strict=True)))


def _graded(needs_attention: pd.Series, is_abnormal: pd.Series) -> np.ndarray:
    return np.select([is_abnormal, needs_attention], [Status.ABNORMAL, Status.ATTENTION], Status.NORMAL)


def _told(values: pd.Series, words: Callable[[float], str]) -> pd.Series:
    """Each value in words, to a tenth; nothing for a missing one."""
    return worded(lambda value: "" if np.isnan(value) else words(value), values.round(1))
