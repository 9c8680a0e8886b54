import re
import shutil
import tarfile
from collections import Counter
from importlib.resources import files
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, recall_score

from assets import arrester
from models.arrester import serving
from models.arrester.features import leakage
from models.arrester.simulation import simulator
from resources.home import Home
from tests.support import study_pages

TABLES = sorted(name for each in arrester.family.asset_defs for name in each.outputs if name.startswith("table_"))


@pytest.fixture(scope="module")
def demo(module_user):
    module_user.succeed("demo", "--family", "arrester", "--profile", "smoke")
    return module_user


def origins(user, tables):
    query = " union all ".join(f"select max(data_origin) as origin from arrester.{name}" for name in tables)
    return user.sql(query)["origin"].tolist()


def test_all_fifteen_tables_have_rows_and_say_where_they_come_from(demo):
    assert [name[6:8] for name in TABLES] == [f"{number:02}" for number in range(1, 16)]
    assert origins(demo, [*TABLES, "study_leak", "figure_confusion"]) == ["published"] * 9 + ["simulated"] * 8


def test_the_fleet_holds_neither_the_laboratory_nor_the_papers_specimens_and_finds_the_failing(demo):
    status = demo.sql("select equipment_id, status from fleet.health").set_index("equipment_id")["status"]
    assert len(status) == 12
    assert set(status.index[status != "normal"]) == {"STH-T2-SA-C", "NTH-L1-SA-B", "STH-L2-SA-A"}
    assert demo.sql("select section from arrester.verdicts where equipment_id = 'NTH-L1-SA-B'")["section"].item() == 2


def test_the_model_is_not_said_to_have_learned_from_surveys_without_labels(demo):
    card = Home(demo.home).registry("arrester").card(1)
    assert (card.campaigns, card.unused) == (["arrester-laboratory"], ["arrester-surveys"])


def test_every_baseline_is_scored_with_an_interval_and_every_search_has_one_budget(demo):
    table = demo.sql("select * from arrester.table_14_baselines")
    assert (len(table), table["published_accuracy_pct"].count(), table["fusion_lead_pct_low"].count()) == (12, 7, 11)
    assert (table["accuracy_pct_low"] < table["accuracy_pct_high"]).all()
    trials = demo.sql(
        "select sparrow, random, tpe from arrester.table_12_hyperparameters where hyperparameter = 'trials'"
    )
    assert trials.values.tolist() == [[2, 2, 2]]


def test_a_survey_table_alone_gives_verdicts_and_the_papers_measured_tables(user):
    rows = {"Arrester": "007", "Date": ["2025-03-01", "2026-03-01"], "Ix (µA)": [900, 950], "Ir (µA)": [100, 210]}
    user.campaign("survey", {"survey.csv": pd.DataFrame(rows)}, family="arrester", timezone="UTC")
    user.run("--studies", "--family", "arrester", "--as-of", "2026-04-01")
    assert user.sql("select equipment_id, status from fleet.health").values.tolist() == [["007", "severe"]]
    assert origins(user, TABLES[:9]) == ["published"] * 9
    assert user.sql("select count(*) as rows from arrester.table_14_baselines")["rows"].item() == 0
    study_pages.assert_page_is_true(user.home, "arrester")
    assert origins(user, ["figure_measured_profiles", "study_simulator_check"]) == ["published", "simulated"]

    page = user.home / "reports" / "studies" / "arrester.html"
    assert not re.search('class="simulated"|out of date', page.read_text())
    user.run("--family", "arrester", "--as-of", "2026-04-01", "--profile", "quick")
    assert "out of date" not in page.read_text()
    shutil.rmtree(user.home / "campaigns" / "survey")
    user.run("--family", "arrester")
    assert "withdrawn or kept from learning: survey." in page.read_text()
    assert study_pages.sections(user.home, "arrester")["table_06_internal_temperatures"].select("table")


@pytest.mark.parametrize(
    ("table", "row", "column", "value"),
    [
        ("table_01_section_dc_test", "reference_voltage_kv", "change_pct", -13.78),
        ("table_02_section_ac_test", "resistive_current_ma", "change_pct", 118.18),
        ("table_03_arrester_ac_test", 5, "total_change_pct", 7.37),
        ("table_04_healthy_warming", 1, "rise_k", 0.9),
        ("table_05_healthy_surface_warming", 2, "rise_k", 2.1),
        ("table_06_internal_temperatures", "mean", "specimen_2_c", 23.53),
        ("table_07_surface_temperatures", "range", "specimen_1_c", 3.6),
        ("table_08_axial_currents", "mean", "specimen_4_ma", 1.85),
        ("table_09_discharges", 1, "c4_lead_ns", 15.68),
        ("table_11_architecture", "current", "weights", (3 + 1) * 32 + (3 * 32 + 1) * 64),
    ],
)
def test_a_table_holds_what_follows_from_the_papers_measurements_and_sizes(demo, table, row, column, value):
    rows = demo.table(f"arrester.{table}")
    assert rows.loc[rows.iloc[:, 0] == row, column].iloc[0] == pytest.approx(value, abs=0.01)


