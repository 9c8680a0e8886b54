"""Compares each acquisition with the arrester's own first values, and with its peers at the time."""

import numpy as np
import pandas as pd

from models.arrester.features.indicators import KEY, section_columns
from models.arrester.rules import growth, history

_SURVEY = pd.Timedelta(hours=12)
_LARGEST_UNNAMED_GROUP = 6
_PHASE_IN_NAME = r"(?i)^(.+?)[-_ /.]+(?:phase ?)?(?:[ABCRSTUVWY]|L[123])$"


def compare_to_peers(indicators: pd.DataFrame, equipment: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """The indicators of whole histories, with baselines, growth, and each section's excess over its peers.

    Args:
        indicators: Each arrester's in time order.
        equipment: The register. The currents there are commissioning values.
        events: A replacement or a change of sensor starts a new baseline.
    """
    return _compare(history.clean_whole(indicators, equipment, events), equipment)


def references(cleaned: pd.DataFrame) -> pd.DataFrame:
    """The rows that count however old they are: every survey, and those that give a monitor's first values."""
    return cleaned[~cleaned["is_monitor"] | growth.is_first_day(cleaned)].reset_index(drop=True)


def compare_surveys(references: pd.DataFrame, equipment: pd.DataFrame) -> pd.DataFrame:
    """The rows of `compare_to_peers` that are of no monitor."""
    compared = _compare(references, equipment)
    return compared[~compared["is_monitor"]].reset_index(drop=True)


def compare_stretch(
    cleaned: pd.DataFrame, references: pd.DataFrame, surveys: pd.DataFrame, equipment: pd.DataFrame
) -> pd.DataFrame:
    """The rows of `compare_to_peers` for a stretch of time, given with its peers' and half an hour on either side.

    Args:
        surveys: From `compare_surveys`.
    """
    if not cleaned["is_monitor"].any():
        return surveys
    rows = pd.concat([cleaned, references]).drop_duplicates(KEY)
    compared = _compare(rows.sort_values(["equipment_id", "time"], kind="stable"), equipment)
    return pd.concat([compared[compared["is_monitor"]], surveys], ignore_index=True)


def _compare(cleaned: pd.DataFrame, equipment: pd.DataFrame) -> pd.DataFrame:
    rows = cleaned.reset_index(drop=True)
    register = equipment.reindex(index=rows["equipment_id"], columns=["site", *growth.CURRENTS]).set_axis(rows.index)
    rows = rows.join(growth.compare_to_first(rows, register.where(rows["era"] == 0, axis=0)))
    site = register["site"].astype("str")
    rows = rows.join(_sister_values(rows, site))
    return _add_section_excess(rows, rows["group"].fillna(site), site)


def section_excess_k(sections_c: pd.DataFrame, peers: pd.Series) -> pd.DataFrame:
    """Each section's temperature less the median of the same section on the other arresters of its survey."""
    excess = sections_c.apply(lambda section: section - median_of_others(section, peers))
    return excess.round(6).rename(columns=lambda name: name.removesuffix("_c") + "_excess_k")


def median_of_others(values: pd.Series, groups: pd.Series) -> pd.Series:
    """For each value, the median of the others in its group; missing where it stands alone."""
    known = pd.DataFrame({"value": values, "group": groups}).dropna().sort_values(["group", "value"])
    grouped = known.groupby("group")["value"]
    rank, others = grouped.cumcount().to_numpy(), grouped.transform("size").to_numpy() - 1
    start, ordered = np.arange(len(known)) - rank, known["value"].to_numpy()
    middle = [ordered[np.where(others > 0, start + j + (j >= rank), 0)] for j in ((others - 1) // 2, others // 2)]
    return pd.Series(np.where(others > 0, np.mean(middle, axis=0), np.nan), known.index).reindex(values.index)


def _least_of_others(values: pd.Series, groups: pd.Series) -> pd.Series:
    is_least = values.groupby(groups).rank(method="first") == 1
    least, second = (each.groupby(groups).transform("min") for each in (values, values.mask(is_least)))
    return least.mask(is_least, second)


def _group_name(group: pd.Series, site: pd.Series) -> pd.Series:
    """One bay's name may recur at another site."""
    return (site.fillna("") + "/" + group).str.lower().str.rstrip(".")


def _sister_values(rows: pd.DataFrame, site: pd.Series) -> pd.DataFrame:
    """The sisters' resistive current, and as `*_shared_pct` the growth that all of them share and weather explains.

    Sisters have one `group`, or names that differ in a last letter for the phase.
    """
    units = pd.Series(rows["equipment_id"].unique(), dtype="str")
    stems = units.str.extract(_PHASE_IN_NAME, expand=False).set_axis(units)
    group = _group_name(rows["group"].fillna(rows["equipment_id"].map(stems).astype("str")), site)
    survey = _survey_number(rows[rows["is_energized"] & group.notna()], group).reindex(rows.index)
    exact_ma = rows["resistive_current_ma"].mask(rows["is_bound"])
    table = pd.DataFrame({"sister_resistive_ma": median_of_others(exact_ma.where(exact_ma > 0), survey)})
    for current in ("resistive", "third_harmonic"):
        least = _least_of_others(rows[f"{current}_growth_pct"].mask(rows["is_bound"]), survey)
        table[f"{current}_shared_pct"] = least.clip(0, rows[f"{current}_weather_pct"]).fillna(0)
    return table


def _add_section_excess(rows: pd.DataFrame, group: pd.Series, site: pd.Series) -> pd.DataFrame:
    # Arresters that nothing groups are peers only if they are few.
    name = _group_name(group, site).fillna("\0" + rows["campaign"])
    sections = rows.reindex(columns=section_columns(rows))
    count = (sections.notna() * np.arange(1, sections.shape[1] + 1)).max(axis=1).fillna(0)
    rows["sections"] = count.astype(int)
    if sections.shape[1] == 0:
        return rows
    survey = _survey_number(rows[rows["is_energized"] & (count > 0)], name + "/" + count.astype("str")).reindex(
        rows.index
    )
    survey = survey.where(group.notna() | (survey.groupby(survey).transform("size") <= _LARGEST_UNNAMED_GROUP))
    has_ambient = rows["ambient_c"].notna().groupby(survey).transform("all").eq(True)
    return rows.join(section_excess_k(sections.sub(rows["ambient_c"].where(has_ambient, 0), axis=0), survey))


def _survey_number(rows: pd.DataFrame, group: pd.Series) -> pd.Series:
    """A number for the readings of one group that were taken together, at most one of each arrester.

    A survey runs while its readings follow one another, for 12 hours at most. Monitors are matched with one another,
    hour by hour.
    """
    rows = rows[["equipment_id", "time", "is_monitor"]].assign(group=group[rows.index])
    rows["group"] = rows.groupby(["is_monitor", "group"]).ngroup()
    rows = rows.sort_values(["group", "time"], kind="stable")
    visit = (rows["group"].ne(rows["group"].shift()) | (rows["time"].diff() > _SURVEY)).cumsum()
    start = rows["time"].groupby(visit).transform("min")
    slot = (start + (rows["time"] - start) // _SURVEY * _SURVEY).mask(rows["is_monitor"], rows["time"].dt.round("h"))
    turn = rows.groupby([visit, slot, rows["equipment_id"]], dropna=False).cumcount()
    return rows.groupby([visit, slot, turn], dropna=False).ngroup()
