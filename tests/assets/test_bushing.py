import numpy as np
import pandas as pd
import pytest

from assets import bushing
from models.bushing import simulator
from models.profile import Profile
from resources.home import Home
from tests.support import study_pages

TABLES = sorted(name for each in bushing.family.asset_defs for name in each.outputs if name.startswith("table_"))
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
    assert demo.sql(origins)["origin"].tolist() == ["simulated"] * 4 + ["published"] + ["simulated"] * 12


def test_the_fleet_list_finds_the_ailing(demo):
    status = demo.sql("select equipment_id, status from fleet.health").set_index("equipment_id")["status"]
    assert len(status) == 9
    assert status["TX-102-HV-B"] in ("abnormal", "severe")
    assert status["TX-103-HV-C"] in ("attention", "abnormal")
    assert status["TX-101-HV-C"] == "abnormal"
    assert (status == "normal").sum() == 6


def test_assessments_carry_the_served_models_predictions(demo):
    risk = demo.sql("select rule_status, avg(risk_index) as risk from bushing.assessments group by 1")
    risk = risk.set_index("rule_status")["risk"]
    assert risk["normal"] < risk["attention"] < risk["abnormal"] < risk["severe"]


def test_the_card_names_the_held_out_campaign_and_only_a_promoted_warning_is_given(demo):
    registry = Home(demo.home).registry("bushing")
    card = registry.card(registry.versions()[-1])
    assert card.held_out == ["bushing-unseen-specimens"]
    assert "bushing-unseen-specimens" not in card.campaigns
    warnings = demo.sql("select count(warning_probability) as given from bushing.assessments")["given"].item()
    assert bool(warnings) == demo.table("bushing.warning_model")["is_promoted"].item()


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
    dead = f"Date,Bushing,Tan Delta,Capacitance\n{days[-2]},DEAD,0.3,\n{days[-1]},DEAD,0.3,\n"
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


def accuracy_pct(predictions, *keys):
    return (
        (100 * predictions["call"].eq(predictions["level"]))
        .groupby([predictions[key] for key in keys])
        .mean()
        .to_dict()
    )


def test_tables_1_to_5_describe_the_samples_and_the_method(demo):
    indicators = demo.table("bushing.table_01_indicators").set_index("indicator")
    assert indicators.loc[indicators["published_is_input"], "is_input"].tolist() == [True] * 8
    assert indicators["screen"].eq("redundant").equals(indicators["correlation"] >= 0.85)
    levels = demo.table("bushing.table_02_levels")
    assert levels[["index_from", "tan_delta_pct"]][1:].values.tolist() == [[0.25, 0.5], [0.5, 0.7], [0.75, 1.0]]
    counts = (
        demo.table("bushing.samples").query("not is_holdout and campaign != 'bushing-monitors'")["level"].value_counts()
    )
    total = demo.table("bushing.table_03_samples_by_defect").set_index(["use", "defect"]).loc["series", "all"]
    assert total[["normal", "attention", "abnormal", "severe"]].tolist() == counts.sort_index().tolist()
    weights = demo.table("bushing.table_04_indicator_weights")
    variation = weights["standard_deviation"] / weights["mean"]
    assert weights["weight"].tolist() == pytest.approx(variation / variation.sum(), rel=1e-5)
    assert demo.table("bushing.table_05_physics_strengths")["strength"].tolist() == [0.1, 0.3, 0.5, 0.7]


@pytest.mark.parametrize(
    ("table", "keys", "sources", "by"),
    [
        ("table_06_methods", ["test_set", "method"], ["predictions", "baselines"], ["part", "method"]),
        (
            "table_08_ablation",
            ["test_set", "configuration"],
            ["predictions", "ablations", "baselines"],
            ["part", "method"],
        ),
        ("table_11_by_defect", ["test_set", "defect"], ["predictions"], ["part", "defect"]),
    ],
)
def test_each_accuracy_in_a_table_is_that_of_the_stored_predictions(demo, table, keys, sources, by):
    expected = accuracy_pct(pd.concat([demo.table(f"bushing.{name}") for name in sources], ignore_index=True), *by)
    shown = demo.table(f"bushing.{table}").set_index(keys)["accuracy_pct"].to_dict()
    assert shown == pytest.approx({key: expected[key] for key in shown})


def test_tables_7_9_and_10_follow_from_the_stored_predictions(demo):
    folds = list(accuracy_pct(demo.table("bushing.folds"), "method").values())
    shown = demo.table("bushing.table_07_cross_validation")["accuracy_pct"]
    assert shown.tolist() == pytest.approx([*folds, np.mean(folds), np.std(folds, ddof=1)])
    later = demo.table("bushing.predictions").query("part == 'later time'")
    recall = demo.table("bushing.table_09_by_level")["recall_pct"][:4]
    assert recall.tolist() == pytest.approx(list(accuracy_pct(later, "level").values()))
    residuals = demo.table("bushing.table_10_residuals")["pgae_pct"][:4]
    assert residuals.tolist() == pytest.approx(100 * later.groupby("level")["residual"].mean(), rel=1e-4)


def test_in_table_12_more_noise_changes_more_levels(demo):
    noise = demo.table("bushing.table_12_stability").set_index("scenario").loc[["noise 5%", "noise 10%", "noise 20%"]]
    assert 0 < noise["flips_pct"].iloc[0] < noise["flips_pct"].iloc[1] < noise["flips_pct"].iloc[2]
    assert noise["mean_index_change"].tolist() == pytest.approx(
        noise["mean_index_change"].iloc[0] * np.array([1, 2, 4]), rel=0.2
    )


def test_the_study_page_holds_the_papers_values_as_printed(demo):
    study_pages.assert_page_is_true(demo.home, "bushing")
