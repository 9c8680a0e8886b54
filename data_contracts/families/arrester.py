"""Metal-oxide surge arresters: leakage-current surveys, waveforms, UHF records and temperatures."""

import re
from dataclasses import replace

from data_contracts.arrester import acquisitions, temperatures
from data_contracts.arrester.manifest import ArresterManifest
from data_contracts.parsing.headers import Vocabulary, match_key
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

_HARMONIC_WORDS = ("", " current", " resistive current", " leakage current", " resistive leakage current")
_CORRECTED = re.compile(r"(?i)(?<![a-z])(corr(ected)?|normali[sz]ed|(at|@) ?20 ?°?C)(?![a-z])")


def _corrected_current(header: str) -> tuple[str, str | None] | None:
    """The column and unit of a header that is the resistive current's with a word such as "corr" anywhere in it."""
    plain = re.sub(r"[(\[][\s.]*[)\]]", "", _CORRECTED.sub(" ", header)) if _CORRECTED.search(header) else ""
    match = _RESISTIVE_HEADERS.match_header(plain.strip(" _.")) if plain else None
    return ("corrected_resistive_ma", match.unit) if match and not match.unknown_unit else None


_RESISTIVE_HEADERS = Vocabulary(
    {RESISTIVE.name: RESISTIVE}, spellings={match_key(alias): (RESISTIVE.name, 1) for alias in RESISTIVE.aliases}
)

SCHEMA = Schema(
    "arrester",
    quantities=(
        TOTAL,
        RESISTIVE,
        replace(
            RESISTIVE,
            name="corrected_resistive_ma",
            description="The same, as the meter corrected it for temperature and voltage",
            aliases=(),
        ),
        PHASE_ANGLE,
        Quantity(
            "third_harmonic_ma",
            "mA",
            "Peak of the resistive current's third harmonic",
            (
                *(f"{third} harmonic{rest}" for third in ("third", "3rd") for rest in _HARMONIC_WORDS),
                *("i3r", "ir3p", "ir3", "i3", "ir 3rd", "i3rd", "thrc", "三次谐波电流"),
            ),
            possible=(0, 50),
            typical_median=(0, 2),
        ),
        VOLTAGE,
        Quantity(
            "line_voltage_kv",
            "kV",
            "Voltage between phases, RMS",
            ("line voltage", "bus voltage", "busbar voltage", "network voltage", "grid voltage"),
            possible=(0, 1500),
        ),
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
    recognize=_corrected_current,
    manifest=ArresterManifest,
    read=acquisitions.read,
    sources=acquisitions.sources,
    parse=acquisitions.parse,
)
