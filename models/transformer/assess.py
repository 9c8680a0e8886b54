"""The findings, the status and the fault at each reading. The rules set the status; a model helps to name the fault."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from models import runs
from models.assessment.evaluator import Evaluation, evaluate
from models.assessment.evidence import no_evidence
from models.assessment.findings import Staleness
from models.assessment.rules import Grade, Reach, Rule, narrow
from models.assessment.sentences import format_dates, take_text
from models.assessment.status import ASSESSMENT_COLUMNS, Status
from models.transformer import diagnosis, gases
from models.transformer.diagnosis import Diagnose
from models.transformer.gases import GASES, KEY_GASES, NAMES
from models.transformer.limits import TransformerLimits
from models.transformer.risk import ranking
from models.transformer.risk.model import RiskModel
from models.transformer.rules import apparatus, c57104, oil, other_sensors, tap_changer
from models.transformer.rules.gassing import laboratory, monitor, processed_oil
from models.transformer.rules.gassing.key_gases import KeyGasStatus
from models.transformer.rules.samples import Samples

UNMEASURED = Grade(Status.UNKNOWN, None, "No gas sample that includes acetylene.", "Take a full gas sample.")
_CALM = [
    "Gases within limits",
    *(f"No gas is clearly rising, though C57.104 gives status {status}" for status in (2, 3)),
    "Stray gassing or mild heating with no clear rise, to which C57.104 gives status 3",
]


@dataclass(frozen=True)
class Context:
    """What a verdict needs beside the readings.

    Attributes:
        equipment: The register, for `commissioned`, `voltage_kv`, `kind`, `tank` and `fluid`.
        events: Oil processing, repairs, new sensors and replacements.
        limits: The standards' and ours.
    """

    equipment: pd.DataFrame = field(default_factory=pd.DataFrame)
    events: pd.DataFrame = field(default_factory=pd.DataFrame)
    limits: TransformerLimits = field(default_factory=TransformerLimits)

    def samples(self, readings: pd.DataFrame) -> Samples:
        """These readings, sorted by equipment and time, with what their rules need."""
        return Samples(readings, self.equipment, self.events, self.limits)


class Stretch(NamedTuple):
    """Which readings are asked for, and how far a measurement stands. Only the results at those are whole."""

    is_asked: np.ndarray
    reach: Reach


def assess_by_rules(
    readings: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame, limits: TransformerLimits
) -> pd.DataFrame:
    """The assessments of whole histories, with no model and no lake."""
    return assess_readings(readings, Context(equipment, events, limits))


def assess_readings(readings: pd.DataFrame, context: Context, diagnose: Diagnose | None = None) -> pd.DataFrame:
    """The assessments of `evaluate_readings`."""
    return evaluate_readings(readings, context, diagnose).assessments


def evaluate_readings(
    readings: pd.DataFrame,
    context: Context,
    diagnose: Diagnose | None = None,
    risk_model: RiskModel | None = None,
    stretch: Stretch | None = None,
) -> Evaluation:
    """The status, reason and fault at every reading, and the evidence for its findings.

    Args:
        readings: By equipment and time. The assessments keep their index.
        context: The registers and the limits.
        diagnose: A learned diagnosis, if one is served.
        risk_model: Likewise.
        stretch: Evaluate only a stretch of monitors' readings, and pick the evidence by day.
    """
    if readings.empty:
        return _evaluate_nothing()
    samples = context.samples(readings)
    on_gases = [*laboratory.rules(samples), *monitor.rules(samples), *tap_changer.rules(samples)]
    key = KeyGasStatus(samples, on_gases)
    standard = _standard_columns(samples)
    is_sure = key.is_rising | (standard["dga_status"].fillna(3).to_numpy() == 3)
    found = diagnosis.diagnoses(samples, key.own_status > Status.NORMAL, is_sure, diagnose)
    note = diagnosis.sentence(samples, found, key.own_status >= Status.ABNORMAL) + _caveats(samples)
    on_gases = _with_words(on_gases, note.str.lstrip(), _calm_words(samples, standard["dga_status"]))
    watch, fault_before = processed_oil.fault_rules(samples, key, found["fault"])
    rules = [*on_gases, *watch, *other_sensors.rules(samples), *oil.rules(samples)]
    risk = ranking.columns(samples, risk_model)
    if risk_model:
        rules.append(ranking.rule(samples, risk, risk_model, key.status > Status.NORMAL))
    rows, rules = narrow(rules, stretch.is_asked, samples.life) if stretch else (np.arange(len(readings)), rules)
    judged, reach = readings.iloc[rows] if stretch else readings, stretch.reach if stretch else None
    assessments, evidence = evaluate(
        judged, rules, context.events, context.limits, False, UNMEASURED, by_day=bool(stretch), reach=reach
    )

    sample, basis = runs.last_where(samples.is_sample, samples.life)[rows], key.basis[rows]
    of_sample = standard.assign(**dict(zip(GASES, gases.to_array(readings, GASES).T, strict=True))).reindex(sample)
    of_fault = found.reindex(np.where(basis >= 0, basis, sample))
    details = pd.concat([each.set_axis(judged.index) for each in (of_fault, of_sample)], axis=1)
    assessments = _date_carried_gases(assessments, samples, rows).assign(
        is_monitor=samples.is_monitor[sample] & (sample >= 0),
        is_sealed=samples.is_sealed[rows],
        apparatus=samples.apparatus.kind.array.take(rows),
        fluid=samples.apparatus.fluid.array.take(rows),
        fault_before_processing=fault_before.array.take(rows),
        **risk.take(rows).set_axis(judged.index),
    )
    details["fault"] = details["fault"].mask(assessments["status"].eq("unknown"))
    return Evaluation(pd.concat([assessments, details], axis=1), evidence)


def _evaluate_nothing() -> Evaluation:
    """The evaluation of no readings."""
    assessments = pd.DataFrame(columns=ASSESSMENT_COLUMNS, dtype="str")
    types = {"time": "datetime64[us, UTC]", "is_monitor": "bool", "source_row": "int64"}
    return Evaluation(assessments.astype(types), no_evidence())


def _standard_columns(samples: Samples) -> pd.DataFrame:
    """C57.104's status from the newest value of each gas, its levels of Tables 1 and 2, and each gas's rate."""
    tables, count = samples.tables, len(samples.days)
    is_any_raised = np.asarray((samples.gases.lower > tables.typical).any(axis=1))
    status, rates = np.full((2, count, len(GASES)), np.nan)
    for series in samples.monitor:
        status[series.rows, series.gas] = c57104.level_status(series, tables.of(series))
    for series in samples.laboratory:
        found = c57104.sample_status(series, tables.of(series), is_any_raised[series.rows])
        status[series.rows, series.gas], rates[series.rows, series.gas] = found
    worst = np.fmax.reduce(runs.ffill_within(status, samples.run, samples.days, np.inf), axis=1)
    names = [form.format(gas) for form in ("limit1_{}", "limit2_{}", "rate_{}_year") for gas in GASES]
    table = pd.DataFrame(np.hstack([tables.typical, tables.high, rates]), columns=names).where(
        pd.Series(samples.is_tank)
    )
    table.insert(0, "dga_status", pd.Series(worst).where(samples.is_mineral).astype("Int8"))
    return table


def _with_words(rules: list[Rule], note: pd.Series, calm: pd.Series) -> list[Rule]:
    """The rules, with the note of the reading that holds each value, and with the opening of their `sound` sentence."""
    return [
        replace(
            rule, note=note if rule.source is None else note.take(rule.source), details={**rule.details, "calm": calm}
        )
        for rule in rules
    ]


def _calm_words(samples: Samples, dga_status: pd.Series) -> pd.Series:
    """What to say of each reading's gases if they give no finding."""
    is_high = (samples.gases.lower > samples.tables.high)[:, : len(KEY_GASES)].any(axis=1)
    return take_text(_CALM, np.where(samples.is_stray & is_high & samples.is_mineral, 3, dga_status.fillna(1) - 1))


