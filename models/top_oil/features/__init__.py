"""The hourly grid, VMD modes, and the inputs and splits of the forecasters."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
