"""The tests of an oil sample: their columns, and their names in English, Spanish, Portuguese, French and German."""

import pandas as pd

from data_contracts.schema.declaration import OpenUnit, Quantity

# Each method has a column while a file is read, since a file may hold several. The first with a value is kept.
BREAKDOWN_METHODS = ("iec_60156", "astm_d1816_2mm", "astm_d1816_1mm", "astm_d1816", "astm_d877")
_SHARES = ("dimensionless", "percent")


def breakdown_column(method: str | None) -> str:
    """The column that holds the breakdown voltage by this method while a file is read."""
    return f"breakdown_{method}_kv" if method else "breakdown_kv"


def _tan_delta(name: str, where: str, plausible: tuple[float, float], sound_up_to: float) -> Quantity:
    open_unit = OpenUnit(_SHARES, plausible, sound=(0, sound_up_to))
    return Quantity(name, "dimensionless", f"Dissipation factor of the oil {where}", (), (0, 10), open_unit=open_unit)


QUANTITIES = (
    Quantity(
        "breakdown_kv",
        "kV",
        "Breakdown voltage of the oil",
        ("bdv", "breakdown voltage", "dielectric strength", "dielectric rigidity", "dielectric breakdown"),
        possible=(1, 150),
    ),
    *(
        Quantity(breakdown_column(method), "kV", f"Breakdown voltage by {method}", (), possible=(1, 150))
        for method in BREAKDOWN_METHODS
    ),
    Quantity("moisture_ppm", "ppm", "Water in the oil", ("moisture", "water", "water content", "h2o"), (0, 1e4)),
    Quantity("acidity_mg_g", "mg/g", "Acid number, as KOH", ("acidity", "acid number", "acid value"), (0, 20)),
    _tan_delta("oil_tan_delta", "at 90 °C, or at a temperature that the file does not state", (5e-5, 0.9), 0.05),
    _tan_delta("oil_tan_delta_25c", "at 20 to 30 °C", (1e-5, 0.04), 0.005),
    _tan_delta("oil_tan_delta_100c", "at 100 °C", (5e-5, 0.9), 0.05),
    Quantity(
        "resistivity_gohm_m",
        "Gohm m",
        "Resistivity of the oil at 90 °C, or at a temperature that the file does not state",
        (),
        possible=(1e-6, 1e6),
        open_unit=OpenUnit(("Gohm m", "Tohm cm", "ohm m", "ohm cm"), plausible=(0.005, 2e4), sound=(10, 1e6)),
    ),
    Quantity("interfacial_tension_mn_m", "mN/m", "Interfacial tension of the oil against water", (), (1, 80)),
    Quantity(
        "furfural_ppm",
        "ppm",
        "2-furfural, which ageing paper gives off",
        (),
        possible=(0, 200),
        open_unit=OpenUnit(("ppm", "ppb"), plausible=(4e-4, 60), sound=(0, 0.25)),
    ),
    Quantity("paper_dp", "dimensionless", "Degree of polymerization of the paper", (), (50, 2500)),
)

