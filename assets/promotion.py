"""Registering a trained candidate, and deciding whether it replaces the champion: the model that serves."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import combinations

import dagster as dg
import numpy as np
import pandas as pd

from assets.factory.inputs import Inputs, MissingInput, is_model, parameters
from models.errors import NotEnoughData
from models.ml import devices, promotion
from models.ml.artifact import Candidate, ModelArtifact, asset_name, output_of
from models.ml.promotion import ChampionScores, Decision
from resources.registry.champion import retirement_reason, trained_after_as_of

LossFn = Callable[[ModelArtifact, pd.DataFrame], np.ndarray]


def register_candidate(candidate: Candidate, inputs: Inputs, names: list[str]) -> Mapping[str, pd.DataFrame]:
    """Store a candidate trained on the inputs `names`, and its `others`. Returns their cards and tables by asset."""
    run_settings, readings = inputs.run_settings, inputs.readings
    campaigns = readings.all_campaigns
    last = pd.to_datetime(pd.Series({name: metadata.last_time for name, metadata in campaigns.items()}), utc=True)
    seen = pd.Series([pd.to_datetime(rows["time"], utc=True).max() for rows in (candidate.learned, candidate.holdout)])
    # An hourly grid may end after the newest reading.
    until = min(seen.max(), last[inputs.campaigns].max())
    card = inputs.registry.add(
        candidate,
        family=inputs.family,
        output=inputs.output,
        trained_at=pd.Timestamp.now("UTC"),
        **_campaigns_by_use(candidate, inputs.campaigns),
        data_origin=readings.data_origin,
        data_until=None if pd.isna(until) else until,
        is_backdated=run_settings.as_of is not None and last.max() > readings.now,
        cache_key=inputs.cache_key(names),
        profile=run_settings.profile,
        seed=run_settings.seed,
        code_version=inputs.code_version,
        device=devices.used(),
    )
    shown = {"family", "version", "trained_at", "recipe", "data_origin", "profile", "seed", "code_version", "baseline"}
    row = card.model_dump(include=shown) | {"measure": card.loss} | card.scores
    tables = {asset_name(inputs.output, "candidate"): pd.DataFrame([row]), **candidate.tables}
    for output, other in candidate.others.items():
        if isinstance(other, str):
            tables[asset_name(output, "candidate")] = pd.DataFrame({"family": [inputs.family], "reason": other})
        else:
            tables |= register_candidate(other, inputs.of(output), names)
    return tables


def select_model(inputs: Inputs, loss_fn: LossFn) -> pd.DataFrame:
    """Compare the newest candidate with the champion, once. Returns one row: which version serves, and why."""
    registry, version, reason = inputs.registry, None, "No model has been trained yet."
    try:
        with suppress(MissingInput):
            version = _newest_candidate(inputs)
    except NotEnoughData as error:
        reason = str(error)
    if version in registry.versions():
        _compare_and_promote(inputs, version, loss_fn)
        decided = registry.deployment().reasons.get(version, "It has not been compared yet.")
        reason = f"Version {version} is the newest candidate. {decided}"
    champion = inputs.champion
    release = f"gridhealth models release {inputs.family}" + f" --output {inputs.output}" * bool(inputs.output)
    hold_note = f"A rollback holds until `{release}`." if champion.is_held else ""
    if champion.note and version in registry.deployment().promoted and version != champion.version:
        reason = ""  # The reason for its promotion no longer applies.
    row = {
        "served_version": champion.version,
        "candidate_version": version,
        "is_promoted": version is not None and version == champion.version,
        "is_held": champion.is_held,
        "reason": " ".join(filter(None, [champion.note, hold_note, reason])),
    }
    return pd.DataFrame([row]).astype({"served_version": "Int64", "candidate_version": "Int64"})


def call_with_model(function: Callable[..., pd.DataFrame], inputs: Inputs) -> pd.DataFrame:
    """Call an asset function with the champions. If it raises, but works without some of them, retire those."""
    lines = {name: inputs.of(output_of(name, "model")) for name in filter(is_model, parameters(function))}
    served = {name: version for name, line in lines.items() if (version := line.champion.version)}
    try:
        return inputs.call(function)
    except MemoryError:
        raise
    except Exception as error:  # What an outdated model raises depends on its library.
        for names in (names for count in range(len(served)) for names in combinations(served, count + 1)):
            try:
                table = inputs.call(function, **dict.fromkeys(names))
            except Exception:  # These were not the ones at fault.
                continue
            for name in names:
                dg.get_dagster_logger().exception(f"Version {served[name]} of {inputs.family}/{name} is retired.")
                with lines[name].registry.update_deployment() as state:
                    state.broken[served[name]] = _summarize_error(error)
            return table
        raise


def _campaigns_by_use(candidate: Candidate, offered: list[str]) -> dict[str, list[str]]:
    """Of the campaigns `offered`, those that were learned from, those that were only scored on, and the rest."""
    if "campaign" not in candidate.learned:
        return {"campaigns": offered}
    learned, scored = (set(rows["campaign"].unique()) for rows in (candidate.learned, candidate.holdout))
    return {
        "campaigns": [name for name in offered if name in learned],
        "held_out": [name for name in offered if name in scored - learned],
        "unused": [name for name in offered if name not in scored | learned],
    }


def _newest_candidate(inputs: Inputs) -> int:
    """The version in the table of the output's candidate. Raises `NotEnoughData`, with the reason, if it has none."""
    name = asset_name(inputs.output, "candidate")
    row = inputs.gather([name])[name].iloc[0]
    if "version" not in row:
        raise NotEnoughData(row["reason"])
    return int(row["version"])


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
    if card.objection:
        decision = Decision(False, f"The candidate may not serve. {card.objection}")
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
