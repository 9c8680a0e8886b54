"""Registering a trained candidate, and deciding whether it replaces the champion: the model that serves."""

from collections.abc import Callable, Mapping
from contextlib import suppress

import dagster as dg
import numpy as np
import pandas as pd

from assets.factory.inputs import Inputs
from assets.factory.versioning import code_version
from models.errors import NotEnoughData
from models.ml import promotion
from models.ml.artifact import Candidate, ModelArtifact
from models.ml.promotion import ChampionScores, Decision
from resources.registry.champion import retirement_reason, trained_after_as_of

LossFn = Callable[[ModelArtifact, pd.DataFrame], np.ndarray]


def register_candidate(candidate: Candidate, inputs: Inputs, names: list[str]) -> Mapping[str, pd.DataFrame]:
    """Store a candidate trained on the inputs `names`. Returns its card as the table `candidate`, and its others."""
    run_settings, readings = inputs.run_settings, inputs.readings
    campaigns = readings.lake.metadata_by_part(f"{inputs.family}/readings")
    last = pd.to_datetime(pd.Series({name: metadata.last_time for name, metadata in campaigns.items()}), utc=True)
    seen = pd.Series([pd.to_datetime(rows["time"], utc=True).max() for rows in (candidate.learned, candidate.holdout)])
    # An hourly grid may end after the newest reading.
    until = min(seen.max(), last[inputs.campaigns].max())
    card = inputs.registry.add(
        candidate,
        family=inputs.family,
        trained_at=pd.Timestamp.now("UTC"),
        campaigns=inputs.campaigns,
        data_origin=readings.data_origin,
        data_until=None if pd.isna(until) else until,
        is_backdated=run_settings.as_of is not None and last.max() > readings.now,
        cache_key=inputs.cache_key(names),
        profile=run_settings.profile,
        seed=run_settings.seed,
        code_version=code_version(inputs.family),
    )
    shown = {"family", "version", "trained_at", "recipe", "data_origin", "profile", "seed", "code_version", "baseline"}
    row = card.model_dump(include=shown) | {"measure": card.loss} | card.scores
    return {"candidate": pd.DataFrame([row]), **candidate.tables}


def select_model(inputs: Inputs, loss_fn: LossFn) -> pd.DataFrame:
    """Compare the newest candidate with the champion, once. Returns one row: which version serves, and why."""
    registry, version, reason = inputs.registry, None, "No model has been trained yet."
    try:
        with suppress(dg.Failure):
            version = int(inputs.gather(["candidate"])["candidate"]["version"].iloc[0])
    except NotEnoughData as error:
        reason = str(error)
    if version in registry.versions():
        _compare_and_promote(inputs, version, loss_fn)
        reason = registry.deployment().reasons.get(version, f"Version {version} has not been compared yet.")
    champion = inputs.champion
    hold_note = f"A rollback holds until `gridhealth models release {inputs.family}`." if champion.is_held else ""
    no_model_note = "" if champion.version else "The verdicts rest on no trained model."
    if champion.note and version in registry.deployment().promoted and version != champion.version:
        reason = ""  # The reason for its promotion no longer applies.
    row = {
        "served_version": champion.version,
        "candidate_version": version,
        "is_promoted": version is not None and version == champion.version,
        "is_held": champion.is_held,
        "reason": " ".join(filter(None, [champion.note, hold_note, reason, no_model_note])),
    }
    return pd.DataFrame([row]).astype({"served_version": "Int64", "candidate_version": "Int64"})


def call_with_model(function: Callable[..., pd.DataFrame], inputs: Inputs) -> pd.DataFrame:
    """Call an asset function with the champion. If it raises, but works without a model, retire the model."""
    version = inputs.champion.version
    try:
        return inputs.call(function)
    except Exception as error:  # What an outdated model raises depends on its library.
        if version is None or isinstance(error, MemoryError):
            raise
        table = inputs.call(function, model=None)
        dg.get_dagster_logger().exception(f"Version {version} of {inputs.family} is retired.")
        with inputs.registry.update_deployment() as state:
            state.broken[version] = _summarize_error(error)
        return table


def _compare_and_promote(inputs: Inputs, version: int, loss_fn: LossFn) -> None:
    registry, readings, champion = inputs.registry, inputs.readings, inputs.champion
    card, before = registry.card(version), registry.deployment()
    if (
        version in before.reasons
        or champion.is_held
        or retirement_reason(card, readings)
        or trained_after_as_of(card, readings)
    ):
        return
    decision = promotion.against_baseline(registry.holdout(version), card.baseline)
    if decision.is_promoted and champion.version:
        if card.is_backdated and not champion.later and not registry.card(champion.version).is_backdated:
            decision = Decision(False, "The candidate was trained as of a past time, so the served model stays.")
        else:
            decision = _against_served(inputs, version, champion.version, loss_fn)
    with registry.update_deployment() as state:
        if state != before:  # A rollback came in between.
            return
        state.reasons[version] = decision.reason
        if decision.is_promoted:
            # Before the versions trained on later readings, so that it serves only while `as_of` hides those.
            state.promoted.insert(min(map(state.promoted.index, champion.later), default=len(state.promoted)), version)
            state.is_held = False
            if not champion.later:
                state.reasons[version] = f"{champion.note} {decision.reason}".strip()


def _against_served(inputs: Inputs, version: int, served: int, loss_fn: LossFn) -> Decision:
    registry = inputs.registry
    holdout = registry.holdout(version)

    def loss(rows: pd.DataFrame) -> float:
        try:
            return float(np.asarray_chkfinite(loss_fn(registry.load(served), rows), dtype=float).mean())
        except Exception as error:
            loss_fn(registry.load(version), rows)  # If this raises too, the served model is not at fault.
            raise _IncompatibleModel(_summarize_error(error)) from error

    try:
        return promotion.against_champion(
            holdout, ChampionScores(registry.holdout(served), registry.learned(served), loss)
        )
    except _IncompatibleModel as error:
        return Decision(True, f"Version {served} no longer fits the features ({error}), so the candidate replaces it.")


class _IncompatibleModel(Exception):
    """The champion cannot score rows with today's features."""


def _summarize_error(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