def _caveats(samples: Samples) -> pd.Series:
    """For each reading: which key gases were not measured, how blanks were read, what was sampled and withheld."""
    names = list(NAMES.values())
    lists = [", ".join(names[gas] for gas in range(5) if pattern >> gas & 1) for pattern in range(1, 32)]
    is_absent = np.isnan(samples.ppm[:, : len(KEY_GASES)]) & samples.is_tank[:, None]
    # A row of carbon oxides alone leaves the key gases of the sample before it standing.
    is_absent[is_absent.all(axis=1)] = False
    gaps = take_text(["", *(f" Not measured: {gaps}." for gaps in lists)], is_absent @ (1 << np.arange(5)))
    blanks = take_text(["", " Blank gases are read as not detected."], np.asarray(samples.is_blank.any(axis=1)))
    kinds, distinct = pd.factorize(samples.apparatus.kind)
    what = [
        ""
        if kind in (apparatus.TRANSFORMER, apparatus.TAP_CHANGER)
        else f" This {kind} is judged by a main tank's limits."
        for kind in distinct
    ]
    return gaps + blanks + take_text(what, kinds) + oil.withheld_words(samples)


def _date_carried_gases(assessments: pd.DataFrame, samples: Samples, rows: np.ndarray) -> pd.DataFrame:
    """A `normal` reading without key gases says of which day its gases are; if they are stale it is `unknown`."""
    has_key_gas = ~np.isnan(samples.ppm[:, : len(KEY_GASES)]).all(axis=1)
    last = runs.last_where(has_key_gas, samples.life)[rows]
    is_carried = ~has_key_gas[rows] & assessments["status"].eq("normal").to_numpy()
    if not is_carried.any():
        return assessments
    day = np.where(is_carried, samples.local_days[last], np.nan)
    dated = ("On " + format_dates(day) + ": ").fillna("").array + assessments["reason"]
    is_stale = is_carried & (samples.days[rows] - samples.days[last] > Staleness().sample_days)
    return assessments.assign(
        status=assessments["status"].mask(is_stale, "unknown"),
        reason=dated.mask(is_stale, ("No gas sample since " + format_dates(day) + ".").array),
        action=assessments["action"].mask(is_stale, UNMEASURED.action),
    )
