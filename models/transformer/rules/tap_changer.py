"""The rule on tap changers that break arcs in oil. Much gas is normal there, so triangle 2 judges its pattern."""

import numpy as np

from models import runs
from models.assessment.rules import Grade, Kind, Rule
from models.assessment.sentences import take_text
from models.assessment.status import Status
from models.transformer.faults import D1, NONE, T2, T3, N
from models.transformer.gases import C2H2, C2H4
from models.transformer.rules.duval_further import MEANINGS, X1, X3, ZONES
from models.transformer.rules.samples import Samples

ZONE_MEANINGS = {
    **MEANINGS,
    "N": "normal switching",
    "D1": "abnormal arcing",
    "T2": "coked contacts",
    "T3": "coked contacts",
}
_ZONE = "Tap changer in zone {zone} of Duval's triangle 2, with ethylene at {value} ppm"
_SAMPLE_AGAIN = "Sample the tap changer again within three months."


def rules(samples: Samples) -> list[Rule]:
    """The zone, graded by the ethylene behind it. Some types always run outside N, so a change of zone says more."""
    zone, limits = samples.zones["triangle_2"], samples.limits
    rows = np.flatnonzero(zone != NONE)
    if not len(rows):
        return []
    ethylene, life = samples.gases.lower[:, C2H4], samples.life[rows]
    first = np.arange(len(zone))
    first[rows] = rows[runs.last_where(np.diff(life, prepend=-1) != 0, life)]
    has_earlier, has_moved = first != np.arange(len(zone)), zone != zone[first]
    is_usual = has_earlier & ~has_moved & (ethylene <= 2 * ethylene[first])
    is_coked, (raised, act_now) = np.isin(zone, [T2, T3]), limits.tap_changer_c2h4_ppm
    # In zone D1 there is hardly any ethylene to go by.
    is_arcing = (zone == D1) & (samples.gases.lower[:, C2H2] > raised) & ~is_usual
    past, inspect = _ZONE + ", past {limit} ppm.", "Inspect the tap changer's contacts within weeks."
    grades = [
        Grade(Status.SEVERE, act_now, past, "Act now: block the tap changer, and inspect its contacts.", is_coked),
        Grade(Status.ABNORMAL, raised, past, inspect, is_coked),
        Grade(Status.ABNORMAL, raised, past + " It began in zone {first}.", inspect, (zone == X3) & (zone[first] == N)),
        Grade(Status.ATTENTION, None, _ZONE + ".", _SAMPLE_AGAIN, is_arcing),
        Grade(Status.ATTENTION, raised, past, _SAMPLE_AGAIN, np.isin(zone, [X1, X3]) & ~is_usual),
    ]
    named = take_text([f"{name} ({ZONE_MEANINGS.get(name)})" for name in ZONES], zone)
    usual = take_text([".", ", as it always has been."], is_usual & (zone != N))
    rule = Rule(
        "tap_changer_zone",
        Kind.GASES,
        np.where(zone != NONE, ethylene, np.nan),
        "ppm",
        grades,
        quantity="c2h4_ppm",
        sound=_ZONE + "{usual}",
        vouches=True,
        details={"zone": named, "first": take_text(ZONES, zone[first]), "usual": usual},
    )
    return samples.by_kind(rule)
