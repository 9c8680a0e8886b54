"""The definitions, the night's order of work and the command line."""

import os

os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
