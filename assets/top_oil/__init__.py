"""Top-oil temperature: the assets that serve, and those of the paper's study."""

from assets.top_oil import study
from assets.top_oil.production import family

__all__ = ["family", "study"]
