"""Simulated instruments: what a recorder, two UHF sensors and an oscilloscope save of an arrester."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from models.arrester.features.discharges import LIGHT_M_PER_NS
from models.arrester.simulation.varistor_ladder import Arrester

RATE_HZ, SAMPLES = 100_000, 4096
UHF_SAMPLES = 2048
_UHF_NOISE_V, _UHF_STEP_V = 0.0013, 0.0004


class Pulse(NamedTuple):
    """A damped oscillation, as a sensor one metre away would see it."""

    size_v: float
    frequency_ghz: float
    decay_ns: float


def leakage_record(
    arrester: Arrester, voltage_kv: float, celsius: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Current and voltage, through probes with errors of gain and phase, on a grid a little off and distorted."""
    omega = 2 * np.pi * random.normal(50, 0.05) * np.array([1, 3, 5])
    peaks = np.sqrt(2) * voltage_kv * np.array([1, *random.uniform(0, 0.012, 2)])
    angles = np.outer(np.arange(SAMPLES) / RATE_HZ, omega) + random.uniform(0, 2 * np.pi, 3)
    current = arrester.current_ma(np.sin(angles) @ peaks, np.cos(angles) @ (peaks * omega), celsius)
    voltage = np.sin(angles + omega / omega[0] * np.radians(random.normal(0, 0.1))) @ peaks
    return (
        current * random.normal(1, 0.01) + random.normal(random.normal(0, 0.02), 0.015, SAMPLES),
        voltage * random.normal(1, 0.005) + random.normal(0, 2, SAMPLES),
    )


def uhf_record(pulse: Pulse | None, distances_m: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Both sensors at 1 GHz, shaped (sample, sensor). One record in six also catches a pulse from elsewhere."""
    volts = random.normal(0, _UHF_NOISE_V * random.uniform(0.85, 1.15, 2), (UHF_SAMPLES, 2))
    sources = [(pulse, distances_m, random.uniform(400, 700))] if pulse else []
    if random.random() < 1 / 6:
        stray = Pulse(random.lognormal(0.3, 0.5), random.uniform(0.3, 0.9), random.uniform(10, 60))
        sources.append((stray, 30 + np.array([0, random.uniform(0, 4)]), random.uniform(1200, 1600)))
    for source, paths_m, start_ns in sources:
        since_ns = np.maximum(np.arange(UHF_SAMPLES)[:, None] - start_ns - paths_m / LIGHT_M_PER_NS, 0)
        ringing = np.sin(2 * np.pi * source.frequency_ghz * since_ns) * np.exp(-since_ns / source.decay_ns)
        volts += source.size_v / paths_m * ringing
    return np.round(volts / _UHF_STEP_V) * _UHF_STEP_V


def comtrade_file(
    current_ma: np.ndarray, voltage_kv: np.ndarray, time: pd.Timestamp, rate_hz: float = RATE_HZ
) -> bytes:
    """A binary `.cff` record of both channels, with ranges of 10 mA and 1,500 kV."""
    steps = np.array([10, 1500]) / 32767
    rows = np.zeros(len(current_ma), dtype=[("number", "<u4"), ("stamp", "<u4"), ("codes", "<i2", 2)])
    rows["number"], rows["stamp"] = np.arange(len(rows)) + 1, np.arange(len(rows)) * 1e6 / rate_hz
    rows["codes"] = np.clip(np.round(np.column_stack([current_ma, voltage_kv]) / steps), -32767, 32767)
    lines = [
        *("--- file type: CFG ---", "Simulated,gridhealth,2013", "2,2A,0D"),
        f"1,IX,,,mA,{steps[0]:.9g},0,0,-32767,32767,1,1,P",
        f"2,U,,,kV,{steps[1]:.9g},0,0,-32767,32767,1,1,P",
        *("50", "1", f"{rate_hz:g},{len(rows)}", *[f"{time:%d/%m/%Y,%H:%M:%S.%f}"] * 2, "BINARY", "1", "0,0", "0,0"),
        *("--- file type: INF ---", "--- file type: HDR ---", f"--- file type: DAT BINARY: {rows.nbytes} ---", ""),
    ]
    return "\r\n".join(lines).encode() + rows.tobytes()


def scope_file(volts: np.ndarray) -> bytes:
    """Both UHF channels as an oscilloscope exports them."""
    lines = (f"{ns}E-09,{first:.4f},{second:.4f}\n" for ns, (first, second) in enumerate(volts.tolist()))
    return "".join(["x-axis,1,2\nsecond,Volt,Volt\n", *lines]).encode()
