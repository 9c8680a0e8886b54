"""The status that the five key gases give each reading, and the sample behind it, on which the fault is named."""

import numpy as np

from models import runs
from models.assessment.rules import Rule
from models.transformer.gases import GASES, KEY_GASES
from models.transformer.rules.gassing import gas_rule
from models.transformer.rules.samples import Samples


class KeyGasStatus:
    """Each array has an item for each reading.

    Attributes:
        own_status: The worst status that the reading's own gases give.
        is_rising: One of them is rising.
        status: The worst that stands there, also from earlier readings.
        basis: The position of the reading that gave that status; -1 if it is `NORMAL`.
        gas, value: That reading's gas at fault, as an index into `GASES` and in ppm.
    """

    def __init__(self, samples: Samples, rules: list[Rule]) -> None:
        count = len(samples.days)
        self.own_status, self.status, self.gas = np.zeros((3, count), dtype=int)
        self.is_rising, self.basis = np.zeros(count, dtype=bool), np.full(count, -1)
        for rule in rules:
            if rule.quantity in KEY_GASES and not rule.finding.endswith("_spike"):
                self._add(rule, samples.life)
        self.value = samples.gases.lower[self.basis, self.gas]

    def _add(self, rule: Rule, life: np.ndarray) -> None:
        is_measured, status = ~np.isnan(rule.value), np.zeros(len(life), dtype=int)
        status[is_measured] = gas_rule.statuses(rule)
        source, found = np.arange(len(life)) if rule.source is None else rule.source, np.flatnonzero(status)
        np.maximum.at(self.own_status, source[found], status[found])
        self.is_rising[source[found]] |= rule.finding.endswith("_rise")

        last = runs.last_where(is_measured, life)
        is_worse = (last >= 0) & (status[last] > self.status)
        self.status[is_worse], self.basis[is_worse] = status[last[is_worse]], source[last[is_worse]]
        self.gas[is_worse] = GASES.index(str(rule.quantity))
