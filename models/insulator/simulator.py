"""Silicone sheds that age out of sight, seen through a diamond-crystal spectrometer and by an inspector.

The hidden state of an insulator is its compound and three kinds of damage: chain scission, which costs methyl
groups; oxidation, which leaves silica and hydroxyl; and erosion, which lays the filler bare. The class follows
from that state and from what no spectrum shows, such as pollution.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.profile import Profile
from models.simulation import SimulatedCampaign, SimulatedFleet

WAVENUMBER_PER_CM = np.arange(549.7, 4001, 1.9285)
SPECTRA = {Profile.SMOKE: (45, 58, 45), Profile.QUICK: (225, 290, 225), Profile.FULL: (225, 290, 225)}
_LATER_BATCH = {Profile.SMOKE: (10, 10, 10), Profile.QUICK: (30, 30, 30), Profile.FULL: (30, 30, 30)}
_SPOTS = ("root", "middle", "edge", "root underside", "middle underside", "edge underside")
_NEW_OF_EACH_COMPOUND = 5


class Compound(NamedTuple):
    """A formulation: how much of each filler shows at the surface of new rubber."""

    alumina_trihydrate: float
    silica: float


COMPOUNDS = {"HTV-A": Compound(0.9, 0.10), "HTV-B": Compound(0.55, 0.16), "LSR-C": Compound(0.1, 0.24)}


class Insulator(NamedTuple):
    """The hidden state; each kind of damage is about 0 when new and about 1 when the surface is spent."""

    compound: str
    scission: float = 0.0
    oxidation: float = 0.0
    erosion: float = 0.0
    pollution: float = 0.0

    @property
    def wear(self) -> float:
        """What an inspector responds to."""
        return 0.4 * self.scission + 0.35 * self.oxidation + 0.25 * self.erosion + self.pollution

    @property
    def ageing_class(self) -> int:
        return int(np.digitize(self.wear, (0.3, 0.62)))


def _peaks(*peaks: tuple[float, float, float]) -> np.ndarray:
    """Peaks by centre, half width and height, each a blend of a Gaussian and a Lorentzian."""
    centre, half_width, height = np.array(peaks).T[:, :, None]
    squared = ((WAVENUMBER_PER_CM - centre) / half_width) ** 2
    return (height * (0.6 * 0.5**squared + 0.4 / (1 + squared))).sum(axis=0)


_METHYL = _peaks(
    *((688, 30, 0.17), (757, 14, 0.25), (788, 17, 0.98), (816, 14, 0.15), (843, 13, 0.19), (864, 13, 0.15)),
    *((1258, 7.5, 0.28), (1412, 16, 0.02), (2905, 16, 0.012), (2962, 10, 0.075)),
)
_CHAIN = _peaks((1008, 17, 0.72), (1045, 28, 0.38), (1080, 26, 0.34))
_SILICA = _peaks((800, 25, 0.12), (1065, 55, 0.85), (1185, 45, 0.22))
_TRIHYDRATE = _peaks(
    *((660, 25, 0.10), (732, 22, 0.10), (915, 10, 0.02), (967, 14, 0.07), (1018, 16, 0.12)),
    *((3375, 22, 0.035), (3440, 28, 0.07), (3525, 16, 0.05), (3620, 9, 0.022)),
)
_OXIDISED = _peaks((935, 35, 0.05), (1635, 35, 0.02), (1720, 25, 0.02), (3340, 190, 0.06))
_MOISTURE = _peaks((1640, 40, 0.004), (3380, 170, 0.012))
_CARBON_DIOXIDE = _peaks((2338, 11, 0.8), (2361, 9, 1.0))


def spectrum(insulator: Insulator, random: np.random.Generator, batch: np.ndarray | None = None) -> np.ndarray:
    """Absorbance at one spot, whose exposure and contact with the crystal are its own."""
    exposure = random.lognormal(0, 0.15)
    scission, oxidation, erosion = exposure * np.array(insulator[1:4])
    trihydrate, silica = (
        np.array(COMPOUNDS[insulator.compound]) * random.lognormal(0, 0.04, 2) * (1 if batch is None else batch)
    )
    polymer = np.exp(-0.3 * erosion)
    surface = (
        polymer * np.exp(-0.4 * scission - 0.3 * oxidation) * _METHYL
        + polymer * np.exp(-0.15 * scission - 0.2 * oxidation) * _CHAIN
        + (silica * (1 + 0.5 * erosion) + 0.2 * oxidation) * _SILICA
        + trihydrate * (1 + 0.7 * erosion) * np.exp(-0.3 * oxidation) * _TRIHYDRATE
        + oxidation * _OXIDISED
        + random.exponential(0.5) * _MOISTURE
    )
    # A hard, rough surface touches less of the crystal, and a gap costs most where the beam is shallowest.
    gap = abs(random.normal(0, 0.06 + 0.1 * erosion))
    contact = 0.85 * random.lognormal(0, 0.05) * np.exp(-gap * (WAVENUMBER_PER_CM / 1000) ** 0.4)
    drift = np.polyval(random.normal(0, (0.003, 0.004, 0.006)), WAVENUMBER_PER_CM / 2000 - 1)
    noise = random.normal(0, 4e-4, len(WAVENUMBER_PER_CM))
    return contact * surface + drift + random.normal(0, 0.01) * _CARBON_DIOXIDE + noise


def in_service(random: np.random.Generator, dose: float, compound: str | None = None) -> Insulator:
    """An insulator after a `dose` of sun, corona and rain, whose mix depends on where it hung."""
    scission, oxidation, erosion = dose * random.lognormal(0, 0.25, 3)
    return Insulator(
        compound or str(random.choice(list(COMPOUNDS))), scission, oxidation, erosion, random.normal(0, 0.05)
    )


def survey(
    spectra: tuple[int, ...], prefix: str, random: np.random.Generator, new: int = 0
) -> tuple[pd.DataFrame, np.ndarray]:
    """A sample sheet and its spectra, so many of each class: 4 to 6 spots on one shed, and one if it is new."""
    units = [(Insulator(compound), 1) for compound in COMPOUNDS for _ in range(new)]
    wanted = [spectra[0] - len(units), *spectra[1:]]
    while any(wanted):
        insulator = in_service(random, random.uniform(0.02, 1.05))
        left = wanted[insulator.ageing_class]
        # The last insulators of a class take what is left, so that none ends with fewer than four spots.
        if choices := [spots for spots in (4, 5, 6) if spots <= left and left - spots not in (1, 2, 3, 7)]:
            units.append((insulator, int(random.choice(choices))))
            wanted[insulator.ageing_class] -= units[-1][1]
    return _sampled({f"{prefix}-{number:03}": unit for number, unit in enumerate(units, 1)}, random, is_inspected=True)


def fleet(end: pd.Timestamp, seed: int, profile: Profile) -> SimulatedFleet:
    """An archive of inspected insulators, a later batch, and this year's samples from a line, without labels."""
    random = np.random.default_rng(seed)
    archive = survey(SPECTRA[profile], "RET", random, new=_NEW_OF_EACH_COMPOUND)
    later = survey(_LATER_BATCH[profile], "CHK", random)
    doses = {4: 0.05, 11: 0.12, 17: 0.08, 23: 0.45, 29: 0.1, 36: 0.06, 42: 1.0, 48: 0.14, 55: 0.09, 61: 0.1}
    line = {
        f"L7-T{tower:02}-{'ABC'[tower % 3]}": (in_service(random, dose, "HTV-A"), 4) for tower, dose in doses.items()
    }
    sheet, spectra = _sampled(line, random, is_inspected=False)
    # The last insulator's sample never touched the crystal.
    spectra[-4:] *= 0.01
    return SimulatedFleet(
        [
            _campaign("insulator-archive", *archive, end - pd.Timedelta(days=300), {"use": "learn"}),
            _campaign("insulator-later-batch", *later, end - pd.Timedelta(days=90), {"use": "learn"}),
            _campaign("insulator-line-7", sheet, spectra, end - pd.Timedelta(days=12), {"use": "assess"}),
        ],
        equipment=pd.DataFrame({"equipment_id": list(line), "site": "Line 7"}),
    )


