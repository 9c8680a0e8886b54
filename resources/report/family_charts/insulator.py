"""Composite insulators: the worst spot's spectrum, with its bands, against the unaged one."""

import numpy as np
from markupsafe import Markup

from models.insulator.features.bands import BANDS, GRID_PER_CM
from resources.report import formatting
from resources.report.family_charts import Section
from resources.report.queries import EquipmentView
from resources.report.svg import axes, charts
from resources.report.svg.axes import Axis
from resources.report.svg.charts import Mark, Trace
from resources.report.views import tables
from resources.report.views.tables import Table

RULE = "Loss of the methyl bands and growth of the hydroxyl band, against unaged rubber from the same set-up."
TABLES = ("cleaned",)
# Unaged references may lie in a campaign that is not in service.
_SPECTRA = """
    SELECT verdicts.equipment_id, aged.absorbance AS aged, unaged.absorbance AS unaged
    FROM verdicts JOIN all_cleaned AS aged USING (campaign, equipment_id, spectrum)
    LEFT JOIN all_cleaned AS unaged ON unaged.campaign = reference_campaign::VARCHAR
        AND unaged.spectrum = reference_spectrum::VARCHAR
    ORDER BY 1
"""
_SPOT = {
    **{"spectrum": "Spectrum", "shed": "Shed", "spot": "Spot", "status": "Status", "quality": "Quality"},
    **{"methyl_loss_pct": "Methyl loss (%)", "hydroxyl_gain_pct": "Hydroxyl gain (%)", "ageing_class": "The model"},
}
_MAX_SPOTS = 24
_SPOT_ORDER = "time DESC, methyl_loss_pct DESC, spectrum, shed, spot, hydroxyl_gain_pct"
_SPOTS = f"""
    SELECT equipment_id, time,
        * EXCLUDE (equipment_id, time) REPLACE (round(methyl_loss_pct, 1) AS methyl_loss_pct,
        round(hydroxyl_gain_pct, 1) AS hydroxyl_gain_pct)
    FROM (SELECT equipment_id, time, {", ".join(_SPOT)} FROM assessments)
    QUALIFY row_number() OVER (PARTITION BY equipment_id ORDER BY {_SPOT_ORDER}) <= {_MAX_SPOTS}
    ORDER BY equipment_id, {_SPOT_ORDER}
"""
_VIEWS = {
    "Backbone and methyl bands": Axis(1500, 700, [(at, str(at)) for at in range(700, 1501, 200)], "wavenumber (cm⁻¹)"),
    "Hydroxyl and C-H stretch": Axis(3800, 2800, [(at, str(at)) for at in range(2800, 3801, 200)], "wavenumber (cm⁻¹)"),
}
_BANDS = [Mark(band.title, band.low, band.high) for band in BANDS.values()]
_BACKBONE = slice(*GRID_PER_CM.searchsorted([BANDS["area_si_o_si"].low, BANDS["area_si_o_si"].high]))


def sections(unit: EquipmentView) -> list[Section]:
    """The spectrum behind the verdict, then every spot."""
    return [_spectrum(unit), Section("Spots", [_spots(unit), _ageing(unit)])]


def _spectrum(unit: EquipmentView) -> Section:
    found = unit.tables.columns("cleaned") and unit.rows("verdicts", ["spectrum", "reference_spectrum"], _SPECTRA)
    if not found:
        return Section("", [])
    aged, unaged = (_on_grid(found[name][0]) for name in ("aged", "unaged"))
    note = f"{unit.verdict.get('spectrum')}, baseline-corrected. "
    if np.isnan(unaged).all():
        note += "No unaged spectrum is named for its set-up."
    else:
        note += f"The unaged spectrum, {unit.verdict.get('reference_spectrum')}, is scaled to the same Si-O-Si band."
        if (count := unit.verdict.get("references", 1)) > 1 and "methyl_loss_spread_pct" in unit.verdict:
            spread = unit.verdict["methyl_loss_spread_pct"]
            note += f" The verdict rests on {count:.0f} unaged spectra, whose methyl bands spread by {spread:.1f}%."
        aged_area, unaged_area = aged[_BACKBONE].sum(), unaged[_BACKBONE].sum()
        unaged = unaged * (aged_area / unaged_area if aged_area > 0 and unaged_area > 0 else 1)
    plots = []
    for title, axis in _VIEWS.items():
        view = slice(*GRID_PER_CM.searchsorted([axis.end, axis.start + 1]))
        traces = [
            Trace("unaged", GRID_PER_CM[view], unaged[view], "grey", "dashed"),
            Trace("this spot", GRID_PER_CM[view], aged[view]),
        ]
        plots.append(charts.plot(f"{title} (absorbance)", traces, x=axis, marks=_BANDS, height=200, is_wide=True))
    return Section("Spectrum", plots, note)


def _on_grid(absorbance: np.ndarray | None) -> np.ndarray:
    is_whole = absorbance is not None and np.size(absorbance) == len(GRID_PER_CM)
    return np.asarray(absorbance, dtype=float) if is_whole else np.full(len(GRID_PER_CM), np.nan)


def _spots(unit: EquipmentView) -> Table | None:
    spots = unit.rows("assessments", list(_SPOT), _SPOTS)
    rows = [
        ("" if np.isnat(time) else formatting.day(time, unit.zone), *rest)
        for time, *rest in zip(*spots.values(), strict=True)
    ]
    return tables.from_rows(["Date", *_SPOT.values()], rows, is_wide=True)


def _ageing(unit: EquipmentView) -> Markup | None:
    loss = unit.trends("assessments", ["methyl_loss_pct"])["methyl_loss_pct"]
    if not len(loss.x) or np.ptp(loss.x) < 30 * axes.DAY:
        return None
    levels = unit.levels(attention_loss_pct="attention", abnormal_loss_pct="abnormal", severe_loss_pct="severe")
    dots = loss._replace(label="the best and the worst spot", style="dots")
    return unit.plot("Methyl loss (%)", [dots], levels=levels, from_zero=True, is_wide=True)
