import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from models.evaluation import metrics


def test_wilson_interval_of_the_bushing_paper():
    assert metrics.wilson_interval(0.938, 298)[1:] == pytest.approx((0.905, 0.960), abs=1e-3)


def test_regression_scores():
    scores = metrics.regression_scores([1, 2, 3], [1, 2, 5])
    assert scores == pytest.approx({"mse": 4 / 3, "rmse": 1.1547, "mae": 2 / 3, "smape": 1 / 6, "r2": -1}, abs=1e-4)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2, max_size=40))
def test_macro_f1_is_scikit_learns(pairs):
    truth, predicted = np.array(pairs).T
    expected = f1_score(truth, predicted, labels=np.unique(truth), average="macro")
    assert metrics.classification_scores(truth, predicted, truth)["f1"] == pytest.approx(expected)


def test_copies_within_a_group_do_not_narrow_the_interval():
    values = np.random.default_rng(0).normal(size=20)
    copied = metrics.mean_interval(values.repeat(50), np.arange(20).repeat(50))
    assert copied == pytest.approx(metrics.mean_interval(values, np.arange(20)))
