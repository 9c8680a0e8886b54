from . import duval as duval
from . import simulator as simulator
from . import verdict as verdict
from . import windows as windows
