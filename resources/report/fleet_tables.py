"""The tables under `fleet`, with what every page needs to show them: paths, ages and local dates."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from data_contracts.errors import InputError
from data_contracts.registers.events import TRANSFORMER_FAMILIES
from models.assessment.sentences import local_times
from models.fleet.ranking import IDENTITY
from resources.home import Home
from resources.lake.store import PartMetadata
from resources.report.pages import equipment_path

_MAX_RELATED = 12


@dataclass(frozen=True)
class FleetTables:
    """The fleet at one time.

    Attributes:
        units: The list, then the retired units, each with its `path`, `zone`, `age_days`, `local_time`, the
            `related` units of its transformer, and `is_shared` if another family has its name too.
        register: What is known of the units, by `equipment_id`.
        events: Those up to `now`.
        problem: Why `events.csv` cannot be read, if it cannot.
    """

    now: pd.Timestamp
    units: pd.DataFrame
    findings: pd.DataFrame
    measurements: pd.DataFrame
    changes: pd.DataFrame
    register: pd.DataFrame
    events: pd.DataFrame
    problem: str | None

    @classmethod
    def read(cls, home: Home) -> "FleetTables":
        """The tables as they were last published."""
        now = pd.Timestamp((home.lake.metadata("fleet/health") or PartMetadata()).as_of)
        names = ("health", "retired", "findings", "measurements", "changes", "equipment")
        health, retired, findings, measurements, changes, register = (home.lake.read(f"fleet/{name}") for name in names)
        try:
            events, problem = home.events(), None
            events = events[events["time"] <= now]
        except InputError as error:
            events, problem = pd.DataFrame(columns=IDENTITY), str(error)

        units = pd.concat([health, retired.assign(section="retired", is_acknowledged=False)], ignore_index=True)
        zones = {name: campaign.manifest.timezone for name, campaign in home.campaigns.open_all()[0].items()}
        register = register.set_index("equipment_id")
        units = units.assign(
            rank=units["rank"].astype("Int64"),
            site=units["site"].fillna(""),
            path=list(map(equipment_path, units["family"], units["equipment_id"])),
            zone=list(map(_zone, map(zones.get, units["campaign"]), units["last_seen"], units["utc_offset_min"])),
            age_days=(now - units["last_seen"]) / pd.Timedelta(days=1),
            local_time=local_times(units.assign(time=units["last_seen"])),
            is_shared=units["equipment_id"].duplicated(keep=False),
        )
        units["related"] = _related(units, register)
        return cls(now, units, findings, measurements, changes, register, events, problem)

    @cached_property
    def listed(self) -> pd.DataFrame:
        """The units that are not retired, in order of rank."""
        return self.units[self.units["section"] != "retired"]

    def with_units(self, table: pd.DataFrame, *columns: str) -> pd.DataFrame:
        """The table with these columns of each row's unit."""
        return table.merge(self.units[[*IDENTITY, *columns]], how="left", on=IDENTITY, validate="many_to_one")


def records(table: pd.DataFrame) -> list[dict]:
    """A table's rows, as `to_dict("records")` gives them but several times as fast."""
    names = list(table.columns)
    return [dict(zip(names, row, strict=True)) for row in zip(*(table[name].tolist() for name in names), strict=True)]


def by_unit(table: pd.DataFrame) -> dict[tuple[str, str], list[dict]]:
    """The rows of a table, by their family and equipment."""
    rows: dict[tuple[str, str], list[dict]] = {}
    for row in records(table):
        rows.setdefault((row["family"], row["equipment_id"]), []).append(row)
    return rows


def _related(units: pd.DataFrame, register: pd.DataFrame) -> list[list[dict]]:
    """For each unit, the worst others of its transformer, so that good oil does not hide a bad bushing."""
    names, named = units["equipment_id"], register.reindex(columns=["transformer"])["transformer"]
    hosts = names.map(named.dropna().astype("str")).astype("str")
    hosts = hosts.fillna(names.where(units["family"].isin(TRANSFORMER_FAMILIES)))
    rows = records(units[["family", "equipment_id", "status", "reason", "path"]])
    members = hosts.groupby(hosts).indices
    return [
        [rows[other] for other in members.get(host, [])[:_MAX_RELATED] if other != at] for at, host in enumerate(hosts)
    ]


def _zone(stated: str | None, time: pd.Timestamp, offset_min: int) -> str:
    """The zone in which a unit's samples bear their own dates: the manifest's, unless the file gave another offset."""
    zone = stated or "UTC"
    if pd.isna(offset_min) or pd.isna(time) or time.tz_convert(zone).utcoffset() == pd.Timedelta(minutes=offset_min):
        return zone
    hours, minutes = divmod(abs(offset_min), 60)
    return f"UTC{'-' if offset_min < 0 else '+'}{hours:02}:{minutes:02}"
