from . import baselines as baselines
from . import experiments as experiments
from . import figures as figures
from . import method_tables as method_tables
from . import result_tables as result_tables
from . import stability as stability
