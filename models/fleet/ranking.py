"""The fleet list: all families' verdicts, in the order in which to spend the next visit."""

import json

import numpy as np
import pandas as pd

from models.assessment.status import STATUS_NAMES, Status

IDENTITY = ["family", "equipment_id"]
# Families measure unlike things, so within a status those come first whose failure is most sudden and costly.
PRECEDENCE = ["transformer", "bushing", "top_oil", "arrester", "insulator"]
SECTIONS = ["open", "old", "acknowledged", "unknown", "normal"]
HIGH_KV, HIGH_MVA, LOW_KV, LOW_MVA = 300, 200, 60, 10
# What a family's verdicts may add to the list.
OPTIONAL_TYPES = {"urgency": "float64", "risk": "float64", "risk_drivers": "str", "dga_status": "Int64", "fault": "str"}
_TYPES = {
    **dict.fromkeys(["family", "equipment_id", "status", "reason", "action"], "str"),
    "last_seen": "datetime64[us, UTC]",
    "is_stale": "bool",
    **dict.fromkeys(["data_origin", "campaign", "source_file"], "str"),
    **dict.fromkeys(["source_row", "model_version"], "Int64"),
    **dict.fromkeys(["limits", "kind"], "str"),
    "utc_offset_min": "Int16",
    **OPTIONAL_TYPES,
}
_ASK_IF_IN_SERVICE = "Is it still in service? If so, measure it again; if not, note it as retired."
_MEASURE_AGAIN = "Measure it again: the finding rests on old evidence."


def describe(verdicts: pd.DataFrame, register: pd.DataFrame) -> pd.DataFrame:
    """The verdicts in the list's own columns, with each unit's `site`, `description` and `criticality`.

    Args:
        verdicts: A row for each family and equipment, from `findings.verdicts`.
        register: What is known of the units, by `equipment_id`.
    """
    table = verdicts.reindex(columns=list(_TYPES)).reset_index(drop=True)
    table = table.assign(last_seen=pd.to_datetime(table["last_seen"], utc=True)).astype(_TYPES)
    columns = ["site", "description", "kind", "voltage_kv", "rated_mva", "criticality"]
    known = register.reindex(index=table["equipment_id"], columns=columns).set_axis(table.index)
    return table.assign(
        site=known["site"].astype("str"),
        description=pd.Series(map(_description, known.itertuples()), table.index, dtype="str"),
        criticality=criticality(known),
    )


def criticality(register: pd.DataFrame) -> pd.Series:
    """Each unit's weight in the rank: the stated one, or else 2, 1 or 0.5 by its voltage and rating."""
    kv, mva = register["voltage_kv"].astype(float), register["rated_mva"].astype(float)
    is_low = (mva < LOW_MVA) | (mva.isna() & (kv < LOW_KV))
    by_size = np.select([(kv >= HIGH_KV) | (mva >= HIGH_MVA), is_low], [2, 0.5], 1)
    return register["criticality"].astype(float).fillna(pd.Series(by_size, register.index))


def is_old(findings: pd.DataFrame, now: pd.Timestamp, days: float) -> pd.Series:
    """Whether each finding is a broken limit on stale evidence that is more than `days` old."""
    is_aged = findings["last_measured"] < now - pd.Timedelta(days=days)
    return is_aged & findings["is_stale"] & (concern(findings["status"]) >= Status.ATTENTION)


