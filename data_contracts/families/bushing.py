"""Online monitors and offline tests of oil-paper bushings."""

import pandas as pd

from data_contracts import columns
from data_contracts.conditions import AMBIENT, LOAD
from data_contracts.manifest import Manifest
from data_contracts.schema import Campaign, Parsed, Quantity, Schema, Text

_LEVELS = ("normal", "attention", "abnormal", "severe")


class BushingManifest(Manifest, frozen=True):
    """What a bushing campaign may say beside the usual keys.

    Attributes:
        defect: The defect that the bushings carry, where no column names it.
        holdout: Never learn from these bushings; score the study on them as unseen units.
        offline: The rows are tests or laboratory samples, each of which counts without confirmation.
    """

    defect: str | None = None
    holdout: bool = False
    offline: bool = False


def _parse(raw: pd.DataFrame, campaign: Campaign) -> Parsed:
    rows, reason = columns.parse(raw, campaign)
    manifest = campaign.manifest
    assert isinstance(manifest, BushingManifest)
    if manifest.defect:
        rows["defect"] = rows["defect"].fillna(manifest.defect) if "defect" in rows else manifest.defect
    # Once campaigns are read together, only this tells a column left blank from a sensor that was never fitted.
    for name in (quantity.name for quantity in campaign.schema.quantities):
        if name in rows and f"{name}_text" not in rows and rows[name].isna().all():
            rows[f"{name}_text"] = "blank"
    return Parsed(rows.assign(is_holdout=manifest.holdout, is_offline=manifest.offline), reason)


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
            ("tan delta", "tandelta", "tan δ", "tanδ", "tan d", "dissipation factor", "dielectric loss factor"),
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
    texts=(Text("defect", "The defect that the bushing is known to carry", ("defect type",)),),
    labels={level: level for level in _LEVELS},
    manifest=BushingManifest,
    parse=_parse,
)
