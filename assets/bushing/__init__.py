"""Bushings: the assets that serve, and those of the paper's study."""

from assets.bushing import study
from assets.bushing.production import family

__all__ = ["family", "study"]
