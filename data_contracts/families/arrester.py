"""Metal-oxide surge arresters: leakage-current surveys, waveforms, UHF records and temperatures."""

from data_contracts.arrester import acquisitions, temperatures
from data_contracts.arrester.manifest import ArresterManifest
from data_contracts.schema.conditions import AMBIENT
from data_contracts.schema.declaration import Quantity, Schema, TextColumn

TOTAL = Quantity(
    "total_current_ma",
    "mA",
    "Total leakage current, RMS",
    (
        *("total current", "total leakage current", "leakage current", "total leakage", "total"),
        *("ix", "it", "i total", "total current ix", "total current rms", "full current", "全电流"),
    ),
    possible=(0, 200),
    typical_median=(0.02, 20),
)
RESISTIVE = Quantity(
    "resistive_current_ma",
    "mA",
    "Peak of the resistive current's fundamental",
    (
        *("resistive current", "resistive leakage current", "peak resistive current", "resistive current peak"),
        *("resistive", "ir", "irp", "ir1p", "ir peak", "i resistive", "阻性电流"),
    ),
    possible=(0, 50),
    typical_median=(0.002, 4),
)
PHASE_ANGLE = Quantity(
    "phase_angle_deg",
    "degree",
    "Lead of the current over the voltage",
    ("phase angle", "angle", "psi", "phi", "ψ", "φ"),
    possible=(0, 180),
    typical_median=(20, 100),
)
VOLTAGE = Quantity(
    "voltage_kv",
    "kV",
    "Voltage across the arrester, RMS",
    ("voltage", "applied voltage", "test voltage", "operating voltage", "system voltage"),
    possible=(0, 1500),
)
DISTANCES = tuple(
    Quantity(
        f"uhf_{sensor}_distance_m",
        "m",
        f"From the arrester to UHF sensor {sensor}",
        (f"uhf {sensor} distance",),
        possible=(0, 100),
    )
    for sensor in (1, 2)
)

SCHEMA = Schema(
    "arrester",
    quantities=(
        TOTAL,
        RESISTIVE,
        PHASE_ANGLE,
        Quantity(
            "third_harmonic_ma",
            "mA",
            "Peak of the resistive current's third harmonic",
            ("third harmonic", "3rd harmonic", "third harmonic current", "3rd harmonic current", "i3r", "ir3p"),
            possible=(0, 50),
            typical_median=(0, 2),
        ),
        VOLTAGE,
        AMBIENT,
        *temperatures.SECTIONS,
        *temperatures.PROBE_COLUMNS,
        *DISTANCES,
        Quantity(
            "uhf_cable_lag_ns",
            "ns",
            "Delay of sensor 2's cable, less that of sensor 1's",
            ("uhf cable lag", "cable lag"),
            possible=(-1000, 1000),
        ),
        *acquisitions.RECORD_QUANTITIES,
    ),
    texts=(
        TextColumn("group", "Like arresters that stand together, such as three phases", ("bay", "peer group", "set")),
        *acquisitions.SHEET_TEXTS,
    ),
    labels={
        **{form.format(n): str(n) for form in ("{}", "section {}") for n in range(temperatures.MAX_SECTIONS + 1)},
        **dict.fromkeys(("none", "normal", "healthy"), "0"),
    },
    needs_time=False,
    manifest=ArresterManifest,
    read=acquisitions.read,
    parse=acquisitions.parse,
)
