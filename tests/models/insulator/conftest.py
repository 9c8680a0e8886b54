import numpy as np
import pandas as pd
import pytest

from data_contracts.ingest import intake
from data_contracts.spectra import formats
from data_contracts.spectra.inspection import ageing_class
from data_contracts.spectra.scan import as_absorbance
from models.insulator import simulator
from models.insulator.features import windows


def _featured(spectra, wavenumbers=simulator.WAVENUMBER_PER_CM, **columns):
    rows = pd.DataFrame({"absorbance": list(spectra)})
    rows["wavenumber_per_cm"] = wavenumbers if isinstance(wavenumbers, list) else [wavenumbers] * len(rows)
    names = rows.index.astype("str")
    blank = dict.fromkeys(["shed", "spot", "setup", "compound", "label"], pd.Series(index=rows.index, dtype="str"))
    defaults = {"campaign": "lab", "equipment_id": names, "spectrum": names, "source_file": names, "source_row": 1}
    undated = pd.Series(pd.NaT, rows.index, "datetime64[us, UTC]")
    rows = rows.assign(**{**blank, **defaults, "time": undated, "is_reference": False, **columns})
    return windows.build(windows.clean(rows))


@pytest.fixture(scope="session")
def featured():
    """The feature store of some spectra."""
    return _featured


@pytest.fixture(scope="session")
def real():
    """A file's spectra: wavenumbers, absorbance, and what the file held."""

    def read(path):
        scans = formats.read(path, intake.campaign_from_keys("lab", path.parent, {"family": "insulator"}))
        return [as_absorbance(scan.wavenumber_per_cm, scan.values, scan.ordinate) for scan in scans]

    return read


@pytest.fixture(scope="session")
def surveyed():
    sheet, spectra = simulator.survey((100, 100, 100), "A", np.random.default_rng(5), new=3)
    columns = {name: sheet[name].astype("str") for name in ("equipment_id", "shed", "compound")}
    return _featured(spectra, label=ageing_class(sheet)[0], is_reference=sheet["unaged"] == "yes", **columns)
