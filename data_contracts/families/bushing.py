"""Online monitors and offline tests of oil-paper bushings."""

import re
from dataclasses import replace

import pandas as pd
from pydantic import Field

from data_contracts.errors import InputError
from data_contracts.ingest import columns
from data_contracts.schema.conditions import AMBIENT, LOAD
from data_contracts.schema.declaration import Campaign, Parsed, Quantity, Schema, TextColumn
from data_contracts.schema.manifest import Column, Manifest

_LEVELS = ("normal", "attention", "abnormal", "severe")
# A column named Phase may also hold an angle, or the stage of a test.
_PHASE = r"(?i)^(?:phase\W?)?([A-Z]\d?|[1-3]|red|yellow|white|blue)$"


class BushingManifest(Manifest, frozen=True):
    """What a bushing campaign may say beside the usual keys.

    Attributes:
        defect: The defect that the bushings carry, where no column names it.
        holdout: Never learn from these bushings; score the study on them as unseen units.
        offline: The rows are tests or laboratory samples, each of which counts without confirmation.
        phases: Where a row holds a transformer's bushings side by side, the `columns` of each.
    """

    defect: str | None = None
    holdout: bool = False
    offline: bool = False
    phases: dict[str, dict[str, Column]] = Field(default_factory=dict)


def _parse(raw: pd.DataFrame, campaign: Campaign) -> Parsed:
    manifest = campaign.manifest
    assert isinstance(manifest, BushingManifest)
    rows, reason = _parse_phases(raw, campaign, manifest) if manifest.phases else _parse_marking_blanks(raw, campaign)
    if manifest.defect:
        rows["defect"] = rows["defect"].fillna(manifest.defect) if "defect" in rows else manifest.defect
    if "phase" in rows:
        rows = _name_by_phase(rows, is_stated=bool(manifest.phases))
    return Parsed(rows.assign(is_holdout=manifest.holdout, is_offline=manifest.offline), reason)


def _parse_marking_blanks(raw: pd.DataFrame, campaign: Campaign) -> Parsed:
    """Parse, and mark a column that a file has but leaves blank, to tell it from a sensor never fitted."""
    rows, reason = columns.parse(raw, campaign)
    names = [quantity.name for quantity in campaign.schema.quantities if quantity.name in rows]
    for file, counts in rows.groupby("source_file")[names].count().iterrows():
        if counts.all():
            continue
        in_file = rows["source_file"] == file
        headers = raw.columns[raw[in_file].notna().any()]
        for name in counts.index[counts == 0].intersection(list(columns.match(headers, campaign.for_file(str(file))))):
            text = rows.get(f"{name}_text", pd.Series(None, rows.index, "str"))
            rows[f"{name}_text"] = text.mask(in_file & text.isna(), "blank")
    return Parsed(rows, reason)


def _parse_phases(raw: pd.DataFrame, campaign: Campaign, manifest: BushingManifest) -> Parsed:
    """A row for each phase of each of the user's rows."""
    claimed = {column.source for phase_columns in manifest.phases.values() for column in phase_columns.values()}
    shared, phases = raw.drop(columns=claimed, errors="ignore"), []
    for phase, phase_columns in manifest.phases.items():
        cells, named = shared.copy(deep=False), dict(manifest.columns)
        for name, column in phase_columns.items():
            if column.source not in raw:
                raise InputError(f'{campaign.name} has no column "{column.source}". Mend `phases:` in its manifest.')
            # Left alone, the letter of "Tan delta A" would be read as amperes.
            header = re.sub(rf"(?<![^\W_]){re.escape(phase)}(?![^\W_])", r"phase\g<0>", column.source, count=1)
            cells[header], named[name] = raw[column.source], Column(source=header, unit=column.unit)
        phase_manifest = manifest.model_copy(update={"columns": named})
        rows, reason = _parse_marking_blanks(cells, replace(campaign, manifest=phase_manifest))
        phases.append(Parsed(rows.assign(phase=phase), reason))
    rows, reasons = zip(*phases, strict=True)
    return Parsed(pd.concat(rows, ignore_index=True), pd.concat(reasons, ignore_index=True))


def _name_by_phase(rows: pd.DataFrame, is_stated: bool) -> pd.DataFrame:
    """The rows, with an id that several phases share taken as their transformer's, and each as `NAME-PHASE`."""
    phase = rows["phase"] if is_stated else rows["phase"].str.extract(_PHASE, expand=False).str.upper()
    is_shared = phase.notna() & (is_stated | (phase.groupby(rows["equipment_id"]).transform("nunique") > 1))
    return rows.assign(
        transformer=rows["equipment_id"].where(is_shared),
        equipment_id=rows["equipment_id"].mask(is_shared, rows["equipment_id"] + "-" + phase),
    )


SCHEMA = Schema(
    "bushing",
    quantities=(
        Quantity(
            "pd_pc",
            "pC",
            "Apparent charge of partial discharge",
            ("pd", "partial discharge", "apparent charge", "pd level"),
            possible=(0, 1e7),
        ),
        Quantity(
            "tan_delta_pct",
            "percent",
            "Dissipation factor of the main insulation",
            (
                *("tan delta", "tan δ", "tan d", "c1 tan delta", "dissipation factor", "df"),
                *("dielectric loss factor", "loss factor", "c1 power factor", "power factor"),
            ),
            possible=(-100, 100),
        ),
        Quantity(
            "delta_c_pct",
            "percent",
            "Change of the main capacitance from its nameplate value",
            ("delta c", "ΔC", "dc", "capacitance change", "capacitance variation", "capacitance variation rate"),
            possible=(-100, 1000),
            typical_median=(-100, 100),
        ),
        Quantity(
            "capacitance_pf",
            "pF",
            "Main capacitance, from which the change follows where the monitor gives none",
            ("capacitance", "c1 capacitance", "main capacitance", "c1", "cx"),
            possible=(0, 1e5),
        ),
        Quantity(
            "tap_current_ma",
            "mA",
            "Current from the test tap to earth",
            ("tap current", "ie", "end shield current", "end screen current", "leakage current"),
            possible=(0, 1e5),
            typical_median=(0, 1000),
        ),
        Quantity(
            "thd_pct",
            "percent",
            "Harmonic distortion of the tap current",
            ("thd", "harmonic content", "total harmonic distortion"),
            possible=(0, 1000),
        ),
        Quantity("h2_ppm", "ppm", "Hydrogen in the oil", ("h2", "hydrogen", "dissolved hydrogen"), possible=(0, 1e6)),
        Quantity(
            "moisture_ppm",
            "ppm",
            "Water in the oil",
            ("moisture", "h2o", "water", "water content", "moisture in oil"),
            possible=(0, 1e4),
        ),
        Quantity(
            "oil_pressure_kpa",
            "kPa",
            "Oil pressure, gauge or absolute",
            ("oil pressure", "pressure", "poil"),
            possible=(-101, 5000),
            typical_median=(-101, 1000),
        ),
        Quantity("c2h2_ppm", "ppm", "Acetylene in the oil", ("c2h2", "acetylene"), possible=(0, 1e6)),
        Quantity(
            "oil_temp_c",
            "degC",
            "Oil temperature",
            ("oil temp", "oil temperature"),
            possible=(-60, 200),
            typical_median=(-40, 125),
        ),
        AMBIENT,
        LOAD,
    ),
    texts=(
        TextColumn("defect", "The defect that the bushing is known to carry", ("defect type",)),
        TextColumn("phase", "Which of a transformer's bushings it is"),
    ),
    labels={level: level for level in _LEVELS},
    manifest=BushingManifest,
    parse=_parse,
)
