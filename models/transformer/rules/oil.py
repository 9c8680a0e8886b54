"""The rules on the quality of the insulating liquid (IEC 60422), and on the age of the paper."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from models import runs
from models.assessment.rules import Grade, Kind, Rule
from models.assessment.sentences import take_text
from models.assessment.status import Status
from models.transformer.gases import to_array
from models.transformer.rules.apparatus import SILICONE, SYNTHETIC
from models.transformer.rules.samples import Samples

_DRY = "Confirm with a new sample; then dry and filter the oil."
_RECLAIM = "Confirm with a new sample; then plan to reclaim or change the oil."
# The upper ends of the two lower voltage classes, in kV.
_IEC_CLASSES_KV, _IEEE_CLASSES_KV = (72.5, 170), (69, 230)


class _Test(NamedTuple):
    """An oil test. `far` times the border of poor oil is `abnormal`; None where no value alone is."""

    finding: str
    quantity: str
    words: str
    unit: str
    is_floor: bool
    far: float | None
    action: str


_TESTS = [
    _Test("oil_breakdown", "breakdown_kv", "Oil breaks down at {value} kV", "kV", True, 0.6, _DRY),
    _Test("oil_water", "moisture_ppm", "Water {value} ppm", "ppm", False, 2, _DRY),
    _Test("oil_acidity", "acidity_mg_g", "Acidity {value} mg KOH/g", "mg KOH/g", False, 2, _RECLAIM),
    _Test("oil_dissipation", "oil_tan_delta", "Oil's dissipation factor {value}", "", False, None, _RECLAIM),
    _Test("oil_resistivity", "resistivity_gohm_m", "Oil's resistivity {value} GΩ·m", "GΩ·m", True, None, _RECLAIM),
    _Test("oil_tension", "interfacial_tension_mn_m", "Interfacial tension {value} mN/m", "mN/m", True, None, _RECLAIM),
]


def rules(samples: Samples) -> list[Rule]:
    """A rule for each oil test and each sign of the paper's age that the readings hold."""
    found = [_oil_rule(samples, test) for test in _TESTS if test.quantity in samples.readings]
    # Of the oil's qualities, monitors measure only the water.
    found = [each for rule in found for each in (samples.by_kind(rule) if rule.finding == "oil_water" else [rule])]
    found += [make(samples) for name, make in _PAPER.items() if name in samples.readings]
    return found + _withheld_furan_rules(samples)


def withheld_words(samples: Samples) -> pd.Series:
    """For each reading, a sentence if an oil test was withheld for its unit; else empty.

    These tests never give more than `attention`, so they leave the status to the gases.
    """
    names = ["dissipation factor is", "resistivity is", "dissipation factor and resistivity are"]
    which = _is_withheld(samples, "oil_tan_delta") + 2 * _is_withheld(samples, "resistivity_gohm_m")
    return take_text(["", *(f" The oil's {name} not judged: state the unit in the manifest." for name in names)], which)


def degree_of_polymerization(furfural_ppm: np.ndarray) -> np.ndarray:
    """The paper's DP by Chendong, by Stebbins (for upgraded paper) and by De Pablo, shaped (method, sample).

    New paper has about 1,000, and 200 is the end of its life. The methods differ by hundreds, so give their range.

    Example:
        >>> degree_of_polymerization(np.array([0.1, 1, 6.5]))[0].round().tolist()
        [717.0, 431.0, 199.0]
    """
    ppm = np.maximum(furfural_ppm, 0.01)
    return np.array([(1.51 - np.log10(ppm)) / 0.0035, (4.51 - np.log10(880 * ppm)) / 0.0035, 7100 / (8.88 + ppm)])


def _oil_rule(samples: Samples, test: _Test) -> Rule:
    poor, side = _border_of_poor(samples, test.quantity), "under" if test.is_floor else "past"
    grades = [Grade(Status.ATTENTION, poor, f"{test.words}, {side} {{limit}}: poor for {{whom}}.", test.action)]
    if test.far:
        sentence = f"{test.words}, {side} {{limit}}: far beyond poor for {{whom}}."
        grades.insert(0, Grade(Status.ABNORMAL, test.far * poor, sentence, f"{test.action} Do so within weeks."))
    voltage = samples.apparatus.voltage_kv
    whom = samples.apparatus.fluid + take_text([" at this voltage", ", at an unknown voltage"], np.isnan(voltage))
    return Rule(
        test.finding,
        Kind.OIL,
        to_array(samples.readings, [test.quantity])[:, 0],
        test.unit,
        grades,
        quantity=test.quantity,
        is_floor=test.is_floor,
        ended_by=("replacement", "oil_processing"),
        details={"whom": whom},
    )


