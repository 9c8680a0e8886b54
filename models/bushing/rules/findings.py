"""The measures that the rule judges at each reading. They are taken as read, so cleaning cannot hide a fault."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.bushing.features.monitor import HEALTHY_TAN_DELTA_PCT, MIN_TAN_DELTA_PCT, Monitor
from models.bushing.features.sensor_health import SensorState
from models.bushing.indicators import CORE, ELECTRICAL
from models.bushing.rules import weighted_index

_SISTER_AGE_S = 48 * 3600
SILENT, FROZEN, IMPLAUSIBLE = 1, 2, 3


class Findings(NamedTuple):
    """Each array has a row for each reading.

    Attributes:
        values: Each indicator's latest reading, and the references that it is judged against.
        latest: The measures of those readings, shaped (row, measure).
        confirmed: The lesser of each measure's last two readings: the value that both have reached.
        faults: For each core indicator, 0 or why its sensor is dead: `SILENT`, `FROZEN` or `IMPLAUSIBLE`.
        is_suspect: Some sensor's latest reading may be a spike.
    """

    values: dict[str, np.ndarray]
    latest: np.ndarray
    confirmed: np.ndarray
    faults: np.ndarray
    is_suspect: np.ndarray


def examine(monitor: Monitor) -> Findings:
    """The measures and sensor faults at each reading. A faulty sensor's last value still counts against the limits."""
    sensors = {name: monitor.sensor(name) for name in [*CORE, "c2h2_ppm"]}
    for name in ELECTRICAL:
        sensors[name].value[~monitor.is_energized] = np.nan
    faults = np.column_stack([_sensor_fault(monitor, name, sensors[name]) for name in CORE])
    tan_delta, rated = sensors["tan_delta_pct"], monitor.nameplate("tan_delta_pct")
    is_trusted = (faults[:, CORE.index("tan_delta_pct")] == 0) & ~tan_delta.is_suspect
    references = {
        "tap_reference_ma": monitor.tap_reference_ma,
        "pressure_reference_kpa": monitor.pressure_reference_kpa,
        "nameplate_tan_delta_pct": rated,
        "first_tan_delta_pct": monitor.first_tan_delta_pct,
        "sister_tan_delta_pct": _sister_tan_delta(monitor, np.where(is_trusted, tan_delta.value, np.nan), rated),
    }
    values = {name: sensor.value for name, sensor in sensors.items()}
    latest = weighted_index.measures(values | references)
    before = weighted_index.measures({name: sensor.before for name, sensor in sensors.items()} | references)
    is_suspect = np.any([sensor.is_suspect for sensor in sensors.values()], axis=0)
    return Findings(values | references, latest, np.minimum(latest, before, out=before), faults, is_suspect)


def _sensor_fault(monitor: Monitor, name: str, sensor: SensorState) -> np.ndarray:
    """For each row, 0 or the fault of an expected sensor.

    A sensor is expected if its file has values for it, or it has reported before.
    """
    texts = [f"{name}_text", "capacitance_pf_text"] if name == "delta_c_pct" else [f"{name}_text"]
    has_text = monitor.readings.filter(texts).notna().any(axis=1).to_numpy()
    has_reported = has_text | ~np.isnan(monitor.values(name))
    is_silent = sensor.is_silent
    if name in ELECTRICAL and has_text.any():  # Nothing but words such as "Bad Input": no need to wait for more.
        is_silent = is_silent | (has_text & np.isnan([monitor.values(each) for each in ELECTRICAL]).all(axis=0))
    is_expected = np.bincount(monitor.files, has_reported)[monitor.files] > 0
    is_expected = (is_expected & ~monitor.flag("is_offline")) | ~np.isnan(sensor.value)
    for unit, names in monitor.register_column("not_measured").items():
        if name in re.findall(r"\w+", str(names).lower()):
            is_expected[monitor.units[str(unit)]] = False
    is_implausible = name == "tan_delta_pct" and monitor.ffill(name) < MIN_TAN_DELTA_PCT
    fault = np.select([is_silent, sensor.is_frozen], [SILENT, FROZEN]) * is_expected
    return np.where(is_implausible, IMPLAUSIBLE, fault).astype(np.int8)


def _sister_tan_delta(monitor: Monitor, tan_delta: np.ndarray, rated: np.ndarray) -> np.ndarray:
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
        for own_rows, own_scale in zip(phases, scales, strict=True):
            for other, scale in zip(phases, scales, strict=True):
                known = np.flatnonzero(~np.isnan(tan_delta[other])) + other.start
                if other == own_rows or not len(known):
                    continue
                last = known[
                    np.maximum(np.searchsorted(monitor.seconds[known], monitor.seconds[own_rows], "right") - 1, 0)
                ]
                age_s = monitor.seconds[own_rows] - monitor.seconds[last]
                alike = np.where((age_s >= 0) & (age_s <= _SISTER_AGE_S), tan_delta[last] * own_scale / scale, np.nan)
                expected[own_rows] = np.fmax(expected[own_rows], alike)
    return np.maximum(expected, HEALTHY_TAN_DELTA_PCT)
