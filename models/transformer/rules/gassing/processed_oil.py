"""Processing the oil removes a fault's gas but not its cause, so the unit stays at `attention` for a while."""

import numpy as np
import pandas as pd

from models import runs
from models.assessment.rules import Grade, Kind, Rule
from models.assessment.sentences import format_dates, take_text
from models.assessment.status import Status
from models.transformer.faults import MEANINGS, STATES, N
from models.transformer.gases import NAMES
from models.transformer.rules.gassing.key_gases import KeyGasStatus
from models.transformer.rules.samples import Samples

_SENTENCE = "{fault} on {date}, with {gas} at {value} ppm, before {work}. Clean oil mends no fault."
_ACTION = "Sample every three months, to see whether the gas returns."


def fault_rules(samples: Samples, key: KeyGasStatus, fault: pd.Series) -> tuple[list[Rule], pd.Series]:
    """The rules on a fault from before a processing; and that fault at each reading, however long ago it was.

    Args:
        fault: The diagnosis of each reading.
    """
    before = runs.previous_where(samples.is_sample, samples.life)
    was_faulty = samples.is_sample & (before >= 0) & (key.status[before] >= Status.ABNORMAL)
    is_logged = samples.processed > samples.processed[before]
    start = runs.last_where(was_faulty & (is_logged | _has_gone(samples, key, before)), samples.life)
    # A monitor's first reading after the work may lie beyond the look back, but the day of the work is always known.
    began = np.where(samples.is_monitor, samples.processed, samples.days)[start]
    is_watched = (start >= 0) & (samples.days - began <= samples.limits.watch_days)
    last_faulty = before[start]
    source = np.where(start >= 0, key.basis[last_faulty], -1)

    earlier = pd.Series(fault.array.take(source, allow_fill=True))
    codes = pd.Categorical(earlier, STATES).codes
    named = [f"{meaning[0].upper()}{meaning[1:]} ({state})" for state, meaning in MEANINGS.items()]
    work_day = np.where(is_watched & is_logged[start], samples.processed[start], np.nan)
    details = {
        "fault": take_text(["Abnormal gas", *named[1:]], np.maximum(codes, N)),
        "gas": take_text(list(NAMES.values()), key.gas[last_faulty]),
        "date": format_dates(np.where(is_watched, samples.local_days[source], np.nan)),
        "work": ("the work of " + format_dates(work_day)).fillna("the gas dropped as after oil processing"),
    }
    typical = samples.tables.typical[source, key.gas[last_faulty]]
    rule = Rule(
        "processed_fault",
        Kind.GASES,
        np.where(samples.is_sample, np.where(is_watched, key.value[last_faulty], 0), np.nan),
        "ppm",
        [Grade(Status.ATTENTION, typical, _SENTENCE, _ACTION, is_watched, is_held=False)],
        needs_two=False,
        details=details,
        source=np.where(is_watched, source, np.arange(len(source))),
    )
    return samples.by_kind(rule), earlier


def _has_gone(samples: Samples, key: KeyGasStatus, before: np.ndarray) -> np.ndarray:
    """Whether a gas that two samples found has been missing from two more: a processing that nobody logged."""
    was_confirmed = (before >= 0) & (key.own_status[before] > Status.NORMAL)
    source = key.basis[before]
    return np.asarray((key.status == Status.NORMAL) & (source != before) & was_confirmed[source] & ~samples.is_monitor)
