from . import experiments as experiments
from . import figures as figures
from . import paper_specimens as paper_specimens
from . import simulator_validation as simulator_validation
from . import tables as tables
