"""From a trained candidate to the served model."""

from collections.abc import Callable, Mapping
from contextlib import suppress

import dagster as dg
import numpy as np
import pandas as pd

from assets.factory.inputs import Inputs, parameters
from assets.factory.versioning import code_version
from models.errors import NotEnoughData
from models.ml import promotion
from models.ml.artifact import Candidate, Stored
from models.ml.promotion import Decision, Incumbent
from resources.registry.champion import retirement, saw_hidden

Judge = Callable[[Stored, pd.DataFrame], np.ndarray]


def register(candidate: Candidate, inputs: Inputs, names: list[str]) -> Mapping[str, pd.DataFrame]:
    """Store a candidate made from the inputs `names`; give its card as the table `candidate`, and its by-products."""
    workspace, published = inputs.workspace, inputs.published
    facts = {name: tag.facts for name, tag in published.lake.tags(f"{inputs.family}/readings").items()}
    last = pd.to_datetime(pd.Series({name: facts[name]["last"] for name in facts}), utc=True, format="ISO8601")
    seen = pd.Series([pd.to_datetime(rows["time"], utc=True).max() for rows in (candidate.learned, candidate.holdout)])
    # A grid may name an hour that has only begun.
    until = min(seen.max(), last[inputs.campaigns].max())
    card = inputs.registry.add(
        candidate,
        family=inputs.family,
        trained_at=pd.Timestamp.now("UTC"),
        campaigns=inputs.campaigns,
        data_origin=published.data_origin,
        data_until=None if pd.isna(until) else until,
        is_look_back=workspace.as_of is not None and last.max() > published.now,
        data_stamp=inputs.stamp(names),
        profile=workspace.profile,
        seed=workspace.seed,
        code_version=code_version(inputs.family),
    )
    shown = {"family", "version", "trained_at", "recipe", "data_origin", "profile", "seed", "code_version", "baseline"}
    row = card.model_dump(include=shown) | {"measure": card.loss} | card.scores
    return {"candidate": pd.DataFrame([row]), **candidate.tables}


def decide(inputs: Inputs, judge: Judge) -> pd.DataFrame:
    """Give the newest candidate its one contest; say in one row which version serves, and why."""
    registry, version, reason = inputs.registry, None, "No model has been trained yet."
    try:
        with suppress(dg.Failure):
            version = int(inputs.gather(["candidate"])["candidate"]["version"].iloc[0])
    except NotEnoughData as lack:
        reason = str(lack)
    if version in registry.versions():
        _contest(inputs, version, judge)
        reason = registry.service().reasons.get(version, f"Version {version} has not been compared yet.")
    standing = inputs.standing
    held = f"A rollback holds until `gridhealth models release {inputs.family}`." if standing.is_held else ""
    alone = "" if standing.version else "The verdicts rest on no trained model."
    if standing.note and version in registry.service().line and version != standing.version:
        reason = ""  # Its promotion is old news.
    row = {
        "served_version": standing.version,
        "candidate_version": version,
        "is_promoted": version is not None and version == standing.version,
        "is_held": standing.is_held,
        "reason": " ".join(filter(None, [standing.note, held, reason, alone])),
    }
    return pd.DataFrame([row]).astype({"served_version": "Int64", "candidate_version": "Int64"})


def with_model(function: Callable[..., pd.DataFrame], inputs: Inputs) -> pd.DataFrame:
    """Call a function of the served model. A model that makes it raise, where it works without one, is retired."""
    version, others = inputs.standing.version, parameters(function, but=["model"])
    try:
        return function(**inputs.gather(parameters(function)))
    except Exception as error:  # What an outdated model raises depends on its library.
        if version is None or isinstance(error, MemoryError):
            raise
        table = function(model=None, **inputs.gather(others))
        dg.get_dagster_logger().exception(f"Version {version} of {inputs.family} is retired.")
        with inputs.registry.changing() as service:
            service.broken[version] = _brief(error)
        return table


def _contest(inputs: Inputs, version: int, judge: Judge) -> None:
    registry, published, standing = inputs.registry, inputs.published, inputs.standing
    card, before = registry.card(version), registry.service()
    if version in before.reasons or standing.is_held or retirement(card, published) or saw_hidden(card, published):
        return
    decision = promotion.against_baseline(registry.holdout(version), card.baseline)
    if decision.is_promoted and standing.version:
        if card.is_look_back and not standing.later and not registry.card(standing.version).is_look_back:
            decision = Decision(False, "The candidate was trained as of a past time, so the served model stays.")
        else:
            decision = _against_served(inputs, version, standing.version, judge)
    with registry.changing() as service:
        if service != before:  # A rollback came in between.
            return
        service.reasons[version] = decision.reason
        if decision.is_promoted:
            # Behind the versions that know more, so that it serves only while their readings are hidden.
            service.line.insert(min(map(service.line.index, standing.later), default=len(service.line)), version)
            service.is_held = False
            if not standing.later:
                service.reasons[version] = f"{standing.note} {decision.reason}".strip()


def _against_served(inputs: Inputs, version: int, served: int, judge: Judge) -> Decision:
    registry = inputs.registry
    holdout = registry.holdout(version)

    def loss(rows: pd.DataFrame) -> float:
        try:
            return float(np.asarray_chkfinite(judge(registry.load(served), rows), dtype=float).mean())
        except Exception as error:
            judge(registry.load(version), rows)  # If this raises too, the served model is not at fault.
            raise _Outdated(_brief(error)) from error

    try:
        return promotion.against_served(holdout, Incumbent(registry.holdout(served), registry.learned(served), loss))
    except _Outdated as error:
        return Decision(True, f"Version {served} no longer fits the features ({error}), so the candidate replaces it.")


class _Outdated(Exception):
    """The served model cannot score today's rows."""


def _brief(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
