import numpy as np
import pandas as pd
import pytest

from assets import bushing
from models.bushing import simulator
from models.profile import Profile

TABLES = sorted(
    key.path[1] for asset in bushing.family.assets for key in asset.keys if key.path[1].startswith("table_")
)
NEW_DEFECT = "bubbles in the oil"


@pytest.fixture(scope="module")
def demo(module_user):
    """The demo, with one campaign more: a new defect, at another rate, with fewer sensors and no labels."""
    start, random = pd.Timestamp.now("UTC").floor("D") - pd.Timedelta(days=9), np.random.default_rng(1)
    readings = simulator.specimen(start, 8, simulator.Defect(pd_pc=1500), random, step_s=30)
    files = {"B9.csv": readings[["time", "pd_pc", "tan_delta_pct", "h2_ppm"]]}
    keys = {"family": "bushing", "origin": "simulated", "use": "learn", "equipment_id": "B9"}
    module_user.campaign("bubbles", files, defect=NEW_DEFECT, **keys)
    module_user.succeed("demo", "--family", "bushing", "--profile", Profile.SMOKE)
    return module_user


def test_all_twelve_tables_have_rows_and_say_where_they_come_from(demo):
    assert [name[6:8] for name in TABLES] == [f"{number:02}" for number in range(1, 13)]
    studies = ["study_warning", "study_grid_searches", "study_weighting_schemes", "study_leak", "figure_confusion"]
    origins = " union all ".join(f"select max(data_origin) as origin from bushing.{name}" for name in TABLES + studies)
    assert demo.sql(origins)["origin"].tolist() == ["simulated"] * (len(TABLES) + len(studies))


def test_the_fleet_list_finds_the_ailing_and_the_silent(demo):
    status = demo.sql("select equipment_id, status from fleet.health").set_index("equipment_id")["status"]
    assert len(status) == 9
    assert status["TX-102-HV-B"] in ("abnormal", "severe")
    assert status["TX-103-HV-C"] in ("attention", "abnormal")
    assert status["TX-101-HV-C"] == "unknown"
    assert (status == "normal").sum() == 6


def test_assessments_carry_the_served_models_word(demo):
    risk = demo.sql("select rule_status, avg(risk_index) as risk from bushing.assessments group by 1")
    risk = risk.set_index("rule_status")["risk"]
    assert risk["normal"] < risk["attention"] < risk["abnormal"] < risk["severe"]


def test_every_method_is_scored_on_both_test_sets_with_an_interval(demo):
    table = demo.sql("select * from bushing.table_06_methods")
    assert table.groupby("test_set").size().to_dict() == {"later time": 10, "unseen bushings": 10}
    assert table["accuracy_pct"].between(table["accuracy_pct_low"], table["accuracy_pct_high"]).all()
    others = table[table["method"] != "PGAE-NN"]
    assert ((others["finding"] == "PGAE-NN is better") == (others["pgae_lead_pct_low"] > 0)).all()
    accuracy = table.set_index(["method", "test_set"])["accuracy_pct"]
    assert (accuracy["PGAE-NN"] > accuracy["elapsed time alone"] + 10).all()
    assert table["published_accuracy_pct"].count() == 6


def test_a_new_defect_is_only_a_new_campaign(demo):
    for table in ("table_03_samples_by_defect", "table_11_by_defect"):
        row = demo.sql(f"select * from bushing.{table} where defect = '{NEW_DEFECT}'")
        assert "only measures agreement with the rule" in row["labels"].item()


def test_the_rule_scores_full_marks_on_its_own_labels(demo):
    leak = demo.sql("select * from bushing.study_leak").set_index("protocol")["rule_accuracy_pct"]
    assert leak["ours: split in time"] < leak["paper: labels made by the rule"] == 100


def test_a_column_left_blank_and_an_offline_test(user):
    rows = "time,Tan Delta,PD\n2026-03-01T10:00Z,0.31,\n2026-03-01T10:01Z,0.32,\n"
    user.campaign("blank", {"a.csv": rows}, family="bushing", equipment_id="A")
    user.campaign(
        "test", {"b.csv": "time,tan delta\n2026-03-01T09:00Z,1.3\n"}, family="bushing", equipment_id="B", offline=True
    )
    user.run("--studies", "--family", "bushing", "--as-of", "2026-03-01T12:00Z")
    assert user.sql("select equipment_id, status from fleet.health").values.tolist() == [
        ["B", "severe"],
        ["A", "unknown"],
    ]
