import numpy as np
import pytest
import vmdpy
from hypothesis import given
from hypothesis import strategies as st

from models.top_oil.features import vmd


def test_three_tones():
    t = np.arange(1, 1001) / 1000
    signal = sum(np.cos(2 * np.pi * tone * t) / weight for tone, weight in [(2, 1), (24, 4), (288, 16)])
    modes, centres = vmd.decompose(signal[None], 3)
    assert centres[0] * 1000 == pytest.approx([2, 24, 287.99], abs=0.1)
    assert np.linalg.norm(modes[0].sum(axis=0) - signal) / np.linalg.norm(signal) < 0.005


@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_vmdpy(seed):
    signal = 40 + 5 * np.sin(np.arange(168) * np.pi / 12) + np.random.default_rng(seed).normal(0, 0.5, 168).cumsum()
    expected = vmdpy.VMD(signal, vmd.ALPHA, 0, 5, 0, 1, vmd.TOLERANCE)[0]
    assert vmd.decompose(signal[None], 5).modes[0] == pytest.approx(expected, abs=0.05)


@given(st.integers(8, 99), st.floats(-40, 120))
def test_a_constant_of_any_length_is_its_first_mode(length, level):
    modes = vmd.decompose(np.full((1, length), level), 5).modes[0]
    assert modes == pytest.approx(np.vstack([np.full(length, level), np.zeros((4, length))]), abs=1e-4)


def test_an_odd_window_keeps_its_newest_point():
    t = np.arange(201) + 0.5
    signal = 30 + 4 * np.cos(np.pi * 17 * t / 201) + np.cos(np.pi * 90 * t / 201)
    whole = vmd.decompose(signal[None], 3).modes[0]
    assert whole.sum(axis=0) == pytest.approx(signal, abs=0.01)
    assert vmd.newest_values(signal, np.array([200]), 201, 3)[0] == pytest.approx(whole[:, -1])
