"""`ui`."""

import os
import signal
import sys
from pathlib import Path

from pipelines.commands import tell
from pipelines.instance import open_instance
from pipelines.night import Night
from resources.home import Home
from resources.location import HOME_VARIABLE
from resources.workspace import Workspace


def serve(folder: Path, port: int) -> None:
    """Become `dagster dev` on this home."""
    home = Home(folder)
    with open_instance(home) as instance:
        Night(Workspace(folder=str(folder)), instance, tell).sync()
    os.environ.update({HOME_VARIABLE: str(folder), "DAGSTER_HOME": str(home.dagster)})
    # Dagster imports from its working directory first, where a user may have a `models.py` of their own.
    os.chdir(home.dagster)
    arguments = ["--module-name", "pipelines.definitions", "--host", "127.0.0.1", "--port", str(port)]
    # Started in the background we inherit an ignored SIGINT, and Dagster would then ignore SIGTERM too.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execv(sys.executable, [sys.executable, "-m", "dagster", "dev", *arguments])
