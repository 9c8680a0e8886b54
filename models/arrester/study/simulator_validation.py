"""Checks the simulator against the paper's measured arresters, to which it was not fitted."""

import numpy as np
import pandas as pd

from models.arrester.features import leakage
from models.arrester.rules.peers import section_excess_k
from models.arrester.simulation import instruments
from models.arrester.simulation import varistor_ladder as physics
from models.arrester.simulation.varistor_ladder import ELEMENTS, OPERATING_KV, SECTIONS, Arrester
from models.arrester.study import paper_specimens

_HALL_C, _MINUTES, _SETS = 18.0, 38, 20


def compare_to_paper(whole: pd.DataFrame, internal: pd.DataFrame, axial: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each quantity's median and 5-95% range over sets of six simulated specimens, beside Tables 3, 6 and 8."""
    random = np.random.default_rng(seed)
    simulated = pd.DataFrame(_summary_values(_simulated_set(random)) for _ in range(_SETS))
    paper = whole.set_index("equipment_id")[["total_current_ma", "resistive_current_ma"]]
    along = paper_specimens.common_points(axial.pivot(index="point", columns="equipment_id", values="probe_current_ma"))
    paper = paper.join(paper_specimens.section_means(internal)).assign(axial_ratio=along.max() / along.min())
    table = pd.DataFrame(
        {
            "value": simulated.median(),
            "value_low": simulated.quantile(0.05),
            "value_high": simulated.quantile(0.95),
            "from_paper_specimens": _summary_values(paper.sort_index()),
        }
    )
    agrees = table["from_paper_specimens"].between(table["value_low"], table["value_high"])
    return table.assign(agrees=agrees).rename_axis("quantity").reset_index()


def _simulated_set(random: np.random.Generator) -> pd.DataFrame:
    """As in the paper: one arrester, with the degraded section at each place in turn."""
    (healthy,) = physics.manufacture(random)
    arresters = [healthy, *(physics.degrade(healthy, section, 0.138, 1.5) for section in range(1, SECTIONS + 1))]
    return pd.DataFrame(_measure(arrester, random) for arrester in arresters)


def _measure(arrester: Arrester, random: np.random.Generator) -> dict[str, float]:
    celsius = arrester.warm_up_c(OPERATING_KV, np.full(ELEMENTS, _HALL_C), _MINUTES)[-1]
    meter = leakage.measure(*instruments.leakage_record(arrester, OPERATING_KV, celsius, random), instruments.RATE_HZ)
    along = arrester.stress(OPERATING_KV) * arrester.capacitance
    means = {f"section_{n}_c": mean for n, mean in enumerate(celsius.reshape(SECTIONS, -1).mean(axis=1), 1)}
    return meter._asdict() | means | {"axial_ratio": along.max() / along.min()}


def _summary_values(specimens: pd.DataFrame) -> pd.Series:
    """The quantities to compare, from six specimens of which the first is the healthy one."""
    sections = specimens.filter(regex=r"^section_\d_c$")
    excess = np.diag(section_excess_k(sections, pd.Series(0, index=sections.index)).to_numpy()[1:])
    specimens = specimens.assign(rise=sections.mean(axis=1) - _HALL_C)
    healthy, faulty = specimens.iloc[0], specimens.iloc[1:].mean()
    return pd.Series(
        {
            "healthy total current, mA": healthy["total_current_ma"],
            "healthy resistive current, mA": healthy["resistive_current_ma"],
            "total current added by a fault, %": 100 * (faulty / healthy)["total_current_ma"] - 100,
            "resistive current added by a fault, %": 100 * (faulty / healthy)["resistive_current_ma"] - 100,
            "healthy rise over ambient, K": healthy["rise"],
            "degraded rise over ambient, K": faulty["rise"],
            "excess of the degraded section over peers, K": excess.mean(),
            "healthy current along the column, highest over lowest": healthy["axial_ratio"],
            "degraded current along the column, highest over lowest": faulty["axial_ratio"],
        }
    )
