"""Bushings: the risk with its warnings, and each indicator against its limits."""

from models.bushing.indicators import INDICATORS, LEVELS
from models.bushing.rules.weighted_index import INDEX_CUTS
from resources.report.family_charts import Section
from resources.report.queries import EquipmentView
from resources.report.svg import axes
from resources.report.svg.charts import Level, Trace
from resources.report.views import tables

RULE = (
    "Each indicator against its limits, tan delta also against the nameplate or first readings and the sister "
    "phases, and the weighted index. A monitor must pass a limit on two readings in a row. An offline test counts at "
    "once, with C1 and C2 apart."
)
TABLES = ()
_GRADES = LEVELS[1:]
_CONDITIONS = ["oil_temp_c", "ambient_c", "load_pu"]
_ASSESSED = ["delta_c_pct", "sister_tan_delta_pct", "rule_index", "risk_index", "is_warning"]
_TAN_DELTA_REFERENCES = {
    "nameplate_ratio": ("nameplate_tan_delta_pct", "nameplate"),
    "history_ratio": ("first_tan_delta_pct", "first readings"),
}
_TESTED = {
    "capacitance_pf": "C1 capacitance (pF)",
    "c2_tan_delta_pct": "C2 tan delta (%)",
    "c2_capacitance_pf": "C2 capacitance (pF)",
    "test_temp_c": "Temperature at the test (°C)",
}
_SHARES = axes.numbers(0, 1)


def sections(unit: EquipmentView) -> list[Section]:
    """A monitor's risk, the indicators, and the conditions of service."""
    trends = unit.trends("readings", [*INDICATORS, *_TESTED, "corrected_tan_delta_pct"])
    # Where a monitor gives picofarads, only the assessments hold the change of capacitance.
    trends["delta_c_pct"], sisters, *risks = unit.trends("assessments", _ASSESSED).values()
    beside_tan_delta = [
        trends["corrected_tan_delta_pct"]._replace(label="corrected to 20 °C", colour="c3"),
        sisters._replace(label="sister phases", colour="grey"),
    ]
    plots = {
        name: unit.plot(
            f"{title.capitalize()} ({measure})",
            [trends[name], *beside_tan_delta * (name == "tan_delta_pct")],
            levels=_limits(unit, name, trends[name]),
            height=100 if name in _CONDITIONS else 130,
        )
        for name, (title, measure, *_) in INDICATORS.items()
    }
    indicators = [plot for name, plot in plots.items() if name not in _CONDITIONS]
    c2_levels = {"c2_tan_delta_pct": list(map(Level.of, _GRADES, unit.limits.get("c2_tan_delta_pct", [])))}
    indicators += [
        unit.plot(title, [trends[name]], levels=c2_levels.get(name, []), height=130) for name, title in _TESTED.items()
    ]
    return [
        *([_risk(unit, *risks)] if len(risks[0].y) else []),
        Section("Indicators", indicators, "As read, before any cleaning."),
        Section("Conditions", [plots[name] for name in _CONDITIONS]),
    ]


def _risk(unit: EquipmentView, rule: Trace, risk: Trace, warned: Trace) -> Section:
    traces = [
        rule._replace(label="the rule's weighted index"),
        risk._replace(label="the model's risk index", colour="c3"),
        Trace("15-minute warning", warned.x[warned.y > 0], warned.y[warned.y > 0], "severe", "dots"),
    ]
    levels = list(map(Level.of, _GRADES, INDEX_CUTS))
    verdict = unit.verdict
    index, risk_index, probability = (
        format(verdict[name], form) if name in verdict else ""
        for name, form in {"rule_index": ".2f", "risk_index": ".2f", "warning_probability": ".0%"}.items()
    )
    rows = [("The rule", verdict.get("rule_status"), index, "")]
    if "model_status" in verdict:
        rows.append(("The model", verdict["model_status"], risk_index, probability))
    return Section(
        "Risk",
        [
            unit.plot("Index", traces, y=_SHARES, levels=levels, height=170, is_wide=True),
            tables.from_rows(["Newest reading", "Level", "Index", "Worse within 15 minutes"], rows, is_wide=True),
        ],
        "The limits are those of the weighted index. One indicator past its own limit also raises the status.",
    )


def _limits(unit: EquipmentView, name: str, trend: Trace) -> list[Level]:
    """The limits to draw across an indicator's chart."""
    if not len(trend.y):
        return []
    levels = list(map(Level.of, _GRADES, _limit_values(unit, name, trend.y[-1])))
    return _with_ratio_limits(unit, levels) if name == "tan_delta_pct" else levels


def _limit_values(unit: EquipmentView, name: str, newest: float) -> list[float]:
    """The limits in the indicator's own unit; where they hold either way, on the side of its `newest` value."""
    verdict, values = unit.verdict, unit.limits.get(name, [])
    if name == "tap_current_ma" and "tap_reference_ma" in verdict:
        return [verdict["tap_reference_ma"] * ratio for ratio in unit.limits.get("tap_current_ratio", [])]
    if name == "oil_pressure_kpa" and (reference := verdict.get("pressure_reference_kpa")) is not None:
        side = 1 if newest >= reference else -1
        return [reference + side * change for change in unit.limits.get("pressure_change_kpa", [])]
    return [-value for value in values] if name == "delta_c_pct" and newest < 0 else values


def _with_ratio_limits(unit: EquipmentView, levels: list[Level]) -> list[Level]:
    """Tan delta's limits, each replaced by a multiple of the nameplate or the first readings where that is lower."""
    levels = list(levels)
    for ratios, (column, title) in _TAN_DELTA_REFERENCES.items():
        for at, ratio in enumerate(unit.limits.get(ratios, []) if column in unit.verdict else []):
            if (limit := ratio * unit.verdict[column]) < levels[at].y:
                levels[at] = Level(f"{ratio:g} x {title}", limit, _GRADES[at])
    return levels
