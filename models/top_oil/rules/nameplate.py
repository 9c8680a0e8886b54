"""What `equipment.csv` says of a transformer's heating: its cooling, size, paper and heat-run values."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from models.thermal import BY_COOLING, ThermalConstants
from models.top_oil.limits import Size

HEAT_RUN = ("rated_oil_rise_k", "loss_ratio", "hot_spot_gradient_k", "oil_minutes", "winding_minutes")
_SMALL_MVA, _MEDIUM_MVA = 2.5, 100
# The strongest first. K and L are liquids with a high fire point; OA, FA and FOA are the older American codes.
_CODES = {
    "OD": r"[OKL]D(AN|AF|WF)?|DIRECTED",
    "OF": r"[OKL]F(AN|AF|WF)?|FO[AW]",
    "ONAF": r"[OKL]NAF|FA",
    "distribution": r"DISTRIBUTION",
    "ONAN": r"[OKL]N(AN|WF)?|OA",
}


class Nameplate(NamedTuple):
    """One transformer's entry. The default stands for one that has none.

    Attributes:
        constants: The standard's for its cooling, or ONAF's, with any heat-run values in their place.
        cooling: A key of `BY_COOLING`; None if unknown.
        size: Which current limits hold.
        is_upgraded: Whether its paper is thermally upgraded.
    """

    constants: ThermalConstants = ThermalConstants()
    cooling: str | None = None
    size: Size = "medium"
    is_upgraded: bool = False


def nameplates(equipment: pd.DataFrame) -> Mapping[str, Nameplate]:
    """The nameplate of any equipment id."""
    numbers = equipment.reindex(columns=[*HEAT_RUN, "rated_mva"]).apply(pd.to_numeric, errors="coerce")
    texts = equipment.reindex(columns=["cooling", "paper"]).astype("str").fillna("")
    plates: dict[str, Nameplate] = defaultdict(Nameplate)
    for (name, cooling_text, paper), row in zip(texts.itertuples(), numbers.to_dict("records"), strict=True):
        mva = row.pop("rated_mva")
        size: Size = "small" if 0 < mva <= _SMALL_MVA else "large" if mva > _MEDIUM_MVA else "medium"
        cooling = cooling_type(cooling_text)
        if size == "small" and cooling in (None, "ONAN"):
            cooling = "distribution"
        constants = replace(BY_COOLING[cooling or "ONAF"], **{key: value for key, value in row.items() if value > 0})
        is_upgraded = paper.strip().casefold() in ("upgraded", "thermally upgraded")
        plates[name] = Nameplate(
            constants, cooling, "small" if cooling == "distribution" and not mva > 0 else size, is_upgraded
        )
    return plates


def cooling_type(text: str) -> str | None:
    """The strongest stage of cooling that a nameplate names, since the rating is that stage's.

    >>> [cooling_type(text) for text in ("ONAN/ONAF", "onan, odaf", "OA/FA/FOA", "KNAN", "oil")]
    ['ONAF', 'OD', 'OF', 'ONAN', None]
    """
    words = re.findall("[A-Z]+", text.upper())
    return next((name for name, code in _CODES.items() if any(re.fullmatch(code, word) for word in words)), None)
