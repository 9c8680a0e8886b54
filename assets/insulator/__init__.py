"""Composite insulators: the assets that serve, and those of the paper's study."""

from assets.insulator import study
from assets.insulator.production import family

__all__ = ["family", "study"]
