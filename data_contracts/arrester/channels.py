"""From the files of one acquisition to its current, voltage and UHF samples, in our units and on one time base."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from data_contracts.arrester.manifest import Channel, Role
from data_contracts.errors import Refusal
from data_contracts.schema import units
from data_contracts.waveforms import Damaged, Trace

UNITS: dict[Role, str] = {"current": "mA", "voltage": "kV", "uhf_1": "V", "uhf_2": "V"}
WAVES: dict[Role, str] = {
    "current": "current_wave_ma",
    "voltage": "voltage_wave_kv",
    "uhf_1": "uhf_1_wave_v",
    "uhf_2": "uhf_2_wave_v",
}
_UHF_FROM_HZ = 2e8
_LARGEST_LEAKAGE_MA = 200


@dataclass
class Acquisition:
    """Gathers the channels of one acquisition, and what is wrong with its files.

    Attributes:
        stated: The manifest's `channels`, with the sheet's own choice for this row.
        manifest_name: Where a missing statement belongs.
    """

    stated: Mapping[Role, Channel]
    manifest_name: str
    traces: dict[Role, Trace] = field(default_factory=dict)
    files: dict[Role, str] = field(default_factory=dict)
    defects: list[tuple[str, str]] = field(default_factory=list)

    def take(self, file: str, traces: list[Trace], roles: list[Role], place: str) -> None:
        """Take from one file the channels that play these roles. It must hold at least one."""
        found = {role: trace for role in roles if (trace := self._playing(role, traces, roles, place))}
        if not found or ("current" in roles and "voltage" in found and "current" not in found):
            example = f"{{source: {traces[0].name!r}, scale: 1, unit: {UNITS[roles[0]]}}}"
            raise Refusal(
                f"{place} holds {_listed(traces)}. None is known to be the {roles[0]}. "
                f"Name it under `channels:` in {self.manifest_name}, as `{roles[0]}: {example}`."
            )
        for role, trace in found.items():
            self.traces[role], self.files[role] = self._scaled(role, trace, place), file

    def columns(self) -> dict[str, Any]:
        """The acquisition's columns of `readings`. A channel that cannot be trusted is left out and named."""
        rates = {
            name: self.traces[role].rate_hz
            for name, role in (("current_rate_hz", "current"), ("uhf_rate_hz", "uhf_1"))
            if role in self.traces
        }
        for role in list(self.traces):
            self._screen(role)
        self._align("current", "voltage")
        self._align("uhf_1", "uhf_2")
        waves = {WAVES[role]: trace.values.astype(np.float32) for role, trace in self.traces.items()}
        told = "; ".join(f"{file} {defect}" for file, defect in self.defects)
        files = {"current_file": self.files["current"]} if "current" in self.files else {}
        return rates | waves | files | ({"defect": told, "defects": float(len(self.defects))} if told else {})

    def _playing(self, role: Role, traces: list[Trace], roles: list[Role], place: str) -> Trace | None:
        is_uhf = role.startswith("uhf")
        if len(roles) > 2:  # A file of unknown purpose: its rate tells which pair it may hold.
            traces = [trace for trace in traces if (trace.rate_hz >= _UHF_FROM_HZ) == is_uhf]
        if len(roles) == 1 and len(traces) == 1:
            return traces[0]
        if (source := self.stated.get(role, Channel()).source) is not None:
            return next((trace for trace in traces if trace.name.casefold() == source.strip().casefold()), None)
        if is_uhf:
            fitting = traces if len(traces) > 2 else traces[role == "uhf_2" :][:1]
        else:
            current = (self.stated.get("current", Channel()).source or "").casefold()
            fitting = [t for t in traces if _factor(t.unit, UNITS[role]) and t.name.casefold() != current]
        if len(fitting) > 1 and (role != "voltage" or self._has_current(traces)):
            raise Refusal(
                f"{place}: the {role} could be {_listed(fitting)}. "
                f"Name one under `channels:` in {self.manifest_name}, as `{role}: {fitting[0].name!r}`."
            )
        return fitting[0] if fitting else None

    def _has_current(self, traces: list[Trace]) -> bool:
        return "current" in self.stated or any(_factor(trace.unit, "mA") for trace in traces)

    def _scaled(self, role: Role, trace: Trace, place: str) -> Trace:
        stated = self.stated.get(role, Channel())
        unit = stated.unit or trace.unit or ("V" if role.startswith("uhf") else "")
        if (factor := _factor(unit, UNITS[role])) is None:
            raise Refusal(
                f"{place}: the {role} is {trace}, which does not give {UNITS[role]}. State the probe under "
                f"`channels:` in {self.manifest_name}, as `{role}: {{scale: NUMBER, unit: {UNITS[role]}}}`."
            )
        return replace(trace, values=trace.values * (stated.scale * factor))

    def _screen(self, role: Role) -> None:
        trace, is_uhf = self.traces[role], role.startswith("uhf")
        if np.isinf(trace.values).any():
            self._drop(role, f"is clipped: the {role} runs off the screen")
        elif np.isnan(trace.values).any():
            self._drop(role, f"lacks {np.isnan(trace.values).sum():,} of the {role}'s samples")
        elif trace.segments > 1 and not is_uhf:
            self._drop(role, f"holds the {role} in {trace.segments} separate sweeps; save one")
        elif role == "current" and trace.values.std() > _LARGEST_LEAKAGE_MA:
            self._drop(role, f"holds {trace.values.std() / 1000:.3g} A in {trace}, which is no leakage current")
        elif trace.is_clipped and is_uhf:  # A pulse too large for the range is still a pulse.
            self.defects.append((self.files[role], f"is clipped: the pulse in {role} is larger than it reads"))
        elif trace.is_clipped:
            self._drop(role, f"is clipped: the {role} passes the instrument's range")

    def _align(self, first: Role, second: Role) -> None:
        if first in self.traces and second in self.traces:
            try:
                self.traces[first], self.traces[second] = _on_one_time_base(self.traces[first], self.traces[second])
            except Damaged as defect:
                self._drop(second, f"{defect} {self.files[first]}")

    def _drop(self, role: Role, defect: str) -> None:
        self.defects.append((self.files[role], defect))
        del self.traces[role]


