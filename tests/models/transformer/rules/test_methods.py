from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path

from models.transformer import faults, paper_values
from models.transformer.rules import duval, duval_further, ratios, rule_diagnosis

# Hydrogen, methane, ethane, ethylene and acetylene.
GASES = st.lists(st.floats(0.1, 1e4), min_size=5, max_size=5)


def called(method, ppm, names=duval.ZONES):
    return faults.to_names(method(np.array([ppm], dtype=float)), names).fillna("none")[0]


@pytest.mark.parametrize(
    ("state", "shares", "zone"),
    [
        ("N", (60.01, 39.83, 0.16), "T2"),
        ("D1", (62.15, 32.04, 5.81), "DT"),
        ("D2", (81.58, 9.16, 9.26), "DT"),
        ("PD", (52.34, 44.38, 3.28), "T2"),
        ("T1", (77.10, 22.43, 0.47), "T2"),
        ("T2", (67.52, 31.67, 0.80), "T2"),
        ("T3", (58.34, 40.46, 1.20), "T2"),
    ],
)
def test_the_papers_typical_gases_mostly_miss_their_own_zones(state, shares, zone):
    h2, ch4, c2h4, c2h6, c2h2 = paper_values.GASES[state][:5]
    ppm = [h2, ch4, c2h6, c2h4, c2h2]
    assert duval.triangle_shares(np.array([ppm]))[0] == pytest.approx(shares, abs=0.01)
    assert called(duval.triangle, ppm) == zone


def test_the_papers_counts_add_up():
    assert sum(row[-1] for row in paper_values.GASES.values()) == 3000
    assert np.subtract(*paper_values.ACCURACY_PCT["PI-Transformer"]) == pytest.approx(2.80)


@pytest.mark.parametrize(
    ("ch4", "c2h4", "c2h2", "zone"),
    [
        *[(98, 2, 0, "PD"), (97.9, 2.1, 0, "T1"), (80, 20, 0, "T2"), (50, 50, 0, "T3"), (86, 10, 4, "DT")],
        *[(77, 10, 13, "D1"), (64, 23, 13, "D2"), (47, 40, 13, "DT"), (31, 40, 29, "D2"), (35, 50, 15, "DT")],
        *[(0.7, 0.1, 0.2, "D1"), (0.3, 0.3, 0, "T3"), (0, 0, 0, "none"), (np.nan, 5, 5, "none")],
    ],
)
def test_the_triangles_borders(ch4, c2h4, c2h2, zone):
    assert called(duval.triangle, [1, ch4, np.nan, c2h4, c2h2]) == zone


def test_the_drawn_zones_are_the_computed_ones():
    ppm = np.random.default_rng(0).lognormal(0, 2, (3000, 5))
    shares = duval.triangle_shares(ppm)[:, :2]
    for method, zones, points in (
        *(
            (partial(duval_further.triangle_3, fluid=fluid), duval.triangle_zones(borders), shares)
            for fluid, borders in duval_further.ETHYLENE_BORDERS.items()
        ),
        (duval_further.triangle_2, duval_further.TRIANGLE_2_ZONES, shares),
        (duval.pentagon, duval.PENTAGON_ZONES, np.column_stack(duval.pentagon_point(ppm))),
    ):
        for name, corners in zones.items():
            is_inside = Path(np.array(corners)[:, :2]).contains_points(points)
            assert set(method(ppm)[is_inside]) == {duval_further.ZONES.index(name)}


@pytest.mark.parametrize(
    ("ppm", "point"), [([31, 192, 130, 31, 0], (-17.30, -9.10)), ([50, 120, 80, 60, 30], (-7.36, -5.80))]
)
def test_the_pentagons_worked_examples(ppm, point):
    assert np.ravel(duval.pentagon_point(np.array([ppm], dtype=float))) == pytest.approx(point, abs=0.01)
    assert called(duval.pentagon, ppm) == "T1"


def test_a_pentagon_without_area_still_has_a_zone():
    assert called(duval.pentagon, [0, 0, 0, 100, 0]) == "T3"


@given(GASES, st.sampled_from([0.25, 8]))
def test_shares_and_ratios_ignore_the_amount_of_gas(ppm, factor):
    for method in (duval.triangle, duval.pentagon, ratios.iec_60599, ratios.rogers):
        assert len(set(method(np.outer([1, factor], ppm)))) == 1


@pytest.mark.parametrize(
    ("ppm", "iec", "rogers"),
    [
        ([1000, 50, 20, 1, 0], "PD", "PD"),
        ([100, 30, 5, 10, 50], "D1", "none"),
        ([100, 70, 10, 80, 70], "D2", "D2"),
        ([100, 30, 5, 40, 60], "D1/D2", "D2"),
        ([20, 100, 80, 20, 0], "T1", "none"),
        ([20, 100, 40, 80, 1], "T2", "T2"),
        ([20, 100, 0, 200, 5], "T3", "T3"),
        ([100, 50, 40, 20, 0], "none", "N"),
        ([100, 50, 10, 20, 0], "none", "T1"),
        ([20, 100, np.nan, 200, 5], "none", "none"),
    ],
)
def test_the_ratio_methods(ppm, iec, rogers):
    assert called(ratios.iec_60599, ppm, ratios.DIAGNOSES) == iec
    assert called(ratios.rogers, ppm, ratios.DIAGNOSES) == rogers


def test_the_expert_rule_hears_the_camera_and_the_discharge_sensor():
    ppm = np.tile([20.0, 100, 40, 80, 1], (5, 1))
    predictions = ratios.expert(ppm, np.array([np.nan, 30, 70, 120, 30]), np.array([np.nan, 50, 50, 50, 900]))
    assert list(faults.to_names(predictions, ratios.DIAGNOSES)) == ["T", "T1", "T2", "T3", "PD"]


@pytest.mark.parametrize(
    ("ppm", "fault"),
    [
        ([2000, 90, 20, 3, 0], "PD"),
        ([2000, 30, 5, 10, 60], "D1"),
        ([2000, 90, np.nan, 3, 0], "PD"),
        ([50, 500, 200, 60, np.nan], "T1"),
        ([50, 500, 200, 300, np.nan], "T2"),
        ([50, 500, 200, 900, np.nan], "T3"),
        ([10, 8, 200, 4, 0], "T1"),
        ([140, 140, 300, 320, 145], "D2"),
        ([40, 230, 540, 85, 42], "D2"),
        ([100, 3000, 2500, 200, 90], "D1"),
        ([700, 420, 80, 990, 340], "D2"),
        ([np.nan, np.nan, np.nan, np.nan, 300], "D1"),
    ],
)
def test_the_rules_call_covers_what_the_triangle_cannot_see(ppm, fault):
    assert called(rule_diagnosis.diagnose, ppm) == fault


@given(GASES)
def test_five_gases_always_point_to_one_fault(ppm):
    assert called(rule_diagnosis.diagnose, ppm) in faults.STATES[1:]
