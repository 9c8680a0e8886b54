"""A status for each reading from its margin to the oil limit; the forecast may raise the newest."""

import numpy as np
import pandas as pd

from models.status import Status, assessment_table, confirmed
from models.top_oil import grid
from models.top_oil.limits import OilLimits

ACTIONS = {
    Status.NORMAL: "None.",
    Status.UNKNOWN: "Check the temperature sensor and its feed.",
    Status.ATTENTION: "Confirm the reading; check the cooling and the planned load.",
    Status.ABNORMAL: "Plan to shed load; inspect fans and pumps.",
    Status.SEVERE: "Reduce the load now.",
}


def assess(readings: pd.DataFrame, forecasts: pd.DataFrame, limits: OilLimits) -> pd.DataFrame:
    """Judge the values as read, before any cleaning, so that cleaning cannot hide a fault."""
    units = readings.dropna(subset="top_oil_c").groupby("equipment_id")
    rows = pd.concat([grid.flagged(unit) for _, unit in units], ignore_index=True)
    oil, unit = rows["top_oil_c"], rows["equipment_id"]
    peaks = forecasts.groupby("equipment_id")[["forecast_c", "upper_c"]].max()
    is_newest = ~unit.duplicated(keep="last")
    peak, upper = (unit.map(peaks[name]).where(is_newest) for name in peaks)

    limit, emergency = (
        f"the limit of {limits.limit_c:g} °C",
        f"the emergency limit of {limits.emergency_c:g} °C",
    )
    findings = [
        (confirmed(oil >= limits.emergency_c, unit), Status.SEVERE, f"past {emergency} twice running"),
        (confirmed(oil >= limits.limit_c, unit), Status.ABNORMAL, f"past {limit} twice running"),
        (oil >= limits.emergency_c, Status.ATTENTION, f"past {emergency} once, to be confirmed"),
        (oil >= limits.limit_c, Status.ATTENTION, f"past {limit} once, to be confirmed"),
        (peak >= limits.limit_c, Status.ABNORMAL, f"forecast to pass {limit} within a day"),
        (upper >= limits.limit_c, Status.ATTENTION, f"and the forecast's interval reaches {limit}"),
        (
            oil >= limits.limit_c - limits.margin_k,
            Status.ATTENTION,
            f"within {limits.margin_k:g} K of {limit}",
        ),
        (rows["is_frozen"], Status.UNKNOWN, "unchanged for half a day or more: the sensor is frozen"),
    ]
    applies, statuses, texts = zip(*findings, strict=True)
    first = np.select(applies, range(len(findings)), len(findings))
    finding = pd.array([*texts, f"under {limit}"], dtype="str").take(first)
    outlook = peak.dropna().map(" Forecast peak {:.1f} °C.".format).astype("str").reindex(rows.index, fill_value="")
    reason = "Top oil " + oil.round(1).astype("str") + " °C, " + finding + "." + outlook
    status = np.array([*statuses, Status.NORMAL])[first]
    return assessment_table(rows, status, reason, ACTIONS, is_monitor=True).assign(
        top_oil_c=oil, forecast_peak_c=peak, urgency=np.fmax(oil, peak) / limits.limit_c
    )
