"""Top-oil temperature monitors."""

from dataclasses import replace

from data_contracts.schema.conditions import AMBIENT, LOAD
from data_contracts.schema.declaration import Quantity, Schema

SCHEMA = Schema(
    "top_oil",
    quantities=(
        Quantity(
            "top_oil_c",
            "degC",
            "Temperature of the oil at the top of the tank",
            ("ot", "oti", "top oil", "top oil temp", "top oil temperature", "oil temp", "oil temperature"),
            possible=(-60, 200),
            typical_median=(-40, 125),
            is_required=True,
        ),
        replace(AMBIENT, aliases=(*AMBIENT.aliases, "ati")),
        LOAD,
        Quantity(
            "load_mw",
            "MW",
            "Power through the transformer, negative for reverse flow; with `rated_mva` it gives `load_pu`",
            ("mw", "active power"),
            possible=(-5000, 5000),
        ),
        Quantity(
            "winding_c",
            "degC",
            "Reading of the winding temperature indicator",
            ("wti", "winding temp", "winding temperature"),
            possible=(-60, 250),
            typical_median=(-40, 150),
        ),
    ),
)
