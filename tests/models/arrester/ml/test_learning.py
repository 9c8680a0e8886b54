import numpy as np
import pandas as pd
import pytest

from data_contracts.ingest import intake
from models.arrester import serving
from models.arrester.budgets import Budget
from models.arrester.features import indicators, windows
from models.arrester.ml import dataset, search
from models.arrester.ml.classifier import Classifier, Hyperparameters, TrainingSet
from models.arrester.simulation import simulator
from models.arrester.study import experiments
from models.errors import NotEnoughData
from models.evaluation.metrics import wilson_interval

RECIPE = Hyperparameters(learning_rate=3e-3, epochs=20)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """The windows of 120 simulated arresters, by way of their files."""
    folder = tmp_path_factory.mktemp("laboratory")
    laboratory = simulator.laboratory(pd.Timestamp("2026-03-01", tz="UTC"), np.random.default_rng(7), 20)
    for name, content in laboratory.files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.to_csv(index=False).encode())
    readings = intake.read_and_admit(intake.campaign_from_keys("lab", folder, {"family": "arrester"})).readings
    return windows.build(readings, indicators.from_readings(readings))


@pytest.fixture(scope="module")
def parts(store):
    return dataset.split_by_arrester(dataset.select_labelled(store)[0], 0)


@pytest.fixture(scope="module")
def fusion(parts):
    return TrainingSet(parts, list(windows.SHAPES), 1).fit(RECIPE, 0)[0]


def recall(classifier, rows):
    predictions = classifier.predict(rows)
    return (predictions["predicted"] == predictions["label"]).groupby(predictions["label"]).mean()


def test_no_arrester_is_in_two_parts_unless_windows_are_split(store, parts):
    assert [part["equipment_id"].nunique() for part in parts] == [60, 24, 36]
    assert pd.concat(parts)["equipment_id"].nunique() == 120
    leaky = dataset.split_by_window(dataset.select_labelled(store)[0], 0)
    assert leaky.test["equipment_id"].isin(leaky.train["equipment_id"]).mean() > 0.3


def test_fusion_is_past_what_discharges_could_reach(parts, fusion):
    assert wilson_interval(recall(fusion, parts.test).mean(), 36).low > 0.5


def test_voltage_alone_stays_near_chance(parts):
    accuracy = recall(TrainingSet(parts, ["voltage"], 1).fit(RECIPE, 0)[0], parts.test).mean()
    assert wilson_interval(accuracy, 36).low < 1 / 6


def test_discharges_alone_find_the_ends_and_stay_under_their_ceiling(parts):
    found = recall(TrainingSet(parts, ["uhf"], 1).fit(RECIPE, 0)[0], parts.test)
    assert found[[1, 5]].mean() > 0.3
    assert wilson_interval(found[[0, 2, 3, 4]].mean(), 24).low < 1 / 4
    assert found.mean() <= 0.5


def test_a_stored_model_speaks_only_of_acquisitions_like_its_own(store, fusion):
    stored = fusion.to_artifact(kind=vars(dataset.select_labelled(store)[1]))
    rows = store[store["equipment_id"] < "LAB-02"]
    assert Classifier.from_artifact(stored).predict(rows).equals(fusion.predict(rows))
    assert len(serving.predict(rows, stored)) == 6
    for other in (rows.assign(voltage=rows["voltage"] / 4), rows.assign(uhf=None), rows.assign(sections=3)):
        assert serving.predict(other, stored).empty


def test_a_search_returns_its_best_trial_and_never_a_worse_one_than_it_started_with(parts):
    lesson = TrainingSet(parts, ["uhf"], 0.08)
    first = search.first_trial(lesson, Hyperparameters(), 0)
    found = search.run(lesson, first, "sparrow", Budget(2, 2, 0.08, seeds=1, noise_repeats=1), 0)
    assert found.trials["trial"].tolist() == list(range(7))
    assert search.fitness(found.classifier.network, lesson) == found.trials["loss"].min()
    assert found.classifier.hyperparameters == Hyperparameters.from_mapping(
        found.trials.loc[found.trials["loss"].idxmin()]
    )


def test_noise_has_the_stated_ratio_and_spares_the_temperatures(store):
    noisy = experiments.add_noise(store[:9], np.random.default_rng(0), 20)
    clean, disturbed = (np.stack(rows["current"].to_list()) for rows in (store[:9], noisy))
    assert (disturbed - clean).std() / clean.std() == pytest.approx(0.1, rel=0.05)
    assert noisy["temperature"].equals(store["temperature"][:9])


def test_one_specimen_in_each_state_cannot_be_split(store):
    with pytest.raises(NotEnoughData, match="the most in any state is 1"):
        dataset.select_labelled(store[store["equipment_id"] < "LAB-02"])
