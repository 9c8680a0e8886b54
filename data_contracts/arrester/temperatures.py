"""Temperature tables: a row for each probe and instant becomes one row for each acquisition."""

import numpy as np
import pandas as pd

from data_contracts.schema.declaration import Campaign, Parsed, Quantity

MAX_SECTIONS = 8
_POSSIBLE_C = (-60, 200)
_MAX_CELLS = 100_000

SECTIONS = tuple(
    Quantity(
        f"section_{number}_c",
        "degC",
        f"Mean temperature of section {number}, counted from the top",
        tuple(form.format(number) for form in ("section {}", "section {} temp", "section {} temperature", "t{}")),
        possible=_POSSIBLE_C,
        typical_median=(-45, 65),
    )
    for number in range(1, MAX_SECTIONS + 1)
)
SECTION = Quantity("section", "dimensionless", "The section, counted from the top", ("section no",), (1, MAX_SECTIONS))
POINT = Quantity("point", "dimensionless", "The probe", ("probe", "measurement point", "measuring point"), (0, 10_000))
MINUTE = Quantity("minute", "dimensionless", "Minutes since energization", ("minutes", "elapsed minutes"), (0, 100_000))
TEMPERATURE = Quantity(
    "temperature_c",
    "degC",
    "Temperature at a probe, or of a section's surface",
    ("temperature", "temp", "temp c", "surface temp", "surface temperature"),
    possible=_POSSIBLE_C,
    typical_median=(-45, 65),
)
PROBE_COLUMNS = (SECTION, POINT, MINUTE, TEMPERATURE)
_NAMES = [quantity.name for quantity in PROBE_COLUMNS]


def merge_probes(parsed: Parsed, campaign: Campaign) -> Parsed:
    """Replace the probes' rows by one for each acquisition, with section means and the whole field.

    `temperature_field_c` runs from the top probe to the bottom one, with `temperature_instants` values for each.
    Its gaps are bridged along the column: left open, they would tell a model which blocks were shorted.
    """
    rows, reason = parsed
    probe_columns = [name for name in rows if name.removesuffix("_text").removesuffix("_is_bound") in _NAMES]
    cells = rows.reindex(columns=_NAMES).astype(float)
    has = cells[["section", "temperature_c"]].notna()
    in_file = has.groupby(rows["source_file"]).transform("any")
    is_unplaced = in_file["temperature_c"] & ~in_file["section"]
    # Beside a leakage current it is the temperature for which that current must be corrected.
    has_current = rows.filter(regex="_ma$").notna().any(axis=1).groupby(rows["source_file"]).transform("any")
    if (is_air := is_unplaced & has_current).any():
        air_c = cells["temperature_c"].where(is_air)
        rows = rows.assign(ambient_c=rows.get("ambient_c", air_c).fillna(air_c))
    for name in rows.loc[is_unplaced & ~has_current, "source_file"].unique():
        campaign.notes.append(
            f"{campaign.name}/{name}: a temperature without a section number was not read. "
            + campaign.advice("`columns: {ambient_c: HEADER}` for the air's, or `section_1_c` for the housing's,")
        )
    is_probe = in_file.all(axis=1) & has.any(axis=1) & reason.isna()
    is_placed = is_probe & cells["section"].isin(range(1, MAX_SECTIONS + 1))
    is_valid = is_placed & cells["temperature_c"].between(*_POSSIBLE_C)
    reason = reason.mask(is_probe & ~is_valid, "temperature_c is blank or impossible")
    reason = reason.mask(is_probe & ~is_placed, f"section must be a whole number from 1 to {MAX_SECTIONS}")

    # An undated table is one acquisition for each arrester in it.
    probes = rows.loc[is_placed, ["equipment_id", "time", "source_file"]]
    probes["source_file"] = probes["source_file"].where(probes["time"].isna())
    values = cells.fillna(0).assign(temperature_c=cells["temperature_c"].where(is_valid))[is_placed].to_numpy()
    summaries = {
        probes.index[valid[0]]: _summarize_probes(*values[members].T)
        for members in probes.groupby(probes.groupby(list(probes), dropna=False).ngroup()).indices.values()
        if len(valid := members[~np.isnan(values[members, -1])])
    }
    kept = rows.index[~is_valid | rows.index.isin(list(summaries))]
    summary = pd.DataFrame.from_dict(summaries, orient="index")
    rows = rows.loc[kept].drop(columns=probe_columns)
    rows = rows.assign(**{name: summary[name].combine_first(rows.get(name, summary[name])) for name in summary})
    return Parsed(rows, reason[kept])


def _summarize_probes(
    section: np.ndarray, point: np.ndarray, minute: np.ndarray, celsius: np.ndarray
) -> dict[str, object]:
    """The section means and field of one acquisition. A probe without a value keeps its position."""
    counts_upward = point[section == section.min()].mean() > point[section == section.max()].mean()
    probes, probe = np.unique(section * 1e6 + (-point if counts_upward else point), return_inverse=True)
    section, probe, minute, celsius = (column[~np.isnan(celsius)] for column in (section, probe, minute, celsius))
    means: dict[str, object] = {}
    for number in np.unique(section):
        in_section = section == number
        means[f"section_{number:.0f}_c"] = celsius[in_section & (minute == minute[in_section].max())].mean()
    instants, instant = np.unique(minute, return_inverse=True)
    if len(probes) * len(instants) > _MAX_CELLS:
        return means
    field = np.empty((len(probes), len(instants)), dtype=np.float32)
    for column in range(len(instants)):
        now = instant == column
        counts, sums = np.bincount(probe[now]), np.bincount(probe[now], celsius[now])
        field[:, column] = np.interp(
            np.arange(len(probes)), np.flatnonzero(counts), sums[counts > 0] / counts[counts > 0]
        )
    return means | {"temperature_field_c": field.ravel(), "temperature_instants": len(instants)}
