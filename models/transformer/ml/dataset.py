"""From the feature store to what the networks and the baselines are given."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from models import runs
from models.ml.training import Examples
from models.transformer.faults import NONE, N
from models.transformer.features import alignment, priors
from models.transformer.features.windows import FEATURES, SOURCES
from models.transformer.gases import KEY_GASES
from models.transformer.ml import infrared
from models.transformer.rules import rule_diagnosis

STEPS = 8
# The source of each feature, by its index in `SOURCES`.
SOURCE_OF = np.repeat(np.arange(len(SOURCES)), [len(names) for names in SOURCES.values()])
RATED_RISE_K, USUAL_AMBIENT_C = 78, 20
_LOAD, _OIL, _AMBIENT = (FEATURES.index(name) for name in ("load_pu", "top_oil_c", "ambient_c"))
_IS_TEMPERATURE = np.array([name.endswith("_c") for name in FEATURES])
_IS_LINEAR = np.isin(FEATURES, ["load_pu", "cooling_stage", "pd_phase_deg"])


@dataclass(frozen=True)
class Windows:
    """The last eight steps up to each time of diagnosis. A shorter history repeats its first step.

    Attributes:
        values: As measured, shaped (window, step, feature).
        days: The time of each step.
        image: Each step's index in `maps`, or -1.
        maps: What the frozen backbone sees in each image.
    """

    values: np.ndarray
    days: np.ndarray
    image: np.ndarray
    maps: np.ndarray

    @classmethod
    def cut(cls, store: pd.DataFrame, ends: np.ndarray, backbone: Mapping[str, np.ndarray]) -> "Windows":
        """The windows that end at these rows of the store."""
        unit = runs.unit_numbers(store)
        rows = np.maximum(ends[:, None] + np.arange(1 - STEPS, 1), np.searchsorted(unit, unit[ends])[:, None])
        imaged = np.intersect1d(rows, np.flatnonzero(store["ir_pixels"].notna()))
        return cls(
            store[FEATURES].to_numpy(dtype=float)[rows],
            np.nan_to_num(runs.days_of(store["time"]))[rows],
            np.where(np.isin(rows, imaged), np.searchsorted(imaged, rows), -1),
            infrared.maps(store["ir_pixels"].iloc[imaged].tolist(), backbone),
        )

    def take(self, rows: np.ndarray) -> "Windows":
        """These windows."""
        return Windows(self.values[rows], self.days[rows], self.image[rows], self.maps)

    def drop_steps(self, share: float, random: np.random.Generator) -> "Windows":
        """The windows with a random `share` of their steps missing, the newest too, as after a broken link."""
        is_lost = random.random(self.days.shape) < share
        values = np.where(is_lost[..., None], np.nan, self.values)
        return replace(self, values=values, image=np.where(is_lost, -1, self.image))

    def examples(self, is_warped: bool = True) -> Examples:
        """Filled, projected and aligned, with the physics of each step. Scaling is left to the model."""
        values = alignment.fill_gaps(self.values, self.days)
        ppm, load, ambient = values[..., : len(KEY_GASES)], values[..., _LOAD], values[..., _AMBIENT]
        ambient = np.nan_to_num(ambient, nan=USUAL_AMBIENT_C)
        # Logarithms (Eq. 9) and rises (Eq. 10) come before scaling; the paper's order takes logarithms of negatives.
        rises = (values - np.where(np.arange(len(FEATURES)) == _AMBIENT, 0, ambient[..., None])) / RATED_RISE_K
        features = np.select([_IS_TEMPERATURE, _IS_LINEAR], [rises, values], np.log1p(np.abs(values)))
        if is_warped:
            gas = np.log1p(np.nansum(ppm, axis=-1))
            for source in range(1, len(SOURCES)):
                of_source = features[..., source == SOURCE_OF]
                matched = alignment.matched_steps(gas, of_source[..., 0])
                features[..., source == SOURCE_OF] = np.take_along_axis(of_source, matched[..., None], axis=1)
        flat = ppm.reshape(-1, len(KEY_GASES))
        fault = np.where(rule_diagnosis.is_raised(flat), rule_diagnosis.diagnose(flat), N).reshape(load.shape)
        ratios, hot_spot = priors.log_ratios(ppm), priors.hot_spot_c(load, values[..., _OIL], ambient)
        rows = {
            "features": features,
            "ppm": ppm[:, -1],
            "image": self.image,
            "thermal_bias": priors.thermal_bias(load, hot_spot),
            "gas_bias": priors.gas_bias(ratios, np.where(fault == NONE, N, fault)),
            "hot_spot": (hot_spot - ambient) / RATED_RISE_K,
            "ratios": priors.standard_ratios(ratios, fault),
        }
        return Examples(rows, {"maps": self.maps})
