"""Our VMD against three published ones, on trailing windows of real oil temperature.

GRIDHEALTH_TEST_DATA=FOLDER python -m benchmarks.families.vmd     (needs the extra `peers`)
"""

import os
from functools import partial
from pathlib import Path

import fast_vmdpy
import numba
import numpy as np
import pandas as pd
import vmdpy
import vmdrs_py

from benchmarks.timing import timed
from models.top_oil.features import vmd

MODES = 5
PEERS = {"vmdpy": vmdpy.VMD, "fast-vmdpy": fast_vmdpy.VMD, "vmdrs-py": vmdrs_py.VMD}


def one_by_one(peer, windows):
    return [peer(window, vmd.ALPHA, 0.0, MODES, 0, 1, vmd.TOLERANCE)[0] for window in windows]


def main(path):
    oil = pd.read_csv(path)["OT"].to_numpy()
    rows = []
    for length in (168, 256, 512):
        windows = np.lib.stride_tricks.sliding_window_view(oil, length)[::170].copy()
        vmd.decompose(windows[:2], MODES)
        found, ours = timed(partial(vmd.decompose, windows, MODES), repeats=11)
        for name, peer in PEERS.items():
            one_by_one(peer, windows[:2])
            expected, theirs = timed(partial(one_by_one, peer, windows), repeats=3)
            difference = np.abs(found.modes - expected).max()
            rows.append((length, name, 1e3 * ours.seconds / len(windows), theirs.seconds / ours.seconds, difference))
    print(f"Ours on {numba.get_num_threads()} threads; the peers take one window at a time.")
    print("Targets: 200 times vmdpy and within 0.05 °C of it; 30 times the faster of the other two.")
    columns = ["points", "peer", "our ms a window", "times faster", "largest difference, °C"]
    print(pd.DataFrame(rows, columns=columns).round(3).to_string(index=False))


if __name__ == "__main__":
    main(Path(os.environ["GRIDHEALTH_TEST_DATA"], "ett", "ETTh1.csv"))
