"""Transformer faults: each method's diagnosis, Duval's triangle and pentagon, and the gases against their limits."""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from models.transformer.faults import MEANINGS
from models.transformer.rules import duval, duval_further, tap_changer
from resources.report import formatting
from resources.report.family_charts import Section
from resources.report.queries import EquipmentView, newest_rows_clause
from resources.report.svg.charts import Level
from resources.report.svg.zones import Point, Zones
from resources.report.views import tables
from resources.report.views.tables import Table

RULE = "Gas levels and rises beyond the laboratory's scatter, oil by IEC 60422, and paper by its furans."
TABLES = ("current_evidence",)
_GASES = ["h2_ppm", "ch4_ppm", "c2h6_ppm", "c2h4_ppm", "c2h2_ppm", "co_ppm", "co2_ppm"]
_LIMIT_ROWS = {"Limit, Table 1": "limit1_{}", "Limit, Table 2": "limit2_{}", "Rise a year": "rate_{}_year"}
_OTHERS = {
    "ir_max_c": "Hottest surface (°C)",
    "pd_pc": "Partial discharge (pC)",
    "moisture_ppm": "Water (ppm)",
    "acidity_mg_g": "Acidity (mg KOH/g)",
    "breakdown_kv": "Breakdown voltage (kV)",
    "oil_tan_delta": "Oil's dissipation factor",
    "resistivity_gohm_m": "Resistivity (GΩ·m)",
    "interfacial_tension_mn_m": "Interfacial tension (mN/m)",
    "furfural_ppm": "2-furfural (ppm)",
    "paper_dp": "Paper's degree of polymerization",
}
_METHODS = {
    "fault_duval": "Duval triangle 1",
    **{f"fault_triangle_{number}": f"Duval triangle {number}" for number in (2, 3, 4, 5)},
    "fault_pentagon": "Duval pentagon 1",
    "fault_pentagon_2": "Duval pentagon 2",
    "fault_iec": "IEC 60599 ratios",
    "fault_rogers": "Rogers ratios",
    "fault_expert": "The PI-Transformer's expert rule",
    "fault_model": "The five-gas model",
}
_MEANINGS = {**MEANINGS, **duval_further.MEANINGS}
_MEANINGS |= {"DT": "thermal and electrical faults together", "S": "stray gassing", "T": "overheating"}
_NEWEST_LIMITS = """
    SELECT equipment_id, quantity, arg_max("limit", time) AS value, arg_max(status, time) AS status
    FROM current_evidence GROUP BY ALL ORDER BY equipment_id
"""
_COORDINATES = ["duval_c2h4_pct", "duval_ch4_pct", "pentagon_x", "pentagon_y"]
_EARLIER_COORDINATES = f"SELECT equipment_id, time, {', '.join(_COORDINATES)} FROM assessments {newest_rows_clause(12)}"


def _in_triangle(ch4_pct: float, c2h4_pct: float) -> Point:
    return c2h4_pct + ch4_pct / 2, ch4_pct * 3**0.5 / 2


_FILLS = {"PD": "#8f7fc9", "D1": "#bfdcf2", "D2": "#86b8e0", "DT": "#d9cdea", "S": "#dfe8df", "N": "#dfe8df"}
_FILLS |= {"T1": "#fbe8b5", "T2": "#f8cb8e", "T3": "#f0a38a", "X1": "#fbe8b5", "X3": "#d9cdea"}


def _triangle(title: str, zones: duval.TriangleZones) -> Zones:
    """A triangle with each zone's name at the middle of its corners or, for a sliver on the right edge, beside it."""
    corners = {name: [_in_triangle(ch4, c2h4) for ch4, c2h4, _ in points] for name, points in zones.items()}
    middles = {name: np.mean(points, axis=0) for name, points in corners.items()}
    is_sliver = {name: max(c2h2 for *_, c2h2 in points) <= 4 for name, points in zones.items()}
    labels = {name: (x + 7 * is_sliver[name], y) for name, (x, y) in middles.items()} | {"CH₄": (50, 92)}
    labels |= {name: place for name, place in {"PD": (43, 85), "DT": (63, 30)}.items() if name in zones}
    labels |= {"D1": (10, 2.5)} if "N" in zones else {}
    return Zones(title, corners, _FILLS, [*labels.items(), ("C₂H₂", (2, -5)), ("C₂H₄", (98, -5))])


