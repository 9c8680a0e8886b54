from . import classifier as classifier
from . import experiments as experiments
from . import figures as figures
from . import information as information
from . import simulator as simulator
from . import tables as tables
from . import verdict as verdict
from . import windows as windows
