from . import pi_serving as pi_serving
