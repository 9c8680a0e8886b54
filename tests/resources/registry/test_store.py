import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from data_contracts.errors import InputError
from models.ml.artifact import Candidate, ModelArtifact
from resources.registry import upkeep
from resources.registry.store import Registry

ROWS = pd.DataFrame({"equipment_id": ["a"], "time": pd.NaT, "loss": 1.0, "baseline_loss": 2.0})


def add(registry, model):
    facts = {"family": "f", "campaigns": [], "data_origin": "measured", "profile": "smoke", "code_version": ""}
    candidate = Candidate(model, "recipe", "loss", "baseline", ROWS, ROWS)
    return registry.add(candidate, trained_at=pd.Timestamp.now("UTC"), seed=0, **facts).version


def test_trainings_that_end_together_get_a_version_each(tmp_path):
    with ThreadPoolExecutor(8) as threads:
        versions = list(threads.map(lambda n: add(Registry(tmp_path), ModelArtifact({"n": n})), range(8)))
    assert [Registry(tmp_path).load(version).settings["n"] for version in versions] == list(range(8))


def test_arrays_and_estimators_come_back_the_same(tmp_path):
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.svm import SVC

    x = np.random.default_rng(0).normal(size=(30, 2))
    fitted = {"forest": RandomForestClassifier(3).fit(x, x[:, 0] > 0), "svm": SVC().fit(x, x[:, 1] > 0)}
    loaded = Registry(tmp_path).load(add(Registry(tmp_path), ModelArtifact({}, {"x": x.T}, fitted)))
    np.testing.assert_array_equal(loaded.arrays["x"], x.T)
    for name, estimator in fitted.items():
        np.testing.assert_array_equal(loaded.estimators[name].predict(x), estimator.predict(x))


def test_what_could_not_be_loaded_safely_is_never_stored(tmp_path):
    with pytest.raises(TypeError, match="Untrusted"):
        add(Registry(tmp_path), ModelArtifact({}, estimators={"code": json.dumps}))
    assert Registry(tmp_path).versions() == []


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "service.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="later gridhealth"):
        Registry(tmp_path).served()


@pytest.fixture
def registry(tmp_path):
    """Version 1 was rolled back, 2 serves, 3 was passed over and 4 waits."""
    registry = Registry(tmp_path / "f")
    for _ in range(4):
        add(registry, ModelArtifact({}, {"weights": np.ones(3)}))
    with registry.update_deployment() as state:
        state.promoted = [1]
    with registry.update_deployment() as state:
        state.promoted, state.reasons = [2], dict.fromkeys([1, 2, 3], "why")
    return registry


def test_only_old_weights_that_never_served_are_pruned_and_every_card_stays(registry):
    upkeep.prune(registry, pd.Timestamp.now("UTC") - pd.Timedelta(days=1))
    assert all(map(registry.has_weights, registry.versions()))
    upkeep.prune(registry, pd.Timestamp.now("UTC"))
    assert list(map(registry.has_weights, registry.versions())) == [True, True, False, True]
    assert registry.card(3).version == 3


def test_a_version_that_release_0_1_0_rolled_back_keeps_its_weights(registry):
    state = {"line": [2], "reasons": {1: "Version 1 was rolled back on 2026-01-01.", 3: "It lost."}, "format": 1}
    registry.state_file.write_text(json.dumps(state))
    upkeep.prune(registry, pd.Timestamp.now("UTC"))
    assert list(map(registry.has_weights, [1, 3])) == [True, False]


@pytest.mark.parametrize("content", [b"", b"{}", b'{"line": [', b"\xff\x00", b"[]"])
def test_a_damaged_state_is_named_set_aside_and_restored(registry, content):
    registry.state_file.write_bytes(content)
    with pytest.raises(InputError, match=r"service\.json is damaged"):
        registry.served()
    (message,) = upkeep.repair(registry)
    assert str(registry.state_file) in message
    assert (registry.served(), upkeep.repair(registry)) == (2, [])
    assert [path.read_bytes() for path in registry.root.glob("*.damaged-*")] == [content]


def test_without_its_copy_a_damaged_state_starts_anew_and_no_weights_are_pruned(registry):
    registry.state_copy.unlink()
    registry.state_file.write_text("")
    assert "starts anew" in upkeep.repair(registry)[0]
    upkeep.prune(registry, pd.Timestamp.now("UTC"))
    assert registry.served() is None
    assert all(map(registry.has_weights, [1, 2, 3, 4]))


@pytest.mark.parametrize("name", ["card.json", "holdout.parquet"])
def test_a_damaged_version_is_set_aside_and_serves_again_once_restored(registry, tmp_path, name):
    backup = shutil.copytree(registry.root / "v0002", tmp_path / "backup")
    (registry.root / "v0002" / name).write_text("")
    assert name in upkeep.repair(registry)[0]
    with registry.update_deployment() as state:
        assert state.promoted == []
    backup.rename(registry.root / "v0002")
    assert registry.served() == 2


def test_restored_weights_are_no_longer_broken(registry):
    weights = registry.root / "v0002" / "arrays.safetensors"
    backup = weights.read_bytes()
    weights.write_bytes(backup[:9])
    with registry.update_deployment() as state:
        state.broken[2] = "It cannot be loaded."
    assert list(registry.deployment().broken) == [2]
    weights.write_bytes(backup)
    assert registry.deployment().broken == {}
