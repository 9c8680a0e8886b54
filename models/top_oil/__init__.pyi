from . import backtest as backtest
from . import forecaster as forecaster
from . import grid as grid
from . import network as network
from . import simulator as simulator
from . import verdict as verdict
from . import windows as windows
