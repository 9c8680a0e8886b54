from . import bands as bands
from . import simulator as simulator
from . import verdict as verdict
from . import windows as windows
