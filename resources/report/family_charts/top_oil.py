"""Top oil: the forecast with its interval against the limit, its past error, the cooling and the hot spot."""

from functools import partial

import numpy as np

from resources.report import formatting
from resources.report.family_charts import Section
from resources.report.queries import EquipmentView
from resources.report.svg import axes, charts
from resources.report.svg.axes import Axis
from resources.report.svg.charts import Band, Level, Mark, Trace
from resources.report.views import tables

RULE = (
    "Top oil, as read and as forecast, and the estimated hot spot against the limits of IEC 60076-7; "
    "the oil against what load and ambient explain."
)
TABLES = ("forecasts", "backtest_scores", "ageing", "loadability")
_FORECAST = """
    SELECT equipment_id, epoch(origin) AS origin, epoch(origin) + 3600 * horizon_h AS time,
        forecast_c, lower_c, upper_c
    FROM forecasts ORDER BY equipment_id, time
"""
_ERRORS = """
    SELECT equipment_id, horizon_h::DOUBLE AS horizon_h, max(rmse_c) FILTER (model = 'served') AS served_k,
        max(rmse_c) FILTER (model = 'persistence') AS persistence_k,
        100 * max(coverage) FILTER (model = 'served') AS covered_pct
    FROM backtest_scores GROUP BY ALL ORDER BY equipment_id, horizon_h
"""
_AGEING = "FROM ageing ORDER BY equipment_id"
_LOADABILITY = "FROM loadability ORDER BY equipment_id, hours"
# Each column's heading, and the digits that it is good for.
_AGEING_COLUMNS = {
    "seen_h": ("Seen (h)", 6),
    "unseen_h": ("Not seen (h)", 6),
    "minutes_over_limit": ("Over its limit (min)", 6),
    "life_used_h": ("Life used while seen (h)", 2),
    "mean_ageing_rate": ("Mean rate", 2),
    "last_day_ageing_rate": ("Rate in the last day", 2),
}
_HORIZONS = Axis(1, 24, [(hour, str(hour)) for hour in (1, 6, 12, 18, 24)], "hours ahead")
_COOLING_DAYS = 10


def sections(unit: EquipmentView) -> list[Section]:
    """The forecast, its past error, the cooling and the history. During a cooling warning, the cooling is first."""
    levels = unit.levels(limit_c="abnormal", emergency_c="severe")
    oil, hot_spot = unit.trends("assessments", ["top_oil_c", "hot_spot_c"]).values()
    ahead, cooling = [_forecast(unit, levels), _past_error(unit)], _cooling(unit)
    present = [cooling, *ahead] if "excess_k" in unit.verdict else [*ahead, cooling]
    return [*present, _loadability(unit), _hot_spot(unit, hot_spot), _history(unit, oil, levels)]


def _forecast(unit: EquipmentView, levels: list[Level]) -> Section:
    measured = unit.trends("assessments", ["top_oil_c"], last_s=4 * axes.DAY)["top_oil_c"]._replace(label="as read")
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
    times = np.concatenate([trace.x for trace in traces])
    x = axes.times(times.min(), times.max(), unit.zone) if len(times) else None
    chart = charts.plot("Top oil (°C)", traces, x=x, levels=levels, band=band, marks=marks, height=240, is_wide=True)
    return Section("The day after the last reading", [chart], note)


def _past_error(unit: EquipmentView) -> Section:
    if not (errors := unit.rows("backtest_scores", ["rmse_c", "coverage"], _ERRORS)):
        return Section("", [])
    hours = errors["horizon_h"]
    traces = [
        Trace("this forecaster", hours, errors["served_k"]),
        Trace("no change", hours, errors["persistence_k"], "grey", "dashed"),
    ]
    rows = [
        (f"{hour:.0f} h", f"{served:.2f} K", f"{persistence:.2f} K", f"{covered:.0f}%" if np.isfinite(covered) else "")
        for hour, served, persistence, covered in zip(*errors.values(), strict=True)
        if hour in (1, 6, 12, 24)
    ]
    return Section(
        "Past error",
        [
            charts.plot("RMS error (K)", traces, x=_HORIZONS, from_zero=True),
            tables.from_rows(["Ahead", "This forecaster", "No change", "Inside the 90% interval"], rows),
        ],
        "On the last fifth of the hours used at the latest training, which the forecaster had not seen.",
    )


