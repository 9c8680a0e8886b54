from . import assess as assess
from . import hindsight as hindsight
from . import serving as serving
