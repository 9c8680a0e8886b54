"""A 1000 kV arrester as a ladder of varistors with stray capacitance, and the heat that they make.

A section's capacitance and leakage come from the paper's tests of a single section (Tables 1 and 2). Strays and
thermal constants are round engineering figures. Nothing is fitted to the whole arresters of Tables 3 to 8.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

SECTIONS, PER_SECTION = 5, 9
ELEMENTS = SECTIONS * PER_SECTION
SECTION_OF = np.repeat(np.arange(1, SECTIONS + 1), PER_SECTION)
OPERATING_KV = 638.0

_SECTION_KV, _SECTION_PF, _SECTION_RESISTIVE_MA = 128.0, 44.6, 0.22
_GROUND_PF, _RING_PF, _RING_REACH = 0.16, 0.3, 0.5
# At the operating voltage a quarter of the loss is non-linear; 35/64 is the fundamental of a sine's seventh power.
_NON_LINEAR, _EXPONENT, _FUNDAMENTAL = 0.25, 7, 35 / 64
_E_FOLDING_K = 50.0
_JOULES_PER_K, _TO_AIR_W_PER_K, _ALONG_W_PER_K, _FLANGE_W_PER_K = 2400.0, 0.55, 0.5, 0.4


@dataclass(frozen=True)
class Arrester:
    """One arrester's hidden state, for each element from the top down. An element is about five blocks.

    Attributes:
        capacitance: Against the nominal.
        leakiness: Resistive current at a given stress, against the nominal.
        live: The share of the blocks that is not shorted.
        strays: Stray capacitance to ground, against the nominal; it depends on what stands nearby.
    """

    capacitance: np.ndarray
    leakiness: np.ndarray
    live: np.ndarray
    strays: float = 1.0

    @cached_property
    def _ladder(self) -> tuple[np.ndarray, np.ndarray, float]:
        """Each element's share of the voltage, its weight in the earth lead's current, and the capacitance there."""
        series = _SECTION_PF * PER_SECTION * self.capacitance / self.live
        ring = _RING_PF * np.exp(-np.arange(1, ELEMENTS) / ELEMENTS / _RING_REACH)
        nodes = np.diag(series[:-1] + series[1:] + ring + _GROUND_PF * self.strays)
        nodes -= np.diag(series[1:-1], 1) + np.diag(series[1:-1], -1)
        driven = np.zeros((ELEMENTS - 1, 2))
        driven[:, 0], driven[-1, 1] = ring, series[-1]
        driven[0, 0] += series[0]
        from_top, from_foot = np.linalg.solve(nodes, driven).T
        shares = -np.diff([1, *from_top, 0])
        # By reciprocity, an element's current reaches the earth lead as a voltage at the foot reaches the element.
        return shares, np.diff([0, *from_foot, 1]), float(series[-1] * shares[-1])

    def stress(self, voltage_kv: float) -> np.ndarray:
        """The RMS voltage on each live block, against that of the paper's section test."""
        return self._ladder[0] * voltage_kv / self.live / (_SECTION_KV / PER_SECTION)

    def current_ma(self, voltage_kv: np.ndarray, slope_kv_per_s: np.ndarray, celsius: np.ndarray) -> np.ndarray:
        """The current in the earth lead, at each instant of the voltage."""
        _, weights, foot_pf = self._ladder
        scale, stress = weights * self._leakage_ma(celsius), self.stress(1 / np.sqrt(2))
        linear = (1 - _NON_LINEAR) * (scale @ stress) * voltage_kv
        steep = _NON_LINEAR / _FUNDAMENTAL * (scale @ stress**_EXPONENT) * voltage_kv**_EXPONENT
        return foot_pf * 1e-6 * slope_kv_per_s + linear + steep

    def warm_up_c(self, voltage_kv: float, air_c: np.ndarray, minutes: int, step: int = 1) -> np.ndarray:
        """The elements' temperatures from energization on, shaped (time, element)."""
        stress = self.stress(voltage_kv)
        watts_per_ma = self._ladder[0] * voltage_kv / np.sqrt(2)
        watts_per_ma *= (1 - _NON_LINEAR) * stress + _NON_LINEAR * stress**_EXPONENT
        cooling = _TO_AIR_W_PER_K + _FLANGE_W_PER_K * np.isin(np.arange(ELEMENTS) % PER_SECTION, (0, PER_SECTION - 1))
        along = _ALONG_W_PER_K * (np.eye(ELEMENTS, k=1) + np.eye(ELEMENTS, k=-1))
        along -= np.diag(along.sum(axis=1))
        history = [air_c]
        for _ in range(minutes // step):
            now = history[-1]
            watts = watts_per_ma * self._leakage_ma(now) - cooling * (now - air_c) + along @ now
            history.append(now + 60 * step * watts / _JOULES_PER_K)
        return np.array(history)

    def _leakage_ma(self, celsius: np.ndarray) -> np.ndarray:
        return _SECTION_RESISTIVE_MA * self.leakiness * np.exp((celsius - 20) / _E_FOLDING_K)


def manufacture(random: np.random.Generator, count: int = 1) -> list[Arrester]:
    """Sound arresters of one batch. Batches differ, and so do the sections and the blocks within one."""

    def scatter(batch: float, section: float, element: float) -> np.ndarray:
        by_section = random.normal(0, section, (count, SECTIONS)).repeat(PER_SECTION, axis=1)
        return np.exp(random.normal(0, batch) + by_section + random.normal(0, element, (count, ELEMENTS)))

    made = zip(scatter(0.03, 0.01, 0.01), scatter(0.1, 0.05, 0.04), random.uniform(0.85, 1.15, count), strict=True)
    return [Arrester(capacitance, leakiness, np.ones(ELEMENTS), strays) for capacitance, leakiness, strays in made]


def degrade(arrester: Arrester, section: int, shorted: float, leakier: float, position: float = 0.0) -> Arrester:
    """The arrester with a share of one section's blocks shorted, and the rest of that section leakier.

    The paper's degraded section has `shorted` 0.138 (Table 1), and then needs `leakier` 1.5 to give Table 2.
    `position` moves the short from the section's top (0) to its foot (1).
    """
    start = (section - 1 + position * (1 - shorted)) * PER_SECTION
    edges = np.clip(np.arange(ELEMENTS + 1), start, start + shorted * PER_SECTION)
    leakiness = arrester.leakiness * np.where(section == SECTION_OF, leakier, 1)
    return Arrester(arrester.capacitance, leakiness, np.maximum(arrester.live - np.diff(edges), 1e-3), arrester.strays)
