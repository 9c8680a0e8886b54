"""Whether a candidate should replace the served model."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

_ROW = ["equipment_id", "time"]
# Two fits of one recipe differ by chance; a loss this many times the earlier one is more than that.
_CLEARLY_WORSE = 1.2


class Decision(NamedTuple):
    """Whether the candidate is promoted, and why."""

    is_promoted: bool
    reason: str


class ChampionScores(NamedTuple):
    """The losses of the champion: the model that serves.

    Attributes:
        holdout: Its losses on the rows that were held out when it was trained.
        until: Its `learned_until`.
        loss: Its mean loss on some of the candidate's held-out rows, as they stand today.
    """

    holdout: pd.DataFrame
    until: pd.DataFrame
    loss: Callable[[pd.DataFrame], float]


def learned_until(learned: pd.DataFrame) -> pd.DataFrame:
    """The last time learned from, for each equipment; missing for undated cases."""
    return learned.groupby("equipment_id", as_index=False)["time"].max()


def against_baseline(holdout: pd.DataFrame, baseline: str) -> Decision:
    """Whether a candidate beats the plain baseline on its held-out rows."""
    rows = f"{len(holdout):,} held-out rows"
    return _decide(holdout["loss"].mean(), holdout["baseline_loss"].mean(), baseline, rows)


def against_champion(holdout: pd.DataFrame, champion: ChampionScores) -> Decision:
    """Whether a candidate beats the champion on rows that neither had learned from when it was scored.

    Those are the rows that are new to the served model, and those that it too once held out. On the latter it is
    given the worse of its loss then and its loss now, since labels may have been corrected in between. Where there
    are no such rows, each is judged by its lead over the baseline on the rows that it held out itself.
    """
    earlier = _losses_on(champion.holdout, holdout)
    is_shared, is_new = earlier["loss"].notna(), is_unseen(holdout, champion.until)
    # Read first: on wrong labels, a model that learned them would beat a good one.
    for column, who in (("baseline_loss", "the baseline"), ("loss", "the candidate")):
        now, then = holdout.loc[is_shared, column], earlier.loc[is_shared, column]
        if _is_clearly_worse(now, then):
            return Decision(
                False,
                f"On {len(now):,} rows that the served model also held out, {who} has a loss of {now.mean():.4g} "
                f"where {then.mean():.4g} was reached before. Look for wrong labels or readings in what changed.",
            )
    new, once_held = holdout[is_new], holdout[is_shared & ~is_new]
    if new.empty and once_held.empty:
        return _by_lead_over_baseline(holdout, champion.holdout)
    total = len(new) * champion.loss(new) if len(new) else 0.0
    if len(once_held):
        total += len(once_held) * max(champion.loss(once_held), earlier.loc[is_shared & ~is_new, "loss"].mean())
    losses = holdout.loc[is_new | is_shared, "loss"]
    return _decide(losses.mean(), total / len(losses), "the served model", f"{len(losses):,} rows held out from both")


def is_unseen(rows: pd.DataFrame, until: pd.DataFrame) -> pd.Series:
    """Whether each row is of other equipment than a model learned from, or later than its `learned_until`."""
    last = until.set_index("equipment_id")["time"].reindex(rows["equipment_id"]).set_axis(rows.index)
    return ~rows["equipment_id"].isin(until["equipment_id"]) | (_utc(rows["time"]) > _utc(last))


def _by_lead_over_baseline(holdout: pd.DataFrame, champion_holdout: pd.DataFrame) -> Decision:
    with np.errstate(divide="ignore", invalid="ignore"):
        ours, theirs = (rows["loss"].mean() / rows["baseline_loss"].mean() for rows in (holdout, champion_holdout))
    wins = not ours >= theirs
    return Decision(
        wins,
        f"The served model learned from all {len(holdout):,} held-out rows, so each is judged on its own. The "
        f"candidate's loss is {ours:.0%} of the baseline's, {'less' if wins else 'no less'} than the served model's "
        f"{theirs:.0%}.",
    )


def _decide(loss: float, opponent_loss: float, opponent: str, rows: str) -> Decision:
    wins = bool(loss < opponent_loss and not np.isclose(loss, opponent_loss, rtol=1e-4, atol=0))
    verb = "beats" if wins else "does not beat"
    return Decision(wins, f"The candidate {verb} {opponent} on {rows} (loss {loss:.4g} against {opponent_loss:.4g}).")


def _losses_on(scored: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """The losses in `scored` of each of `rows`; missing where it lacks the row."""
    keys = rows[_ROW].assign(time=_utc(rows["time"]))
    losses = scored.assign(time=_utc(scored["time"])).groupby(_ROW, dropna=False)[["loss", "baseline_loss"]].mean()
    return keys.merge(losses.reset_index(), how="left", on=_ROW, validate="many_to_one").set_axis(rows.index)


def _is_clearly_worse(now: pd.Series, then: pd.Series) -> bool:
    rise = now - then
    return bool(now.mean() > _CLEARLY_WORSE * then.mean() and rise.mean() > 2 * rise.sem())


def _utc(times: pd.Series) -> pd.Series:
    return pd.to_datetime(times, utc=True).dt.as_unit("us")
