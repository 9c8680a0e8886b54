"""The Dagster definitions, the order of a nightly run, and the command line."""

import atexit
import gc
import os
import sys

os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
# Arrow's allocator would keep freed memory for a while, and a large table would be held twice.
os.environ.setdefault("MIMALLOC_PURGE_DELAY", "0")
if sys.platform == "darwin":
    # torch, scikit-learn and LightGBM each load an OpenMP runtime there, and these crash once two have started threads.
    os.environ.update(OMP_NUM_THREADS="1", KMP_DUPLICATE_LIB_OK="TRUE")
# Looking for garbage among the objects of Dagster's and pandas' imports would be a quarter of a short run.
gc.set_threshold(50_000)
atexit.register(gc.freeze)
