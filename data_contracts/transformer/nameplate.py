"""What a laboratory's file says of the unit that it sampled. It fills the register where `equipment.csv` is silent."""

import re

import pandas as pd

from data_contracts.parsing import dates, strings, times
from data_contracts.schema.declaration import TextColumn

_NUMBER = r"\d+(?:[.,]\d+)?(?:e[+-]?\d\d?)?"
# No transformer reaches these in kV and MVA, so a larger bare number is in volts or kVA.
_MAX_KV, _MAX_MVA = 1200, 2000


def _column(name: str, description: str, aliases: str) -> TextColumn:
    return TextColumn(name, description, tuple(aliases.split(", ")), describes_equipment=True)


COLUMNS = (
    _column(
        "site",
        "Where it stands",
        "substation, substation name, station, station name, site name, plant, subestación, subestação, poste, "
        "umspannwerk, standort",
    ),
    _column(
        "description",
        "What its owner calls it",
        "equipment description, asset description, designation, descripción, descrição, désignation, bezeichnung",
    ),
    _column(
        "kind",
        "What it is, such as a reactor or a tap changer",
        "object type, equipment type, asset type, apparatus type, tipo de equipo, tipo de equipamento, "
        "type d'équipement, betriebsmittelart",
    ),
    _column("state", "Whether it is in service", "service state, service status, asset status, equipment status"),
    _column(
        "voltage_kv",
        "Its highest rated voltage",
        "rated voltage kv, rated kv, primary kv, hv kv, kv rating, voltage class, voltage level, rated voltage, "
        "voltage, kv, tensión kv, tensión nominal, tensão kv, tensão nominal, tension assignée, nennspannung kv, "
        "nennspannung",
    ),
    _column(
        "rated_mva",
        "Its highest rated power",
        "rated power mva, rating mva, mva rating, capacity mva, rated power, rating, capacity, cap, mva, potencia mva, "
        "potencia nominal, puissance mva, puissance assignée, nennleistung mva, nennleistung",
    ),
    _column(
        "rated_kva",
        "Read as `rated_mva`",
        "rated power kva, rating kva, kva rating, capacity kva, kva, potencia kva, puissance kva, nennleistung kva",
    ),
    _column(
        "commissioned",
        "When it entered service",
        "commissioning date, date of commissioning, doc, year commissioned, commissioning year, in service date, "
        "installation date, installed, puesta en servicio, entrada em operação, mise en service, inbetriebnahme",
    ),
    _column(
        "manufactured",
        "When it was built",
        "year of manufacture, yom, manufacturing year, year manufactured, mfg year, year built, año de fabricación, "
        "ano de fabricação, année de fabrication, baujahr",
    ),
)


def parse(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with ratings as numbers and dates as times. Without `commissioned`, the year of manufacture counts."""
    rows = rows.copy(deep=False)
    if "voltage_kv" in rows:
        rows["voltage_kv"] = _highest(rows["voltage_kv"], "kv", "v", _MAX_KV)
    if "rated_mva" in rows:
        rows["rated_mva"] = _highest(rows["rated_mva"], "mva", "kva", _MAX_MVA)
    if "rated_kva" in rows:
        from_kva = _highest(rows.pop("rated_kva"), "mva", "kva", 0)
        rows["rated_mva"] = rows.get("rated_mva", from_kva).fillna(from_kva)
    for name in rows.columns.intersection(["commissioned", "manufactured"]):
        rows[name] = _date_or_year(rows[name])
    if "manufactured" in rows:
        rows["commissioned"] = rows.get("commissioned", rows["manufactured"]).fillna(rows["manufactured"])
    return rows


def _highest(cells: pd.Series, unit: str, thousandth: str, largest: float) -> pd.Series:
    """The highest number of each cell, such as `220/132` or `100 kVA`, in `unit`; missing for 0 and for words."""

    def highest(cell: str) -> float:
        cell = re.sub(r"\.(?=\d{3},)", "", strings.tidy_cell(cell, "NFKC").casefold())
        cell = re.sub(r"(?<=[1-9])(\d{0,2})[ ,](?=\d{3}\b)", r"\1", cell)
        value = max((float(number.replace(",", ".")) for number in re.findall(_NUMBER, cell)), default=0)
        is_small_unit = unit not in cell and (thousandth in cell or value > largest)
        return value / 1000 if is_small_unit else value

    values = cells.map({cell: highest(cell) for cell in cells.dropna().unique()}).astype(float)
    return values.where(values > 0)


def _date_or_year(cells: pd.Series) -> pd.Series:
    iso = strings.map_distinct(cells, lambda cell: str(dates.date_or_year(cell) or ""))
    return pd.to_datetime(iso, format="%Y-%m-%d", utc=True, errors="coerce").astype(times.UTC_TIME)
