import numpy as np
import pandas as pd
import pytest

from models.evaluation.predictions import ClassPredictions, Forecasts, in_percent

TRUTH = [0, 0, 1, 1, 2, 2]
UNITS = list("aabbcc")


def predictions(protocols, units=UNITS, **options):
    tables = [pd.DataFrame({"y": TRUTH, "guess": guess, "unit": units, "protocol": name}) for name, guess in protocols]
    return ClassPredictions.from_table(pd.concat(tables).assign(model="m"), "y", "guess", "unit", **options)


def test_scores_and_confusion_of_six_cases():
    table = predictions([("ours", [0, 1, 1, 1, 0, 2])])
    assert table.confusion(["low", "mid", "high"]).to_numpy().tolist() == [[1, 1, 0], [0, 2, 0], [1, 0, 1]]
    assert table.class_scores()["precision"].tolist() == pytest.approx([1 / 2, 2 / 3, 1])
    scores = table.scores()
    assert (scores["accuracy"], scores["f1"]) == pytest.approx((4 / 6, (1 / 2 + 4 / 5 + 2 / 3) / 3))
    assert (scores["accuracy_low"], scores["accuracy_high"]) == (0.5, 1)
    assert list(in_percent(scores, "accuracy")) == ["accuracy_pct", "accuracy_pct_low", "accuracy_pct_high"]


def test_wilsons_interval_counts_groups_and_stays_open_at_full_marks():
    assert predictions([("ours", TRUTH)], uses_wilson=True).mean_score() == pytest.approx((1, 0.4385, 1), abs=1e-4)


def test_the_leak_table_pairs_the_protocols_case_by_case():
    table = predictions([("ours", [0, 1, 1, 0, 2, 0]), ("paper", TRUTH)]).leak_table("ours", "model")
    assert table[["protocol", "cases", "accuracy", "gain", "gain_low", "gain_high"]].values.tolist() == [
        ["ours", 6, 0.5, 0, 0, 0],
        ["paper", 6, 1, 0.5, 0.5, 0.5],
    ]


def test_a_lead_on_other_cases_has_no_interval():
    lead = predictions([("paper", TRUTH)], units=list("uuvvww")).lead_over(predictions([("ours", [0] * 6)]))
    assert lead == pytest.approx((2 / 3, np.nan, np.nan), nan_ok=True)


def test_cases_are_paired_by_name_whatever_their_order():
    table = predictions([("ours", [0, 0, 0, 0, 0, 2])], units=list("abcdef"), case_columns=("unit",))
    reversed_part = ClassPredictions(table.rows[:0:-1], table.case_columns)
    assert table.lead_over(reversed_part) == (0, 0, 0)


def test_forecast_scores():
    errors = np.array([[1.0, -3.0], [1.0, 5.0]])
    scores = Forecasts.from_errors(pd.DataFrame(index=range(2)), errors, np.arange(2)).scores()
    expected = {"rmse": 3, "rmse_low": 5**0.5, "rmse_high": 13**0.5, "mse": 9, "mae": 2.5, "first_rmse": 1}
    assert scores == pytest.approx(expected)
