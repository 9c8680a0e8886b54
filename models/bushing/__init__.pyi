from . import cleaning as cleaning
from . import monitor as monitor
from . import simulator as simulator
from . import verdict as verdict
from . import windows as windows
