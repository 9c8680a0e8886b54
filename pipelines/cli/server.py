"""The `ui` command."""

import os
import signal
import socket
import sys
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
    """Replace this process with `dagster dev` on the home."""
    try:
        socket.create_server((_HOST, port)).close()
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used ({os.strerror(error.errno or 0)}). Name another with --port."
        ) from None
    home = Home(folder)
    with open_instance(home) as instance:
        fail_orphaned_runs(instance, home)
        forget_future_ticks(instance)
        partitions.sync(home, instance)
    os.environ.update({HOME_VARIABLE: str(folder), "DAGSTER_HOME": str(home.dagster)})
    # Runs may overlap here, and threads that spin while they wait would slow them severalfold.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("PYTHONWARNINGS", "ignore:Function `dev_command`")
    # Dagster imports from its working directory first, where a user may have a `models.py` of their own.
    os.chdir(home.dagster)
    atomic.write_text(Path("workspace.yaml"), yaml.safe_dump(WORKSPACE))
    arguments = ["--host", _HOST, "--port", str(port), "--log-level", "warning"]
    log(f"Starting the UI of {folder} at http://{_HOST}:{port}, with its schedule and sensor. Ctrl-C ends it.")
    # Started in the background we inherit an ignored SIGINT, and Dagster would then ignore SIGTERM too.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execv(sys.executable, [sys.executable, "-m", "dagster", "dev", *arguments])
