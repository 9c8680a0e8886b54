import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from models.errors import NotEnoughData
from models.insulator import paper_values, serving, simulator
from models.insulator.budgets import BUDGETS
from models.insulator.features.bands import AREAS
from models.insulator.limits import AgeingLimits
from models.insulator.ml import dataset, ensemble, fusion, learners
from models.insulator.ml.dataset import Specimens
from models.insulator.ml.tuning import Folds
from models.insulator.study import experiments, mutual_information, perturbations, shap
from models.profile import Profile
from resources.registry.store import Registry

SMOKE = BUDGETS[Profile.SMOKE]


def trained(windows):
    return serving.train_candidate(dataset.split(windows, seed=0), windows, AgeingLimits(), Profile.SMOKE, seed=0)


@pytest.fixture(scope="module")
def candidate(surveyed):
    """The ensemble: without unaged references no limits can compete."""
    return trained(surveyed.assign(is_reference=False))


def test_the_ensemble_learns_and_is_scored_on_unseen_insulators(candidate):
    assert candidate.scores["accuracy"] > 0.65
    assert not set(candidate.holdout["equipment_id"]) & set(candidate.learned["equipment_id"])


def test_the_stored_model_makes_the_same_predictions_and_keeps_to_its_setup(candidate, surveyed, tmp_path):
    registry = Registry(tmp_path)
    facts = {"family": "insulator", "campaigns": [], "data_origin": "simulated", "profile": "smoke", "seed": 0}
    model = registry.load(registry.add(candidate, trained_at=pd.Timestamp.now("UTC"), code_version="", **facts).version)
    assert serving.losses(model, candidate.holdout).tolist() == candidate.holdout["loss"].tolist()
    predictions = serving.predict(surveyed, model)
    assert serving.predict(surveyed[7:8], model)["confidence"].item() == pytest.approx(predictions["confidence"][7])
    assert serving.predict(surveyed.assign(setup="another"), model).empty


def test_the_pressure_on_the_crystal_changes_no_class(candidate, featured):
    spectrum = simulator.spectrum(simulator.Insulator("HTV-A"), np.random.default_rng(0))
    predictions = serving.predict(featured([spectrum, spectrum / 3]), candidate.model)
    assert predictions["ageing_class"].tolist() == ["light", "light"]


def test_two_classes_are_enough_and_a_few_insulators_are_not(surveyed):
    two = trained(surveyed[surveyed["label"] != "medium"])
    assert two.scores["accuracy"] > 0.9
    with pytest.raises(NotEnoughData, match="6 labelled insulators"):
        trained(surveyed[:30])


def test_on_shuffled_labels_our_protocol_scores_chance_and_the_papers_does_not(surveyed):
    pool = experiments.shuffle_labels(Specimens.from_windows(surveyed), seed=0)
    parameters = {
        **paper_values.PARAMETERS,
        **{name: paper_values.PARAMETERS[name] | {"n_estimators": 20} for name in ("RF", "GBDT")},
    }
    is_test = pool.insulator % 2 == 0
    fitted, _ = ensemble.fit(Folds(pool.take(~is_test), 3, 2, seed=0), parameters)
    theirs = experiments.split_by_spectrum(pool.augment(seed=0), SMOKE, seed=0)
    assert np.mean(fitted.predict(pool.areas[is_test]) == pool.label[is_test]) == pytest.approx(1 / 3, abs=0.15)
    assert np.mean(theirs["truth"] == theirs["called"]) > 0.8


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 2)), min_size=1, max_size=40), st.integers(0, 9))
def test_blends_stay_within_one_shed_and_one_class(rows, seed):
    shed, label = np.array(rows).T
    areas = np.column_stack([shed, label, np.arange(len(rows))]).astype(float)
    grown = Specimens(areas, label, shed, shed).augment(seed)
    assert np.array_equal(grown.areas[: len(rows)], areas)
    assert np.allclose(grown.areas[:, :2], np.column_stack([grown.shed, grown.label]))
    assert len(grown) == (round(len(rows) * 4847 / 740) if len(set(rows)) < len(rows) else len(rows))


def test_a_small_newer_campaign_is_the_separate_batch(surveyed):
    is_late = surveyed["equipment_id"] > "A-060"
    parts = dataset.split(surveyed.assign(campaign=np.where(is_late, "b", "a")), seed=0, keep_batch=True)
    assert (parts["part"] == "batch").sort_index().equals(is_late)
    assert parts.groupby("equipment_id")["part"].nunique().max() == 1


