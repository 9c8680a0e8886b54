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


def test_the_fleet_list_finds_the_ailing(demo):
    status = demo.sql("select equipment_id, status from fleet.health").set_index("equipment_id")["status"]
    assert len(status) == 9
    assert status["TX-102-HV-B"] in ("abnormal", "severe")
    assert status["TX-103-HV-C"] in ("attention", "abnormal")
    assert status["TX-101-HV-C"] == "abnormal"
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


def test_files_as_monitors_and_test_sets_export_them(user):
    days = [f"2026-03-{day:02}T06:00Z" for day in range(1, 13)]
    wide = "Date,TD A,TD B,TD C,Cap A,Cap B,Cap C\n" + "".join(
        f"{day},0.28,0.45,0.29,432,428,{430 + 30 * (number > 9)}\n" for number, day in enumerate(days)
    )
    phases = {phase: {"tan_delta_pct": f"TD {phase}", "capacitance_pf": f"Cap {phase}"} for phase in "ABC"}
    user.campaign("wide", {"T1.csv": wide}, family="bushing", equipment_id="T1", phases=phases)
    long = "Date,Transformer,Phase,Power Factor (%),Capacitance (pF)\n" + "".join(
        f"{day},T2,{phase},{value},350\n" for day in days for phase, value in (("L1", 0.3), ("L2", 0.31), ("L3", 0.47))
    )
    fewer = f"Date,Bushing,Tan Delta\n{days[-1]},SPARE,0.3\n"
    dead = f"Date,Bushing,Tan Delta,Capacitance\n{days[-1]},DEAD,0.3,\n"
    user.campaign("long", {"a.csv": long, "b.csv": fewer, "c.csv": dead}, family="bushing")
    user.campaign("test", {"a.csv": f"time,asset,tan delta\n{days[0]},TESTED,1.3\n"}, family="bushing", offline=True)
    user.run("--studies", "--family", "bushing", "--as-of", days[-1])
    health = user.sql("select equipment_id, status, reason from fleet.health").set_index("equipment_id")
    assert len(health) == 9
    assert health.query("status != 'normal'")["status"].to_dict() == {
        "T1-B": "attention",
        "T1-C": "abnormal",
        "T2-L3": "attention",
        "TESTED": "severe",
        "DEAD": "unknown",
    }
    assert health["reason"]["T1-B"].startswith("Tan delta 0.45%, 1.55 times its sister phases")
