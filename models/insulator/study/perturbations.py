"""Disturbed test spectra: anomalous bands (Eq. 13), noise (Eq. 14), a bowed baseline and another contact pressure."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from models.evaluation import robustness
from models.insulator.features import bands
from models.insulator.ml.dataset import Specimens

FACTORS = (1.15, 0.75, 0.5)
NOISE_SD = (0.01, 0.02, 0.05, 0.1)


def scale_bands(areas: np.ndarray, random: np.random.Generator, factor: float, count: int) -> np.ndarray:
    """`count` bands of each spectrum, drawn at random, times `factor`."""
    return areas * np.where(random.random(areas.shape).argsort(axis=1) < count, factor, 1)


def add_noise(areas: np.ndarray, random: np.random.Generator, sd: float) -> np.ndarray:
    """The areas after independent noise at each point of the common grid, 2 cm-1 apart."""
    return _add_spectra(areas, random.normal(0, sd, (len(areas), len(bands.GRID_PER_CM))))


def add_drift(areas: np.ndarray, random: np.random.Generator, sd: float) -> np.ndarray:
    """The areas over a baseline that bows by `sd` between the middle of the spectrum and its ends."""
    return _add_spectra(areas, random.normal(0, sd, (len(areas), 1)) * np.linspace(-1, 1, len(bands.GRID_PER_CM)) ** 2)


def scale_all(areas: np.ndarray, random: np.random.Generator, gain: float) -> np.ndarray:
    """All areas times `gain`, as under another pressure on the crystal."""
    return areas * gain


def accuracies(predict: Callable[[np.ndarray], np.ndarray], test: Specimens, repeats: int, seed: int) -> pd.DataFrame:
    """Accuracy under each disturbance: on all test spectra, and on those predicted rightly before, as in the paper."""
    was_right = predict(test.areas) == test.label

    def score(areas: np.ndarray) -> Mapping[str, float]:
        is_right = predict(areas) == test.label
        return {"accuracy": is_right.mean(), "still_right": is_right[was_right].mean() if was_right.any() else np.nan}

    cases = [
        ("none", 0.0, 0, partial(scale_all, gain=1)),
        *(("anomaly", k, count, partial(scale_bands, factor=k, count=count)) for k in FACTORS for count in (1, 2, 3)),
        *(("noise", sd, 5, partial(add_noise, sd=sd)) for sd in NOISE_SD),
        *(("baseline drift", sd, 5, partial(add_drift, sd=sd)) for sd in (0.02, 0.1)),
        *(("contact gain", gain, 5, partial(scale_all, gain=gain)) for gain in (0.6, 0.8, 1.2)),
    ]
    scores = robustness.sweep(test.areas, {str(case[:3]): case[3] for case in cases}, score, repeats, seed)
    named = pd.DataFrame([case[:3] for case in cases], columns=["disturbance", "size", "bands"])
    return named.join(scores.drop(columns="scenario"))


def _add_spectra(areas: np.ndarray, spectra: np.ndarray) -> np.ndarray:
    """The areas after these spectra are added. An area is linear in the spectrum, so the areas just add up."""
    return areas + np.array([bands.areas(bands.GRID_PER_CM, spectrum) for spectrum in spectra])
