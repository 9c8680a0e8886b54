import numpy as np
import pytest

from models.evaluation import metrics
from models.evaluation.bootstrap import mean_interval


def test_wilson_interval_of_the_bushing_paper():
    assert metrics.wilson_interval(0.938, 298)[1:] == pytest.approx((0.905, 0.960), abs=1e-3)


def test_regression_scores():
    scores = metrics.regression_scores([1, 2, 3], [1, 2, 5])
    assert scores == pytest.approx({"mse": 4 / 3, "rmse": 1.1547, "mae": 2 / 3, "smape": 1 / 6, "r2": -1}, abs=1e-4)


def test_wilson_interval_of_a_share_that_is_no_whole_number_of_cases():
    assert metrics.wilson_interval(0.85, 10)[1:] == pytest.approx((0.54115, 0.96457), abs=1e-5)
    assert metrics.wilson_interval(1.0, 10)[1:] == pytest.approx((0.72247, 1), abs=1e-5)


def test_macro_scores_count_only_classes_that_truly_occur():
    scores = metrics.macro_scores([0, 0, 1, 1], [0, 2, 0, 0])
    assert scores == pytest.approx({"precision": (1 / 3 + 0) / 2, "recall": (1 / 2 + 0) / 2, "f1": (2 / 5 + 0) / 2})


def test_copies_within_a_group_do_not_narrow_the_interval():
    values = np.random.default_rng(0).normal(size=20)
    copied = mean_interval(values.repeat(50), np.arange(20).repeat(50))
    assert copied == pytest.approx(mean_interval(values, np.arange(20)))
