from . import hot_spot as hot_spot
