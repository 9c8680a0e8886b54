from . import assess as assess
from . import budgets as budgets
from . import serving as serving
from . import simulator as simulator
