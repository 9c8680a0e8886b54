from . import outlook as outlook
from . import resample as resample
from . import vmd as vmd
from . import windows as windows
