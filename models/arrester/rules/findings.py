"""The findings that an arrester can have, as rules for the evaluator."""

from dataclasses import replace

import numpy as np
import pandas as pd

from models.arrester.limits import ArresterLimits
from models.arrester.rules import growth
from models.assessment import sentences
from models.assessment.rules import Grade, Kind, Rule
from models.assessment.status import Status

_ACTIONS = {
    Status.UNKNOWN: "Measure the resistive current with the arrester energized and a voltage reference.",
    Status.ATTENTION: "Measure again in dry weather, take a thermogram, and shorten the survey interval.",
    Status.ABNORMAL: "Plan an outage for a DC reference-voltage test of each section; have a spare ready.",
    Status.SEVERE: "Take the arrester out of service and test it.",
}
# Each section has a rule, measured or not, so that findings have one order whichever readings are at hand.
_SECTIONS = range(1, 9)
_ENDED_BY = ("replacement", "repair", "sensor_change")
_CURRENTS = {
    "resistive": ("resistive_current_ma", "Resistive current"),
    "third_harmonic": ("third_harmonic_ma", "Third harmonic"),
    "total": ("total_current_ma", "Total current"),
}
UNMEASURED = Grade(
    Status.UNKNOWN,
    None,
    "No resistive current, and no earlier value or peer to compare with.",
    _ACTIONS[Status.UNKNOWN],
)


def rules(rows: pd.DataFrame, limits: ArresterLimits) -> list[Rule]:
    """Each rule twice: for the readings of surveys, and for those of monitors.

    Args:
        rows: From `peers.compare_to_peers`, with the network's `section_model` and `model_confidence`.
    """
    third = {
        Status.ABNORMAL: limits.harmonic_growth_abnormal_pct,
        Status.ATTENTION: limits.harmonic_growth_attention_pct,
    }
    total = {Status.ABNORMAL: limits.total_growth_abnormal_pct, Status.ATTENTION: limits.total_growth_attention_pct}
    resistive = {Status.SEVERE: limits.growth_severe_pct, Status.ATTENTION: limits.growth_attention_pct}
    stated = [
        _growth(rows, "resistive", resistive, limits),
        _level(rows, "resistive", limits),
        _over_sisters(rows, limits),
        _growth(rows, "third_harmonic", third, limits),
        _level(rows, "third_harmonic", limits),
        _growth(rows, "total", total, limits),
        *(_warmth(rows, number, limits) for number in _SECTIONS),
        *_discharges(rows),
        _model(rows, limits),
        *_doubts(rows, limits),
    ]
    is_monitor = rows["is_monitor"].to_numpy()
    return [
        replace(rule, kind=kind, value=np.where(is_of_kind, rule.value, np.nan), ended_by=_ENDED_BY)
        for rule in stated
        for kind, is_of_kind in ((Kind.SURVEY, ~is_monitor), (Kind.MONITOR, is_monitor))
    ]


def all_clear(rows: pd.DataFrame, limits: ArresterLimits) -> pd.Series:
    """For each of these rows, which break no limit, what it measured; empty if it measured nothing."""
    level, grown = f"under {limits.watch_ma:g} mA", "% from its first value"
    is_past = rows["resistive_growth_pct"] >= limits.growth_attention_pct
    is_shared = rows["resistive_shared_pct"] >= limits.growth_attention_pct / 2
    why = np.select([is_past & is_shared, is_past], [", as on its sisters", ", within a meter's scatter"], "")
    resistive = "Resistive current {resistive_current_ma:.3f} mA"
    is_warm = rows["resistive_current_ma"] >= limits.watch_ma
    currents = [
        (rows["is_bound"], "Resistive current is below {resistive_current_ma} mA."),
        (is_warm, f"{resistive} at {{ambient_c:.0f}} °C, which is {level} at 20 °C."),
        (rows["resistive_growth_pct"].notna(), f"{resistive}, {level}; {{resistive_growth_pct:+.0f}}{grown}{{why}}."),
        (rows["resistive_current_ma"].notna(), f"{resistive}, {level}; no earlier value."),
        (rows["third_harmonic_ma"].notna(), "Third harmonic {third_harmonic_ma:.3f} mA, within its limits."),
        (
            rows["total_growth_pct"].notna(),
            f"Total current {{total_current_ma:.3f}} mA, {{total_growth_pct:+.0f}}{grown}.",
        ),
    ]
    sections = [
        (rows["excess_k"].notna(), f"No section is {limits.excess_attention_k:g} K over its peers."),
        (rows["sections"] > 0, "To compare temperatures, give like arresters one group."),
    ]
    fields = dict(rows.assign(why=why).items())
    return (_first_sentence(currents, fields) + " " + _first_sentence(sections, fields)).str.strip()


