"""How fast spectra are read and assessed, and how long the quick study takes.

GRIDHEALTH_TEST_DATA=FOLDER python -m benchmarks.families.insulator [files | study]
"""

import os
import shutil
import sys
import tempfile
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import command, study, timed
from data_contracts.ingest import intake
from data_contracts.spectra import formats

FILES = 5000
SPECTRA = Path(os.environ["GRIDHEALTH_TEST_DATA"]) / "ftir"


def seconds_a_file(read, paths):
    return timed(lambda: [read(path) for path in paths], repeats=5)[1].seconds / len(paths)


def readers():
    from spectrochempy_omnic import OMNICReader

    read = partial(formats.read, campaign=intake.campaign_from_keys("ftir", SPECTRA, {"family": "insulator"}))
    text, omnic = sorted(SPECTRA.glob("pdms/**/*.CSV")), sorted(SPECTRA.glob("instruments/omnic/[07C]*.SP?"))
    peers = [
        ("text", text, "numpy.loadtxt", lambda path: np.loadtxt(path, delimiter=",")),
        ("text", text, "pandas.read_csv", lambda path: pd.read_csv(path, header=None)),
        ("OMNIC", omnic, "spectrochempy-omnic", OMNICReader),
    ]
    for kind, paths, name, peer in peers:
        ours = seconds_a_file(read, paths)
        print(f"{kind}: {1e3 * ours:.2f} ms a file, {seconds_a_file(peer, paths) / ours:.1f} times the speed of {name}")
    jcamp = list(SPECTRA.glob("instruments/jcamp/*"))
    print(f"JCAMP-DX: {1e3 * seconds_a_file(read, jcamp):.2f} ms a file")


def files():
    readers()
    with tempfile.TemporaryDirectory() as home:
        folder = Path(home, "campaigns", "spectra")
        folder.mkdir(parents=True)
        (folder / "campaign.yaml").write_text("family: insulator\nreference: ['*pureElast*', '*0cb_0s*']\n")
        for number, path in zip(range(FILES), cycle(sorted(SPECTRA.glob("pdms/**/*.CSV")))):
            shutil.copyfile(path, folder / f"{number}-{path.name}")
        megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
        assessed = command(home, "run", "--family", "insulator", "--select", "*insulator/verdicts")
        rows = len(pd.read_parquet(Path(home, "lake/insulator/assessments")))
        print(f"{rows:,} files ({megabytes:.0f} MB) read and assessed: {assessed}; the aim is 20 s")
        print(f"Then the fleet report, with a page for each: {command(home, 'run', '--family', 'insulator')}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("files", "study"):
        {"files": files, "study": partial(study, "insulator", target_s=45)}[part]()
