"""What a simulator returns: the files that a user would have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter


@dataclass(frozen=True)
class SimulatedCampaign:
    """A campaign folder: its files by name (a frame becomes CSV) and any further keys of its manifest."""

    name: str
    files: Mapping[str, pd.DataFrame | bytes]
    manifest: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class SimulatedFleet:
    """One family's campaigns, with its rows of `equipment.csv` and `events.csv`."""

    campaigns: Sequence[SimulatedCampaign]
    equipment: pd.DataFrame = field(default_factory=pd.DataFrame)
    events: pd.DataFrame = field(default_factory=pd.DataFrame)


def red_noise(random: np.random.Generator, steps: int, memory: float) -> np.ndarray:
    """First-order autoregressive noise with unit variance and a time constant of `memory` steps, as for drift."""
    kept = np.exp(-1 / memory)
    shocks = random.normal(size=steps) * np.sqrt(1 - kept**2)
    return lfilter([1], [1, -kept], shocks, zi=[kept * random.normal()])[0]
