"""Simulated transformers: the physics of gassing, units with six sources, and a laboratory's fleet."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
