import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from models.errors import NotEnoughData
from models.profile import Profile
from models.transformer import faults, serving
from models.transformer.assess import Context
from models.transformer.faults import STATES
from models.transformer.features import windows
from models.transformer.gases import KEY_GASES
from models.transformer.ml import labels
from models.transformer.ml.dga_forest import Calibration
from models.transformer.study import dga_holdout

TYPICAL = {
    "N": (10, 5, 4, 3, 0.1),
    "PD": (900, 60, 15, 2, 0.1),
    "D1": (200, 35, 6, 15, 120),
    "D2": (500, 200, 25, 320, 380),
    "T1": (40, 200, 150, 20, 0.1),
    "T2": (50, 300, 110, 170, 1),
    "T3": (150, 400, 90, 900, 15),
}


@pytest.fixture
def collection(samples):
    def make(states, each, seed):
        labels = np.repeat(states, each)
        ppm = np.array([TYPICAL[label] for label in labels])
        ppm = ppm * np.random.default_rng(seed).lognormal(0, 0.15, ppm.shape)
        names = [f"{seed}-{number:03}" for number in range(len(labels))]
        return samples(None, equipment_id=names, label=labels, **dict(zip(KEY_GASES, ppm.T, strict=True)))

    return make


def trained(readings):
    return serving.diagnosis.train_candidate(
        readings, windows.build(windows.clean(readings)), Context(), dict, Profile.SMOKE, 0
    )


def named(candidate, readings):
    served = serving.diagnosis.Served(readings, windows.build(windows.clean(readings)), candidate.model)
    return serving.diagnosis.evaluate_with_models(served, Context()).assessments["fault"]


def test_a_third_of_the_labels_wrong_does_little_harm(collection):
    noisy, unseen = collection(STATES, 30, 0), collection(STATES, 20, 1)
    noisy.loc[::3, "label"] = np.random.default_rng(0).choice(STATES, 70)
    assert (named(trained(noisy), unseen) == unseen["label"]).mean() > 0.95


def test_labels_teach_what_the_rules_do_not_know(collection):
    own, unseen = collection(["T2", "T3"], 20, 0), collection(["T2"], 10, 1)
    own["label"] = own["label"].replace("T2", "T1")
    own = pd.concat([own, collection(["T2"], 5, 2).assign(c2h4_ppm=270)], ignore_index=True)
    assert (named(trained(own), unseen) == "T1").mean() >= 0.8


def test_a_fault_that_no_label_showed_is_left_to_the_rules(collection):
    unseen = collection(["PD", "D2"], 5, 1)
    assert named(trained(collection(["T1", "T3"], 20, 0)), unseen).tolist() == unseen["label"].tolist()


@pytest.mark.parametrize(("states", "each"), [(["T1", "T3"], 5), (["T3"], 40)])
def test_too_few_labels_or_one_state_train_nothing(collection, states, each):
    with pytest.raises(NotEnoughData, match="30 labelled five-gas samples of two states"):
        trained(collection(states, each, 0))


def test_t1_t2_allows_either_and_trains_as_the_gases_say():
    either = np.array(["T1/T2"] * 3)
    assert faults.is_right(["T1", "T2", "T3"], either).tolist() == [True, True, False]
    ppm = np.array([TYPICAL[state] for state in ("T1", "T2", "T3")])
    assert list(faults.to_names(labels.states_of(either, ppm))) == ["T1", "T2", "T2"]


def test_rounded_and_exchanged_copies_stay_together(samples):
    ppm = np.array([[100, 52.4, 20, 7, 0], [100, 52, 20, 7, 0], [100, 52.4, 7, 20, 0], [100, 80, 20, 7, 0]])
    groups = labels.groups_of(samples(None, equipment_id=list("abcd")), ppm)
    assert pd.factorize(groups)[0].tolist() == [0, 0, 0, 1]


def test_calibration_finds_how_overconfident_the_scores_are():
    random = np.random.default_rng(0)
    scores = random.normal(0, 2, (3000, len(STATES)))
    labels = np.array(STATES)[(scores + random.gumbel(size=scores.shape)).argmax(axis=1)]
    assert Calibration.fit(3 * scores, labels)(3 * scores) == pytest.approx(softmax(scores, axis=1), abs=0.05)


def test_a_collection_left_out_takes_its_copies_with_it(collection):
    first, second = collection(STATES, 6, 0), collection(STATES, 6, 1)
    # Only a copy could teach the forest these labels.
    first["label"] = np.random.default_rng(0).permutation(first["label"])
    copies = first.assign(equipment_id="copy " + first["equipment_id"])
    rows = pd.concat([first.assign(collection="a"), pd.concat([second, copies]).assign(collection="b")])
    table = dga_holdout.scores(
        dga_holdout.predict_held_out(serving.labelled.LabelledSamples(rows, Context()), Profile.SMOKE, 0)
    )
    assert table.set_index(["protocol", "method"])["accuracy_pct"]["a left out", "random forest"] < 40
