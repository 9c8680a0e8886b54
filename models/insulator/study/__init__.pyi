from . import experiments as experiments
from . import figures as figures
from . import mutual_information as mutual_information
from . import tables as tables
