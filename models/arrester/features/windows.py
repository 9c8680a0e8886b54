"""The feature store: what the network sees of an acquisition, in windows that overlap by half.

The paper cuts 512 samples at 100 kHz, a quarter of a cycle at any phase. Here a window is one cycle in 512
points, starting at a zero of the voltage, so that every rate and both frequencies give the same picture.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from models.arrester.features import leakage
from models.arrester.features.indicators import KEY, as_samples, section_columns

SHAPES = {"current": (512,), "voltage": (512,), "uhf": (256,), "temperature": (45, 7)}
COLUMNS = [*KEY, "label", "sections", "is_warm_up", "window", *SHAPES]
_MAX_WINDOWS = 3
_UHF_HZ = 1e9
_MAX_LABELLED = 50


def build(readings: pd.DataFrame, indicators: pd.DataFrame) -> pd.DataFrame:
    """Up to three windows for each acquisition that has waveforms or temperatures. Both inputs share one index."""
    rows = readings.filter(regex="^(?!source_|campaign_).*(_wave_|_rate_hz$)|^temperature_").join(indicators)
    rows = rows[rows.filter(regex=r"_wave_|^section_\d+_c$").notna().any(axis=1)]
    profiles = rows.reindex(columns=section_columns(indicators)).to_numpy(float)
    acquisitions = rows[[*KEY, "label"]].assign(
        sections=(np.isfinite(profiles) * np.arange(1, profiles.shape[1] + 1)).max(axis=1, initial=0),
        is_warm_up=rows.get("temperature_instants", 1) > 1,
        temperature=_temperatures(rows, profiles),
    )
    windows = []
    for index, row in rows[rows.filter(like="_wave_").notna().any(axis=1)].to_dict("index").items():
        cycles = _cycles(row)
        for number, (cycle, uhf) in enumerate(zip(cycles, _pulses(row, len(cycles)), strict=True)):
            windows.append((index, number, cycle.get("current"), cycle.get("voltage"), uhf))
    waves = pd.DataFrame(windows, columns=["index", "window", "current", "voltage", "uhf"]).set_index("index")
    table = acquisitions.join(waves).reset_index(drop=True)
    return table[COLUMNS].assign(window=table["window"].fillna(0).astype(int))


def newest_labelled(windows: pd.DataFrame) -> pd.DataFrame:
    """Of windows in time order, those of the last 50 acquisitions of each campaign, arrester and labelled state."""
    rows = windows[windows["label"].notna()]
    rows = rows.assign(acquisition=rows.groupby(KEY, sort=False, dropna=False).ngroup())
    age = rows.groupby(["campaign", "equipment_id", "label"])["acquisition"].rank("dense", ascending=False)
    return rows.loc[age <= _MAX_LABELLED, COLUMNS].reset_index(drop=True)


def paper_windows(readings: pd.DataFrame, windows: pd.DataFrame) -> pd.DataFrame:
    """The paper's own windows of these acquisitions: raw samples, each window scaled by itself (§4.1)."""
    first = windows.drop_duplicates(KEY).merge(readings.filter(regex=f"_wave_|^({'|'.join(KEY)})$"), on=KEY)
    pieces = []
    for row in first.to_dict("records"):
        waves = {"current": "current_wave_ma", "voltage": "voltage_wave_kv", "uhf": "uhf_1_wave_v"}
        cuts = {
            source: overlapping_windows(samples, SHAPES[source][0])[:15]
            for source, name in waves.items()
            if (samples := as_samples(row.get(name))) is not None
        }
        for number in range(min(map(len, cuts.values()), default=1)):
            sources = {source: windows[number] for source, windows in cuts.items()} | {
                "temperature": row["temperature"]
            }
            scaled = {s: (v - v.mean()) / (v.std() or 1) for s, v in sources.items() if as_samples(v) is not None}
            pieces.append(row | scaled | {"window": number})
    table = pd.DataFrame(pieces, columns=COLUMNS)
    # Undated rows alone carry no zone.
    return table.assign(time=pd.to_datetime(table["time"], utc=True)).astype(windows.dtypes[COLUMNS])


