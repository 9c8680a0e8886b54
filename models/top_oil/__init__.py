"""Transformer top-oil temperature, 1 to 24 hours ahead. Modules load on first use."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
