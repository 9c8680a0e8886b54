"""Dissolved gases, and the five further sources of a power transformer. Every column is optional."""

from typing import Literal

import pandas as pd

from data_contracts.ingest import columns
from data_contracts.readers import images
from data_contracts.schema.conditions import AMBIENT, LOAD
from data_contracts.schema.declaration import Campaign, Parsed, Quantity, Schema, TextColumn
from data_contracts.schema.manifest import Manifest
from data_contracts.transformer import lab_headers, nameplate, oil_tests


def _gas(formula: str, name: str, *others: str) -> Quantity:
    aliases = (formula, name, f"{name} {formula}", f"{formula} {name}", *others)
    return Quantity(f"{formula}_ppm", "ppm", f"Dissolved {name}", aliases, possible=(0, 1e6))


GASES = (
    _gas("h2", "hydrogen", "wasserstoff", "hydrogène", "hidrógeno", "hidrogênio"),
    _gas("ch4", "methane", "methan", "méthane", "metano"),
    _gas("c2h6", "ethane", "ethan", "éthane", "etano"),
    _gas("c2h4", "ethylene", "ethene", "ethelene", "ethen", "ethylen", "éthylène", "etileno"),
    _gas("c2h2", "acetylene", "ethyne", "acethylene", "ethin", "acetylen", "acétylène", "acetileno"),
    _gas("co", "carbon monoxide", "kohlenmonoxid", "kohlenstoffmonoxid", "monoxyde de carbone", "monóxido de carbono"),
    _gas("co2", "carbon dioxide", "kohlendioxid", "kohlenstoffdioxid", "dioxyde de carbone", "dióxido de carbono"),
    _gas("o2", "oxygen", "oxigen", "sauerstoff", "oxygène", "oxígeno", "oxigênio"),
    _gas("n2", "nitrogen", "stickstoff", "azote", "nitrógeno", "nitrogênio"),
)
_OTHER_SOURCES = (
    Quantity("ir_max_c", "degC", "Hottest point of the infrared image", ("ir max", "max surface temp"), (-60, 600)),
    Quantity("ir_mean_c", "degC", "Mean surface temperature", ("ir mean", "surface temp"), (-60, 300), (-40, 150)),
    Quantity("ir_gradient_k_m", "K/m", "Steepest gradient on the surface", ("ir gradient",), (0, 1e4)),
    Quantity("pd_pc", "pC", "Apparent charge of partial discharges", ("pd magnitude", "apparent charge"), (0, 1e7)),
    Quantity("pd_rate_hz", "Hz", "Discharges a second", ("pd rate", "pd frequency", "pulse rate"), (0, 1e7)),
    Quantity("pd_phase_deg", "degree", "Phase at which the discharge pattern peaks", ("pd phase",), (0, 360)),
    Quantity("vibration_100hz_mm_s", "mm/s", "Tank vibration at twice the mains", ("vibration 100 hz",), (0, 1e3)),
    Quantity("vibration_200hz_mm_s", "mm/s", "Its second harmonic", ("vibration 200 hz",), (0, 1e3)),
    *oil_tests.QUANTITIES,
    Quantity(
        "top_oil_c",
        "degC",
        "Oil temperature",
        ("top oil", "top oil temp", "top oil temperature", "oil temp", "oil temperature"),
        possible=(-60, 200),
        typical_median=(-40, 125),
    ),
    AMBIENT,
    LOAD,
    Quantity("cooling_stage", "dimensionless", "Banks of fans or pumps running", ("cooling status",), (0, 10)),
)
_SPELLINGS = {
    "N": ("ns", "nf", "normal", "no fault", "healthy"),
    "PD": ("partial discharge", "corona"),
    "D1": ("ld", "low energy discharge", "low-energy discharge", "spark discharge"),
    "D2": ("hd", "high energy discharge", "high-energy discharge", "arc discharge", "arcing"),
    "T1": ("lt", "low temperature overheating", "low-temperature overheating"),
    "T2": ("mt", "medium temperature overheating", "medium-temperature overheating"),
    "T3": ("ht", "high temperature overheating", "high-temperature overheating"),
    "T1/T2": ("t1-t2", "t1 / t2", "t12", "lt/mt"),
}
_MAIN_TANK = (
    r"(?i).*\bmain\b.*|maintank|tank|mt|m|transformer|xfmr|trn|top|bottom|.*principal.*|cuba|tanque|cuve|(haupt)?kessel"
)


