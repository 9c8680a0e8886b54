from . import ageing as ageing
from . import heating as heating
from . import hot_spot as hot_spot
from . import loading as loading
from . import thermal_state as thermal_state
