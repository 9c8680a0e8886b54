"""Top oil: the forecast with its interval against the limit, how wrong it has been, and the history."""

import numpy as np

from resources.report import axes, charts, tables
from resources.report.axes import Axis
from resources.report.charts import Band, Level, Mark, Trace
from resources.report.evidence import Unit
from resources.report.pictures import Section

RULE = "Top oil, as read and as forecast, against the limits of IEC 60076-7."
TABLES = ("forecasts", "backtest")
_FORECAST = """
    SELECT equipment_id, epoch(origin) AS origin, epoch(origin) + 3600 * horizon_h AS time,
        forecast_c, lower_c, upper_c
    FROM forecasts ORDER BY equipment_id, time
"""
_ERRORS = """
    SELECT equipment_id, horizon_h::DOUBLE AS horizon_h,
        sqrt(avg(error * error) FILTER (model = 'served')) AS served_k,
        sqrt(avg(error * error) FILTER (model = 'persistence')) AS persistence_k,
        100 * avg((actual_c BETWEEN lower_c AND upper_c)::INT) FILTER (model = 'served') AS covered_pct
    FROM (SELECT *, forecast_c - actual_c AS error FROM backtest WHERE model IN ('served', 'persistence'))
    GROUP BY ALL ORDER BY equipment_id, horizon_h
"""
_HORIZONS = Axis(1, 24, [(hour, str(hour)) for hour in (1, 6, 12, 18, 24)], "hours ahead")
_TEMPERATURES = {
    "hot_spot_c": ("hot spot", "c1"),
    "expected_c": ("oil that the load explains", "c2"),
    "top_oil_c": ("top oil", "c0"),
}


def sections(unit: Unit) -> list[Section]:
    """The next day, the past error and the history."""
    levels = unit.levels(limit_c="abnormal", emergency_c="severe")
    return [_forecast(unit, levels), _past_error(unit), _history(unit, levels)]


def _forecast(unit: Unit, levels: list[Level]) -> Section:
    measured = unit.trends("assessments", ["top_oil_c"], last_s=4 * axes.DAY)["top_oil_c"]._replace(label="measured")
    traces, band, marks, note = [measured], None, list(unit.events), "There is no forecast for this unit."
    if ahead := unit.rows("forecasts", ["forecast_c"], _FORECAST):
        traces.append(Trace("forecast", ahead["time"], ahead["forecast_c"], "c1", "dashed"))
        band = Band("90% interval", ahead["time"], ahead["lower_c"], ahead["upper_c"])
        marks.append(Mark("last reading", ahead["origin"][0]))
        peak = ahead["forecast_c"].max()
        note = f"The forecast peaks at {peak:.1f} °C"
        if levels:
            note += f", {abs(levels[0].y - peak):.1f} K {'under' if peak < levels[0].y else 'over'} the limit"
        note += "." if np.isfinite(band.high).any() else ". The history is too short for an interval."
    chart = charts.plot("Top oil (°C)", traces, levels=levels, band=band, marks=marks, height=240, is_wide=True)
    return Section("The next day", [chart], note)


def _past_error(unit: Unit) -> Section:
    if not (errors := unit.rows("backtest", ["actual_c", "model"], _ERRORS)):
        return Section("", [])
    hours = errors["horizon_h"]
    traces = [
        Trace("this forecaster", hours, errors["served_k"]),
        Trace("no change", hours, errors["persistence_k"], "grey", "dashed"),
    ]
    rows = [
        (f"{hour:.0f} h", f"{ours:.2f} K", f"{plain:.2f} K", f"{covered:.0f}%" if np.isfinite(covered) else "")
        for hour, ours, plain, covered in zip(*errors.values(), strict=True)
        if hour in (1, 6, 12, 24)
    ]
    return Section(
        "Past error",
        [
            charts.plot("RMS error (K)", traces, x=_HORIZONS, from_zero=True),
            tables.plain(["Ahead", "This forecaster", "No change", "Inside the interval"], rows),
        ],
        "On the last fifth of this unit's history at the latest training, which the forecaster had not seen.",
    )


def _history(unit: Unit, levels: list[Level]) -> Section:
    judged = unit.trends("assessments", list(_TEMPERATURES))
    traces = [judged[name]._replace(label=label, colour=colour) for name, (label, colour) in _TEMPERATURES.items()]
    around = unit.trends("readings", ["load_pu", "ambient_c"])
    return Section(
        "History",
        [
            unit.plot("Temperature (°C)", traces, levels=levels, height=190, is_wide=True),
            unit.plot("Load (p.u.)", [around["load_pu"]], from_zero=True, height=110),
            unit.plot("Ambient (°C)", [around["ambient_c"]], height=110),
        ],
    )