def _first_sentence(choices: list[tuple[pd.Series, str]], fields: dict[str, pd.Series]) -> pd.Series:
    """For each row, the first of these templates whose condition holds, filled in."""
    chosen = np.select([applies for applies, _ in choices], range(len(choices)), -1)
    text = pd.Series("", choices[0][0].index, dtype="str")
    for number in np.unique(chosen[chosen >= 0]):
        positions = np.flatnonzero(chosen == number)
        text.iloc[positions] = pd.array(sentences.fill(choices[number][1], fields, positions), dtype="str")
    return text


def _grade(status: Status, limit: pd.Series | float | None, sentence: str, applies: pd.Series | None = None) -> Grade:
    """A grade with its status's action. Limits are rounded, so that 0.15 is one and a half times 0.1."""
    rounded = None if limit is None else np.round(np.asarray(limit, dtype=float), 6)
    return Grade(status, rounded, sentence, _ACTIONS[status], True if applies is None else applies.to_numpy(bool))


def _current_rule(rows: pd.DataFrame, current: str, finding: str, grades: list[Grade], **details: object) -> Rule:
    """A rule on a current, wherever it has a limit. A bound such as `<1` is a measurement only under that limit."""
    column, words = _CURRENTS[current]
    is_measured = rows["is_energized"] & ~np.isnan(np.asarray(grades[-1].limit))
    if current == "resistive":
        is_measured &= ~rows["is_bound"] | (rows[column] < grades[-1].limit)
        words_by_row = np.select([rows["is_lower_bound"], rows["corrected_resistive_ma"].notna()], [0, 1], 2)
        details["current"] = sentences.take_text([f"{words} over", f"Corrected {words.lower()}", words], words_by_row)
    return Rule(
        f"{current}_{finding}",
        Kind.SURVEY,
        rows[column].where(is_measured).to_numpy(),
        "mA",
        grades,
        quantity=column,
        is_inclusive=True,
        vouches=True,
        details={"current": words} | details,
    )


def _scatter_ma(rows: pd.DataFrame, current: str, limits: ArresterLimits) -> pd.Series:
    """How far two readings of an unchanged current may differ. An error of angle adds to the resistive one."""
    by_angle = np.sqrt(2) * np.sin(np.radians(limits.scatter_deg)) * rows["total_current_ma"] * (current == "resistive")
    return np.fmax(by_angle, limits.scatter_ma)


def _growth(rows: pd.DataFrame, current: str, steps_pct: dict[Status, float], limits: ArresterLimits) -> Rule:
    """A current against its first value, as that would read today. A worse status needs twice the meter's scatter."""
    value, first = rows[_CURRENTS[current][0]], rows[f"baseline_{current}_ma"]
    grown, shared = rows[f"{current}_growth_pct"], rows.get(f"{current}_shared_pct", 0)
    first_today = (value / (1 + grown / 100)).fillna(first)
    expected, scatter = first_today * (1 + shared / 100), _scatter_ma(rows, current, limits)
    sentence = "{current} {value:.3f} mA is up {grown:.0f}% from its first value of {first:.3f} mA{basis}"
    grades = [
        _grade(
            status,
            np.maximum(expected * (1 + pct / 100), expected + scatter * (1 + (status > Status.ATTENTION))),
            sentence + " (limit {limit:.3f} mA).",
        )
        for status, pct in steps_pct.items()
    ]
    is_allowed_for = ((first_today / first - 1).abs() > 0.01).to_numpy()
    basis = sentences.take_text(["", ", allowing for temperature and voltage"], is_allowed_for)
    return _current_rule(rows, current, "growth", grades, grown=grown, first=first, basis=basis)


def _level(rows: pd.DataFrame, current: str, limits: ArresterLimits) -> Rule:
    """A current against fixed limits, which rise with a temperature over 20 °C unless the meter has allowed for it.

    The third harmonic is a part of the resistive current, so it is held to the same limits.
    """
    warmth = growth.temperature_factor(rows["ambient_c"]).clip(lower=1)
    if current == "resistive":
        warmth = warmth.mask(rows["corrected_resistive_ma"].notna(), 1)
    replace_ma = limits.replace_ma * warmth
    past = "{current} {value:.3f} mA is past the limit of {limit} mA{when}."
    watched = "{current} {value:.3f} mA has reached the watch level of {limit} mA{when}."
    grades = [_grade(Status.ABNORMAL, replace_ma, past), _grade(Status.ATTENTION, limits.watch_ma * warmth, watched)]
    when = (" for " + sentences.format_numbers(rows["ambient_c"].to_numpy(), ".0f") + " °C").where(warmth.array > 1, "")
    return _current_rule(rows, current, "level", grades, when=when)