# For each test, the units that its header may give, and its names. Words such as "oil" and "of" need not stand here.
NAMES = {
    "breakdown_kv": (
        ("kV",),
        "bdv, breakdown, breakdown voltage, dielectric strength, dielectric rigidity, dielectric breakdown, "
        "dielectric breakdown voltage, dielectric, electric strength, rigidez dieléctrica, rigidez dielétrica, "
        "rigidez, tensión de ruptura, tensión disruptiva, tensão de ruptura, rigidité diélectrique, "
        "tension de claquage, durchschlagspannung, durchschlagsspannung, durchschlagfestigkeit",
    ),
    "moisture_ppm": (
        ("ppm",),
        "moisture, water, h2o, humedad, agua, umidade, humidade, eau, humidité, wassergehalt, wasser, feuchte",
    ),
    "acidity_mg_g": (
        ("mg/g",),
        "acidity, total acidity, acid number, acid no, acid value, total acid number, neutralization number, "
        "neutralisation number, neutralization value, neutralisation value, acidez, acidez total, índice de acidez, "
        "número de acidez, número ácido, índice de neutralización, número de neutralización, índice de neutralização, "
        "acidité, indice d'acide, indice d'acidité, indice de neutralisation, neutralisationszahl, nz, "
        "säurezahl, neutralization no, neutralisation no",
    ),
    "oil_tan_delta": (
        _SHARES,
        "tan delta, tan δ, tan d, tg δ, tg delta, tangent delta, tangente delta, ddf, df, pf, fp, dissipation factor, "
        "dielectric dissipation factor, dielectric loss, loss factor, power factor, factor de potencia, "
        "factor de disipación, factor de disipación dieléctrica, factor de pérdidas, pérdidas dieléctricas, "
        "fator de potência, fator de dissipação, fator de perdas, fator de perdas dielétricas, perdas dielétricas, "
        "facteur de dissipation, facteur de dissipation diélectrique, facteur de pertes, facteur de puissance, "
        "verlustfaktor, dielektrischer verlustfaktor",
    ),
    "resistivity_gohm_m": (
        ("Gohm m", "Tohm cm", "Gohm cm", "Tohm m", "Mohm m", "ohm m", "ohm cm"),
        "resistivity, volume resistivity, specific resistance, resistividad, resistividad volumétrica, "
        "resistividade, resistividade volumétrica, résistivité, spezifischer widerstand",
    ),
    "interfacial_tension_mn_m": (
        ("mN/m", "N/m"),
        "ift, interfacial tension, interfacial v, tensión interfacial, tif, tensão interfacial, "
        "tension interfaciale, grenzflächenspannung",
    ),
    "furfural_ppm": (
        ("ppm", "ppb"),
        "2fal, fal, furfural, 2-furfural, 2-furaldehyde, furaldehyde, furfuraldehyde, furan 2fal, furans 2fal, "
        "furanos 2fal, furanes 2fal, furane 2fal, 2-furaldehído, 2-furfuraldehído, 2-furaldeído, 2-furfuraldeído, "
        "2-furaldehyd",
    ),
    "paper_dp": (
        (),
        "dp, paper dp, degree of polymerization, degree of polymerisation, grado de polimerización, "
        "grau de polimerização, degré de polymérisation, polymerisationsgrad",
    ),
}


def merge_breakdown(rows: pd.DataFrame, stated_method: str | None) -> pd.DataFrame:
    """The rows with one `breakdown_kv` and its `breakdown_method`, in place of a column for each method.

    `stated_method` holds where a header names none. ASTM D1816 without a gap is taken at its usual 1 mm.
    """
    methods = [method for method in (*BREAKDOWN_METHODS, None) if breakdown_column(method) in rows]
    if not methods:
        return rows
    d1816 = "astm_d1816_2mm" if stated_method == "astm_d1816_2mm" else "astm_d1816_1mm"
    merged = pd.DataFrame(index=rows.index)
    for method in reversed(methods):
        name = breakdown_column(method)
        parts = {f"breakdown_kv{end}": f"{name}{end}" for end in ("", "_text", "_is_bound") if name + end in rows}
        own = pd.DataFrame({ours: rows[part] for ours, part in parts.items()})
        own["breakdown_method"] = d1816 if method == "astm_d1816" else method or stated_method
        has_value = own["breakdown_kv"].notna() | merged.get("breakdown_kv", own["breakdown_kv"]).isna()
        merged = pd.concat([own[has_value], merged[~has_value]]).reindex(rows.index)
        rows = rows.drop(columns=list(parts.values()))
    merged["breakdown_method"] = merged["breakdown_method"].astype("str").where(merged["breakdown_kv"].notna())
    return rows.join(merged)


def without_untested(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows without the zeros that no test can give, which a sheet holds for "not tested"."""
    names = [q.name for q in QUANTITIES if q.name in rows and (q.possible[0] > 0 or "tan_delta" in q.name)]
    return rows.assign(**{name: rows[name].mask(rows[name] == 0) for name in names})
