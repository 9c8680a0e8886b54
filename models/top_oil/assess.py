"""A status for each reading from the oil, the hot spot and the cooling; the forecast may raise the newest."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from models.assessment.reasons import format_reasons
from models.assessment.status import Status, assessment_table, is_confirmed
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
_MAX_HEATING_AGE = pd.Timedelta(hours=2)


def assess_readings(
    readings: pd.DataFrame, heating: pd.DataFrame, forecasts: pd.DataFrame, limits: OilLimits
) -> pd.DataFrame:
    """The status, reason and action of each reading. The oil is taken as read, so cleaning hides no fault."""
    rows = _with_heating(readings.dropna(subset="top_oil_c"), heating)
    oil, hot_spot, excess = rows["top_oil_c"], rows["hot_spot_c"], rows["excess_k"]
    unit = pd.Series(pd.factorize(rows["equipment_id"])[0])
    peaks = forecasts.groupby("equipment_id")[["forecast_c", "upper_c"]].max()
    newest = rows.loc[unit != unit.shift(-1), "equipment_id"]
    peak, upper = (newest.map(peaks[name]).astype(float).reindex(rows.index) for name in peaks)

    limit, emergency = f"the limit of {limits.limit_c:g} °C", f"the emergency limit of {limits.emergency_c:g} °C"
    findings = [
        (is_confirmed(oil >= limits.emergency_c, unit), Status.SEVERE, f"past {emergency} on two readings in a row"),
        (is_confirmed(oil >= limits.limit_c, unit), Status.ABNORMAL, f"past {limit} on two readings in a row"),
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
    is_bubbling = is_confirmed(hot_spot >= limits.hot_spot_emergency_c, unit)
    of_hot_spot = _to_status(is_confirmed(hot_spot >= limits.hot_spot_limit_c, unit), is_bubbling)
    of_cooling = _to_status(excess.notna(), excess >= limits.cooling_abnormal_k)

    def hot_spot_reason(value: float) -> str:
        passed = limits.hot_spot_emergency_c if value >= limits.hot_spot_emergency_c else limits.hot_spot_limit_c
        return f"Hot spot estimated at {value:.1f} °C, past its limit of {passed:g} °C."

    def cooling_reason(value: float) -> str:
        limit_text = f"limit {limits.cooling_k:g} K"
        return f"Oil up to {value:.1f} K hotter than load and ambient explain ({limit_text}): check the cooling."

    oil_reason = _format_values(oil, "Top oil {:.1f} °C,".format) + pd.array(
        [f"{text}. " for text in (*texts, f"under {limit}")], dtype="str"
    ).take(first)
    other_reasons = _format_values(hot_spot.where(of_hot_spot > Status.NORMAL), hot_spot_reason) + _format_values(
        excess, cooling_reason
    )
    status = np.max([of_oil, of_hot_spot, of_cooling], axis=0)
    worst_first = (oil_reason + other_reasons).where(of_oil == status, other_reasons + oil_reason)
    reason = (worst_first + _format_values(peak, "Forecast peak {:.1f} °C.".format)).str.rstrip()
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


def _with_failed_sensors(table: pd.DataFrame, readings: pd.DataFrame, not_normal: pd.Series) -> pd.DataFrame:
    """Add an `unknown` for each unit whose sensor last gave a status word, or never a number; worse verdicts stand."""
    has_reported = readings["top_oil_c"].notna() | readings.reindex(columns=["top_oil_c_text"]).notna().any(axis=1)
    never_reported = ~has_reported.groupby(readings["equipment_id"]).transform("any")
    last = readings[has_reported | never_reported].drop_duplicates("equipment_id", keep="last")
    failed = last[last["top_oil_c"].isna() & ~last["equipment_id"].isin(not_normal)]
    if failed.empty:
        return table
    status, reason = np.full(len(failed), Status.UNKNOWN), np.full(len(failed), "The oil sensor gives no temperature.")
    return pd.concat([table, assessment_table(failed, status, reason, ACTIONS, is_monitor=True)], ignore_index=True)


def _with_heating(readings: pd.DataFrame, heating: pd.DataFrame) -> pd.DataFrame:
    """Each reading with `is_frozen` and the findings of the latest hour of `heating` up to it."""
    names, hours = ["expected_c", "excess_k", "hot_spot_c"], heating.groupby("equipment_id").indices
    found, is_frozen = np.full((len(readings), len(names)), np.nan), np.zeros(len(readings), bool)
    values, sensor = heating[names].to_numpy(), readings[["time", "top_oil_c"]]
    for name, positions in readings.groupby("equipment_id").indices.items():
        is_frozen[positions] = resample.is_frozen(sensor.iloc[positions])
        if name in hours:
            read_at, known_at = readings["time"].array[positions], heating["time"].array[hours[name]]
            latest = known_at.searchsorted(read_at, side="right") - 1
            is_current = (latest >= 0) & (read_at - known_at[latest] <= _MAX_HEATING_AGE)
            found[positions[is_current]] = values[hours[name][latest[is_current]]]
    return readings.reset_index(drop=True).assign(is_frozen=is_frozen, **dict(zip(names, found.T, strict=True)))


def _to_status(needs_attention: pd.Series, is_abnormal: pd.Series) -> np.ndarray:
    return np.select([is_abnormal, needs_attention], [Status.ABNORMAL, Status.ATTENTION], Status.NORMAL)


def _format_values(values: pd.Series, formatter: Callable[[float], str]) -> pd.Series:
    """The sentence that `formatter` makes of each value, rounded to a tenth; empty for a missing one."""
    return format_reasons(lambda value: "" if np.isnan(value) else formatter(value), values.round(1))
