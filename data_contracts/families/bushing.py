"""Online monitors and offline tests of oil-paper bushings."""

from data_contracts.bushing import blocks, headings, parsing, positions
from data_contracts.bushing.manifest import BushingManifest
from data_contracts.schema.conditions import AMBIENT, LOAD
from data_contracts.schema.declaration import Quantity, Schema, TextColumn

_LEVELS = ("normal", "attention", "abnormal", "severe")


def _loss(name: str, description: str) -> Quantity:
    """A power factor of a test sheet. Its headers are read by `headings.recognize`."""
    return Quantity(name, "percent", description, (), possible=(-100, 100))


def _capacitance(name: str, description: str) -> Quantity:
    """A capacitance of a test sheet. Its headers are read by `headings.recognize`."""
    return Quantity(name, "pF", description, (), possible=(0, 1e6))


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
        _loss("corrected_tan_delta_pct", "Dissipation factor of the main insulation, corrected to 20 °C"),
        _loss("nameplate_tan_delta_pct", "Dissipation factor of the main insulation on the nameplate"),
        _capacitance("nameplate_capacitance_pf", "Main capacitance on the nameplate"),
        _loss("c2_tan_delta_pct", "Dissipation factor of the tap's insulation"),
        _loss("c2_corrected_tan_delta_pct", "Dissipation factor of the tap's insulation, corrected to 20 °C"),
        _loss("c2_nameplate_tan_delta_pct", "Dissipation factor of the tap's insulation on the nameplate"),
        _capacitance("c2_capacitance_pf", "Capacitance from the tap to the flange"),
        _capacitance("c2_nameplate_capacitance_pf", "Capacitance from the tap to the flange on the nameplate"),
        Quantity(
            "test_temp_c",
            "degC",
            "Temperature of the bushing at an offline test",
            (
                *("temp", "temperature", "temperatura", "test temp", "test temperature", "apparatus temp"),
                *("apparatus temperature", "bushing temp", "bushing temperature"),
            ),
            possible=(-60, 200),
        ),
        AMBIENT,
        LOAD,
    ),
    texts=(
        TextColumn("defect", "The defect that the bushing is known to carry", ("defect type",)),
        TextColumn("equipment_id", "The bushing, or its transformer", ("serie", "nro serie", "transformador")),
        TextColumn("phase", "Which of a transformer's bushings it is"),
    ),
    labels={level: level for level in _LEVELS},
    earliest_year=1930,
    manifest=BushingManifest,
    recognize=headings.recognize,
    rearrange=blocks.rearrange,
    parse=parsing.parse,
    name_units=positions.name_across_files,
)
