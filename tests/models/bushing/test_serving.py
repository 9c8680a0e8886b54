import json

import numpy as np
import pandas as pd
import pytest

from models.bushing import assess, serving, simulator
from models.bushing.features.look_back import ROWS_BEFORE_MIDNIGHT
from models.bushing.ml import warning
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
    assert serving.level_losses(stored, rows, samples) == pytest.approx(rows["loss"], abs=1e-4)


def test_the_warning_is_a_candidate_of_its_own_against_always_warning_and_a_budget(candidate, samples):
    offered, predictions = candidate.others["warning"], candidate.tables["predictions"]
    scores = warning.scores(predictions.assign(is_warning=predictions["is_budgeted_warning"]))
    assert 1 - offered.holdout["loss"].mean() == pytest.approx(scores["f1"])
    assert 1 - offered.holdout["baseline_loss"].mean() == pytest.approx(warning.f1(predictions.assign(is_warning=True)))
    assert serving.warning_losses(offered.model, offered.holdout, samples) == pytest.approx(offered.holdout["loss"])
    for is_warning, is_over in ((predictions["is_precursor"], False), (~predictions["is_precursor"], True)):
        tested = predictions.assign(campaign="c")
        assert bool(serving._warning_candidate(candidate, tested, is_warning.to_numpy()).objection) == is_over


def test_each_output_is_given_only_by_the_model_that_earned_it(bench, candidate, specimen):
    store = bench.store(specimen[:200])
    for models, given in (((candidate.model, None), "risk_index"), ((None, candidate.model), "warning_probability")):
        counts = assess.score(store, *models)[["risk_index", "warning_probability"]].count()
        assert counts.index[counts > 0].tolist() == [given]


def test_a_day_is_scored_alike_from_the_last_rows_of_the_day_before(bench, candidate, specimen):
    store = bench.store(specimen.drop(index=[7, 8])[:1500])
    midnight = (store["time"] < store["time"].max().floor("D")).sum()
    whole, cut = (
        assess.score(rows, candidate.model, None) for rows in (store, store[midnight - ROWS_BEFORE_MIDNIGHT :])
    )
    assert cut["risk_index"][ROWS_BEFORE_MIDNIGHT:].tolist() == pytest.approx(whole["risk_index"][midnight:], abs=1e-4)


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
