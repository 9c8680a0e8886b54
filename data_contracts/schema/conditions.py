"""Operating conditions, which several families measure under the same names."""

from data_contracts.schema.declaration import Quantity

AMBIENT = Quantity(
    "ambient_c",
    "degC",
    "Air temperature",
    ("ambient", "ambient temp", "ambient temperature", "air temp", "air temperature"),
    possible=(-70, 70),
    typical_median=(-50, 50),
)
LOAD = Quantity(
    "load_pu",
    "dimensionless",
    "Load as a share of the rating; negative for reverse flow",
    ("load factor", "per unit load", "loading", "load rate"),
    possible=(-3, 3),
    typical_median=(-2, 2),
)
