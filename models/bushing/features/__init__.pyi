from . import cleaning as cleaning
from . import monitor as monitor
from . import windows as windows
