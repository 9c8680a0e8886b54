"""Metal-oxide surge arresters: degraded or not, and in which section. Modules load on first use."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
