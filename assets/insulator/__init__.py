"""Composite insulators: the assets that serve, and those of the paper's study."""

from assets.insulator import study
from assets.insulator.service import family

__all__ = ["family", "study"]
