"""Bushings: the risk with its warnings, and each indicator against its limits."""

from models.bushing.indicators import INDICATORS, LEVELS
from models.bushing.rules.weighted_index import INDEX_CUTS
from resources.report.family_charts import Section
from resources.report.queries import Unit
from resources.report.svg import axes
from resources.report.svg.charts import Level, Trace
from resources.report.views import tables

RULE = (
    "Each indicator against its limits, tan delta also against the nameplate or first readings and the sister "
    "phases, and the weighted index. A monitor must pass a limit on two readings in a row."
)
TABLES = ()
_GRADES = LEVELS[1:]
_CONDITIONS = ["oil_temp_c", "ambient_c", "load_pu"]
_JUDGED = ["delta_c_pct", "sister_tan_delta_pct", "rule_index", "risk_index", "is_warning"]
_TAN_DELTA_REFERENCES = {
    "nameplate_ratio": ("nameplate_tan_delta_pct", "nameplate"),
    "history_ratio": ("first_tan_delta_pct", "first readings"),
}
_SHARES = axes.numbers(0, 1)


def sections(unit: Unit) -> list[Section]:
    """The risk, the indicators, and the conditions of service."""
    trends = unit.trends("readings", list(INDICATORS))
    # Where a monitor gives picofarads, only the assessments hold the change of capacitance.
    trends["delta_c_pct"], sisters, *risks = unit.trends("assessments", _JUDGED).values()
    plots = {
        name: unit.plot(
            f"{title.capitalize()} ({measure})",
            [trends[name], *[sisters._replace(label="sister phases", colour="grey")] * (name == "tan_delta_pct")],
            levels=_limits(unit, name, trends[name]),
            height=100 if name in _CONDITIONS else 130,
        )
        for name, (title, measure, *_) in INDICATORS.items()
    }
    indicators = [plot for name, plot in plots.items() if name not in _CONDITIONS]
    return [
        _risk(unit, *risks),
        Section("Indicators", indicators, "As read, before any cleaning."),
        Section("Conditions", [plots[name] for name in _CONDITIONS]),
    ]


def _risk(unit: Unit, rule: Trace, risk: Trace, warned: Trace) -> Section:
    traces = [
        rule._replace(label="the rule's weighted index"),
        risk._replace(label="the model's risk index", colour="c3"),
        Trace("15-minute warning", warned.x[warned.y > 0], warned.y[warned.y > 0], "severe", "dots"),
    ]
    levels = list(map(Level.of, _GRADES, INDEX_CUTS))
    said = unit.verdict
    index, risk_index, chance = (
        format(said[name], form) if name in said else ""
        for name, form in {"rule_index": ".2f", "risk_index": ".2f", "warning_probability": ".0%"}.items()
    )
    rows = [("The rule", said.get("rule_status"), index, "")]
    if "model_status" in said:
        rows.append(("The model", said["model_status"], risk_index, chance))
    return Section(
        "Risk",
        [
            unit.plot("Index", traces, y=_SHARES, levels=levels, height=170, is_wide=True),
            tables.plain(["Newest reading", "Level", "Index", "Worse within 15 minutes"], rows, is_wide=True),
        ],
        "The limits are those of the weighted index. One indicator past its own limit also raises the status.",
    )


def _limits(unit: Unit, name: str, trend: Trace) -> list[Level]:
    """The limits in the indicator's own unit; where they hold either way, on the side to which it has moved."""
    if not len(trend.y):
        return []
    said, values = unit.verdict, unit.limits.get(name, [])
    if name == "tap_current_ma" and "tap_reference_ma" in said:
        values = [said["tap_reference_ma"] * ratio for ratio in unit.limits.get("tap_current_ratio", [])]
    elif name == "oil_pressure_kpa" and (usual := said.get("pressure_reference_kpa")) is not None:
        side = 1 if trend.y[-1] >= usual else -1
        values = [usual + side * change for change in unit.limits.get("pressure_change_kpa", [])]
    elif name == "delta_c_pct" and trend.y[-1] < 0:
        values = [-value for value in values]
    levels = list(map(Level.of, _GRADES, values))
    for ratios, (reference, title) in _TAN_DELTA_REFERENCES.items():
        if name == "tan_delta_pct" and reference in said:
            for at, ratio in enumerate(unit.limits.get(ratios, [])):
                if ratio * said[reference] < levels[at].y:
                    levels[at] = Level(f"{ratio:g} x {title}", ratio * said[reference], _GRADES[at])
    return levels