def _over_sisters(rows: pd.DataFrame, limits: ArresterLimits) -> Rule:
    sisters = rows["sister_resistive_ma"]
    limit = np.maximum(limits.sister_ratio * sisters, sisters + _scatter_ma(rows, "resistive", limits))
    sentence = "{current} {value:.3f} mA against its sisters' {sisters:.3f} mA (limit {limit:.3f} mA)."
    grades = [_grade(Status.ATTENTION, limit, sentence)]
    return _current_rule(rows, "resistive", "over_sisters", grades, sisters=sisters)


def _warmth(rows: pd.DataFrame, number: int, limits: ArresterLimits) -> Rule:
    """A section's temperature against that of the same section on its peers."""
    section, missing = f"section_{number}", pd.Series(np.nan, rows.index)
    celsius, excess = rows.get(f"{section}_c", missing), rows.get(f"{section}_excess_k", missing)
    sentence = "Section {number} is {excess:.1f} K warmer than on its peers: {value:.1f} °C (limit {limit:.1f} °C)."
    steps_k = {Status.ABNORMAL: limits.excess_abnormal_k, Status.ATTENTION: limits.excess_attention_k}
    return Rule(
        f"{section}_warm",
        Kind.SURVEY,
        celsius.where(excess.notna()).round(6).to_numpy(),
        "°C",
        [_grade(status, celsius - excess + step, sentence) for status, step in steps_k.items()],
        quantity=f"{section}_c",
        is_inclusive=True,
        vouches=True,
        details={"number": str(number), "excess": excess},
    )


def _discharges(rows: pd.DataFrame) -> list[Rule]:
    """A pulse at both sensors; and one at a lone sensor, which neither shows a discharge nor ends that finding."""
    found, pulse = rows["uhf_finding"], "UHF pulse of {value} V against noise of {noise} V"
    size, is_lone = rows["uhf_pulse_v"].fillna(0).where(found.notna()), found == "unconfirmed"
    discharge = _grade(Status.ATTENTION, None, f"Discharge: {pulse}, at both sensors.", found == "discharge")
    lone = _grade(Status.UNKNOWN, None, f"A {pulse} needs a second sensor.", is_lone)
    details = {"noise": rows["uhf_noise_v"]}
    return [
        Rule("discharge", Kind.SURVEY, size.mask(is_lone).to_numpy(), "V", [discharge], details=details),
        Rule("unconfirmed_pulse", Kind.SURVEY, size.to_numpy(), "V", [lone], details=details),
    ]


def _model(rows: pd.DataFrame, limits: ArresterLimits) -> Rule:
    section = rows["section_model"].astype(float)
    sure_pct = (100 * rows["model_confidence"]).mask(section == 0, 0).where(rows["is_energized"])
    sentence = "The model finds section {section} degraded ({value:.0f}%)."
    grade = replace(_grade(Status.ATTENTION, 100 * limits.model_confidence, sentence), is_held=False)
    return Rule(
        "model_section", Kind.SURVEY, sure_pct.to_numpy(), "%", [grade], is_inclusive=True, details={"section": section}
    )


def _doubts(rows: pd.DataFrame, limits: ArresterLimits) -> list[Rule]:
    """The reasons for which a reading cannot be trusted. Each stands until the next reading."""
    bound = "A resistive current below {bound} mA may be past the watch level of {watch} mA."
    doubts = {
        "record_not_trusted": (rows["defect"].notna(), "Not trusted: {defect}."),
        "de_energized": (~rows["is_energized"], "De-energized, so not scored."),
        "open_bound": (rows["is_bound"] & (rows["resistive_current_ma"] >= limits.watch_ma), bound),
    }
    details = {"defect": rows["defect"], "bound": rows["resistive_current_ma"], "watch": limits.watch_ma}
    return [
        Rule(name, Kind.SURVEY, holds.to_numpy(float), "", [_grade(Status.UNKNOWN, None, text, holds)], details=details)
        for name, (holds, text) in doubts.items()
    ]