def rank(units: pd.DataFrame, findings: pd.DataFrame) -> pd.DataFrame:
    """The list in order, with `rank`, `section`, `is_acknowledged` and `finding_values`.

    Units with an open finding come first, by the worst such finding. Then come those whose findings are old, those
    whose findings are acknowledged, the unknown and the normal. Within a status, fresh evidence goes before late, and a
    unit's place by `PRECEDENCE` and `urgency` is divided by its criticality.

    Args:
        units: From `describe`, and `is_silent` where a unit's newest reading of any kind is old.
        findings: With `is_old` and `is_acknowledged`.
    """
    units = units.join(_worst_concerns(findings), on=IDENTITY)
    status = concern(units["status"])
    is_acknowledged = units["any"].notna() & ~(units["unacknowledged"] >= np.minimum(status, Status.ATTENTION))
    is_open, is_unaccepted = units["open"] >= Status.ATTENTION, units["unacknowledged"] >= Status.ATTENTION
    section = np.select([is_open, is_unaccepted, status >= Status.ATTENTION, status == Status.UNKNOWN], range(4), 4)
    order = units.assign(
        section=section,
        level=-units["open"].where(is_open, status - is_acknowledged),
        precedence=units["family"].map({family: index for index, family in enumerate(PRECEDENCE)}),
    ).sort_values(["precedence", "urgency", *IDENTITY], ascending=[True, False, True, True])
    peers = ["section", "level", "is_stale"]
    order["place"] = (order.groupby(peers).cumcount() + 1) / order["criticality"]
    order = order.sort_values([*peers, "place", "criticality"], ascending=[True] * 4 + [False])

    old_action = np.where(units.get("is_silent", True), _ASK_IF_IN_SERVICE, _MEASURE_AGAIN)
    units = units.assign(
        action=units["action"].mask((units["old"] == status) & ~(units["recent"] >= status), old_action),
        section=pd.array(SECTIONS, dtype="str").take(section),
        is_acknowledged=is_acknowledged,
        finding_values=units.join(_values_as_json(findings), on=IDENTITY)["values"].fillna("{}").astype("str"),
    )
    units = units.drop(columns=["any", "unacknowledged", "open", "old", "recent", "is_silent"], errors="ignore")
    units = units.loc[order.index].reset_index(drop=True)
    units.insert(0, "rank", np.arange(1, len(units) + 1))
    return units


def concern(status: pd.Series) -> pd.Series:
    """Each status as the number of its `Status`; -1 where it is missing."""
    return pd.Series(pd.Categorical(status, STATUS_NAMES).codes, status.index)


def _description(unit: tuple) -> str | None:
    """What a unit is, such as "Reactor, 400 kV, 63 MVA". A rating that its words already hold is not repeated."""
    _, _, description, kind, kv, mva, _ = unit
    words = next((text for text in (description, kind) if isinstance(text, str)), "")
    ratings = [f"{value:g} {name}" for value, name in ((kv, "kV"), (mva, "MVA")) if pd.notna(value)]
    unsaid = [rating for rating in ratings if rating.split()[1].casefold() not in words.casefold()]
    return ", ".join(filter(None, [words, *unsaid])) or None


def _worst_concerns(findings: pd.DataFrame) -> pd.DataFrame:
    """For each unit, the concern of its worst finding among each of several sorts; missing if it has none such."""
    level, old, accepted = concern(findings["status"]).astype(float), findings["is_old"], findings["is_acknowledged"]
    sorts = {"unacknowledged": ~accepted, "open": ~accepted & ~old, "old": old, "recent": ~old}
    levels = {name: level.where(is_of_sort) for name, is_of_sort in sorts.items()}
    return findings[IDENTITY].assign(any=level, **levels).groupby(IDENTITY).max()


def _values_as_json(findings: pd.DataFrame) -> pd.Series:
    """For each unit, the value of each finding that breaks a limit, so that the history can show how it moved."""
    broken = findings[concern(findings["status"]) >= Status.ATTENTION]
    values: dict[tuple[str, str], dict[str, float | None]] = {}
    for family, name, finding, value in broken[[*IDENTITY, "finding", "value"]].itertuples(index=False):
        values.setdefault((family, name), {})[finding] = float(f"{value:.6g}") if np.isfinite(value) else None
    index = pd.MultiIndex.from_frame(pd.DataFrame(list(values), columns=IDENTITY, dtype="str"))
    return pd.Series(list(map(json.dumps, values.values())), index, name="values", dtype="str")