def _on_one_time_base(first: Trace, second: Trace) -> tuple[Trace, Trace]:
    """Both traces at the first one's instants. At 50 Hz, a skew of 6 µs is already 2% of the resistive current."""
    lag_s = second.start_s - first.start_s
    if first.clock and second.clock:
        lag_s += (second.clock - first.clock).total_seconds()
    if first.rate_hz >= _UHF_FROM_HZ:  # Interpolating would weaken a pulse near the sampling rate.
        lag_s = round(lag_s * first.rate_hz) / first.rate_hz
    if lag_s == 0 and first.rate_hz == second.rate_hz and len(first.values) == len(second.values):
        return first, second
    ours = np.arange(len(first.values)) / first.rate_hz
    theirs = np.arange(len(second.values)) / second.rate_hz + lag_s
    is_shared = (ours >= theirs[0]) & (ours <= theirs[-1])
    if is_shared.sum() < min(len(ours), len(theirs)) / 2:
        raise Damaged("was not recorded together with")
    values = np.interp(ours[is_shared], theirs, second.values)
    return replace(first, values=first.values[is_shared]), replace(first, values=values)


@cache
def _factor(unit: str, ours: str) -> float | None:
    """What turns `unit` into ours, if both are amperes or both volts."""
    unit = units.spelled(unit) or unit
    return (
        float(units.converted(np.ones(1), unit, ours)[0]) if unit[-1:] == ours[-1] and units.fits(unit, ours) else None
    )


def _listed(traces: list[Trace]) -> str:
    more = f" and {len(traces) - 6} more" if len(traces) > 6 else ""
    return ", ".join(map(str, traces[:6])) + more
