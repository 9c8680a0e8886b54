"""Surge arresters: the leakage current against the unit's own first values, and each section against its peers."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from models.arrester.features.discharges import OVER_NOISE
from resources.report import formatting
from resources.report.family_charts import Section
from resources.report.queries import EquipmentView, newest_rows_clause
from resources.report.svg import axes, charts
from resources.report.svg.axes import Axis
from resources.report.svg.charts import Level, Trace
from resources.report.views import tables

RULE = "Leakage currents against their limits, the unit's first values and its sisters; temperatures against peers."
TABLES = ("cleaned",)
_PULSE = f"""
    SELECT equipment_id, time, uhf_rate_hz, uhf_noise_v, COLUMNS('uhf_._wave_v') FROM readings JOIN (
        SELECT campaign, equipment_id, source_file, source_row, uhf_noise_v FROM cleaned WHERE uhf_pulse_v > 0
    ) USING (campaign, equipment_id, source_file, source_row) {newest_rows_clause(1)}
"""
_BEFORE_NS, _AFTER_NS, _MAX_POINTS = 50, 150, 2000
_CURRENTS = ["resistive_current_ma", "total_current_ma", "sister_resistive_ma", "third_harmonic_ma"]


def sections(unit: EquipmentView) -> list[Section]:
    """The currents, then the sections and the UHF pulse at the newest acquisition that has them."""
    return [_currents(unit), _profile(unit), _pulse(unit)]


def _currents(unit: EquipmentView) -> Section:
    resistive, total, sisters, third = unit.trends("assessments", _CURRENTS).values()
    traces = [sisters._replace(label="its sister phases", colour="grey"), resistive._replace(label="this arrester")]
    levels = unit.levels(watch_ma="attention", replace_ma="abnormal")
    levels += _growth_levels(
        unit, "baseline_resistive_ma", growth_attention_pct="attention", growth_severe_pct="severe"
    )
    of_total = _growth_levels(
        unit, "baseline_total_ma", total_growth_attention_pct="attention", total_growth_abnormal_pct="abnormal"
    )
    plot = partial(unit.plot, from_zero=True, is_wide=True)
    return Section(
        "Leakage current",
        [
            plot("Resistive current (mA)", traces, levels=levels, height=220),
            plot("Third harmonic (mA)", [third], height=140),
            plot("Total current (mA)", [total], levels=of_total, height=140),
        ],
        "The lines of growth are drawn before the allowances for temperature, voltage, sisters and scatter.",
    )


def _growth_levels(unit: EquipmentView, baseline: str, **statuses: str) -> list[Level]:
    if (first := unit.verdict.get(baseline)) is None:
        return []
    grown = [
        Level(f"{status}: +{pct:g}%", first * (1 + pct / 100), status) for _, pct, status in unit.levels(**statuses)
    ]
    return [Level(f"first values {first:.3g}", first, "grey"), *grown]


def _profile(unit: EquipmentView) -> Section:
    names = [name for name in unit.tables.columns("assessments") if re.fullmatch(r"section_\d+_(c|excess_k)", name)]
    query = f"""
        SELECT equipment_id, time, section_rule::DOUBLE AS by_rule, section_model::DOUBLE AS by_model, model_confidence,
            {", ".join(names)}
        FROM assessments WHERE coalesce({", ".join(names)}) IS NOT NULL {newest_rows_clause(1)}
    """
    found = unit.rows("assessments", ["section_rule", "section_model", "model_confidence"], query) if names else {}
    if not (latest := {name: values[0] for name, values in found.items()}):
        return Section("", [])
    numbers = sorted({int(name.split("_")[1]) for name in names if np.isfinite(latest[name])})
    axis = Axis(0.5, numbers[-1] + 0.5, [(number, str(number)) for number in numbers], "section")

    def across(measure: str) -> list[Trace]:
        values = [latest.get(f"section_{number}_{measure}", np.nan) for number in numbers]
        return [Trace("", np.array(numbers), np.array(values))]

    levels = unit.levels(excess_attention_k="attention", excess_abnormal_k="abnormal")
    methods = {
        "by_rule": ("Temperature against peers", ""),
        "by_model": ("The model", f"{latest['model_confidence']:.0%}"),
    }
    rows = [
        (method, f"{latest[name]:.0f}" if latest[name] else "none", confidence)
        for name, (method, confidence) in methods.items()
        if np.isfinite(latest[name])
    ]
    return Section(
        "Sections",
        [
            charts.plot("Warmer than its peers by (K)", across("excess_k"), x=axis, levels=levels, from_zero=True),
            charts.plot("Surface temperature (°C)", across("c"), x=axis),
            tables.from_rows(["Method", "Degraded section", "Probability"], rows),
        ],
        f"The newest temperatures: {formatting.moment(latest['time'], unit.zone)}.",
    )


def _pulse(unit: EquipmentView) -> Section:
    found = "uhf_pulse_v" in unit.tables.columns("cleaned") and unit.rows("readings", ["uhf_1_wave_v"], _PULSE)
    if not found:
        return Section("", [])
    records = [found.get(f"uhf_{sensor}_wave_v", [None])[0] for sensor in (1, 2)]
    waves = [record - np.median(record) for record in records if record is not None]
    time_ns = (np.arange(len(waves[0])) - np.abs(waves[0]).argmax()) * 1e9 / found["uhf_rate_hz"][0]
    shown = np.flatnonzero((time_ns >= -_BEFORE_NS) & (time_ns <= _AFTER_NS))
    shown = shown[:: len(shown) // _MAX_POINTS + 1]
    traces = [Trace(f"sensor {at + 1}", time_ns[shown], wave[shown], f"c{at}") for at, wave in enumerate(waves)]
    threshold_v = OVER_NOISE * found["uhf_noise_v"][0] / 2
    levels = [Level(f"{OVER_NOISE:g} x noise", threshold_v, "attention"), Level("", -threshold_v, "attention")]
    x = replace(axes.numbers(-_BEFORE_NS, _AFTER_NS), title="ns from the peak at sensor 1")
    y = charts.fit_y_axis([np.array([trace.y.min(), trace.y.max()]) for trace in traces])
    return Section(
        "Discharges",
        [charts.plot("UHF pulse (V)", traces, x=x, y=y, levels=levels, height=180, is_wide=True)],
        f"The largest pulse of {formatting.moment(found['time'][0], unit.zone)}. It is a discharge if it reaches both "
        "sensors, with the lag that their distances demand.",
    )
