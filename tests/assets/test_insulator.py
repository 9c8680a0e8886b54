import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_fscore_support

from models.insulator import simulator
from tests.support import study_pages


@pytest.fixture(scope="module")
def demo(module_user):
    module_user.succeed("demo", "--family", "insulator", "--profile", "smoke")
    return module_user


def test_the_line_is_ranked_and_the_archive_stays_out_of_the_fleet(demo):
    health = demo.sql("select * from fleet.health").set_index("equipment_id")
    assert len(health) == 10
    assert (health.index[0], health["status"].iloc[0]) == ("L7-T42-A", "severe")
    assert health.loc["L7-T61-B", "reason"].startswith("Poor contact")
    assert health.loc["L7-T61-B", "action"].startswith("Press the sample")
    assert (health["status"] == "normal").sum() >= 5


def test_the_served_model_classes_each_usable_spectrum(demo):
    rows = demo.sql("select quality, ageing_class from insulator.assessments")
    assert rows["ageing_class"].notna().equals(rows["quality"] == "ok")
    assert demo.sql("select * from insulator.rejected").empty


def test_every_table_and_figure_is_filled(demo):
    names = [path.name for path in (demo.home / "lake/insulator").iterdir()]
    assert sorted(name[:8] for name in names if name.startswith("table_")) == [f"table_0{n}" for n in range(1, 7)]
    for name in names:
        if name.startswith(("table_", "study_", "figure_")):
            assert set(pd.read_parquet(demo.home / "lake/insulator" / name)["data_origin"]) == {"simulated"}, name


def test_the_thirteen_ablations_stand_beside_the_papers(demo):
    table = demo.sql("select * from insulator.table_06_ablations where protocol = 'split by insulator'")
    assert len(table) == 14
    assert len(demo.sql("select * from insulator.table_06_ablations where change_pct is not null")) == 28
    assert table["change_pct"].to_numpy() == pytest.approx(table["accuracy_pct"] - table["accuracy_pct"][0])


def test_the_leak_is_shown(demo):
    accuracy = demo.sql("select * from insulator.study_leak where labels = 'shuffled'").set_index("protocol")[
        "accuracy"
    ]
    assert accuracy["split by insulator"] < 0.6 < 0.8 < accuracy["augment, then split"]


def test_a_folder_of_bare_spectra_needs_only_its_family(user):
    spectrum = simulator.spectrum(simulator.Insulator("LSR-C"), np.random.default_rng(0))
    text = pd.DataFrame({"x": simulator.WAVENUMBER_PER_CM, "y": spectrum}).to_csv(header=False, index=False)
    folder = user.campaign("lab", {"007.CSV": text}, family="insulator")
    checked = user.succeed("check", folder / "007.CSV", "--family", "insulator", "--rows")
    assert pd.read_csv(io.StringIO(checked.out), dtype=str)["equipment_id"].tolist() == ["007"]
    user.run("--family", "insulator", "--studies")
    (row,) = user.sql("select * from insulator.assessments").itertuples()
    assert (row.equipment_id, row.status, row.quality) == ("007", "unknown", "ok")
    assert user.sql("select status from fleet.health")["status"].tolist() == ["unknown"]


def test_tables_1_to_3_describe_the_spectra_and_the_tuned_learners(demo):
    counts = demo.table("insulator.specimens").query("part != 'batch'")["label"].value_counts()
    assert (
        demo.table("insulator.table_01_ageing_classes").set_index("ageing_class")["spectra"].to_dict()
        == counts.to_dict()
    )
    areas = demo.sql("select area_si_ch3 from insulator.windows where quality = 'ok' and label = 'severe'")
    methyl = demo.table("insulator.table_02_bands").set_index("band").loc["Si-CH3"]
    assert methyl["light_area"] > methyl["medium_area"] > methyl["severe_area"]
    assert methyl["severe_area"] == pytest.approx(areas["area_si_ch3"].median())
    tuned = json.loads(demo.table("insulator.chosen").set_index("learner")["parameters"]["SVM"])
    shown = demo.table("insulator.table_03_hyperparameters").set_index(["learner", "hyperparameter"])["value"]
    assert float(shown["SVM", "C"]) == pytest.approx(tuned["C"], rel=1e-3)


def test_tables_4_to_6_follow_from_the_stored_predictions(demo):
    tested = demo.table("insulator.calls").query("part == 'test'")
    ensemble = tested[tested["model"] == "ensemble"]
    expected = precision_recall_fscore_support(ensemble["truth"], ensemble["called"], zero_division=np.nan)
    shown = demo.table("insulator.table_04_class_performance").query("protocol == 'split by insulator'")
    assert (
        pytest.approx(np.array(expected), nan_ok=True) == shown[["precision", "recall", "f1", "support"]].to_numpy().T
    )

    correlations = demo.table("insulator.correlations")
    squares = ((correlations["test"] - correlations["train"]) ** 2).groupby(correlations["model"]).sum(skipna=False)
    agreement = demo.table("insulator.table_05_shap_agreement").set_index("model")["sse_about_diagonal"]
    assert agreement.to_dict() == pytest.approx(squares.to_dict(), nan_ok=True)

    accuracy = 100 * tested["truth"].eq(tested["called"]).groupby(tested["model"]).mean()
    ablations = demo.table("insulator.table_06_ablations").query("protocol == 'split by insulator'")
    models = ["ensemble", *("without " + ablations["removed"][1:])]
    assert ablations["accuracy_pct"].tolist() == pytest.approx(accuracy[models].tolist())


def test_the_study_page_holds_the_papers_values_as_printed(demo):
    study_pages.assert_page_is_true(demo.home, "insulator")
