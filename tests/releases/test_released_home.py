"""A home that release 0.1.0 wrote (format 1 of the lake and the registry) opens whole.

The archive holds simulated campaigns, the lake and the registry after two nights. The first trained a model for
each family. Before the second, the campaigns that they learned from were cut to a few rows, to keep it small.
Never make it again with later code: what it stores is the expected value of every test here.
"""

import io
import tarfile
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

NEXT_NIGHT = "--no-train", "--as-of", "2026-12-03T00:00Z"
MODEL_OUTPUTS = {
    "arrester/assessments": ["section_model", "model_confidence"],
    "bushing/assessments": ["model_status", "risk_index"],
    "insulator/assessments": ["ageing_class", "confidence"],
    "top_oil/forecasts": ["forecast_c", "lower_c", "upper_c"],
    "transformer/assessments": ["fault_model", "fault_probability", "fault_network", "severity", "location"],
}


def unpack(folder):
    with tarfile.open(Path(__file__).with_name("home-0.1.0.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


def read(home, key):
    return pd.concat(map(pd.read_parquet, sorted((home / "lake" / key).glob("*.parquet"))), ignore_index=True)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return unpack(tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def upgraded(module_user):
    unpack(module_user.home)
    module_user.run(*NEXT_NIGHT)
    return module_user


def test_every_stored_row_can_be_queried_before_any_run(user):
    tables = {f"{path.parent.name}.{path.name}": path for path in unpack(user.home).glob("lake/*/*")}
    stored = {name: sum(pq.read_metadata(part).num_rows for part in path.iterdir()) for name, path in tables.items()}
    counted = user.sql(" UNION ALL ".join(f"SELECT '{name}', count(*) FROM {name}" for name in tables))
    assert len(stored) > 60
    assert dict(counted.values) == stored


def test_the_registry_lists_a_served_model_of_each_family(user):
    unpack(user.home)
    models = pd.read_csv(io.StringIO(user.succeed("models", "list").out))
    assert models[["family", "version", "state"]].values.tolist() == [
        [key.partition("/")[0], 1, "served"] for key in MODEL_OUTPUTS
    ]


@pytest.mark.parametrize("key", MODEL_OUTPUTS)
def test_each_stored_model_still_predicts_what_it_did(released, upgraded, key):
    then, now = (read(home, key) for home in (released, upgraded.home))
    if key == "transformer/assessments":  # The release assessed only some of the readings that hold no gas.
        now = then[["equipment_id", "time"]].merge(now, how="left", validate="one_to_one")
    then, now = then[MODEL_OUTPUTS[key]], now[MODEL_OUTPUTS[key]]
    assert then.notna().any().all()
    pd.testing.assert_frame_equal(now, then, rtol=1e-3, atol=1e-4)


def test_the_history_is_kept_and_continued(released, upgraded):
    then, now = (read(home, "fleet/history") for home in (released, upgraded.home))
    pd.testing.assert_frame_equal(now.loc[then.index, then.columns], then)
    health = upgraded.table("fleet.health").set_index(["family", "equipment_id"])
    assert len(now) == len(then) + len(health)
    before = then.drop_duplicates(["family", "equipment_id"], keep="last").set_index(["family", "equipment_id"])
    listed, never_measured = health.loc[before.index], health.drop(before.index)
    assert len(listed) == 25
    assert set(listed["model_version"]) == {1}
    assert set(listed["status_since"].str[:10]) == {"2026-12-01"}
    assert set(never_measured["status"]) == {"unknown"}


def test_no_table_or_column_is_lost(released, upgraded):
    for folder in released.glob("lake/*/*"):
        key = folder.relative_to(released / "lake")
        assert set(read(released, key)) <= set(read(upgraded.home, key)), key
