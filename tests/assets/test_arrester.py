import pandas as pd
import pytest

from assets import arrester

TABLES = sorted(
    key.path[1] for asset in arrester.family.assets for key in asset.keys if key.path[1].startswith("table_")
)


@pytest.fixture(scope="module")
def demo(module_user):
    module_user.succeed("demo", "--family", "arrester", "--profile", "smoke")
    return module_user


def origins(user, tables):
    query = " union all ".join(f"select max(data_origin) as origin from arrester.{name}" for name in tables)
    return user.sql(query)["origin"].tolist()


def test_all_fifteen_tables_have_rows_and_say_where_they_come_from(demo):
    assert [name[6:8] for name in TABLES] == [f"{number:02}" for number in range(1, 16)]
    assert origins(demo, [*TABLES, "study_leak", "figure_confusion"]) == ["measured"] * 9 + ["simulated"] * 8


def test_the_fleet_holds_neither_the_laboratory_nor_the_papers_specimens_and_finds_the_failing(demo):
    status = demo.sql("select equipment_id, status from fleet.health").set_index("equipment_id")["status"]
    assert len(status) == 12
    assert set(status.index[status != "normal"]) == {"STH-T2-SA-C", "NTH-L1-SA-B", "STH-L2-SA-A"}
    assert demo.sql("select section from arrester.verdicts where equipment_id = 'NTH-L1-SA-B'")["section"].item() == 2


def test_every_rival_is_scored_with_an_interval_and_every_search_has_one_budget(demo):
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
    assert origins(user, TABLES[:9]) == ["measured"] * 9
    assert user.sql("select count(*) as rows from arrester.table_14_baselines")["rows"].item() == 0
