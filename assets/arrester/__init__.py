"""Surge arresters: the assets that serve, and those of the paper's study."""

from assets.arrester import reference, study
from assets.arrester.service import family

__all__ = ["family", "reference", "study"]
