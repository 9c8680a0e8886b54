"""Each acquisition as a few numbers, whether it came as waveforms or as a survey's values."""

import re
from typing import Any

import numpy as np
import pandas as pd

from models.arrester.features import discharges, leakage
from models.arrester.features.discharges import Discharges
from models.arrester.features.leakage import Leakage, Unusable
from models.outliers import is_spike

KEY = ["campaign", "equipment_id", "time", "source_file", "source_row"]
_WORDS = ["label", "group", "defect", "uhf_finding"]
_NUMBERS = [*Leakage._fields, *Discharges._fields[1:], "ambient_c"]
_RESISTIVE = ["resistive_current_ma", "resistive_peak_ma", "third_harmonic_ma"]
_SPIKE = np.log(1.5)


def section_columns(table: pd.DataFrame) -> list[str]:
    """`section_1_c` up to the last section that the table has, none left out."""
    numbers = [int(found[1]) for name in table if (found := re.fullmatch(r"section_(\d+)_c", name))]
    return [f"section_{number}_c" for number in range(1, max(numbers, default=0) + 1)]


def array(cell: object) -> np.ndarray | None:
    """A cell of samples, if it holds any."""
    return cell if isinstance(cell, np.ndarray) else None


def of(readings: pd.DataFrame) -> pd.DataFrame:
    """A row for each reading. What the waveforms show stands before what the sheet states.

    `defect` names whatever could not be used, and `is_spike` flags a resistive current far from the two before it.
    """
    table = readings.reindex(columns=[*KEY, *_WORDS, *_NUMBERS, *section_columns(readings)])
    table = table.astype(dict.fromkeys(_WORDS, "str") | dict.fromkeys(_NUMBERS, float))
    recorded = readings[readings.filter(like="_wave_").notna().any(axis=1)]
    if len(recorded):
        found = pd.DataFrame([_from_waveforms(row) for row in recorded.to_dict("records")], index=recorded.index)
        for name in found.dropna(axis=1, how="all"):
            table[name] = found[name].reindex(table.index).astype(table[name].dtype).fillna(table[name])

    angle = table["phase_angle_deg"]
    table["resistive_current_ma"] = table["resistive_current_ma"].fillna(
        leakage.peak_resistive_ma(table["total_current_ma"], angle.where(angle <= 90))
    )
    stated = readings.reindex(columns=["resistive_current_ma", "resistive_current_ma_is_bound"])
    is_stated = table["resistive_current_ma"] == stated["resistive_current_ma"]
    table["is_bound"] = is_stated & stated["resistive_current_ma_is_bound"].eq(True)
    logarithm = np.log(table["resistive_current_ma"].where(table["resistive_current_ma"] > 0))
    return table.assign(is_spike=is_spike(logarithm, _SPIKE) & (table.groupby("equipment_id").cumcount() >= 2))


def _from_waveforms(row: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    defects = [row["defect"]] if isinstance(row.get("defect"), str) else []
    if (current := array(row.get("current_wave_ma"))) is not None:
        try:
            found |= leakage.measure(current, array(row.get("voltage_wave_kv")), row["current_rate_hz"])._asdict()
        except Unusable as why:
            defects.append(f"in {row['current_file']}, {why}")
        angle = found.get("phase_angle_deg", np.nan)
        if angle < 0 or angle > 90:
            defects.append(
                f"in {row['current_file']}, the current leads the voltage by {angle:.1f}°, not by 0-90°, "
                "so a probe is reversed, on another phase, or picks up its neighbours"
            )
            found |= dict.fromkeys(_RESISTIVE, np.nan) | {"phase_angle_deg": np.nan, "zero_crossing_s": np.nan}
    if (first := array(row.get("uhf_1_wave_v"))) is not None:
        first_m, second_m = (row.get(f"uhf_{sensor}_distance_m", np.nan) for sensor in (1, 2))
        expected_ns = discharges.expected_lag_ns(first_m, second_m, np.nan_to_num(row.get("uhf_cable_lag_ns", 0)))
        found |= discharges.accept(first, array(row.get("uhf_2_wave_v")), row["uhf_rate_hz"], expected_ns)._asdict()
    return found | {"defect": "; ".join(defects) or None}