@pytest.mark.parametrize("known", [(0, 1, 2), (0, 2), (1,)])
@pytest.mark.parametrize("name", learners.NAMES)
def test_each_learner_puts_its_probability_on_the_right_class(name, known):
    label = np.repeat(known, 30)
    areas = label[:, None] + np.random.default_rng(0).normal(0, 0.05, (len(label), 2))
    shares = learners.fit(
        name, paper_values.PARAMETERS[name], Specimens(areas, label, label, label), 3, 0
    ).probabilities(areas)
    assert np.array_equal(shares.argmax(axis=1), label)
    assert shares.sum(axis=1) == pytest.approx(1)


def test_the_first_tier_finds_the_learner_that_knows():
    label = np.arange(90) % 3
    outputs = np.array([0.85 * np.eye(3)[label] + 0.05, np.random.default_rng(0).dirichlet([1] * 3, 90)])
    assert fusion.voting_weights(outputs, label) == pytest.approx([1, 0], abs=0.01)


def test_class_errors_follow_equation_7_and_never_vanish():
    label = np.array([0, 0, 1, 1, 2, 2])
    outputs = np.eye(3)[[[0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 1]]]
    errors = fusion.class_errors(outputs, label, np.array([0.75, 0.25]))
    assert errors == pytest.approx(np.array([0.01, 0.375, 0.875]) / 0.42)


@pytest.mark.parametrize(("gamma", "even"), [(0, 2.1972), (2, 0.9765)])
def test_the_losses_and_their_gradients(gamma, even):
    emphasis, label = np.array([2, 1, 0.5]), np.array([0, 1, 2, 1])
    assert fusion.focal_loss(np.zeros((1, 3)), label[:1], emphasis, gamma)[0] == pytest.approx(even, abs=1e-4)
    logits = np.random.default_rng(0).normal(size=(4, 3))
    expected = approx_fprime(
        logits.ravel(), lambda flat: fusion.focal_loss(flat.reshape(4, 3), label, emphasis, gamma)[0]
    )
    assert fusion.focal_loss(logits, label, emphasis, gamma)[1].ravel() == pytest.approx(expected, abs=1e-5)


def test_shapley_values_share_a_product_evenly_and_give_a_sum_its_terms():
    def predict(areas):
        return (areas[:, 0] * areas[:, 1] * areas[:, 2] + 4 * areas[:, 3])[:, None]

    values = shap.shapley_values(predict, np.array([[1.0, 2, 3, 5, 7]]), np.array([[0.0, 0, 0, 1, 0], [0, 0, 0, 3, 9]]))
    assert values.ravel() == pytest.approx([2, 2, 2, 12, 0])


def test_point_biserial_is_pearsons_and_undefined_without_a_mistake():
    values, is_right = np.random.default_rng(0).normal(size=(20, 1)), np.arange(20) < 14
    assert shap.point_biserial(values, is_right) == pytest.approx(np.corrcoef(values[:, 0], is_right)[0, 1])
    assert np.isnan(shap.point_biserial(values, np.ones(20, dtype=bool))).all()


def test_the_papers_sse_is_blind_to_a_reversed_relation():
    train = np.array([-0.2, -0.1, 0, 0.1, 0.2])
    assert shap.squared_errors(train, -train) == pytest.approx((0, 0.4))


def test_entropy_and_mutual_information_are_in_bits():
    rows = pd.DataFrame(dict.fromkeys(AREAS, np.arange(32) % 4)).assign(label=np.arange(32) % 2, part="train")
    assert mutual_information.band_information(rows).iloc[0, 1:].tolist() == pytest.approx([2, 1])


def test_an_anomaly_scales_just_so_many_bands():
    areas = perturbations.scale_bands(np.ones((50, 5)), np.random.default_rng(0), factor=0.5, count=2)
    assert set(areas.sum(axis=1)) == {4}
    assert areas.min(axis=0).max() == 0.5


def test_the_papers_own_sums():
    assert paper_values.SPECTRA.frame.sum().tolist() == [740, 4847]
    assert len(paper_values.ABLATIONS) == 13
    for accuracy, change in paper_values.ABLATIONS.values():
        assert accuracy - paper_values.ACCURACY_PCT == pytest.approx(change, abs=0.005)
    precision, recall, *_ = np.array(list(paper_values.CLASS_SCORES.values())).T
    assert (2 * precision * recall / (precision + recall)).round(2).tolist() == [0.94, 0.96, 0.95]
    assert np.average(recall, weights=paper_values.SPECTRA.frame["augmented"]) == pytest.approx(0.942, abs=5e-4)
