"""The fault that the gases point to, by each method and by our choice among them. It never changes a status."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from models.assessment.sentences import take_text
from models.transformer import faults
from models.transformer.faults import D1, D2, MEANINGS, NONE, STATES, N
from models.transformer.gases import C2H2
from models.transformer.limits import TransformerLimits
from models.transformer.rules import duval, duval_further, other_sensors, ratios, rule_diagnosis
from models.transformer.rules.samples import Samples

# Gives the probability of each state at these positions of the readings, whose gases follow; missing if it cannot.
Diagnose = Callable[[np.ndarray, np.ndarray], np.ndarray]
PROBABILITY_COLUMNS = [f"probability_{state.lower()}" for state in STATES]
# The columns of the assessments that belong to a diagnosis.
COLUMN_PATTERN = "^(fault(?!_before).*|duval_.*|pentagon_.*|severity|location)$"
# A second state is worth naming from this share of the diagnosis's probability.
_CLOSE = 0.5


def diagnoses(samples: Samples, is_raised: np.ndarray, is_sure: np.ndarray, diagnose: Diagnose | None) -> pd.DataFrame:
    """For each reading our `fault`, with its probability and its rival where a model serves, and each method's.

    Args:
        is_raised: Whether a key gas of the reading gives a finding. If none does, its fault is `N`.
        is_sure: Whether a gas is so high, or rising, that a model may not call it no fault.
        diagnose: A learned diagnosis, if one is served. It knows mineral oil in a main tank only.
    """
    in_oil = samples.is_tank & samples.is_mineral
    ppm = np.where(in_oil[:, None], samples.ppm, np.nan)
    probabilities = np.full((len(ppm), len(STATES)), np.nan)
    if diagnose and len(rows := np.flatnonzero(is_raised & in_oil)):
        probabilities[rows] = diagnose(rows, ppm[rows])
    by_rule = np.where(is_raised, _by_rule(samples, is_raised), N)
    chosen = _choose_fault(probabilities, by_rule, is_sure, ppm, samples.limits)
    expert = np.where(is_raised, ratios.expert(ppm, *other_sensors.expert_inputs(samples)), N)
    shares, (x, y) = duval.triangle_shares(samples.ppm), duval.pentagon_point(ppm)
    return pd.DataFrame(
        {
            "fault": faults.to_names(chosen["fault"]),
            "fault_probability": chosen["probability"],
            "fault_rival": faults.to_names(chosen["rival"]),
            "fault_rival_probability": chosen["rival_probability"],
            "fault_model": faults.likeliest(probabilities),
            **{f"fault_{name}": faults.to_names(zone, duval_further.ZONES) for name, zone in samples.zones.items()},
            "fault_iec": faults.to_names(ratios.iec_60599(ppm), ratios.DIAGNOSES),
            "fault_rogers": faults.to_names(ratios.rogers(ppm), ratios.DIAGNOSES),
            "fault_expert": faults.to_names(np.where(in_oil, expert, NONE), ratios.DIAGNOSES),
            **dict(zip(["duval_ch4_pct", "duval_c2h4_pct", "duval_c2h2_pct"], shares.T, strict=True)),
            "pentagon_x": x,
            "pentagon_y": y,
        }
    )


def sentence(samples: Samples, found: pd.DataFrame, is_abnormal: np.ndarray) -> pd.Series:
    """The diagnosis in words, with a leading space; empty where no fault is named. At `attention` it hedges."""
    words = [f"{meaning} ({state})" for state, meaning in MEANINGS.items()]
    fault, rival = (pd.Categorical(found[name], STATES).codes.astype(int) for name in ("fault", "fault_rival"))
    verbs = ("Too early to call a fault; it hints at", "Points to")
    is_named = (fault > N) & samples.is_tank
    first = take_text(
        [f" {verb} {word}" for verb in verbs for word in words],
        np.where(is_named, fault + len(words) * is_abnormal, NONE),
    )
    second = take_text([*(f", or else {word}." for word in words), "."], rival % (len(words) + 1))
    is_carbon = is_abnormal & (samples.zones["triangle_5"] == duval_further.CARBON)
    is_carbon &= samples.zones["pentagon_2"] == duval_further.CARBON
    third = take_text(["", " Paper may be carbonized."], is_carbon)
    stray = " The pattern is that of stray gassing, or of mild heating."
    return (first + second + third).mask(is_named & samples.is_stray & ~is_abnormal, stray).fillna("")


def names_fault(assessments: pd.DataFrame) -> pd.Series:
    """Whether each assessment names a fault."""
    return assessments["fault"].notna() & assessments["fault"].ne("N")


def with_network_columns(assessments: pd.DataFrame, said: pd.DataFrame) -> pd.DataFrame:
    """The assessments, with what the network `said` of the same rows wherever they name a fault."""
    return assessments.join(said.filter(["fault_network", "severity", "location"])[names_fault(assessments)])


def _by_rule(samples: Samples, is_raised: np.ndarray) -> np.ndarray:
    """Triangle 2 or 3 where it applies and gives a fault's name; else the diagnosis for mineral oil."""
    fault = np.full(len(is_raised), NONE)
    fault[is_raised] = rule_diagnosis.diagnose(samples.ppm[is_raised])
    second, third = samples.zones["triangle_2"], samples.zones["triangle_3"]
    fault = np.where((third != NONE) & (third < len(STATES)), third, fault)
    return np.where(samples.is_tank, fault, np.where(second < len(STATES), second, NONE))


def _choose_fault(
    probabilities: np.ndarray, by_rule: np.ndarray, is_sure: np.ndarray, ppm: np.ndarray, limits: TransformerLimits
) -> dict[str, np.ndarray]:
    """The likeliest state that the rules allow, and the second likeliest if it is close.

    A model may not call plain arcing anything else. Collections disagree on where D1 ends and D2 begins, so at a
    severe level of acetylene Duval's line stands.
    """
    chosen = {"fault": by_rule.copy(), "rival": np.full(len(by_rule), NONE)}
    chosen |= {name: np.full(len(by_rule), np.nan) for name in ("probability", "rival_probability")}
    rows = np.flatnonzero(~np.isnan(probabilities[:, 0]))
    probabilities, by_rule, ppm = probabilities[rows], by_rule[rows], ppm[rows]

    is_open = np.ones(probabilities.shape, dtype=bool)
    is_open[:, N] = ~is_sure[rows]
    is_arcing = np.isin(by_rule, [D1, D2]) & (ppm[:, C2H2] > limits.arcing_ppm)
    is_open[is_arcing] = np.isin(np.arange(len(STATES)), [D1, D2])
    is_settled = is_arcing & (ppm[:, C2H2] > (limits.c2h2.severe or np.inf)) & (duval.triangle(ppm) == by_rule)
    ranked = np.where(is_open, probabilities, -1) + (is_settled[:, None] & (by_rule[:, None] == np.arange(len(STATES))))
    order = np.argsort(-ranked, axis=1)[:, :2]
    best, second = np.take_along_axis(probabilities, order, axis=1).T
    is_close = second >= _CLOSE * best
    chosen["fault"][rows], chosen["probability"][rows] = order[:, 0], best
    chosen["rival"][rows[is_close]], chosen["rival_probability"][rows[is_close]] = order[is_close, 1], second[is_close]
    return chosen
