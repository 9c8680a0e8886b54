"""When a learned diagnosis may name another fault than the rules: only where that paid on labels it had not seen.

The rules follow Duval's triangle, which was drawn from inspected faults. Much of what a model learns against it is
one collection's habit of labelling, which does not carry over to the next.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.transformer.faults import MEANINGS, STATES, T1, T2, N
from models.transformer.gases import C2H2
from models.transformer.rules.rule_diagnosis import MUCH_ACETYLENE_PPM, PLAIN_ACETYLENE_PPM

# Wins must exceed losses by this many standard deviations of a coin's tosses.
_MIN_DEVIATIONS = 2
_JUST_UNDER = 1e-3


@dataclass(frozen=True)
class Overrule:
    """A diagnosis of the rules that it paid to change.

    Attributes:
        rule: The state that the rules name.
        clears: The model may find no fault; otherwise it may name another fault.
        up_to_ppm: The sum of the five gases up to which it paid.
        wins: The held-out cases that it put right, near-copies counting once.
        losses: Those that it put wrong.
    """

    rule: str
    clears: bool
    up_to_ppm: float
    wins: float
    losses: float

    def __str__(self) -> str:
        return (
            f"It may find {'no' if self.clears else 'another'} fault where the rules name {MEANINGS[self.rule]} "
            f"({self.rule}), in up to {self.up_to_ppm:,.0f} ppm of gas. That put {self.wins:.0f} held-out cases right "
            f"and {self.losses:.0f} wrong."
        )


def find(calls: pd.DataFrame) -> list[Overrule]:
    """The changes that won clearly more often than they lost, and that cost no collection more than they gave it.

    Args:
        calls: For each held-out case, the state named by `rule` and by `model`; `gain`, which is 1 if only the model
            is right and -1 if only the rules are; `total_ppm`; its `group` of near-copies; and its `collection`.
    """
    weighted = calls.assign(gain=calls["gain"] / calls.groupby("group")["group"].transform("size"))
    decisive, found = weighted[weighted["gain"] != 0].sort_values("total_ppm"), []
    for (rule, clears), changed in decisive.groupby(["rule", decisive["model"].eq("N")]):
        paying = changed.iloc[: changed["gain"].cumsum().argmax() + 1]
        # Judged on all of them, since the best stretch of a coin's tosses would also look good.
        by_group = changed.groupby("group")["gain"].sum()
        is_clear = by_group.sum() > _MIN_DEVIATIONS * np.linalg.norm(by_group)
        if is_clear and (paying.groupby("collection")["gain"].sum() >= 0).all():
            wins, losses = (float((sign * paying["gain"]).clip(lower=0).sum()) for sign in (1, -1))
            found.append(Overrule(rule, bool(clears), float(paying["total_ppm"].max()), wins, losses))
    return found


def restrict(
    scores: np.ndarray, by_rule: np.ndarray, ppm: np.ndarray, overrules: Sequence[Overrule] | None
) -> np.ndarray:
    """The log-odds of each state, with any that may not be named held just under the rules' state.

    Whatever the labels taught, acetylene is never put down to no fault or to mild overheating against the rules.

    Args:
        by_rule: The rules' state for each sample.
        ppm: The five gases.
        overrules: The changes that are allowed; None allows all.
    """
    is_allowed = np.full(scores.shape, overrules is None)
    for overrule in overrules or ():
        applies = (by_rule == STATES.index(overrule.rule)) & (ppm.sum(axis=1) <= overrule.up_to_ppm)
        is_allowed[applies] |= (np.arange(len(STATES)) == N) == overrule.clears
    for state, most in {N: PLAIN_ACETYLENE_PPM, T1: PLAIN_ACETYLENE_PPM, T2: MUCH_ACETYLENE_PPM}.items():
        is_allowed[ppm[:, C2H2] > most, state] = False
    is_allowed |= (by_rule[:, None] == np.arange(len(STATES))) | (by_rule[:, None] < 0)
    ceiling = np.take_along_axis(scores, by_rule[:, None], axis=1) - _JUST_UNDER
    return np.where(is_allowed, scores, np.minimum(scores, ceiling))