def _border_of_poor(samples: Samples, quantity: str) -> np.ndarray:
    """The limit for each reading's liquid, voltage and method; missing where there is none."""
    limits, fluid = samples.limits, samples.apparatus.fluid
    # An unknown voltage counts as the middle class, and a tap changer's oil as the lowest.
    voltage = np.where(samples.is_tank, np.nan_to_num(samples.apparatus.voltage_kv, nan=100), 0)
    iec, ieee = (np.digitize(voltage, classes, right=True) for classes in (_IEC_CLASSES_KV, _IEEE_CLASSES_KV))
    of_ester = np.array(getattr(limits, f"ester_{quantity}", (np.nan,) * 3))[ieee]
    # The natural esters' limits do not fit these.
    unlike = {"moisture_ppm": [SILICONE], "acidity_mg_g": [SILICONE, SYNTHETIC]}.get(quantity, [])
    border = np.where(samples.is_mineral, np.array(getattr(limits, quantity), dtype=float)[iec], of_ester)
    border[fluid.isin(unlike).to_numpy()] = np.nan
    if quantity == "breakdown_kv" and "breakdown_method" in samples.readings:
        for method, by_class in limits.astm_breakdown_kv.items():
            border = np.where(samples.readings["breakdown_method"].eq(method), np.array(by_class)[ieee], border)
    return border


def _furan_rule(samples: Samples) -> Rule:
    """Processing takes furans out of the oil but not age out of the paper, so a higher earlier value stands."""
    ppm = to_array(samples.readings, ["furfural_ppm"])[:, 0]
    last, index = runs.last_where(~np.isnan(ppm), samples.life), np.arange(len(ppm))
    starts = runs.last_where(np.diff(samples.run, prepend=-1) != 0, samples.run)
    before = np.where((starts > 0) & (samples.life[starts - 1] == samples.life), last[starts - 1], -1)
    source = np.where(runs.take_or_nan(ppm, before) > ppm, before, index)
    dp = degree_of_polymerization(ppm[source]).round(-1)
    sentence = "2-furfural {value} ppm, past {limit} ppm: the paper's DP is {least} to {most}"
    grades = _paper_grades(samples.limits.furfural_ppm, sentence)
    details = {"least": dp.min(axis=0).clip(100), "most": dp.max(axis=0)}
    return Rule(
        "paper_furans",
        Kind.OIL,
        ppm[source],
        "ppm",
        grades,
        quantity="furfural_ppm",
        ended_by=("replacement",),
        details=details,
        source=source,
    )


def _dp_rule(samples: Samples) -> Rule:
    dp = to_array(samples.readings, ["paper_dp"])[:, 0]
    grades = _paper_grades(samples.limits.paper_dp, "The paper's DP is {value}, under {limit}")
    return Rule("paper_dp", Kind.OIL, dp, "DP", grades, quantity="paper_dp", is_floor=True, ended_by=("replacement",))


def _withheld_furan_rules(samples: Samples) -> list[Rule]:
    """Furans that may mean the end of the paper's life, or nothing, must not pass as `normal`."""
    if not (is_withheld := _is_withheld(samples, "furfural_ppm")).any():
        return []
    is_measured = is_withheld | ~np.isnan(to_array(samples.readings, ["furfural_ppm"])[:, 0])
    sentence, action = "2-furfural is {text}, and may be past its limit.", "State its unit in the campaign's manifest."
    grades, text = [Grade(Status.UNKNOWN, None, sentence, action, is_withheld)], samples.readings["furfural_ppm_text"]
    value = np.where(is_measured, is_withheld, np.nan)
    return [Rule("paper_furans_unit", Kind.OIL, value, "", grades, ended_by=("replacement",), details={"text": text})]


def _is_withheld(samples: Samples, quantity: str) -> np.ndarray:
    """Whether each value was left out because it is poor in one unit and sound in another, and the file names none."""
    if f"{quantity}_text" not in samples.readings:
        return np.zeros(len(samples.days), dtype=bool)
    text = samples.readings[f"{quantity}_text"].astype("str")
    return text.str.endswith(" in an unstated unit").to_numpy(dtype=bool, na_value=False)


def _paper_grades(limits: tuple[float, float], sentence: str) -> list[Grade]:
    spare = "Plan the unit's replacement, and spare it overloads and close faults."
    return [
        Grade(Status.ABNORMAL, limits[1], sentence + ", near the end of its life.", spare),
        Grade(
            Status.ATTENTION, limits[0], sentence + ".", "Test for furans every year, and keep the unit cool and dry."
        ),
    ]


_PAPER = {"furfural_ppm": _furan_rule, "paper_dp": _dp_rule}
