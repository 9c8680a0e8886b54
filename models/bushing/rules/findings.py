"""What the rule finds at each reading, judged on the values as read so that cleaning cannot hide a fault."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.bushing.features.monitor import LEAST_TAN_DELTA_PCT, SOUND_TAN_DELTA_PCT, Monitor
from models.bushing.features.sensor_health import Channel
from models.bushing.indicators import CORE, ELECTRICAL
from models.bushing.rules import weighted_index

_SISTER_AGE_S = 48 * 3600
SILENT, FROZEN, IMPLAUSIBLE = 1, 2, 3


class Findings(NamedTuple):
    """Each array has a row for each reading.

    Attributes:
        values: Each indicator's latest reading, and the references that it is judged against.
        latest: The measures of those readings, shaped (row, measure).
        confirmed: The lesser of each measure's last two readings: what has been seen twice running.
        faults: For each core indicator, 0 or why its sensor is dead: `SILENT`, `FROZEN` or `IMPLAUSIBLE`.
        is_suspect: Some sensor's latest reading is wild.
    """

    values: dict[str, np.ndarray]
    latest: np.ndarray
    confirmed: np.ndarray
    faults: np.ndarray
    is_suspect: np.ndarray


def examine(monitor: Monitor) -> Findings:
    """Follow every sensor that has a limit. A dead one's last reading still counts against the bushing."""
    followed = {name: monitor.channel(name) for name in [*CORE, "c2h2_ppm"]}
    for name in ELECTRICAL:
        followed[name].value[~monitor.is_energized] = np.nan
    faults = np.column_stack([_fault(monitor, name, followed[name]) for name in CORE])
    tan_delta, rated = followed["tan_delta_pct"], monitor.nameplate("tan_delta_pct")
    is_sound = (faults[:, CORE.index("tan_delta_pct")] == 0) & ~tan_delta.is_suspect
    references = {
        "tap_reference_ma": monitor.tap_reference_ma,
        "pressure_reference_kpa": monitor.pressure_reference_kpa,
        "nameplate_tan_delta_pct": rated,
        "first_tan_delta_pct": monitor.first_tan_delta_pct,
        "sister_tan_delta_pct": _sisters(monitor, np.where(is_sound, tan_delta.value, np.nan), rated),
    }
    values = {name: channel.value for name, channel in followed.items()}
    latest = weighted_index.measures(values | references)
    before = weighted_index.measures({name: channel.before for name, channel in followed.items()} | references)
    is_suspect = np.any([channel.is_suspect for channel in followed.values()], axis=0)
    return Findings(values | references, latest, np.minimum(latest, before, out=before), faults, is_suspect)


def _fault(monitor: Monitor, name: str, channel: Channel) -> np.ndarray:
    """A sensor is owed where the file has its column or the bushing has had its readings."""
    texts = [f"{name}_text", "capacitance_pf_text"] if name == "delta_c_pct" else [f"{name}_text"]
    has_text = monitor.readings.filter(texts).notna().any(axis=1).to_numpy()
    has_spoken = has_text | ~np.isnan(monitor.values(name))
    is_silent = channel.is_silent
    if name in ELECTRICAL and has_text.any():  # Nothing but words such as "Bad Input": no need to wait for more.
        is_silent = is_silent | (has_text & np.isnan([monitor.values(each) for each in ELECTRICAL]).all(axis=0))
    is_owed = np.bincount(monitor.files, has_spoken)[monitor.files] > 0
    is_owed = (is_owed & ~monitor.flag("is_offline")) | ~np.isnan(channel.value)
    for unit, names in monitor.registered("not_measured").items():
        if name in re.findall(r"\w+", str(names).lower()):
            is_owed[monitor.units[str(unit)]] = False
    is_implausible = name == "tan_delta_pct" and monitor.held(name) < LEAST_TAN_DELTA_PCT
    fault = np.select([is_silent, channel.is_frozen], [SILENT, FROZEN]) * is_owed
    return np.where(is_implausible, IMPLAUSIBLE, fault).astype(np.int8)


def _sisters(monitor: Monitor, tan_delta: np.ndarray, rated: np.ndarray) -> np.ndarray:
    """The tan delta that each bushing would have if it were like the highest other phase of its transformer.

    Temperature and the grid move all phases alike. Where every phase has a nameplate value, they are compared by
    their ratios to it.
    """
    expected = np.full(len(tan_delta), np.nan, np.float32)
    parents = monitor.transformers
    for _, names in pd.Series(parents.index).groupby(parents.to_numpy()):
        phases = [monitor.units[name] for name in names]
        scales = np.array([rated[rows.start] for rows in phases])
        scales = np.ones(len(phases)) if np.isnan(scales).any() else scales
        for own, own_scale in zip(phases, scales, strict=True):
            for other, scale in zip(phases, scales, strict=True):
                known = np.flatnonzero(~np.isnan(tan_delta[other])) + other.start
                if other == own or not len(known):
                    continue
                last = known[np.maximum(np.searchsorted(monitor.seconds[known], monitor.seconds[own], "right") - 1, 0)]
                age_s = monitor.seconds[own] - monitor.seconds[last]
                alike = np.where((age_s >= 0) & (age_s <= _SISTER_AGE_S), tan_delta[last] * own_scale / scale, np.nan)
                expected[own] = np.fmax(expected[own], alike)
    return np.maximum(expected, SOUND_TAN_DELTA_PCT)
