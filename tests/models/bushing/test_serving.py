import json

import numpy as np
import pandas as pd
import pytest

from models.bushing import serving, simulator
from models.bushing.ml.pgae import Pgae
from models.errors import NotEnoughData
from models.ml.artifact import ModelArtifact
from models.profile import Profile


@pytest.fixture(scope="module")
def specimen():
    start, defect = pd.Timestamp("2026-03-01", tz="UTC"), simulator.DEFECTS["porcelain creepage"]
    return simulator.specimen(start, 40, defect, np.random.default_rng(0), 60).assign(equipment_id="S1")


@pytest.fixture(scope="module")
def samples(bench, specimen):
    return bench.samples(specimen)


@pytest.fixture(scope="module")
def candidate(samples):
    return serving.train_candidate(samples, Profile.SMOKE, 0)


def test_it_beats_the_rule_on_rows_that_it_never_saw(candidate):
    assert candidate.holdout["loss"].mean() < candidate.holdout["baseline_loss"].mean()
    assert candidate.holdout["time"].min() > candidate.learned["time"].max()
    assert candidate.scores["accuracy on later time"] > 0.75


def test_the_stored_model_is_the_one_that_was_scored(candidate, samples):
    stored = ModelArtifact(json.loads(json.dumps(candidate.model.settings)), candidate.model.arrays)
    rows = candidate.holdout[::7]
    assert serving.losses(stored, rows, samples) == pytest.approx(rows["loss"], abs=1e-4)


def test_an_answer_needs_only_the_rows_before_it(candidate, samples):
    model = Pgae.from_artifact(candidate.model)
    together = model.predict(samples, np.arange(len(samples)))
    for row in (0, 7, 61, 1234):
        alone = model.predict(samples[: row + 1], np.array([row]))
        assert np.append(*alone) == pytest.approx(np.append(together[0][row], together[1][row]), abs=1e-4)


def test_the_model_raises_and_never_lowers(bench, candidate, specimen):
    assessed = bench.assess(specimen, model=candidate.model)
    order = ["normal", "unknown", "attention", "abnormal", "severe"]
    gain = assessed["status"].map(order.index) - assessed["rule_status"].map(order.index)
    assert gain.min() == 0 < gain.max()
    assert assessed["reason"][gain > 0].str.startswith("The model puts the level at").all()
    assert assessed["is_warning"].any()


@pytest.mark.parametrize("lacking", [[], ["thd_pct", "moisture_ppm", "tap_current_ma"]])
def test_a_calm_bushing_gets_no_warning_and_one_spike_does_not_change_that(bench, candidate, lacking):
    unit = bench.healthy().drop(columns=lacking)
    unit.loc[400, "pd_pc"] = 9000
    assessed = bench.assess(unit, model=candidate.model)
    assert (assessed["status"] == assessed["rule_status"]).all()
    assert assessed["risk_index"].max() < 0.25
    assert not assessed["is_warning"].any()


def test_a_model_that_learned_the_rules_labels_raises_nothing(bench, specimen):
    unlabelled = specimen.drop(columns="label")
    trained = serving.train_candidate(bench.samples(unlabelled), Profile.SMOKE, 0)
    assert "agreement with the rule" in trained.recipe
    assessed = bench.assess(unlabelled, model=trained.model)
    assert (assessed["status"] == assessed["rule_status"]).all()


def test_what_cannot_be_learned_from_is_reported(bench, samples):
    shuffled = np.random.default_rng(0).permutation(samples["level"])
    for rows, cause in [
        (samples.assign(level=shuffled), "No indicator rises with the labels"),
        (samples.assign(level=3 - samples["level"]), "No indicator rises with the labels"),
        (bench.samples(bench.healthy(2000)), "nearly all at one level"),
        (samples[:300], "live readings"),
        (samples[:0], "live readings"),
        (samples.assign(is_holdout=True), "holdout"),
    ]:
        with pytest.raises(NotEnoughData, match=cause):
            serving.train_candidate(rows, Profile.SMOKE, 0)


def test_hourly_readings_get_a_level_but_no_warning(bench, candidate, specimen):
    hourly = specimen[:300].assign(time=pd.date_range("2026", periods=300, freq="h", tz="UTC"))
    assessed = bench.assess(hourly, model=candidate.model)
    assert assessed["risk_index"].notna().all()
    assert assessed["warning_probability"].isna().all()
    assert not assessed["is_warning"].any()


def test_no_warning_of_a_level_that_the_rule_has_already_found(bench, candidate, specimen):
    assessed = bench.assess(specimen, model=candidate.model, equipment={"S1": {"tan_delta_pct": 0.13}})
    assert not assessed.query("model_status == 'normal' and rule_status == 'abnormal'")["is_warning"].max()
