from . import dga_holdout as dga_holdout
from . import experiments as experiments
from . import figures as figures
from . import tables as tables