class TransformerManifest(Manifest, frozen=True):
    """What holds for every row that does not say otherwise.

    Attributes:
        kind: What the equipment is, such as `reactor` or `current transformer`.
        tank: The compartment sampled, such as `main` or `LTC`.
        fluid: The insulating liquid, such as `mineral` or `natural ester`.
        sampling: Needed only where the spacing of the readings would mislead.
        blank_gases: What a blank gas beside measured ones means, where the file's habit would mislead.
        breakdown_method: For a breakdown voltage whose header names no method.
    """

    kind: str | None = None
    tank: str | None = None
    fluid: str | None = None
    sampling: Literal["monitor", "laboratory"] | None = None
    blank_gases: Literal["not_detected", "not_measured"] | None = None
    breakdown_method: Literal["iec_60156", "astm_d1816_1mm", "astm_d1816_2mm", "astm_d877"] | None = None


def _parse(raw: pd.DataFrame, campaign: Campaign) -> Parsed:
    rows, reason = columns.parse(raw, campaign)
    for name in rows.columns.intersection(["kind", "tank", "fluid"]):  # Keywords, which may be typed full-width.
        rows[name] = rows[name].astype("str").str.normalize("NFKC")
    for name in ("kind", "tank", "fluid", "sampling", "blank_gases"):
        if stated := getattr(campaign.manifest, name):
            rows[name] = rows[name].fillna(stated) if name in rows else stated
    if "tank" in rows:
        # Compartments share a serial number and a sampling date, and would otherwise merge into one reading.
        tank = rows["tank"].astype("str")
        is_apart = tank.notna() & ~tank.str.fullmatch(_MAIN_TANK)
        rows["equipment_id"] = rows["equipment_id"].mask(is_apart, rows["equipment_id"] + " " + tank.str.upper())
    if "ir_image" in rows and rows["ir_image"].notna().any():
        rows["ir_pixels"] = images.thumbnails(rows, "ir_image", campaign)
    rows = oil_tests.merge_breakdown(oil_tests.without_untested(rows), _breakdown_method(campaign))
    return Parsed(nameplate.parse(rows).assign(gases_in_file=_gases_in_file(raw, rows, campaign)), reason)


def _breakdown_method(campaign: Campaign) -> str | None:
    """The method that the manifest states, or that of the header which it names as `breakdown_kv`."""
    manifest = campaign.manifest
    assert isinstance(manifest, TransformerManifest)
    column = manifest.columns.get("breakdown_kv")
    method = manifest.breakdown_method or (lab_headers.breakdown_method(column.source) if column else None)
    return "astm_d1816_1mm" if method == "astm_d1816" else method


def _gases_in_file(raw: pd.DataFrame, rows: pd.DataFrame, campaign: Campaign) -> pd.Series:
    """For each row, a number whose bit i is set if its file has a column for gas i of `GASES`; missing for none."""
    names, bits = [gas.name for gas in GASES], {}
    has_value = rows.reindex(columns=names).notna().groupby(rows["source_file"]).any()
    for _, first in raw.drop_duplicates("source_file").iterrows():
        file = first["source_file"]
        matched = columns.match(first.dropna().index, campaign.for_file(file))
        bits[file] = sum(1 << bit for bit, name in enumerate(names) if name in matched or has_value.loc[file, name])
    return rows["source_file"].map(bits).astype("Int16").replace(0, pd.NA)


def _screen(rows: pd.DataFrame) -> pd.Series:
    gases = rows[[gas.name for gas in GASES if gas.name in rows]]
    reason = pd.Series(None, index=rows.index, dtype="str")
    for name, values in gases.items():
        reason = reason.mask(values < 0, f"{name} is negative")
    return reason.mask((gases.count(axis=1) > 1) & gases.fillna(0).eq(0).all(axis=1), "every gas is zero")


SCHEMA = Schema(
    "transformer",
    quantities=(
        *GASES,
        *_OTHER_SOURCES,
        Quantity("known_severity", "dimensionless", "How far the labelled fault had grown, 0 to 1", (), (0, 1)),
    ),
    texts=(
        TextColumn("tank", "The compartment sampled", ("compartment", "tank type", "apprtype", "compartimento")),
        TextColumn(
            "fluid",
            "The insulating liquid",
            (
                "fluid type",
                "oil type",
                "liquid",
                "insulating fluid",
                "tipo de aceite",
                "fluido",
                "tipo de óleo",
                "type d'huile",
                "ölsorte",
            ),
        ),
        TextColumn("ir_image", "A thermal image's path in the campaign's folder", ("infrared image", "thermogram")),
        TextColumn("collection", "Who published a labelled case; the study leaves each out in turn", ("source",)),
        TextColumn("label", "The fault that was found", ("fault", "fault type", "type of fault")),
        TextColumn("known_location", "Where the labelled fault was found", ("fault location",)),
        *nameplate.COLUMNS,
    ),
    labels={word: ours for ours, others in _SPELLINGS.items() for word in (ours.lower(), *others)},
    prefix="tank",
    needs_time=False,
    urgent=tuple(gas.name for gas in GASES),
    recognize=lab_headers.LabHeaders(GASES).recognize,
    manifest=TransformerManifest,
    parse=_parse,
    screen=_screen,
)