def _sampled(
    units: Mapping[str, tuple[Insulator, int]], random: np.random.Generator, is_inspected: bool
) -> tuple[pd.DataFrame, np.ndarray]:
    rows, spectra = [], []
    for name, (insulator, spots) in units.items():
        batch, shed = random.lognormal(0, 0.08, 2), random.integers(1, 30)
        findings = _inspection(insulator, random) if is_inspected else {}
        for spot in _SPOTS[:spots]:
            identity = {"equipment_id": name, "shed": shed, "spot": spot, "compound": insulator.compound}
            rows.append(
                {
                    "file": f"spectra/{name}.csv#{spot}",
                    **identity,
                    "unaged": "no" if insulator.wear else "yes",
                    **findings,
                }
            )
            spectra.append(spectrum(insulator, random, batch))
    return pd.DataFrame(rows), np.array(spectra)


def _inspection(insulator: Insulator, random: np.random.Generator) -> dict[str, object]:
    """Findings of which one shows the class, while the others may lag a class behind."""
    rank = insulator.ageing_class
    ranks = np.maximum(rank - (random.random(3) < 0.25), 0)
    ranks[random.integers(3)] = rank
    return {
        "hydrophobicity": f"HC{random.choice([(1, 2, 3), (4, 5), (6, 7)][ranks[0]])}",
        "hardness_shore_a": random.integers(*[(60, 70), (70, 81), (81, 90)][ranks[1]]),
        "chalking": ("none", "slight", "significant")[ranks[2]],
    }


def _campaign(
    name: str, sheet: pd.DataFrame, spectra: np.ndarray, time: pd.Timestamp, manifest: Mapping[str, str]
) -> SimulatedCampaign:
    """A table of percent transmittance for each insulator, a column a spot, and the sample sheet."""
    files: dict[str, pd.DataFrame | bytes] = {"samples.csv": sheet.assign(time=time.floor("D"))}
    for unit, rows in sheet.groupby("equipment_id"):
        table = np.column_stack([WAVENUMBER_PER_CM, 100 * 10 ** -spectra[rows.index].T])
        line = ",".join(["%.3f"] * table.shape[1]) + "\n"
        text = ",".join(["cm-1", *rows["spot"]]) + "\n" + line * len(table) % tuple(table.ravel())
        files[f"spectra/{unit}.csv"] = text.encode()
    return SimulatedCampaign(name, files, {**manifest, "setup": "diamond ATR"})
