"""The one evaluator of rules: from a family's readings and rules to its assessments and its evidence."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from models import runs
from models.assessment import evidence, sentences
from models.assessment.measurements import Measurements
from models.assessment.rules import Grade, Kind, Reach, Rule
from models.assessment.status import ASSESSMENT_COLUMNS, STATUS_NAMES, Limits, Status

NOT_MEASURED = "not_measured"
WITHIN_LIMITS = "Within all limits."
_SOURCE = ["campaign", "source_file", "source_row"]
_NOTHING_TO_JUDGE = Grade(Status.UNKNOWN, None, "Nothing that can be judged was measured.", "Take a measurement.")


class Evaluation(NamedTuple):
    """What the rules say of some readings.

    Attributes:
        assessments: A row for each reading, with its index: the worst finding that stands there, the reason that names
            them all, and as `urgency` the largest share of a limit that a value with a `sound` sentence has reached.
        evidence: The measurements on which the findings rest; see `models.assessment.evidence`.
    """

    assessments: pd.DataFrame
    evidence: pd.DataFrame


def evaluate(
    readings: pd.DataFrame,
    rules: Sequence[Rule],
    events: pd.DataFrame,
    limits: Limits,
    is_monitor: np.ndarray | bool = False,
    unmeasured: Grade = _NOTHING_TO_JUDGE,
    by_day: bool = False,
    reach: Reach | None = None,
) -> Evaluation:
    """Apply the rules to the readings.

    Args:
        readings: By equipment and time, with their source columns.
        rules: Among findings of one status, the reason names them in this order.
        events: The family's events.
        limits: The family's, for single units' own.
        is_monitor: Whether each reading comes from a continuous feed.
        unmeasured: What to say of a reading at which no rule that vouches has a value yet.
        by_day: Pick the evidence of each UTC day on its own, so that days can be stored and replaced one by one.
        reach: Bounds the look back that the assessments need.

    Example:
        >>> times = pd.to_datetime(["2026-03-01", "2026-03-14"], utc=True)
        >>> readings = pd.DataFrame({"equipment_id": "T1", "time": times, "c2h2_ppm": [80, np.nan]})
        >>> grade = Grade(Status.SEVERE, 35, "Acetylene {value} ppm, past {limit}.", "Act now.")
        >>> rule = Rule("c2h2_level", Kind.GASES, readings["c2h2_ppm"].to_numpy(), "ppm", [grade], vouches=True)
        >>> evaluate(readings, [rule], pd.DataFrame(), Limits()).assessments["reason"].tolist()
        ['Acetylene 80 ppm, past 35.', 'Acetylene 80 ppm, past 35.']
    """
    history = _History(readings, events, limits, by_day, reach)
    graded = [history.measure(rule) for rule in rules if not np.isnan(rule.value).all()]
    is_vouched = np.zeros(len(readings), dtype=bool)
    for measurements in graded:
        if measurements.rule.vouches:
            is_vouched |= measurements.newest >= 0
    if not is_vouched.all():
        kind = next((rule.kind for rule in rules if rule.vouches), Kind.SURVEY)
        grade = replace(unmeasured, applies=~is_vouched)
        graded.append(history.measure(Rule(NOT_MEASURED, kind, np.zeros(len(readings)), "", [grade])))

    columns = _verdict_columns(graded, len(readings)).set_axis(readings.index)
    assessments = readings.reindex(columns=ASSESSMENT_COLUMNS).assign(**columns, is_monitor=is_monitor)
    return Evaluation(assessments, history.evidence(graded, [rule.finding for rule in rules]))


class _History:
    """The readings in runs, which the events that end a finding cut apart."""

    def __init__(
        self, readings: pd.DataFrame, events: pd.DataFrame, limits: Limits, by_day: bool, reach: Reach | None
    ) -> None:
        self._readings, self._limits, self._by_day, self._reach = readings, limits, by_day, reach
        self._events = events.reindex(columns=["equipment_id", "time", "event", "finding"])
        self._unit, self._days = runs.unit_numbers(readings), runs.days_of(readings["time"])
        self._eras: dict[tuple[int, ...], tuple[np.ndarray, np.ndarray]] = {}

    def measure(self, rule: Rule) -> Measurements:
        own: dict[Status, dict[str, float]] = {}
        for unit, findings in self._limits.units.items():
            for status, limit in findings.get(rule.finding, {}).items():
                own.setdefault(Status[status.upper()], {})[unit] = limit
        ids = self._readings["equipment_id"]
        by_reading = {status: ids.map(limits).to_numpy(dtype=float) for status, limits in own.items()}
        return Measurements(rule, self._era(rule)[1], by_reading, self._carries if self._reach else None)

    def evidence(self, graded: list[Measurements], order: list[str]) -> pd.DataFrame:
        if not graded:
            return evidence.no_evidence()
        priority = [*order, NOT_MEASURED].index
        columns = [self._evidence_columns(each).assign(priority=priority(each.rule.finding)) for each in graded]
        table = pd.concat(columns, ignore_index=True)
        rows = table.pop("row").to_numpy()
        identity = self._readings.reindex(columns=["equipment_id", "time", "utc_offset_min"]).iloc[rows]
        table = table.join(identity.reset_index(drop=True)).join(self._sources(table, graded))
        return table[list(evidence.EVIDENCE_TYPES)].astype(evidence.EVIDENCE_TYPES)

    def _carries(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        """Whether a measurement at each `earlier` reading reaches the `later` one."""
        assert self._reach
        return (later - earlier <= self._reach.rows) | (self._days[later] - self._days[earlier] <= self._reach.days)

    def _era(self, rule: Rule) -> tuple[np.ndarray, np.ndarray]:
        """For each reading, the day of the last event that ended the finding, and the number of its run."""
        events = self._events
        is_ending = events["event"].isin(rule.ended_by) & (
            events["finding"].isna() | events["finding"].eq(rule.finding)
        )
        key = tuple(np.flatnonzero(is_ending).tolist())
        if key not in self._eras:
            day = runs.last_event_days(self._readings, events[is_ending], *rule.ended_by)
            day[np.isnan(self._days)] = np.inf
            self._eras[key] = day, runs.run_numbers(self._unit, day)
        return self._eras[key]

    def _evidence_columns(self, measurements: Measurements) -> pd.DataFrame:
        rule, is_held = measurements.rule, measurements.is_held
        size = -measurements.value if rule.is_floor else measurements.value
        days, is_sample = self._days[measurements.rows], np.full(len(size), rule.kind is not Kind.MONITOR)
        series = runs.run_numbers(measurements.run, np.floor(np.nan_to_num(days))) if self._by_day else measurements.run
        kept = evidence.landmarks(series, days, measurements.status, size, is_held, is_sample)
        if not rule.vouches:  # An undated case ends no finding, so its sound values need not be kept.
            kept = kept[(measurements.status[kept] != Status.NORMAL) | ~np.isnan(days[kept])]
        rows, status = measurements.rows[kept], measurements.status[kept]
        is_found = status != Status.NORMAL
        text = measurements.texts(kept[is_found])
        return pd.DataFrame(
            {
                "row": rows,
                "source": rows if rule.source is None else rule.source[rows],
                "status": sentences.take_text(STATUS_NAMES, status),
                "value": measurements.value[kept] if rule.finding != NOT_MEASURED else np.nan,
                "limit": measurements.limits(kept),
                "sentence": pd.array(text, dtype="str").take(
                    np.where(is_found, is_found.cumsum() - 1, -1), allow_fill=True
                ),
                "note": measurements.notes(kept),
                "action": measurements.actions(kept),
                "is_held": is_held[kept],
                "era_day": self._era(rule)[0][rows],
                **{name: getattr(rule, name) for name in ("finding", "unit", "is_floor", "vouches")},
                "kind": rule.kind.value,
                "quantity": pd.Series(rule.quantity, range(len(kept)), dtype="str"),
                "ended_by": " ".join(rule.ended_by),
            }
        )

    def _sources(self, table: pd.DataFrame, graded: list[Measurements]) -> pd.DataFrame:
        """The row that holds each value. In a reading that was joined from several, each quantity may have its own."""
        rows = self._readings.filter(regex="^(campaign|source_)").iloc[table["source"]].reset_index(drop=True)
        sources = rows.reindex(columns=[*_SOURCE, "source_rows"])
        for rule in (measurements.rule for measurements in graded):
            for name, quantity in product(_SOURCE, (rule.quantity, *rule.derived_from)):
                if (own := rows.get(f"{name}_of_{quantity}")) is not None:
                    is_rule = table["finding"].eq(rule.finding) & table["kind"].eq(rule.kind.value)
                    sources[name] = sources[name].mask(is_rule & own.notna(), own)
        return sources


def _verdict_columns(graded: list[Measurements], count: int) -> pd.DataFrame:
    """For each reading its status, reason, action and urgency, from the measurements that stand there."""
    nearest, urgency = np.full(count, -1), np.full(count, np.nan)
    cited, is_found = [], np.zeros(count, dtype=bool)
    for index, measurements in enumerate(graded):
        if measurements.status.any():
            rows = np.flatnonzero(np.append(measurements.status, 0)[measurements.newest])
            cited.append((measurements, rows))
            is_found[rows] = True
        if measurements.rule.sound:
            share = np.append(measurements.share, np.nan)[measurements.newest]
            nearest[(share > urgency) | ((nearest < 0) & (measurements.newest >= 0))] = index
            urgency = np.fmax(urgency, share)
    nearest[is_found] = -1
    cited += [(each, np.flatnonzero(nearest == index)) for index, each in enumerate(graded) if each.rule.sound]
    return _cite(cited, count).assign(urgency=urgency)


def _cite(cited: list[tuple[Measurements, np.ndarray]], count: int) -> pd.DataFrame:
    """The status, reason and action of each reading, from the rules that are cited at some of them."""
    rows, status = [np.arange(0)], [np.zeros(0, dtype=np.int8)]
    texts, actions, notes = ([sentences.to_arrow([])] for _ in range(3))
    for measurements, where in cited:
        chosen = measurements.newest[where]
        rows.append(where)
        status.append(measurements.status[chosen])
        texts.append(measurements.texts(chosen))
        actions.append(sentences.to_arrow(measurements.actions(chosen)))
        notes.append(sentences.to_arrow(measurements.notes(chosen)))
    text, action, note = map(pa.concat_arrays, (texts, actions, notes))
    return summarize(np.concatenate(rows), np.concatenate(status), text, action, note, count)


def summarize(
    rows: np.ndarray, status: np.ndarray, texts: pa.Array, actions: pa.Array, notes: pa.Array, count: int
) -> pd.DataFrame:
    """The `status`, `reason` and `action` of `count` verdicts, from their findings.

    The status and the action are the worst finding's. The reason names every finding, worst first, and ends with the
    note of the worst that has one.

    Args:
        rows: The verdict to which each finding belongs. The other arguments also have an item for each finding.
    """
    order = np.argsort(rows * len(Status) - status, kind="stable")
    with_note = order[pc.binary_length(notes).to_numpy()[order] > 0]
    worst, noted = np.full(count, -1), np.full(count, -1)
    worst[rows[order[::-1]]], noted[rows[with_note[::-1]]] = order[::-1], with_note[::-1]
    reason = sentences.join_by_row(texts.take(order), rows[order], count).where(worst >= 0, WITHIN_LIMITS)
    if len(with_note):
        reason = (reason + " " + pd.array(notes, dtype="str").take(noted, allow_fill=True)).fillna(reason)
    return pd.DataFrame(
        {
            "status": sentences.take_text(STATUS_NAMES, np.append(status, Status.NORMAL)[worst]),
            "reason": reason,
            "action": pd.array(actions, dtype="str").take(worst, allow_fill=True, fill_value="None."),
        }
    )
