"""From the files of one acquisition to its current, voltage and UHF samples, in our units and on one time base."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from data_contracts.arrester.manifest import Channel, ChannelRole
from data_contracts.errors import InputError
from data_contracts.schema import units
from data_contracts.waveforms import DamagedRecord, Trace

UNITS: dict[ChannelRole, str] = {"current": "mA", "voltage": "kV", "uhf_1": "V", "uhf_2": "V"}
WAVES: dict[ChannelRole, str] = {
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

    stated: Mapping[ChannelRole, Channel]
    manifest_name: str
    traces: dict[ChannelRole, Trace] = field(default_factory=dict)
    files: dict[ChannelRole, str] = field(default_factory=dict)
    defects: list[tuple[str, str]] = field(default_factory=list)

    def take(self, file: str, traces: list[Trace], roles: list[ChannelRole], location: str) -> None:
        """Take from one file the channels that play these roles. It must hold at least one."""
        found = {role: trace for role in roles if (trace := self._find_trace(role, traces, roles, location))}
        if not found or ("current" in roles and "voltage" in found and "current" not in found):
            example = f"{{source: {traces[0].name!r}, scale: 1, unit: {UNITS[roles[0]]}}}"
            raise InputError(
                f"{location} holds {_describe_traces(traces)}. None is known to be the {roles[0]}. "
                f"Name it under `channels:` in {self.manifest_name}, as `{roles[0]}: {example}`."
            )
        for role, trace in found.items():
            self.traces[role], self.files[role] = self._to_our_unit(role, trace, location), file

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
        description = "; ".join(f"{file} {defect}" for file, defect in self.defects)
        files = {"current_file": self.files["current"]} if "current" in self.files else {}
        return (
            rates
            | waves
            | files
            | ({"defect": description, "defects": float(len(self.defects))} if description else {})
        )

    def _find_trace(
        self, role: ChannelRole, traces: list[Trace], roles: list[ChannelRole], location: str
    ) -> Trace | None:
        """The trace that plays a role, among those of a file that may hold these `roles`; None if there is none."""
        if len(roles) > 2:  # A file of unknown purpose: its rate tells which pair it may hold.
            traces = [trace for trace in traces if (trace.rate_hz >= _UHF_FROM_HZ) == role.startswith("uhf")]
        if len(roles) == 1 and len(traces) == 1:
            return traces[0]
        if (source := self.stated.get(role, Channel()).source) is not None:
            return next((trace for trace in traces if trace.name.casefold() == source.strip().casefold()), None)
        fitting = self._possible_traces(role, traces)
        if len(fitting) > 1 and (role != "voltage" or self._has_current(traces)):
            raise InputError(
                f"{location}: the {role} could be {_describe_traces(fitting)}. "
                f"Name one under `channels:` in {self.manifest_name}, as `{role}: {fitting[0].name!r}`."
            )
        return next(iter(fitting), None)

    def _possible_traces(self, role: ChannelRole, traces: list[Trace]) -> list[Trace]:
        """The traces that could play a role which the manifest leaves open: UHF sensors by order, others by unit."""
        if role.startswith("uhf"):
            return traces if len(traces) > 2 else traces[role == "uhf_2" :][:1]
        current = (self.stated.get("current", Channel()).source or "").casefold()
        return [t for t in traces if _unit_factor(t.unit, UNITS[role]) and t.name.casefold() != current]

    def _has_current(self, traces: list[Trace]) -> bool:
        return "current" in self.stated or any(_unit_factor(trace.unit, "mA") for trace in traces)

    def _to_our_unit(self, role: ChannelRole, trace: Trace, location: str) -> Trace:
        stated = self.stated.get(role, Channel())
        unit = stated.unit or trace.unit or ("V" if role.startswith("uhf") else "")
        if (factor := _unit_factor(unit, UNITS[role])) is None:
            raise InputError(
                f"{location}: the {role} is {trace}, which does not give {UNITS[role]}. State the probe under "
                f"`channels:` in {self.manifest_name}, as `{role}: {{scale: NUMBER, unit: {UNITS[role]}}}`."
            )
        return replace(trace, values=trace.values * (stated.scale * factor))

    def _screen(self, role: ChannelRole) -> None:
        is_uhf = role.startswith("uhf")
        trace = self.traces[role] = self.traces[role] if is_uhf else self.traces[role].with_short_gaps_bridged()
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

    def _align(self, first: ChannelRole, second: ChannelRole) -> None:
        if first in self.traces and second in self.traces:
            try:
                self.traces[first], self.traces[second] = _on_one_time_base(self.traces[first], self.traces[second])
            except DamagedRecord as defect:
                self._drop(second, f"{defect} {self.files[first]}")

    def _drop(self, role: ChannelRole, defect: str) -> None:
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
    first_times = np.arange(len(first.values)) / first.rate_hz
    second_times = np.arange(len(second.values)) / second.rate_hz + lag_s
    is_shared = (first_times >= second_times[0]) & (first_times <= second_times[-1])
    if is_shared.sum() < min(len(first_times), len(second_times)) / 2:
        raise DamagedRecord("was not recorded together with")
    values = np.interp(first_times[is_shared], second_times, second.values)
    return replace(first, values=first.values[is_shared]), replace(first, values=values)


@cache
def _unit_factor(unit: str, target: str) -> float | None:
    """The factor from `unit` to `target`, if both are of current or both of voltage; otherwise None."""
    unit = units.parse_unit(unit) or unit
    return (
        float(units.convert(np.ones(1), unit, target)[0])
        if unit[-1:] == target[-1] and units.is_convertible(unit, target)
        else None
    )


def _describe_traces(traces: list[Trace]) -> str:
    more = f" and {len(traces) - 6} more" if len(traces) > 6 else ""
    return ", ".join(map(str, traces[:6])) + more