def _cycles(row: dict[str, Any]) -> list[dict[str, np.ndarray]]:
    """A window from each zero of the voltage; one that starts on a falling zero is turned over."""
    if np.isnan(row["zero_crossing_s"]):
        return [{}]
    period_s, cycles = 1 / row["frequency_hz"], []
    waves = {"current": as_samples(row.get("current_wave_ma")), "voltage": as_samples(row.get("voltage_wave_kv"))}
    records = {
        name: leakage.downsample(wave, row["current_rate_hz"]) for name, wave in waves.items() if wave is not None
    }
    for half in range(-1, _MAX_WINDOWS):
        start_s = row["zero_crossing_s"] + half * period_s / 2
        if start_s >= 0 and start_s + period_s <= records["current"][0][-1]:
            at_s = start_s + period_s * np.arange(SHAPES["current"][0]) / SHAPES["current"][0]
            cycle = {name: np.interp(at_s, *record) * (-1) ** half for name, record in records.items()}
            cycles.append({name: (wave - wave.mean()).astype(np.float32) for name, wave in cycle.items()})
    return cycles[:_MAX_WINDOWS] or [{}]


def _pulses(row: dict[str, Any], count: int) -> list[np.ndarray | None]:
    """The first sensor's windows of 256 ns, the strongest first."""
    if (samples := as_samples(row.get("uhf_1_wave_v"))) is None:
        return [None] * count
    if row["uhf_rate_hz"] != _UHF_HZ:
        around = np.abs(samples - np.median(samples)).argmax() + np.arange(-1024, 1024) * row["uhf_rate_hz"] / _UHF_HZ
        samples = samples[np.rint(around[(around >= 0) & (around <= len(samples) - 1)]).astype(int)]
    windows = overlapping_windows(samples - np.median(samples), SHAPES["uhf"][0])
    strongest = np.argsort(-windows.var(axis=1), kind="stable")
    return [windows[strongest[number % len(windows)]].astype(np.float32) for number in range(count)]


def overlapping_windows(samples: np.ndarray, size: int) -> np.ndarray:
    """Windows of `size` samples that overlap by half. A shorter record is padded with zeros."""
    return sliding_window_view(np.pad(samples, (0, max(size - len(samples), 0))), size)[:: size // 2]


def _temperatures(rows: pd.DataFrame, profiles: np.ndarray) -> pd.Series:
    """Each acquisition's field of probes or, without one, its sections with any gap between them bridged."""
    windows = pd.Series(None, rows.index, object)
    is_known = np.isfinite(profiles)
    patterns = is_known @ 2 ** np.arange(profiles.shape[1])
    for pattern in np.unique(patterns[patterns > 0]):
        alike = patterns == pattern
        known = np.flatnonzero(is_known[alike][0])
        bridge = np.array([np.interp(np.arange(known[-1] + 1), known, share) for share in np.eye(len(known))])
        windows[alike] = pd.Series(
            list(_resample_fields((profiles[alike][:, known] @ bridge)[..., None])), rows.index[alike]
        )
    for index, field in rows.get("temperature_field_c", windows[:0]).dropna().items():
        windows.at[index] = _resample_fields(field.reshape(1, -1, int(rows.at[index, "temperature_instants"])))[0]
    return windows


def _resample_fields(fields: np.ndarray) -> np.ndarray:
    """The rise since the first instant or, of one instant, the profile about its mean; stretched to 45 by 7.

    Args:
        fields: Shaped (acquisition, place, instant).
    """
    fields = fields - (fields[..., :1] if fields.shape[2] > 1 else fields.mean(axis=1, keepdims=True))
    points, instants = (
        ((np.arange(size) + 0.5) * available / size).astype(int)
        for size, available in zip(SHAPES["temperature"], fields.shape[1:], strict=True)
    )
    return fields.astype(np.float32)[:, points[:, None], instants].reshape(len(fields), -1)
