"""Infrared spectra of composite insulators' silicone sheds."""

from data_contracts.schema.declaration import Quantity, Schema, TextColumn
from data_contracts.spectra import sheets
from data_contracts.spectra.scan import MAX_POINTS, MIN_POINTS

_LABELS = {"light": ("0", "slight", "new"), "medium": ("1", "moderate"), "severe": ("2", "heavy")}

SCHEMA = Schema(
    "insulator",
    quantities=(
        Quantity("points", "dimensionless", "Points in the spectrum", (), possible=(MIN_POINTS, MAX_POINTS)),
        Quantity(
            "hardness_shore_a",
            "dimensionless",
            "Hardness of the shed, Shore A",
            ("hardness", "shore a", "shore hardness", "shore a hardness"),
            possible=(10, 100),
        ),
    ),
    texts=(
        TextColumn(
            "spectrum",
            "The file, or `file#name` in a file of several",
            ("file", "file name", "filename", "spectrum file", "sample", "sample id", "sample name"),
        ),
        TextColumn("shed", "The shed that was sampled", ("shed no", "skirt")),
        TextColumn("spot", "The place on the shed", ("spot no", "position")),
        TextColumn("setup", "The spectrometer, crystal and settings", ("set-up", "instrument", "spectrometer")),
        TextColumn("compound", "The rubber's formulation", ("formulation", "rubber")),
        TextColumn("is_reference", "Whether the material is unaged", ("reference", "unaged")),
        TextColumn(
            "hydrophobicity", "Spray grade, HC1 to HC7", ("hc", "hc grade", "hydrophobicity class", "wettability class")
        ),
        TextColumn("gloss", "glossy, reduced or lost"),
        TextColumn("roughness", "none, increased or high"),
        TextColumn("chalking", "none, slight or significant"),
    ),
    identity=("spectrum",),
    labels={
        spelling: label
        for label, others in _LABELS.items()
        for spelling in (label, f"{label} ageing", f"{label} aging", *others)
    },
    needs_time=False,
    manifest=sheets.SpectraManifest,
    read=sheets.read,
    parse=sheets.parse,
)