_TRIANGLE = _triangle("Duval triangle 1", duval.triangle_zones())
_TRIANGLE_2 = _triangle("Duval triangle 2, for tap changers", duval_further.TRIANGLE_2_ZONES)
_TRIANGLES_3 = {
    fluid: _triangle(f"Duval triangle 3, for {fluid}", duval.triangle_zones(borders))
    for fluid, borders in duval_further.ETHYLENE_BORDERS.items()
}
_PENTAGON = Zones(
    "Duval pentagon 1",
    duval.PENTAGON_ZONES,
    _FILLS,
    [
        *{"PD": (-5, 29), "S": (-17, 14), "T1": (-20, -10), "T2": (-9, -25), "T3": (9, -24)}.items(),
        *{"D2": (17, -6), "D1": (19, 16), "H₂": (0, 44), "C₂H₆": (-41, 17), "CH₄": (-25, -37)}.items(),
        *{"C₂H₄": (25, -37), "C₂H₂": (41, 17)}.items(),
    ],
)


def sections(unit: EquipmentView) -> list[Section]:
    """The diagnosis where the gas is abnormal, then the trends."""
    trends = unit.trends("readings", _GASES)
    plots = [
        unit.plot(formatting.heading(gas), [trend], levels=_limits(unit, gas), from_zero=True)
        for gas, trend in trends.items()
    ]
    note = "The limits are C57.104's for the newest sample or, in another liquid than mineral oil, that liquid's."
    is_trend = any(len(trend.x) > 1 for trend in trends.values())
    gases = Section(
        "Gases", [_samples(unit), *plots * is_trend], note + " A bound such as <1 is drawn at 1." * is_trend
    )
    if unit.verdict.get("fault", "N") == "N":
        caution = "No fault is named now. These diagrams have no healthy zone, so a place in them is no finding."
        caution *= "fault_triangle_2" not in unit.verdict
        if before := unit.verdict.get("fault_before_processing"):
            caution += f" Before the oil was processed, the diagnosis was {before}: {_meaning(before)}."
        return [gases, Section("Gas pattern", _diagrams(unit), caution), _other_sources(unit)]
    return [Section("Diagnosis", [_diagnoses(unit), *_diagrams(unit)]), gases, _other_sources(unit)]


def _other_sources(unit: EquipmentView) -> Section:
    newest = unit.rows("current_evidence", ["quantity"], _NEWEST_LIMITS)
    levels = {
        quantity: [Level.of("attention" if status == "normal" else status, limit)]
        for quantity, limit, status in zip(*newest.values(), strict=True)
        if np.isfinite(limit)
    }
    plots = [
        unit.plot(_OTHERS[name], [trend], levels=levels.get(name, []), height=120)
        for name, trend in unit.trends("readings", list(_OTHERS)).items()
    ]
    return Section("Oil, paper, infrared and discharges", plots)


def _limits(unit: EquipmentView, gas: str) -> list[Level]:
    """The standard's limits, in grey: they bring its status, and not ours."""
    tables = {number: unit.verdict.get(f"limit{number}_{gas}") for number in (1, 2)}
    return [Level(f"Table {number}: {limit:,g}", limit, "grey") for number, limit in tables.items() if limit]


def _meaning(fault: str) -> str:
    return _MEANINGS.get(fault) or " or ".join(_MEANINGS.get(part, part) for part in fault.split("/"))


