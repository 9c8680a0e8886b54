import numpy as np
import pandas as pd
import pytest

from models.arrester.features import leakage
from models.arrester.simulation import instruments, simulator, varistor_ladder
from models.arrester.simulation.varistor_ladder import ELEMENTS, OPERATING_KV, SECTION_OF, Arrester

NOMINAL = Arrester(*np.ones((3, ELEMENTS)))
AIR_C = np.full(ELEMENTS, 20.0)


def metered(arrester):
    record = instruments.leakage_record(arrester, OPERATING_KV, AIR_C, np.random.default_rng(0))
    return leakage.measure(*record, instruments.RATE_HZ)


@pytest.mark.parametrize("section", range(1, 6))
def test_a_degraded_section_draws_more_current_and_gains_the_most_heat(section):
    faulty = varistor_ladder.degrade(NOMINAL, section, 0.138, 1.5)
    assert metered(faulty).resistive_current_ma > 1.1 * metered(NOMINAL).resistive_current_ma
    gain = faulty.warm_up_c(OPERATING_KV, AIR_C, 38)[-1] - NOMINAL.warm_up_c(OPERATING_KV, AIR_C, 38)[-1]
    assert pd.Series(gain).groupby(SECTION_OF).mean().idxmax() == section


def test_the_live_blocks_share_the_whole_voltage_and_strays_make_it_uneven():
    faulty = varistor_ladder.degrade(NOMINAL, 3, 0.138, 1.5)
    assert (faulty.stress(640) * faulty.live).mean() == pytest.approx(1)
    assert NOMINAL.stress(640)[-1] < 1 < NOMINAL.stress(640).max()


def test_only_a_short_at_either_end_discharges():
    random = np.random.default_rng(0)
    shares = [
        np.mean([simulator.discharge(simulator.specimen(state, random), 638, random) is not None for _ in range(30)])
        for state in range(6)
    ]
    assert [share > 0.5 for share in shares] == [False, True, False, False, False, True]
    assert shares[0] == shares[2] == shares[3] == shares[4] == 0


def test_a_seed_gives_the_same_files_and_another_seed_other_arresters():
    def records(seed):
        laboratory = simulator.laboratory(pd.Timestamp("2026-03-01", tz="UTC"), np.random.default_rng(seed), 1)
        return [content for content in laboratory.files.values() if isinstance(content, bytes)]

    assert records(0) == records(0)
    assert len({*records(0), *records(1)}) == 24
