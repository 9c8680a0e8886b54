"""A status, a reason and a fault for each reading. The rules set the status; a model only helps to name the fault."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from models.assessment.status import Status, assessment_table
from models.transformer import faults, gases, history
from models.transformer.faults import D1, D2, MEANINGS, NONE, STATES, T1, N
from models.transformer.gases import C2H2, GASES
from models.transformer.limits import TransformerLimits
from models.transformer.rules import duval, findings, gas_status, other_sensors, ratios, rule_diagnosis

ACTIONS = {
    Status.NORMAL: "None.",
    Status.UNKNOWN: "Take a full gas sample, or have a specialist read this one.",
    Status.ATTENTION: "Take a confirming sample, and shorten the interval.",
    Status.ABNORMAL: "Sample weekly, review the loading, and plan electrical tests.",
    Status.SEVERE: "Act now: unload or de-energize the unit, confirm by sample, and inspect.",
}
# Gives the probability of each state at these positions of the readings, whose gases follow; missing if it cannot.
Diagnose = Callable[[np.ndarray, np.ndarray], np.ndarray]

_OTHER_TANKS = r"(?i)ltc|tap|divert|select|switch|bushing|cable|schalter|changeur|cambiador"
_OTHER_FLUIDS = r"(?i)ester|fr3|midel|envirotemp|biotemp|vegetable|soy|sili[ck]on|askarel"
# A second state is worth naming from this share of the diagnosis's probability.
_CLOSE = 0.5


@dataclass(frozen=True)
class Context:
    """What a verdict needs beside the readings.

    Attributes:
        equipment: The register, for `commissioned` and `fluid`.
        events: Oil processing, new sensors and replacements.
        limits: The standard's and ours.
    """

    equipment: pd.DataFrame = field(default_factory=pd.DataFrame)
    events: pd.DataFrame = field(default_factory=pd.DataFrame)
    limits: TransformerLimits = field(default_factory=TransformerLimits)


def assess_readings(readings: pd.DataFrame, context: Context, diagnose: Diagnose | None = None) -> pd.DataFrame:
    """The status, reason and fault of every gas sample, and of any other reading where a finding changes.

    Args:
        readings: By equipment and time. The result keeps their index.
        context: The registers and the limits.
        diagnose: A learned diagnosis, if one is served.
    """
    is_sample, unit = gases.is_sample(readings), history.unit_numbers(readings)
    other = other_sensors.assess_sensors(readings, context.events, context.limits)
    has_changed = other["status"].to_numpy() != np.nan_to_num(history.previous(other["status"].to_numpy(), unit))
    sample = history.last_where(is_sample, unit)
    is_unsampled = (sample < 0) & (np.diff(unit, append=-1) != 0)
    kept = np.flatnonzero(is_sample | has_changed | is_unsampled)

    # A reading without gases stands on the sample before it.
    positions = np.where(sample < 0, -1, is_sample.cumsum() - 1)[kept]
    table = _assess_gases(readings, np.flatnonzero(is_sample), other, context, diagnose)
    table = table.reindex(positions).reset_index(drop=True)
    status = table["status"].fillna(Status.UNKNOWN).to_numpy(dtype=int)
    reason = table["reason"].astype("str").fillna("No gas sample.")
    if (other_status := other["status"].to_numpy()[kept]).any():
        other_reason = other["reason"].take(kept).reset_index(drop=True)
        reason = (other_reason + " " + reason).where(
            other_status > status, (reason + " " + other_reason).fillna(reason)
        )
        status = np.maximum(status, other_status)
    rows = readings.iloc[kept]
    shared = assessment_table(rows, status, reason.array, ACTIONS, table["is_monitor"].eq(True).to_numpy())
    return pd.concat([shared, table.drop(columns=["status", "reason", "is_monitor"]).set_axis(rows.index)], axis=1)


def _assess_gases(
    readings: pd.DataFrame, positions: np.ndarray, other: pd.DataFrame, context: Context, diagnose: Diagnose | None
) -> pd.DataFrame:
    if not len(positions):
        return pd.DataFrame(columns=["status", "reason", "is_monitor", "fault", "fault_duval"], dtype="str")
    samples = readings.iloc[positions].reset_index(drop=True)
    found, ppm = gas_status.assess_gases(samples, context.equipment, context.events, context.limits)
    exempt = _exemption_reason(samples, context.equipment)
    is_judged = exempt.isna().to_numpy()
    ppm[~is_judged] = np.nan

    is_raised = found["is_raised"].to_numpy() & is_judged
    probabilities = np.full((len(samples), len(STATES)), np.nan)
    if diagnose and is_raised.any():
        probabilities[is_raised] = diagnose(positions[is_raised], ppm[is_raised])
    by_rule = np.where(is_raised, rule_diagnosis.diagnose(ppm), _fault_without_key_gas(found))
    diagnoses = (
        _choose_fault(probabilities, by_rule, found, ppm, context.limits).take(found["basis"]).reset_index(drop=True)
    )
    fault = diagnoses["fault"].to_numpy()
    earlier = np.where(found["before"] >= 0, fault[found["before"]], NONE)
    reason = found["reason"] + _diagnosis_text(diagnoses, found["status"] >= Status.ABNORMAL)
    status = found["status"].to_numpy()
    if (found["before"] >= 0).any():
        reason = _add_earlier_fault(reason, found, earlier, history.days_of(samples["time"]))
        status = np.where(found["is_watched"], np.maximum(status, Status.ATTENTION), status)

    rise, charge = other[["surface_rise_k", "pd_pc"]].to_numpy()[positions].T
    shares, (x, y) = duval.triangle_shares(ppm), duval.pentagon_point(ppm)

    def to_names(codes: np.ndarray, names: list[str] = STATES) -> object:
        return faults.to_names(np.where(is_judged, codes, NONE), names)

    return pd.DataFrame(
        {
            "status": np.where(is_judged, status, Status.UNKNOWN),
            "reason": reason.where(is_judged, exempt),
            "is_monitor": found["is_monitor"],
            "urgency": found["urgency"].where(is_judged),
            "dga_status": found["dga_status"].astype("Int8").where(is_judged),
            "fault": to_names(fault),
            "fault_probability": diagnoses["probability"],
            "fault_rival": to_names(diagnoses["rival"].to_numpy()),
            "fault_rival_probability": diagnoses["rival_probability"],
            "fault_before_processing": to_names(earlier),
            "fault_model": faults.likeliest(probabilities),
            "fault_duval": to_names(duval.triangle(ppm), duval.ZONES),
            "fault_pentagon": to_names(duval.pentagon(ppm), duval.ZONES),
            "fault_iec": to_names(ratios.iec_60599(ppm), ratios.DIAGNOSES),
            "fault_rogers": to_names(ratios.rogers(ppm), ratios.DIAGNOSES),
            "fault_expert": to_names(np.where(is_raised, ratios.expert(ppm, rise, charge), by_rule), ratios.DIAGNOSES),
            **dict(zip(["duval_ch4_pct", "duval_c2h4_pct", "duval_c2h2_pct"], shares.T, strict=True)),
            "pentagon_x": x,
            "pentagon_y": y,
            **dict(zip(GASES, gases.to_array(samples, GASES).T, strict=True)),
        }
    ).join(found.filter(regex="^(limit|rate)")[is_judged])


def _exemption_reason(samples: pd.DataFrame, equipment: pd.DataFrame) -> pd.Series:
    """Why the limits do not apply to a sample, with its gases for the specialist; missing where they do."""
    words = samples.reindex(columns=["tank", "fluid"]).astype("str")
    if "fluid" in equipment:
        words["fluid"] = words["fluid"].fillna(samples["equipment_id"].map(equipment["fluid"]).astype("str"))
    what = words["tank"].where(words["tank"].str.contains(_OTHER_TANKS))
    what = what.fillna(words["fluid"].where(words["fluid"].str.contains(_OTHER_FLUIDS)))
    if what.isna().all():
        return what
    acetylene = " Acetylene " + findings.format_numbers(gases.from_readings(samples).lower[:, C2H2]) + " ppm."
    return (
        "Not judged: the limits are for mineral oil in the main tank, and this is " + what + "." + acetylene.fillna("")
    )


def _fault_without_key_gas(found: pd.DataFrame) -> np.ndarray:
    """The fault where no key gas is raised: T1 for carbon oxides at status 3, none if gases are lacking."""
    return np.select([found["status"] == Status.UNKNOWN, found["dga_status"] == 3], [NONE, T1], N)


def _choose_fault(
    probabilities: np.ndarray, by_rule: np.ndarray, found: pd.DataFrame, ppm: np.ndarray, limits: TransformerLimits
) -> pd.DataFrame:
    """The likeliest state that the rules allow, and the second likeliest if it is close.

    A model may find no fault only in a steady gas at status 2, and may not call plain arcing anything else.
    Collections disagree on where D1 ends and D2 begins, so at a severe level of acetylene Duval's line stands.
    """
    is_open = np.ones(probabilities.shape, dtype=bool)
    is_open[:, N] = (found["dga_status"] == 2) & ~found["is_rising"]
    is_arcing = np.isin(by_rule, [D1, D2]) & (ppm[:, C2H2] > limits.arcing_ppm)
    is_open[is_arcing] = np.isin(np.arange(len(STATES)), [D1, D2])
    is_settled = is_arcing & (ppm[:, C2H2] > (limits.c2h2.severe or np.inf)) & (duval.triangle(ppm) == by_rule)
    rows = np.flatnonzero(~np.isnan(probabilities[:, 0]))
    ranked = np.where(is_open, probabilities, -1) + (is_settled[:, None] & (by_rule[:, None] == np.arange(len(STATES))))
    order = np.argsort(-ranked[rows], axis=1)[:, :2]
    best, second = np.take_along_axis(probabilities[rows], order, axis=1).T
    is_close = second >= _CLOSE * best
    by_model = {
        "fault": order[:, 0],
        "probability": best,
        "rival": np.where(is_close, order[:, 1], NONE),
        "rival_probability": np.where(is_close, second, np.nan),
    }
    diagnoses = pd.DataFrame({"fault": by_rule, "probability": np.nan, "rival": NONE, "rival_probability": np.nan})
    for name, values in by_model.items():
        diagnoses.loc[rows, name] = values
    return diagnoses


def _diagnosis_text(diagnoses: pd.DataFrame, is_abnormal: pd.Series) -> pd.Series:
    """The diagnosis as a sentence; none where no fault is named. Many sound units are at status 2, so it hedges."""
    words = [f"{meaning} ({state})" for state, meaning in MEANINGS.items()]
    fault = diagnoses["fault"].to_numpy()
    first = findings.take_text(
        [f" {verb} {word}" for verb in ("Too early to call a fault; it hints at", "Points to") for word in words],
        np.where(fault > N, fault + len(words) * is_abnormal, NONE),
    )
    second = findings.take_text(
        [*(f", or else {word}." for word in words), "."], diagnoses["rival"].to_numpy() % (len(words) + 1)
    )
    return (first + second).fillna("")


def _add_earlier_fault(reason: pd.Series, found: pd.DataFrame, earlier: np.ndarray, days: np.ndarray) -> pd.Series:
    """The reasons, with any fault from before an oil processing, which removes the gas but not its cause."""
    before = found["before"].to_numpy()
    what = findings.take_text([f"{meaning.capitalize()} ({state})" for state, meaning in MEANINGS.items()], earlier)
    logged = " before the oil was processed on " + findings.format_dates(found["processed_day"].to_numpy())
    unlogged = " on " + findings.format_dates(days[before]) + ", before the gas dropped as after oil processing"
    record = what.where(earlier > N, "Abnormal gas") + logged.fillna(unlogged) + ". Processing mends no fault."
    then = " Then: " + found["reason"].take(before).reset_index(drop=True)
    leads = found["is_watched"] & (found["status"] == Status.NORMAL)
    return (record + then).where(leads, reason + " " + record).where(before >= 0, reason)
