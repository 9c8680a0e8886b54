import io

import numpy as np
import pandas as pd
import pytest

from models.insulator import simulator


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


def test_the_served_model_classes_each_sound_spectrum(demo):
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
