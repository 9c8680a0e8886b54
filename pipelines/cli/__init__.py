"""The `gridhealth` command: `app.py` declares it, and the other modules do the work of its subcommands."""

from pipelines.cli.app import main

__all__ = ["main"]
