"""Power transformers: the kind, severity and place of a fault, from gases and five other sources."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
