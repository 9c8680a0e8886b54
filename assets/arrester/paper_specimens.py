"""Tables 1-9, from the paper's six measured specimens. They need no campaign of the user's."""

from typing import TYPE_CHECKING

import pandas as pd

from assets.arrester.production import family
from data_contracts.arrester import paper_tables
from models.arrester import study
from models.arrester.limits import ArresterLimits

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _readings(table: int) -> pd.DataFrame:
    return paper_tables.table(table).readings


@family.paper_table(1)
def section_dc_test() -> pd.DataFrame:
    """The authors' DC test of one section, healthy and with six blocks shorted. Their "+5.6 times" is 5.67."""
    return study.paper_specimens.section_test(_readings(1))


@family.paper_table(2)
def section_ac_test() -> pd.DataFrame:
    """The authors' AC test of the same section at 128 kV."""
    return study.paper_specimens.section_test(_readings(2))


@family.paper_table(3)
def arrester_ac_test() -> pd.DataFrame:
    """The authors' currents of the whole arrester at 638 kV. Specimen 0 is healthy; in N, section N is degraded."""
    return study.paper_specimens.whole_arresters(_readings(3))


@family.paper_table(4)
def healthy_warming() -> pd.DataFrame:
    """The authors' temperatures inside the healthy arrester as it warms. Their text claims rises of 1.5 to 3 K."""
    return study.paper_specimens.warming(_readings(4))


@family.paper_table(5)
def healthy_surface_warming() -> pd.DataFrame:
    """The authors' surface temperature of each section of the healthy arrester, from their first reading on."""
    return study.paper_specimens.surface_warming(_readings(5))


@family.paper_table(6)
def internal_temperatures() -> pd.DataFrame:
    """The authors' temperatures inside six specimens. Published statistics: the healthy one's; then the others'."""
    return study.paper_specimens.profiles(_readings(6), 6)


@family.paper_table(7)
def surface_temperatures() -> pd.DataFrame:
    """The authors' highest and lowest surface temperature of each section of the six specimens."""
    return study.paper_specimens.profiles(_readings(7), 7)


@family.paper_table(8)
def axial_currents() -> pd.DataFrame:
    """The authors' currents along six specimens. The twelve blanks are readings that the contract rejected."""
    return study.paper_specimens.profiles(_readings(8), 8)


@family.paper_table(9)
def discharges() -> pd.DataFrame:
    """Discharges that the authors found with two UHF sensors. By distance C4 should lead; they saw C2 lead by 3 ns."""
    return study.paper_specimens.discharges(_readings(9))


@family.study_table
def reference_rejected() -> pd.DataFrame:
    """The readings of Table 8 that the contract rejects: ten gaps and two impossible values."""
    return paper_tables.table(8).rejected.drop(columns="campaign")


@family.study_table
def measured_location(limits: ArresterLimits) -> pd.DataFrame:
    """The served temperature rule on the six measured specimens, beside simpler rules. Five cases are no validation."""
    table = study.paper_specimens.locate_sections(_readings(6), _readings(7), limits.excess_attention_k)
    return table.assign(data_origin="published")


@family.study_table
def simulator_check(seed: int) -> pd.DataFrame:
    """The simulator, with its 5-95% range, against the paper's measured arresters, to which it was not fitted."""
    table = study.simulator_validation.compare_to_paper(_readings(3), _readings(6), _readings(8), seed)
    return table.assign(data_origin="simulated")


@family.figure
def measured_profiles() -> "Figure":
    """The paper's measured specimens (Table 6). The warmest section is often not the degraded one; peers show it."""
    return study.figures.measured_profiles(_readings(6))
