from . import dataset as dataset
from . import experiments as experiments
from . import feature_selection as feature_selection
from . import figures as figures
from . import tables as tables
