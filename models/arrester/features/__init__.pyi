from . import indicators as indicators
from . import windows as windows
