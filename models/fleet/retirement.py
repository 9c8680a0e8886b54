"""Who is on the list: retired units leave it, and registered ones that were never measured join it."""

import numpy as np
import pandas as pd

from models import runs
from models.assessment import sentences
from models.fleet.ranking import IDENTITY

NEVER_MEASURED = "never_measured"
_NEVER_MEASURED = {
    "status": "unknown",
    "action": "Take a first measurement, or note it as retired.",
    "is_stale": False,
}
_SENTENCE = "Never measured: it is in equipment.csv, and no accepted reading names it."


def never_measured(units: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A finding and a verdict for each of these units, which have `family` and `equipment_id`."""
    verdicts = units.assign(**_NEVER_MEASURED, reason=_SENTENCE)
    flags = {"is_floor": False, "has_ended": False}
    return units.assign(**_NEVER_MEASURED, **flags, finding=NEVER_MEASURED, sentence=_SENTENCE), verdicts


def date_states(
    register: pd.DataFrame, previous: pd.DataFrame, events: pd.DataFrame, first_seen: pd.Timestamp, now: pd.Timestamp
) -> pd.DataFrame:
    """The register with a `state_since` for every state, and without the states that do not hold at `now`.

    A state in `equipment.csv` has no date. It dates from the run that first saw it, and yields to a `returned` event.
    A laboratory's state dates from the last sample that bears it, and holds from then on.

    Args:
        previous: The last run's result, with `equipment_id` as a column; it may be empty.
        first_seen: The date to give a new state: no earlier than any reading that the home holds.
    """
    known = previous.reindex(columns=["equipment_id", "state", "state_since"]).set_index("equipment_id")
    known = known.reindex(register.index)
    carried = pd.to_datetime(known["state_since"], utc=True).where(known["state"].astype("str") == register["state"])
    decided = events[events["event"].isin(["retired", "returned"]) & (events["time"] <= now)]
    is_returned = (
        decided.groupby("equipment_id")["event"].last().eq("returned").reindex(register.index, fill_value=False)
    )
    since = register["state_since"].astype("datetime64[us, UTC]")
    state = register["state"].mask((since > now) | (since.isna() & is_returned))
    since = since.fillna(carried).fillna(first_seen).where(state.notna())
    return register.assign(state=state, state_since=since)


def apply(verdicts: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """The verdicts with `retired_on`, `retired_note` and `is_retired`.

    A unit is retired from its last `retired` event on, until it is `returned` or measured on a later day. In the
    second case its reason says so.

    Args:
        verdicts: With the `time` of each unit's newest reading.
        events: One without a `family` is about every unit of its name.
    """
    decisions = events.loc[events["event"].isin(["retired", "returned"]), [*IDENTITY, "time", "event", "note"]]
    pairs = verdicts[IDENTITY].reset_index(names="row").merge(decisions, on="equipment_id", suffixes=("", "_named"))
    pairs = pairs[pairs["family_named"].isna() | pairs["family_named"].eq(pairs["family"])]
    last = pairs.sort_values("time", kind="stable").drop_duplicates("row", keep="last").set_index("row")
    last = last[last["event"] == "retired"].reindex(verdicts.index)

    is_back = sentences.local_times(verdicts).dt.floor("D") > last["time"]
    day = sentences.format_dates(np.asarray(runs.days_of(last["time"]))).set_axis(verdicts.index)
    note = " It was retired on " + day + " and measured again since, so it is back on the list."
    return verdicts.assign(
        reason=verdicts["reason"].mask(is_back, verdicts["reason"] + note),
        retired_on=last["time"],
        retired_note=last["note"],
        is_retired=last["time"].notna() & ~is_back,
    )
