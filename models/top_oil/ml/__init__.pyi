from . import forecaster as forecaster
from . import network as network
from . import trees as trees
