from . import comparisons as comparisons
from . import indicators as indicators
from . import simulator as simulator
from . import verdict as verdict
from . import windows as windows
