"""From a trained candidate to the served model."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from assets.inputs import Inputs
from assets.stamps import code_version
from models import candidate as rules
from models.candidate import Candidate, Decision, Stored

Judge = Callable[[Stored, pd.DataFrame], np.ndarray]


def register(candidate: Candidate, inputs: Inputs) -> Mapping[str, pd.DataFrame]:
    """Store a candidate; give its card as the table `candidate`, beside its by-products."""
    workspace = inputs.workspace
    card = workspace.home.registry(inputs.family).add(
        candidate,
        family=inputs.family,
        trained_at=pd.Timestamp.now("UTC"),
        campaigns=inputs.campaigns,
        data_origin=inputs.published.data_origin,
        profile=workspace.profile,
        seed=workspace.seed,
        code_version=code_version(inputs.family),
    )
    row = card.model_dump(exclude={"scores", "format", "campaigns", "loss"}) | {"measure": card.loss} | card.scores
    return {"candidate": pd.DataFrame([row]), **candidate.tables}


def decide(inputs: Inputs, judge: Judge) -> pd.DataFrame:
    """Promote the newest candidate if it has earned it; give the decision as one row."""
    registry = inputs.workspace.home.registry(inputs.family)
    version = int(inputs.gather(["candidate"])["candidate"]["version"].iloc[0])
    decision = _contest(inputs, version, judge)
    if decision.is_promoted:
        registry.serve(version)
    row = {"served_version": registry.served(), "candidate_version": version, **decision._asdict()}
    return pd.DataFrame([row]).astype({"served_version": "Int64"})


def _contest(inputs: Inputs, version: int, judge: Judge) -> Decision:
    registry = inputs.workspace.home.registry(inputs.family)
    holdout, served, model = registry.holdout(version), registry.served(), inputs.gather(["model"])["model"]
    decision = rules.against_baseline(holdout, registry.card(version).baseline)
    if not decision.is_promoted or model is None or served is None or served == version:
        return decision
    rows = rules.unseen(holdout, registry.learned(served))
    if rows.empty:
        return Decision(False, "The served model stays: no held-out row is new to it.")
    return rules.against_served(rows, judge(model, rows))