def _diagnoses(unit: EquipmentView) -> Table | None:
    def row(method: str, column: str) -> tuple[str, str, str, str]:
        fault, probability = unit.verdict.get(column), unit.verdict.get(f"{column}_probability")
        meaning = _meaning(fault) if fault else "no diagnosis"
        meaning = tap_changer.ZONE_MEANINGS.get(fault or "", meaning) if "fault_triangle_2" in unit.verdict else meaning
        return method, fault or "none", meaning, f"{probability:.0%}" if probability else ""

    always = ("fault_iec", "fault_rogers") if "fault_duval" in unit.verdict else ()
    ours = {"fault": "Our diagnosis", "fault_rival": "A close second"}
    rows = [row(method, column) for column, method in ours.items() if column in unit.verdict]
    rows += [row(method, name) for name, method in _METHODS.items() if name in (*unit.verdict, *always)]
    if "fault_network" in unit.verdict:
        method, fault, meaning, _ = row("The PI-Transformer", "fault_network")
        forms = {"severity": "severity {:.2f} of 1", "location": "place: {}"}
        more = [form.format(unit.verdict[name]) for name, form in forms.items() if name in unit.verdict]
        rows.append((method, fault, "; ".join([meaning, *more]), ""))
    if "fault_before_processing" in unit.verdict:
        rows.append(row("Before the oil was processed", "fault_before_processing"))
    return tables.from_rows(["Method", "Fault", "Meaning", "Probability"], rows, is_wide=True)


def _diagrams(unit: EquipmentView) -> list[Markup]:
    earlier = unit.rows("assessments", _COORDINATES, _EARLIER_COORDINATES)
    c2h4, ch4, x, y = (np.r_[earlier.get(name, [])[:-1], unit.verdict.get(name, np.nan)] for name in _COORDINATES)
    figures = []
    in_triangle = np.column_stack(_in_triangle(ch4, c2h4))
    for zones, points, fault in (
        (_TRIANGLE, in_triangle, "fault_duval"),
        (_TRIANGLE_2, in_triangle, "fault_triangle_2"),
        (_TRIANGLES_3.get(unit.verdict.get("fluid", ""), _TRIANGLE), in_triangle, "fault_triangle_3"),
        (_PENTAGON, np.column_stack([x, y]), "fault_pentagon"),
    ):
        is_known = np.isfinite(points).all(axis=1)
        if is_known[-1] and fault in unit.verdict:
            note = f"● newest, in {unit.verdict.get(fault)}" + "; earlier ones in grey" * bool(is_known[:-1].any())
            figures.append(zones.figure(points[is_known], note))
    return figures


def _samples(unit: EquipmentView) -> Table | None:
    columns = unit.tables.columns("readings")
    if not (gases := [gas for gas in _GASES if gas in columns]):
        return None
    texts = [f"{gas}_text" for gas in gases if f"{gas}_text" in columns]
    query = f"""
        SELECT equipment_id, time, {", ".join(gases + texts)} FROM readings
        WHERE coalesce({", ".join(gases)}) IS NOT NULL {newest_rows_clause(5)}
    """
    found = unit.rows("readings", gases, query)
    dates = _sample_dates(found.get("time", np.empty(0)), unit.zone)
    rows = [[date, *(_as_reported(found, gas, at) for gas in gases)] for at, date in enumerate(dates)][::-1]
    headings = [formatting.heading(gas.removesuffix("_ppm")) for gas in gases]
    return tables.from_rows(["Newest (ppm)", *headings], rows and [*rows, *_limit_rows(unit, gases)], is_wide=True)


def _sample_dates(times: np.ndarray, zone: str) -> list[str]:
    """The date of each sample, with its time if any two fall on one day."""
    days = [formatting.day(time, zone) for time in times]
    return days if len({*days}) == len(days) else [formatting.moment(time, zone) for time in times]


def _limit_rows(unit: EquipmentView, gases: list[str]) -> Iterator[list[object]]:
    """The newest sample's limits and rates, as rows to put under the samples."""
    for title, column in _LIMIT_ROWS.items():
        values = [unit.verdict.get(column.format(gas)) for gas in gases]
        if any(value is not None for value in values):
            yield [title, *(value and round(value, 1) for value in values)]


def _as_reported(samples: dict[str, np.ndarray], gas: str, at: int) -> object:
    texts = samples.get(f"{gas}_text")
    return texts[at] if texts is not None and texts[at] else float(samples[gas][at])
