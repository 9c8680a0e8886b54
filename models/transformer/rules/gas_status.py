"""The gas status of each sample in the light of its transformer's history."""

import numpy as np
import pandas as pd

from models.assessment.status import Status
from models.transformer import gases, history
from models.transformer.gases import C2H2, GASES, H2, KEY_GASES, NAMES, Gases
from models.transformer.limits import TransformerLimits
from models.transformer.rules import c57104, findings

# Gas leaves a tank over years. A laboratory sample with under this share of the last one's follows a processing.
_DEGASSED_SHARE = 1 / 3


def assess_gases(
    samples: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame, limits: TransformerLimits
) -> tuple[pd.DataFrame, np.ndarray]:
    """The findings of each sample, and the gases on which to diagnose it.

    Beside the columns of `c57104`, the findings have `is_monitor`, `dga_status` (the standard's 1, 2 or 3),
    `basis` (the row whose finding stands), `before` (the last faulty row before the oil was processed, or -1)
    `processed_day`, `is_watched`, and the levels of Tables 1 and 2 as `limit1_GAS` and `limit2_GAS`.
    """
    unit, days, is_monitor = (
        history.unit_numbers(samples),
        history.days_of(samples["time"]),
        history.is_monitor(samples),
    )
    replaced, processed, new_sensor = (
        history.last_event_days(samples, events, kind) for kind in ("replacement", "oil_processing", "sensor_change")
    )
    life = history.run_numbers(unit, replaced)
    measured = gases.from_readings(samples)
    tables = c57104.tables_for(samples, _age_years(samples, equipment, days, replaced), limits)
    ppm, parts = measured.midpoint, []
    has_fallen = np.zeros(len(samples), dtype=bool)
    if len(rows := np.flatnonzero(~is_monitor)):
        run = history.run_numbers(life[rows], processed[rows])
        has_fallen[rows] = _has_fallen(ppm[rows], tables.high[rows], run)
        run = history.run_numbers(run, has_fallen[rows].cumsum())
        part_gases, part_tables = (
            Gases(*(part[rows] for part in measured)),
            c57104.LimitTables(*(part[rows] for part in tables)),
        )
        parts.append(c57104.assess_samples(part_gases, part_tables, run, days[rows], limits).set_index(rows))
    if len(rows := np.flatnonzero(is_monitor)):
        run = history.run_numbers(life[rows], processed[rows], new_sensor[rows])
        part_gases, part_tables = (
            Gases(*(part[rows] for part in measured)),
            c57104.LimitTables(*(part[rows] for part in tables)),
        )
        parts.append(c57104.assess_monitors(part_gases, part_tables, run, days[rows], limits).set_index(rows))
        ppm[rows] = history.fill_short_gaps(part_gases, run, days[rows]).midpoint
    found = pd.concat(parts).sort_index().reset_index(drop=True)
    found["dga_status"] = np.clip(found["status"], 1, 3)
    found["is_monitor"] = is_monitor
    _note_gaps(found, ppm)

    oil = history.run_numbers(life, processed, has_fallen.cumsum())
    _hold_monitor_status(found, oil, days, limits.hold_days)
    is_fresh = np.diff(oil, prepend=-1) > 0
    faulty = history.last_where((found["status"] >= Status.ABNORMAL).to_numpy(), life)
    start = history.last_where(is_fresh, oil)
    before = np.where((start > 0) & (life[start - 1] == life), faulty[start - 1], -1)
    # Only a fault that still stood when the oil was processed is in question.
    was_open = (before >= 0) & (days[start - 1] - days[before] <= limits.watch_days)
    found["before"] = np.where(was_open, found["basis"].to_numpy()[before], -1)
    found["processed_day"] = np.where(has_fallen[start], np.nan, processed)
    found["is_watched"] = was_open & (days - days[start] <= limits.watch_days)
    applied = [f"limit{number}_{gas}" for number in (1, 2) for gas in GASES]
    return found.join(pd.DataFrame(np.hstack([tables.typical, tables.high]), columns=applied)), ppm


def _age_years(samples: pd.DataFrame, equipment: pd.DataFrame, days: np.ndarray, replaced: np.ndarray) -> np.ndarray:
    if equipment.empty or "commissioned" not in equipment:
        return np.full(len(samples), np.nan)
    born = pd.Series(history.days_of(equipment["commissioned"]), index=equipment.index)
    return (days - np.maximum(samples["equipment_id"].map(born).to_numpy(dtype=float), replaced)) / 365.25


def _has_fallen(ppm: np.ndarray, high: np.ndarray, run: np.ndarray) -> np.ndarray:
    """Whether the key gases have dropped from past Table 2 as only a processing, logged or not, drops them."""
    now, before = (values[:, : len(KEY_GASES)] for values in (ppm, history.previous(ppm, run)))
    in_both = ~np.isnan(now + before)
    is_less = now.sum(axis=1, where=in_both) < _DEGASSED_SHARE * before.sum(axis=1, where=in_both)
    return is_less & (before > high[:, : len(KEY_GASES)]).any(axis=1)


def _note_gaps(found: pd.DataFrame, ppm: np.ndarray) -> None:
    """Name, in place, the key gases not measured. `normal` needs acetylene or, on a monitor, hydrogen."""
    is_absent = np.isnan(ppm[:, : len(KEY_GASES)])
    if is_absent.any():
        names = list(NAMES.values())
        lists = [", ".join(names[gas] for gas in range(5) if pattern >> gas & 1) for pattern in range(1, 32)]
        notes = ["", *(f" Not measured: {gaps}." for gaps in lists)]
        found["reason"] += findings.take_text(notes, is_absent @ (1 << np.arange(5)))
        is_blind = is_absent[:, C2H2] & (is_absent[:, H2] | ~found["is_monitor"])
        found.loc[is_blind & (found["status"] == Status.NORMAL), "status"] = Status.UNKNOWN


def _hold_monitor_status(found: pd.DataFrame, oil: np.ndarray, days: np.ndarray, hold_days: float) -> None:
    """Keep, in place, each monitor's status until no reading has reached it for `hold_days`."""
    status, basis = found["status"].to_numpy(), np.arange(len(found))
    for level in (Status.ATTENTION, Status.ABNORMAL, Status.SEVERE):
        last = history.last_where((status >= level) & ~found["is_unconfirmed"].to_numpy(), oil)
        stands = found["is_monitor"].to_numpy() & (status < level) & (last >= 0) & (days - days[last] <= hold_days)
        basis = np.where(stands, last, basis)
    found["basis"], found["status"] = basis, status[basis]
    if len(held := np.flatnonzero(basis != np.arange(len(found)))):
        then = found["reason"].array.take(basis[held])
        found.loc[held, "reason"] = ("Held from " + findings.format_dates(days[basis[held]]) + ": " + then).array