def test_tables_10_and_13_to_15_score_the_stored_predictions(demo):
    tested = demo.table("arrester.search_calls").query("model == 'sparrow' and part == 'test'")
    accuracy = 100 * tested["label"].eq(tested["predicted"]).groupby(tested["seed"]).mean()
    first, name = tested[tested["seed"] == accuracy.index[0]], "Fusion, sparrow search"

    assert demo.table("arrester.table_10_noise").set_index("snr")["accuracy_pct"]["clean"] == pytest.approx(
        accuracy.iloc[0]
    )
    states = demo.table("arrester.table_13_class_scores").query(
        "protocol.str.contains('ours') and part == 'test' and cases > 0"
    )
    recall = recall_score(first["label"], first["predicted"], labels=states["state"], average=None)
    assert states["recall_pct"].tolist() == pytest.approx(100 * recall)
    scores = demo.table("arrester.table_14_baselines").set_index("model").loc[name]
    macro_f1 = f1_score(first["label"], first["predicted"], labels=first["label"].unique(), average="macro")
    assert scores[["accuracy_pct", "macro_f1_pct"]].tolist() == pytest.approx([accuracy.iloc[0], 100 * macro_f1])
    repeats = demo.table("arrester.table_15_repeats").set_index("model").loc[name]
    assert repeats[["accuracy_pct", "accuracy_pct_sd"]].tolist() == pytest.approx([accuracy.mean(), accuracy.std()])


def test_table_12_holds_the_best_trial_of_the_search(demo):
    best = demo.sql("from arrester.search_trials where method = 'sparrow' order by seed, loss, trial").iloc[0]
    chosen = demo.table("arrester.table_12_hyperparameters").set_index("hyperparameter")["sparrow"]
    names = ["hidden", "batch_size", "learning_rate", "l2"]
    assert chosen[names].tolist() == pytest.approx(best[names].tolist())


def test_the_study_page_holds_the_papers_values_as_printed(demo):
    study_pages.assert_page_is_true(demo.home, "arrester")


@pytest.mark.parametrize("number", range(3, 10))
def test_the_page_shows_each_of_the_papers_measurements_unrounded(demo, number):
    stated = pd.read_csv(files("data_contracts.arrester") / "paper" / f"table_{number}.csv")
    values = stated.filter(regex="_(c|ma|deg|kv|m)$").stack()
    cells = study_pages.sections(demo.home, "arrester")[TABLES[number - 1]].select("td.number")
    assert Counter(values[values > 0.01]) <= Counter(study_pages.number(cell.text) for cell in cells if cell.text)


def test_a_night_measures_and_scores_only_the_new_acquisitions(user, monkeypatch):
    with tarfile.open(Path(__file__).parents[1] / "releases" / "home-0.1.0.tar.xz") as archive:
        archive.extractall(user.home, filter="data")
    user.run("--no-train", "--family", "arrester")
    before = user.sql("select equipment_id, time, section_model from arrester.assessments").dropna()
    laboratory = simulator.laboratory(pd.Timestamp("2026-12-30", tz="UTC"), np.random.default_rng(0), 1)
    for name in ("leakage", "uhf"):
        (user.home / "campaigns" / "new" / name).mkdir(parents=True)
    user.campaign("new", laboratory.files, family="arrester", origin="simulated")
    measure = mock.Mock(wraps=leakage.measure)
    monkeypatch.setattr(leakage, "measure", measure)
    predict = mock.Mock(wraps=serving.predict)
    monkeypatch.setattr(serving, "predict", predict)
    user.run("--no-train", "--family", "arrester")
    scored = pd.concat(call.args[0] for call in predict.call_args_list)
    assert (measure.call_count, set(scored["campaign"])) == (6, {"new"})
    after = user.sql("select equipment_id, time, section_model from arrester.assessments").dropna()
    assert 0 < len(before) == len(after.merge(before)) < len(after)
