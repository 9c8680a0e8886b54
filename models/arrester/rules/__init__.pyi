from . import history as history
from . import peers as peers
