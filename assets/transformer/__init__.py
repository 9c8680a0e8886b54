"""Transformer faults: the assets that serve, and those of the paper's study."""

from assets.transformer import study
from assets.transformer.production import family

__all__ = ["family", "study"]
