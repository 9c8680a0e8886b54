"""The `ui` command."""

import os
import runpy
import signal
import socket
import sys
import warnings
from pathlib import Path

import yaml

from data_contracts.errors import InputError
from pipelines import partitions
from pipelines.cli.messages import log
from pipelines.instance import fail_orphaned_runs, forget_future_ticks, open_instance
from resources.fs import atomic
from resources.home import Home
from resources.location import HOME_VARIABLE

WORKSPACE = {"load_from": [{"python_module": {"module_name": "pipelines.definitions", "location_name": "gridhealth"}}]}
_HOST = "127.0.0.1"


def serve(folder: Path, port: int) -> None:
    """Run `dagster dev` on the home, in this process: Windows cannot replace one process by another."""
    try:
        socket.create_server((_HOST, port)).close()
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise InputError(f"Port {port} cannot be used ({cause}). Name another with --port.") from None
    home = Home(folder)
    with open_instance(home) as instance:
        fail_orphaned_runs(instance, home)
        forget_future_ticks(instance)
        partitions.sync(home, instance)
    os.environ.update({HOME_VARIABLE: str(folder), "DAGSTER_HOME": str(home.dagster)})
    # Runs may overlap here, and threads that spin while they wait would slow them severalfold.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    warnings.filterwarnings("ignore", "Function `dev_command`")
    # Dagster imports from its working directory first, where a user may have a `models.py` of their own.
    os.chdir(home.dagster)
    atomic.write_text(Path("workspace.yaml"), yaml.safe_dump(WORKSPACE))
    arguments = ["--host", _HOST, "--port", str(port), "--log-level", "warning"]
    log(f"Starting the UI of {folder} at http://{_HOST}:{port}, with its schedule and sensor. Ctrl-C ends it.")
    # Started in the background we inherit an ignored SIGINT, and Dagster would then ignore SIGTERM too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.argv[1:] = ["dev", *arguments]
    runpy.run_module("dagster", run_name="__main__")
