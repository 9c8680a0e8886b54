import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from data_contracts.errors import InputError
from models.ml.artifact import Candidate, ModelArtifact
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
