from . import assess as assess
from . import serving as serving
