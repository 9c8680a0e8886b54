"""The indicators of each acquisition, such as its resistive current, from waveforms or from a survey's values."""

import re
from typing import Any

import numpy as np
import pandas as pd

from models.arrester.features import discharges, leakage
from models.arrester.features.discharges import Discharges
from models.arrester.features.leakage import Leakage, UnusableRecord

KEY = ["campaign", "equipment_id", "time", "source_file", "source_row"]
_TEXT_COLUMNS = ["label", "group", "defect", "uhf_finding"]
_NUMBERS = [*Leakage._fields, *Discharges._fields[1:], "ambient_c", "corrected_resistive_ma"]
_RESISTIVE = ["resistive_current_ma", "resistive_peak_ma", "third_harmonic_ma"]


def section_columns(table: pd.DataFrame) -> list[str]:
    """`section_1_c` up to the last section that the table has, none left out."""
    numbers = [int(found[1]) for name in table if (found := re.fullmatch(r"section_(\d+)_c", name))]
    return [f"section_{number}_c" for number in range(1, max(numbers, default=0) + 1)]


def as_samples(cell: object) -> np.ndarray | None:
    """The cell if it holds an array of samples, else None."""
    return cell if isinstance(cell, np.ndarray) else None


def from_readings(readings: pd.DataFrame) -> pd.DataFrame:
    """A row of indicators for each reading. A value from its waveforms overrules one that its sheet states.

    `resistive_current_ma` is the meter's corrected value where there is one. `is_bound` marks it as `<0.01`.
    `defect` names whatever could not be used.
    """
    sources = readings.filter(regex="^(campaign|source_)|^utc_offset_min$").columns.difference(KEY)
    table = readings.reindex(columns=[*KEY, *sources, *_TEXT_COLUMNS, *_NUMBERS, *section_columns(readings)])
    table = table.astype(dict.fromkeys(_TEXT_COLUMNS, "str") | dict.fromkeys(_NUMBERS, float))
    recorded = readings[readings.filter(like="_wave_").notna().any(axis=1)]
    if len(recorded):
        found = pd.DataFrame([_from_waveforms(row) for row in recorded.to_dict("records")], index=recorded.index)
        for name in found.dropna(axis=1, how="all"):
            table[name] = found[name].reindex(table.index).astype(table[name].dtype).fillna(table[name])

    angle = table["phase_angle_deg"]
    table["resistive_current_ma"] = table["resistive_current_ma"].fillna(
        leakage.peak_resistive_ma(table["total_current_ma"], angle.where(angle <= 90))
    )
    if "line_voltage_kv" in readings:
        table["voltage_kv"] = table["voltage_kv"].fillna(readings["line_voltage_kv"] / np.sqrt(3))
    table["uncorrected_resistive_ma"] = table["resistive_current_ma"]
    table["resistive_current_ma"] = table["corrected_resistive_ma"].fillna(table["resistive_current_ma"])
    return table.join(_bounds(table["resistive_current_ma"], readings))


def _bounds(resistive_ma: pd.Series, readings: pd.DataFrame) -> pd.DataFrame:
    """Whether each value was written as an upper bound, `is_bound`, or as a lower one, `is_lower_bound`."""
    is_bound = is_lower = pd.Series(False, readings.index)
    for name in ("resistive_current_ma", "corrected_resistive_ma"):
        if f"{name}_is_bound" in readings:
            is_written = readings[f"{name}_is_bound"].eq(True) & (readings[name] == resistive_ma)
            is_bound = is_bound | is_written
            is_lower = is_lower | (is_written & readings[f"{name}_text"].str.contains("[>≥]"))
    return pd.DataFrame({"is_bound": is_bound & ~is_lower, "is_lower_bound": is_lower})


def _from_waveforms(row: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    defects = [row["defect"]] if isinstance(row.get("defect"), str) else []
    if (current := as_samples(row.get("current_wave_ma"))) is not None:
        try:
            found |= leakage.measure(current, as_samples(row.get("voltage_wave_kv")), row["current_rate_hz"])._asdict()
        except UnusableRecord as error:
            defects.append(f"in {row['current_file']}, {error}")
        angle = found.get("phase_angle_deg", np.nan)
        if angle < 0 or angle > 90:
            defects.append(
                f"in {row['current_file']}, the current leads the voltage by {angle:.1f}°, not by 0-90°, "
                "so a probe is reversed, on another phase, or picks up its neighbours"
            )
            found |= dict.fromkeys(_RESISTIVE, np.nan) | {"phase_angle_deg": np.nan, "zero_crossing_s": np.nan}
    if (first := as_samples(row.get("uhf_1_wave_v"))) is not None:
        first_m, second_m = (row.get(f"uhf_{sensor}_distance_m", np.nan) for sensor in (1, 2))
        expected_ns = discharges.expected_lag_ns(first_m, second_m, np.nan_to_num(row.get("uhf_cable_lag_ns", 0)))
        found |= discharges.detect(
            first, as_samples(row.get("uhf_2_wave_v")), row["uhf_rate_hz"], expected_ns
        )._asdict()
    return found | {"defect": "; ".join(defects) or None}
