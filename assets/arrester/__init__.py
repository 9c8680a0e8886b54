"""Surge arresters: the assets that serve, and those of the paper's study."""

from assets.arrester import paper_specimens, study
from assets.arrester.production import family

__all__ = ["family", "paper_specimens", "study"]
