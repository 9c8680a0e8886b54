import numpy as np
import pandas as pd
import pytest

from data_contracts.arrester import paper_tables
from models.arrester import paper_values
from models.arrester.features import windows
from models.arrester.study import paper_specimens, simulator_validation, tables
from models.evaluation import metrics


def readings(table):
    return paper_tables.table(table).readings


def statistic(table, name):
    return paper_specimens.profiles(readings(table), table).set_index("row").filter(like="specimen").loc[name].tolist()


def test_the_changes_of_one_section():
    direct, alternating = (paper_specimens.section_test(readings(table)) for table in (1, 2))
    assert direct["change_pct"].round(1).tolist() == [-13.8, 566.7]
    assert alternating["change_pct"].round(1).tolist()[:2] == [22.2, 118.2]
    assert alternating["change"].iloc[2] == pytest.approx(-3.9)


def test_the_angle_gives_the_resistive_current_in_all_eight_rows():
    rows = pd.concat([readings(2), readings(3)])
    implied = paper_specimens.peak_resistive_ma(rows["total_current_ma"], rows["phase_angle_deg"])
    assert len(rows) == 8
    assert implied.tolist() == pytest.approx(rows["resistive_current_ma"].tolist(), abs=0.01)
    assert paper_specimens.whole_arresters(readings(3))["total_change_pct"].round(1).tolist() == [
        0,
        2.6,
        3.2,
        3.7,
        4.7,
        7.4,
    ]


def test_the_healthy_warming_is_less_than_the_text_claims():
    table = paper_specimens.warming(readings(4))
    assert table["rise_k"].agg(["min", "max", "mean"]).round(2).tolist() == [0.5, 2.8, 1.42]
    assert table["is_rise_as_published"].sum() == 18
    assert (readings(4)["temperature_c"] < 18).sum() == 299
    assert paper_specimens.surface_warming(readings(5))["rise_k"].tolist() == [0.7, 2.1, 2.7, 1.4, 1.7]


@pytest.mark.parametrize(
    ("table", "name", "values", "within"),
    [
        (6, "mean", [20.29, 23.33, 23.53, 23.32, 23.22, 23.16], 0.01),
        (6, "range", [2.5, 7.7, 7.9, 5.5, 5.2, 5.0], 0.01),
        (6, "standard deviation", [0.67, 2.28, 2.30, 1.86, 1.61, 1.45], 0.01),
        (7, "mean", [18.55, 19.82, 19.87, 19.70, 19.54, 19.58], 0.01),
        (7, "range", [1.1, 3.6, 3.7, 2.6, 2.6, 2.5], 0.01),
        (8, "mean", [1.614, 1.831, 1.835, 1.836, 1.850, 1.802], 0.001),
        (8, "range", [0.80, 0.36, 0.33, 0.30, 0.29, 0.39], 0.001),
    ],
)
def test_the_statistics_that_the_text_quotes(table, name, values, within):
    assert statistic(table, name) == pytest.approx(values, abs=within)


def test_the_contract_rejects_ten_gaps_and_two_impossible_values_and_nothing_else():
    reasons = pd.concat(paper_tables.table(table).rejected for table in range(1, 10))["reason"]
    assert reasons.value_counts().to_dict() == {
        'probe_current_ma cannot be "NaN"': 10,
        'probe_current_ma cannot be "0.01"': 2,
    }


def test_the_gaps_of_table_8_name_the_fault_until_their_points_are_dropped_for_all():
    table = readings(8).pivot(index="point", columns="equipment_id", values="probe_current_ma")
    assert len(table.isna().T.drop_duplicates()) == 6
    assert paper_specimens.common_points(table).notna().sum().tolist() == [30] * 6


def test_the_rule_finds_the_section_in_all_five_measured_specimens():
    probes, surface = (
        rows for _, rows in paper_specimens.locate_sections(readings(6), readings(7), 0.5).groupby("temperatures")
    )
    assert probes["section_rule"].tolist() == [0, 1, 2, 3, 4, 5]
    assert probes["warmest_section"].tolist()[1:] == [1, 2, 2, 2, 1]
    assert probes["most_over_healthy_section"].tolist()[1:] == [1, 2, 3, 1, 1]
    assert surface["largest_excess_section"].tolist()[1:] == [1, 2, 3, 4, 5]
    assert surface["section_rule"].tolist() == [0, 1, 2, 0, 4, 5]


def test_only_the_end_sections_discharged_and_the_nearer_sensor_should_lead():
    table = paper_specimens.discharges(readings(9))
    assert table.loc[table["discharge"] != "none", "specimen"].tolist() == [1, 5]
    assert table["c4_lead_ns"][1] == pytest.approx(15.7, abs=0.05)


def test_the_outside_check_holds_the_measured_values():
    table = simulator_validation.compare_to_paper(readings(3), readings(6), readings(8), 0).set_index("quantity")
    assert table["from_paper_specimens"].iloc[:2].tolist() == [1.9, 0.25]
    assert table["value"].between(table["value_low"], table["value_high"]).all()


@pytest.mark.parametrize(
    ("part", "supports", "mistaken"), [("train", [27, 26, 27, 25, 27, 26], 4), ("test", [9, 9, 11, 5, 9, 9], 3)]
)
def test_table_13_follows_from_its_counts(part, supports, mistaken):
    predictions = pd.DataFrame({"label": np.repeat(range(6), supports), "model": "sparrow", "seed": 1, "part": part})
    predictions["equipment_id"] = predictions.index
    predictions["predicted"] = predictions["label"].mask(
        predictions.index.isin(predictions.index[predictions["label"] == 2][:mistaken]), 3
    )
    table = tables.classes(predictions[:0], predictions.assign(protocol=tables.PAPERS))
    for name in ("precision", "recall", "f1", "accuracy", "overall_accuracy"):
        assert table[f"{name}_pct"].tolist() == pytest.approx(table[f"published_{name}_pct"].tolist(), abs=0.01)


def test_the_headline_rests_on_few_windows():
    assert np.mean([paper_values.CLASSES["test", state][2] for state in range(6)]) == pytest.approx(93.52, abs=0.01)
    assert metrics.wilson_interval(49 / 52, 52)[1:] == pytest.approx((0.84, 0.98), abs=0.005)
    assert [len(windows.overlapping_windows(np.zeros(8 * size), size)) for size in (512, 256)] == [15, 15]