def _cooling(unit: EquipmentView) -> Section:
    recent = unit.trends("assessments", ["top_oil_c", "expected_c", "excess_k"], last_s=_COOLING_DAYS * axes.DAY)
    oil, expected, excess = recent.values()
    if not len(expected.x):
        return Section("", [])
    traces = [
        Trace("what load and ambient explain", expected.x, expected.y, "grey", "dashed"),
        oil._replace(label="as read"),
    ]
    plot = partial(charts.plot, x=axes.times(oil.x[0], oil.x[-1], unit.zone), marks=unit.events, is_wide=True)
    levels = unit.levels(cooling_k="attention", cooling_abnormal_k="abnormal")
    return Section(
        "Cooling",
        [
            plot("Top oil (°C)", traces, height=190),
            plot("Largest excess of the past day, while warned of (K)", [excess], levels=levels, from_zero=True),
        ],
        "Oil that stays hotter than IEC 60076-7 expects, with constants fitted to this unit, points to lost cooling.",
    )


def _loadability(unit: EquipmentView) -> Section:
    if not (loads := unit.rows("loadability", ["normal_pu"], _LOADABILITY)):
        return Section("", [])

    def load(at: int, loading: str) -> str:
        highest_pu, limit = loads[f"{loading}_pu"][at], loads[f"{loading}_limit"][at]
        return f"{highest_pu:.2f} p.u., set by the {limit}" if highest_pu else f"None: the {limit} is past its limit"

    rows = [
        (f"{hours:g} h" if hours >= 1 else f"{60 * hours:g} min", load(at, "normal"), load(at, "emergency"))
        for at, hours in enumerate(loads["hours"])
    ]
    constants = (
        "this unit's own thermal constants" if loads["is_fitted"][0] else "thermal constants not fitted to this unit"
    )
    return Section(
        "The load that it can carry",
        [tables.from_rows(["For", "Within the normal limits", "In an emergency"], rows, is_wide=True)],
        f"From its state on {formatting.moment(loads['time'][0], unit.zone)}, at an ambient of "
        f"{loads['ambient_c'][0]:.0f} °C, by IEC 60076-7 with {constants}. "
        "Bushings, tap changer and cables may allow less.",
    )


def _hot_spot(unit: EquipmentView, hot_spot: Trace) -> Section:
    levels = unit.levels(hot_spot_limit_c="attention", hot_spot_emergency_c="abnormal", hot_spot_short_time_c="severe")
    ageing = unit.rows("ageing", ["life_used_h"], _AGEING)
    row = [float(f"{ageing[name][0]:.{digits}g}") for name, (_, digits) in _AGEING_COLUMNS.items()] if ageing else []
    return Section(
        "Hot spot and ageing",
        [
            unit.plot("Winding hot spot (°C)", [hot_spot._replace(colour="c1")], levels=levels, is_wide=True),
            tables.from_rows(
                [heading for heading, _ in _AGEING_COLUMNS.values()],
                [row] * bool(ageing and ageing["seen_h"][0]),
                is_wide=True,
            ),
        ],
        "Estimated from oil and load. At a rate of 1 the insulation ages as designed.",
    )


def _history(unit: EquipmentView, oil: Trace, levels: list[Level]) -> Section:
    load, ambient = unit.trends("readings", ["load_pu", "ambient_c"]).values()
    return Section(
        "History",
        [
            unit.plot("Top oil (°C)", [oil], levels=levels, height=190, is_wide=True),
            unit.plot("Load (p.u.)", [load], from_zero=True, height=110),
            unit.plot("Ambient (°C)", [ambient], height=110),
        ],
    )
