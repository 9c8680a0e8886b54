from . import labels as labels
from . import pgae as pgae
