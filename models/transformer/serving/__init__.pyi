from . import diagnosis as diagnosis
from . import labelled as labelled
from . import network_outputs as network_outputs
from . import risk as risk
