from . import assess as assess
from . import feeds as feeds
from . import hindsight as hindsight
from . import monitors as monitors
from . import serving as serving
