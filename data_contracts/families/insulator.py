"""Infrared spectra of composite insulators' silicone sheds."""

from data_contracts.schema.declaration import Quantity, Schema, Text
from data_contracts.spectra import sheets
from data_contracts.spectra.scan import FEWEST_POINTS, MOST_POINTS

_LABELS = {"light": ("0", "slight", "new"), "medium": ("1", "moderate"), "severe": ("2", "heavy")}

SCHEMA = Schema(
    "insulator",
    quantities=(
        Quantity("points", "dimensionless", "Points in the spectrum", (), possible=(FEWEST_POINTS, MOST_POINTS)),
        Quantity(
            "hardness_shore_a",
            "dimensionless",
            "Hardness of the shed, Shore A",
            ("hardness", "shore a", "shore hardness", "shore a hardness"),
            possible=(10, 100),
        ),
    ),
    texts=(
        Text(
            "spectrum",
            "The file, or `file#name` in a file of several",
            ("file", "file name", "filename", "spectrum file", "sample", "sample id", "sample name"),
        ),
        Text("shed", "The shed that was sampled", ("shed no", "skirt")),
        Text("spot", "The place on the shed", ("spot no", "position")),
        Text("setup", "The spectrometer, crystal and settings", ("set-up", "instrument", "spectrometer")),
        Text("compound", "The rubber's formulation", ("formulation", "rubber")),
        Text("is_reference", "Whether the material is unaged", ("reference", "unaged")),
        Text(
            "hydrophobicity", "Spray grade, HC1 to HC7", ("hc", "hc grade", "hydrophobicity class", "wettability class")
        ),
        Text("gloss", "glossy, reduced or lost"),
        Text("roughness", "none, increased or high"),
        Text("chalking", "none, slight or significant"),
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
