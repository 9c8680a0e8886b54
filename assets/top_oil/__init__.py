"""Top-oil temperature: the assets that serve, and those of the paper's study."""

from assets.top_oil import study
from assets.top_oil.service import family

__all__ = ["family", "study"]
