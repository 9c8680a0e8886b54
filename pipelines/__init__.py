"""The Dagster definitions, the order of a nightly run, and the command line."""

import os

os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
# Arrow's allocator would keep freed memory for a while, and a large table would be held twice.
os.environ.setdefault("MIMALLOC_PURGE_DELAY", "0")
