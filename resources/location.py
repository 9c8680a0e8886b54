"""Which folder is the home. It imports nothing heavy, because every command starts here."""

import os
from pathlib import Path

HOME_VARIABLE = "GRIDHEALTH_HOME"


def home_folder(given: str | Path | None = None, default: str = "gridhealth-home") -> Path:
    """The folder given, else the one in `GRIDHEALTH_HOME`, else the default under the working directory."""
    return Path(given or os.environ.get(HOME_VARIABLE) or default).expanduser().resolve()
