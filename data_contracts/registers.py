"""`equipment.csv` and `events.csv`: what the user knows about the equipment, beside its readings."""

from pathlib import Path

import pandas as pd

from data_contracts import tables, times
from data_contracts.refusal import Refusal

EVENTS = ("oil_processing", "sensor_change", "replacement")
_WORDS = ("equipment_id", "site")


def read_equipment(path: Path) -> pd.DataFrame:
    """A row for each equipment, indexed by `equipment_id`. A column that holds only numbers is numeric."""
    cells = _cells(path, ["equipment_id"]).drop(columns="source_row")
    table = cells.reindex(columns=cells.columns.union(["site", "commissioned"], sort=False))
    table["commissioned"] = pd.to_datetime(table["commissioned"], format="ISO8601", utc=True)
    for name in cells.columns.difference([*_WORDS, "commissioned"]):
        numbers = pd.to_numeric(cells[name], errors="coerce")
        if numbers.count() == cells[name].count():
            table[name] = numbers
    return table.drop_duplicates("equipment_id", keep="last").set_index("equipment_id")


def read_events(path: Path) -> pd.DataFrame:
    """`equipment_id`, `time` and `event`, in time order."""
    cells = _cells(path, ["equipment_id", "time", "event"])
    time = pd.to_datetime(cells["time"], format="ISO8601", utc=True, errors="coerce").astype(times.UTC_TIME)
    wrong = cells.loc[time.isna() | ~cells["event"].isin(EVENTS), "source_row"]
    if len(wrong):
        advice = f"write the time as 2026-03-31 and the event as one of {', '.join(EVENTS)}"
        raise Refusal(*(f"{path.name}, row {row}: {advice}." for row in wrong))
    return cells[["equipment_id", "event"]].assign(time=time).sort_values("time", ignore_index=True)


def _cells(path: Path, needed: list[str]) -> pd.DataFrame:
    if not path.exists():
        return pd.DataFrame(columns=[*needed, "source_row"], dtype="str")
    cells = tables.read_file(path, path.name).replace("", None)
    if absent := [name for name in needed if name not in cells]:
        raise Refusal(f"{path.name} needs a column named {' and one named '.join(absent)}.")
    return cells
