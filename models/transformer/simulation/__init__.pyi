from . import simulator as simulator
