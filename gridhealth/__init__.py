"""gridhealth from Python: query a home, read a measurement file, and judge readings by the rules.

Nothing here starts Dagster or loads a neural network. docs/python.md has examples.
"""

import importlib
import inspect
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from data_contracts.errors import InputError, suggestion
from data_contracts.families import schema_of
from data_contracts.readers.yaml_files import validate
from data_contracts.registers import equipment as equipment_register

__all__ = ["Home", "InputError", "assess", "open", "read"]

_TIME = "datetime64[us, UTC]"


@dataclass(frozen=True)
class Home:
    """The results in a home folder. It only reads, and may be used while a run is under way."""

    path: Path

    def tables(self) -> list[str]:
        """The names of the tables, such as `fleet.health`."""
        parts = self.path.glob("lake/[!.]*/*/[!.]*.parquet")
        return sorted({f"{part.parent.parent.name}.{part.parent.name}" for part in parts})

    def table(self, name: str) -> pd.DataFrame:
        """A whole table, by its name or its asset key. For a part of a large one, use `sql`."""
        from resources.lake.store import Lake

        if name.replace("/", ".") not in (names := self.tables()):
            raise InputError(f"{self.path} has no table {name}. {suggestion(name, names)}")
        return Lake(self.path / "lake").read(name.replace(".", "/"))

    def sql(self, query: str) -> pd.DataFrame:
        """The result of a query in DuckDB's SQL, with times in UTC."""
        import duckdb

        from resources.lake import sql

        try:
            with sql.connect(self.path / "lake", query) as connection:
                return connection.execute(query).df()
        except duckdb.Error as error:
            raise InputError(str(error)) from error


def open(path: str | PathLike[str]) -> Home:
    """The home in this folder. Raises `InputError` if nothing has been run there."""
    if not Path(path, "lake").is_dir():
        raise InputError(f"{path} has no lake yet. Run `gridhealth --home {path} run`.")
    return Home(Path(path).resolve())


def read(path: str | PathLike[str], family: str | None = None, **manifest: Any) -> pd.DataFrame:
    """The readings of a file or a campaign's folder, in our names, units and UTC, as `gridhealth check` gives them.

    Rejected rows and other remarks come as one warning. A file that would be refused raises `InputError`.

    Args:
        family: Needed unless a manifest lies beside the file.
        manifest: Any keys of a manifest, such as `timezone` or `date_order`.
    """
    from data_contracts.ingest import intake

    if not Path(path).exists():
        raise InputError(f"{path} does not exist.")
    keys = manifest | ({"family": schema_of(family, "family").family} if family else {})
    admitted = intake.read_and_admit(intake.campaign_at(Path(path).resolve(), keys))
    if remarks := admitted.remarks():
        warnings.warn("\n".join([f"{Path(path).name}: {admitted}", *remarks]), stacklevel=2)
    return admitted.readings


def assess(
    readings: pd.DataFrame,
    family: str,
    equipment: pd.DataFrame | None = None,
    events: pd.DataFrame | None = None,
    limits: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """The status, reason and action of each reading by the rules alone, in order of equipment and time.

    Nothing is aged or held here, as it is in `fleet.health`: each row says what stood at that reading.

    Args:
        readings: From `read`, or a frame of your own with the same columns. Times without a zone are taken as UTC.
            Without `equipment_id`, dated rows are of one unit and each undated row is a unit of its own.
        equipment: The columns of `equipment.csv`, under our names.
        events: `equipment_id`, `time` and `event`, as in `events.csv`.
        limits: The family's part of `limits:` in `settings.yaml`.

    Example:
        >>> sample = pd.DataFrame([{"h2_ppm": 200, "ch4_ppm": 50, "c2h6_ppm": 10, "c2h4_ppm": 90, "c2h2_ppm": 100}])
        >>> assess(sample, "transformer")[["status", "fault"]].values.tolist()
        [['severe', 'D2']]
    """
    schema = schema_of(family, "family")
    rows = _as_readings(readings, [quantity.name for quantity in schema.quantities], needs_numbers=not schema.read)
    if schema.needs_time and rows["time"].isna().any():
        raise InputError(f"Every {schema.family} reading needs a `time`.")
    by_rules = importlib.import_module(f"models.{schema.family}.assess").assess_by_rules
    chosen = validate(inspect.get_annotations(by_rules)["limits"], dict(limits or {}), "limits")
    return by_rules(rows, _as_register(equipment, rows), _as_events(events), chosen).reset_index(drop=True)


def _as_readings(table: pd.DataFrame, quantities: list[str], needs_numbers: bool) -> pd.DataFrame:
    """A user's frame with the columns, types and order that a campaign's readings have."""
    present = table.columns.intersection(quantities)
    if table.empty or (needs_numbers and present.empty):
        raise InputError(f"The readings hold none of {', '.join(quantities[:5])} and the like. `read` gives them.")
    if len(texts := table[present].dropna(axis="columns", how="all").select_dtypes(exclude="number").columns):
        raise InputError(f"`{texts[0]}` holds text. `read` turns a file's cells, such as <1 and ND, into numbers.")
    rows = table.reset_index(drop=True).astype(dict.fromkeys(present, float))
    time = _utc(rows.get("time", pd.Series(pd.NaT, rows.index)))
    place = pd.Series(rows.index + 1)
    ids = rows.get("equipment_id", pd.Series(index=rows.index, dtype="str")).astype("str")
    if ids.isna().any():
        ids = ids.fillna(place.astype("str").where(time.isna(), "unit"))
    defaults = {"campaign": "", "source_file": "", "source_row": place}
    rows = rows.assign(equipment_id=ids, time=time, **{name: defaults[name] for name in defaults.keys() - {*rows}})
    return rows.sort_values(["equipment_id", "time"], kind="stable", ignore_index=True)


def _as_register(table: pd.DataFrame | None, readings: pd.DataFrame) -> pd.DataFrame:
    """The user's register over what a laboratory's rows say of each unit."""
    stated = pd.DataFrame() if table is None else table.set_index("equipment_id") if "equipment_id" in table else table
    nameplates = readings.filter(["equipment_id", "time", *equipment_register.FROM_READINGS])
    return equipment_register.overlay(
        stated.set_axis(stated.index.astype("str")), equipment_register.from_readings(nameplates)
    )


def _as_events(table: pd.DataFrame | None) -> pd.DataFrame:
    from data_contracts.registers import events

    rows = (pd.DataFrame() if table is None else table).reindex(columns=["equipment_id", "event", "time", "finding"])
    rows = rows.astype(dict.fromkeys(["equipment_id", "event", "finding"], "str")).assign(time=_utc(rows["time"]))
    if rows[["equipment_id", "event", "time"]].isna().any(axis=None):
        raise InputError("Every event needs an `equipment_id`, a `time` and an `event`.")
    rows["event"] = rows["event"].map(events.parse_event).astype("str")
    return rows[rows["event"].isin(events.WORK)].sort_values("time", ignore_index=True)


def _utc(times: pd.Series) -> pd.Series:
    """Times from timestamps or from ISO text. Other text could be read in two ways, so it is left to `read`."""
    try:
        return pd.to_datetime(times, utc=True, format="ISO8601").astype(_TIME)
    except ValueError:
        raise InputError("`time` must hold timestamps, or text such as 2026-03-31. `read` takes other dates.") from None
