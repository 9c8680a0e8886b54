"""What was sampled: the kind of apparatus and its insulating liquid, from the words of the file or the register."""

from typing import NamedTuple

import numpy as np
import pandas as pd

MINERAL, SOYBEAN, SUNFLOWER, SYNTHETIC, SILICONE = FLUIDS = (
    *("mineral oil", "soybean ester", "sunflower ester", "synthetic ester", "silicone"),
)
TRANSFORMER, TAP_CHANGER = "transformer", "tap changer"
# The first pattern that matches counts. Vacuum tap changers and selectors break no arc in the oil.
_KINDS = {
    "vacuum tap changer": r"vacu|vakuum|vac[ií]o|vácuo|\bvide\b",
    "tap selector": r"s[eé]le[ck]?t[oe]u?r|w[aä]hler",
    TAP_CHANGER: r"ltc|tap.?ch|\btap\b|divert|switch|schalter|changeur|r[eé]gleur|cambiador|co[nm]?mutador",
    "bushing": r"bushing|durchf|travers[eé]e|bucha|boquilla|borna",
    "cable box": r"cable|kabel",
    "instrument transformer": r"\b(?:ct|vt|pt|cc?vt|tc|tp)\b|instrument|(?:current|voltage|potential).transf|wandler",
    "reactor": r"r[eé]ac?t[oa]|drossel",
}
_FLUIDS = {
    MINERAL: r"min[eé]ral",
    SUNFLOWER: r"sunflower|biotemp|girass?ol|tournesol|sonnenblum",
    SOYBEAN: r"natur|nat[uü]rlich|fr.?3|envirotemp(?!.?[23])|soy|soja|v[eé]g[eé]ta|midel.?en|rapeseed|pflanz",
    SYNTHETIC: r"s[iy]nth?[eé]t|midel|envirotemp",
    SILICONE: r"sili[ck]on|pdms",
}
_ANY_ESTER = r"[eé]ster"


class Apparatus(NamedTuple):
    """For each reading: the kind of apparatus, one of `FLUIDS`, and the voltage in kV where it is known."""

    kind: pd.Series
    fluid: pd.Series
    voltage_kv: np.ndarray


def identify(readings: pd.DataFrame, equipment: pd.DataFrame) -> Apparatus:
    """What each reading is of. The register overrules the file; without a word it is a transformer in mineral oil.

    Example:
        >>> readings = pd.DataFrame({"equipment_id": ["A", "B"], "tank": ["OLTC", "main"], "fluid": [None, "FR3"]})
        >>> found = identify(readings, pd.DataFrame())
        >>> found.kind.tolist(), found.fluid.tolist()
        (['tap changer', 'transformer'], ['mineral oil', 'soybean ester'])
    """
    unit, ids = pd.factorize(readings["equipment_id"])
    names = ["tank", "kind", "fluid"]
    stated = equipment.reindex(index=ids, columns=[*names, "voltage_kv"]).reset_index(drop=True)
    if in_file := [name for name in names if name in readings]:
        stated = stated.combine_first(readings[in_file].groupby(unit).last())
    tank, kind, fluid = (stated[name].astype("str").fillna("").str.lower() for name in names)
    kinds = _first_match(tank + " " + kind, _KINDS).fillna(TRANSFORMER)
    fluids = _first_match(fluid, _FLUIDS).fillna(_first_match(fluid, {SOYBEAN: _ANY_ESTER})).fillna(MINERAL)
    voltage_kv = pd.to_numeric(stated["voltage_kv"], errors="coerce").to_numpy(dtype=float)
    return Apparatus(pd.Series(kinds.array.take(unit)), pd.Series(fluids.array.take(unit)), voltage_kv[unit])


def _first_match(words: pd.Series, patterns: dict[str, str]) -> pd.Series:
    codes, distinct = pd.factorize(words)
    first = np.select([distinct.str.contains(pattern) for pattern in patterns.values()], range(len(patterns)), -1)
    return pd.Series(pd.array(list(patterns), dtype="str").take(first[codes], allow_fill=True))
