"""The paper's Tables 1-9 and their statistics, computed from its six measured specimens."""

import pandas as pd

from models.arrester import paper_values
from models.arrester.assess import hottest_section
from models.arrester.features.discharges import expected_lag_ns
from models.arrester.features.leakage import peak_resistive_ma
from models.arrester.rules.peers import section_excess_k

_CURRENTS = ["total_current_ma", "resistive_current_ma", "phase_angle_deg"]


def section_test(readings: pd.DataFrame) -> pd.DataFrame:
    """Tables 1 and 2: each quantity of a healthy and of a degraded section, and its change."""
    quantities = [name for name in paper_values.CHANGES if name in readings]
    table = readings.set_index("equipment_id").loc[["normal", "degraded"], quantities].T
    table = table.rename_axis(index="quantity", columns=None).reset_index()
    return table.assign(
        change=table["degraded"] - table["normal"],
        change_pct=100 * (table["degraded"] / table["normal"] - 1),
        published_change=table["quantity"].map(paper_values.CHANGES),
    )


def whole_arresters(readings: pd.DataFrame) -> pd.DataFrame:
    """Table 3, with each current against the healthy specimen's, and Ir1p as the angle implies it."""
    table = _by_specimen(readings)[["specimen", *_CURRENTS]]
    change = 100 * (table[_CURRENTS[:2]] / table[_CURRENTS[:2]].iloc[0] - 1)
    implied = peak_resistive_ma(table["total_current_ma"], table["phase_angle_deg"])
    return table.assign(
        resistive_from_angle_ma=implied,
        total_change_pct=change["total_current_ma"],
        resistive_change_pct=change["resistive_current_ma"],
    )


def warming(readings: pd.DataFrame) -> pd.DataFrame:
    """Table 4: a row for each probe, with its rise, and whether that lies in the range that the text claims."""
    table = _wide(readings, ["section", "point"], "minute", "temperature_c").rename(columns="minute_{:.0f}_c".format)
    rise = (table.iloc[:, -1] - table.iloc[:, 0]).round(6)
    return table.assign(rise_k=rise, is_rise_as_published=rise.between(*paper_values.RISE_K)).reset_index()


def surface_warming(readings: pd.DataFrame) -> pd.DataFrame:
    """Table 5: a row for each section, with its rise."""
    table = _wide(readings, ["section"], "clock", "temperature_c")
    clock = pd.to_timedelta(table.columns + ":00")
    table.columns = [f"minute_{minute}_c" for minute in (clock - clock[0]) // pd.Timedelta(minutes=1)]
    rise = (table.iloc[:, -1] - table.iloc[:, 0]).round(6)
    return table.assign(rise_k=rise, published_rise_k=paper_values.SURFACE_RISES_K).reset_index()


def profiles(readings: pd.DataFrame, number: int) -> pd.DataFrame:
    """Tables 6-8: a column for each specimen, and below the readings the statistics that the text quotes."""
    position = "point" if "point" in readings else "statistic"
    value, unit = ("probe_current_ma", "ma") if "probe_current_ma" in readings else ("temperature_c", "c")
    table = _wide(readings, ["section", position], "equipment_id", value)
    statistics = {
        "mean": table.mean(),
        "mean over healthy": table.mean() - table["0"].mean(),
        "highest": table.max(),
        "lowest": table.min(),
        "range": table.max() - table.min(),
        "standard deviation": table.std(),
    }
    if table.isna().any(axis=None):
        statistics |= {"rejected": table.isna().sum(), "mean of points that all have": common_points(table).mean()}
    label = f"section {{}}, {'point ' * (position == 'point')}{{}}"
    table = pd.concat([table.set_axis([label.format(*key) for key in table.index]), pd.DataFrame(statistics).T])
    table = (
        table.round(6).rename(columns=lambda specimen: f"specimen_{specimen}_{unit}").rename_axis("row").reset_index()
    )
    return table.assign(published_statistic=table["row"].map(paper_values.STATISTICS[number]))


def common_points(table: pd.DataFrame) -> pd.DataFrame:
    """The points that every specimen has. Table 8's gaps lie in each specimen's own fault, so they name it."""
    return table.dropna()


def discharges(readings: pd.DataFrame) -> pd.DataFrame:
    """Table 9, with the lead that the distances give the nearer sensor; the paper saw the farther lead by 3 ns."""
    names = {"uhf_1_distance_m": "c2_distance_m", "uhf_2_distance_m": "c4_distance_m"}
    table = _by_specimen(readings)[["specimen", "voltage_kv", "discharge", *names]].rename(columns=names)
    return table.assign(c4_lead_ns=expected_lag_ns(table["c4_distance_m"], table["c2_distance_m"]))


def section_means(readings: pd.DataFrame) -> pd.DataFrame:
    """`section_N_c` of each specimen: the mean of its probes, or of a surface its highest value."""
    rows = readings[readings["statistic"] == "max"] if "statistic" in readings else readings
    means = rows.pivot_table("temperature_c", "equipment_id", "section")
    return means.rename(columns="section_{:.0f}_c".format)


def locate_sections(internal: pd.DataFrame, surface: pd.DataFrame, gate_k: float) -> pd.DataFrame:
    """The served temperature rule on the measured specimens, each against the other five, beside simpler rules."""
    tables = []
    for source, readings in (("probes (Table 6)", internal), ("surface (Table 7)", surface)):
        means = section_means(readings)
        excess = section_excess_k(means, pd.Series(0, index=means.index))
        table = pd.DataFrame({"temperatures": source, "degraded_section": means.index.astype(int)}, index=means.index)
        tables.append(
            table.join(hottest_section(excess, gate_k)).assign(
                largest_excess_section=excess.to_numpy().argmax(axis=1) + 1,
                warmest_section=means.to_numpy().argmax(axis=1) + 1,
                most_over_healthy_section=(means - means.loc["0"]).round(6).to_numpy().argmax(axis=1) + 1,
            )
        )
    return pd.concat(tables, ignore_index=True)


def _by_specimen(readings: pd.DataFrame) -> pd.DataFrame:
    return readings.assign(specimen=readings["equipment_id"].astype(int)).sort_values("specimen", ignore_index=True)


def _wide(readings: pd.DataFrame, index: list[str], columns: str, values: str) -> pd.DataFrame:
    table = readings.pivot(index=index, columns=columns, values=values).rename_axis(columns=None)
    return table.sort_index(ascending=[name != "point" for name in index] if len(index) > 1 else True)
