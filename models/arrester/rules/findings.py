"""The findings that each kind of evidence can give, worst first. Their texts are templates over a row's columns."""

from typing import NamedTuple

import pandas as pd

from models.arrester.limits import ArresterLimits
from models.assessment.status import Status, is_confirmed

_CURRENT = "Resistive current {resistive_current_ma:.3f} mA"
_TOTAL = "Total current {total_current_ma:.3f} mA"


class Finding(NamedTuple):
    """The rows to which a finding applies, its status, and the template of its reason."""

    applies: pd.Series
    status: Status
    template: str


def broken_limits(rows: pd.DataFrame, limits: ArresterLimits) -> list[list[Finding]]:
    """For each kind of evidence, the findings of a broken limit; and last, those of an untrustworthy reading."""
    pulse = "UHF pulse of {uhf_pulse_v:.2g} V against noise of {uhf_noise_v:.1g} V"
    is_named = (rows["model_confidence"] >= limits.model_confidence) & rows["section_model"].gt(0).fillna(False)
    named = "The model finds section {section_model} degraded ({model_confidence:.0%})."
    return [
        sorted([*_growth(rows, limits), *_level(rows, limits)], key=lambda finding: -finding.status),
        _total_growth(rows, limits),
        _warmth(rows, limits),
        [
            Finding(rows["uhf_finding"] == "discharge", Status.ATTENTION, f"Discharge: {pulse}, at both sensors."),
            Finding(rows["uhf_finding"] == "unconfirmed", Status.UNKNOWN, f"A {pulse} needs a second sensor."),
        ],
        [Finding(rows["is_energized"] & is_named.astype(bool), Status.ATTENTION, named)],
        [
            Finding(rows["defect"].notna(), Status.UNKNOWN, "Not trusted: {defect}."),
            Finding(~rows["is_energized"], Status.UNKNOWN, "De-energized, so not scored."),
        ],
    ]


def all_clear(rows: pd.DataFrame, limits: ArresterLimits) -> list[list[Finding]]:
    """The findings for rows that break no limit: what was within its limits, or that nothing could be assessed."""
    has_resistive, has_peers = rows["resistive_current_ma"].notna(), rows["excess_k"].notna()
    level = f"{_CURRENT}, under {limits.watch_ma:g} mA"
    grown = f"{level}; {{resistive_growth_pct:+z.0f}}% from its first value (limit {limits.growth_attention_pct:g}%)."
    total = f"{_TOTAL}, {{total_growth_pct:+z.0f}}% from its first value"
    bound = "Resistive current is below {resistive_current_ma:g} mA."
    return [
        [
            Finding(rows["resistive_growth_pct"].notna(), Status.NORMAL, grown),
            Finding(has_resistive & rows["is_bound"], Status.NORMAL, bound),
            Finding(has_resistive, Status.NORMAL, f"{level}; no earlier value."),
            Finding(rows["total_growth_pct"].notna(), Status.NORMAL, f"{total}; no resistive current."),
            Finding(~has_peers, Status.UNKNOWN, "No resistive current, and no earlier value or peer to compare with."),
        ],
        [
            Finding(has_peers, Status.NORMAL, f"No section is {limits.excess_attention_k:g} K over its peers."),
            Finding(rows["sections"] > 0, Status.NORMAL, "To compare temperatures, give like arresters one `group`."),
        ],
    ]


def _is_confirmed(is_past: pd.Series, values: pd.Series, rows: pd.DataFrame) -> pd.Series:
    """Whether a reading past a limit counts: a survey's at once, a monitor's if the one before was past it too."""
    measured = values.notna()
    twice = is_confirmed(is_past[measured], rows["equipment_id"][measured]).reindex(rows.index, fill_value=False)
    return is_past & (twice | ~rows["is_monitor"])


def _growth(rows: pd.DataFrame, limits: ArresterLimits) -> list[Finding]:
    growth, severe, attention = rows["resistive_growth_pct"], limits.growth_severe_pct, limits.growth_attention_pct
    grown = _CURRENT + " is up {resistive_growth_pct:.0f}% from its first value of {baseline_resistive_ma:.3f} mA"
    return [
        Finding(_is_confirmed(growth >= severe, growth, rows), Status.SEVERE, f"{grown} (limit {severe:g}%)."),
        Finding(growth >= severe, Status.ATTENTION, f"{grown} (limit {severe:g}%), to be confirmed."),
        Finding(growth >= attention, Status.ATTENTION, f"{grown} (limit {attention:g}%)."),
    ]


def _level(rows: pd.DataFrame, limits: ArresterLimits) -> list[Finding]:
    stated, replace, watch = rows["resistive_current_ma"], limits.replace_ma, limits.watch_ma
    current = stated.mask(rows["is_bound"])
    open_bound = f"A resistive current below {{resistive_current_ma:g}} mA may be past the watch level of {watch:g} mA."
    past = f"{_CURRENT} is past the limit of {replace:g} mA"
    over_sisters = (
        f"{_CURRENT} against its sisters' {{sister_resistive_ma:.3f}} mA (limit {limits.sister_ratio:g} times)."
    )
    return [
        Finding(_is_confirmed(current > replace, current, rows), Status.ABNORMAL, f"{past}."),
        Finding(current > replace, Status.ATTENTION, f"{past}, to be confirmed."),
        Finding(current >= watch, Status.ATTENTION, f"{_CURRENT} has reached the watch level of {watch:g} mA."),
        Finding(current >= limits.sister_ratio * rows["sister_resistive_ma"], Status.ATTENTION, over_sisters),
        Finding(rows["is_bound"] & (stated > watch), Status.UNKNOWN, open_bound),
    ]


def _total_growth(rows: pd.DataFrame, limits: ArresterLimits) -> list[Finding]:
    growth = rows["total_growth_pct"]
    abnormal, attention = limits.total_growth_abnormal_pct, limits.total_growth_attention_pct
    grown = _TOTAL + " is up {total_growth_pct:.0f}% from its first value of {baseline_total_ma:.3f} mA"
    return [
        Finding(_is_confirmed(growth >= abnormal, growth, rows), Status.ABNORMAL, f"{grown} (limit {abnormal:g}%)."),
        Finding(growth >= attention, Status.ATTENTION, f"{grown} (limit {attention:g}%)."),
    ]


def _warmth(rows: pd.DataFrame, limits: ArresterLimits) -> list[Finding]:
    excess, abnormal, attention = rows["excess_k"], limits.excess_abnormal_k, limits.excess_attention_k
    levels = [
        (_is_confirmed(excess >= abnormal, excess, rows), Status.ABNORMAL, abnormal),
        (excess >= attention, Status.ATTENTION, attention),
    ]
    templates = [
        (rows["section_rule"].notna(), "Section {section_rule} is {excess_k:.1f} K warmer than on its peers"),
        (rows["section_rule"].isna(), "Every section is warmer than on its peers, by up to {excess_k:.1f} K"),
    ]
    return [
        Finding(is_past & is_placed, status, f"{template} (limit {limit:g} K).")
        for is_past, status, limit in levels
        for is_placed, template in templates
    ]
