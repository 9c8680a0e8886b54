"""Dagster's own storage, in the home."""

import dagster as dg
import yaml

from resources import atomic
from resources.home import Home

_CONFIG = {
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},
    "run_queue": {"dequeue_interval_seconds": 1},
}


def open_instance(home: Home) -> dg.DagsterInstance:
    """The home's instance, which the commands and the UI share."""
    atomic.write_text(home.dagster / "dagster.yaml", yaml.safe_dump(_CONFIG))
    return dg.DagsterInstance.from_config(str(home.dagster))
