"""Our formulas, given the paper's inputs, against the paper's results."""

import numpy as np
import pandas as pd
import pytest

from models.bushing import paper_values, simulator
from models.bushing.indicators import LEVELS
from models.bushing.ml import labels, scoring, screening
from models.bushing.study import result_tables
from models.evaluation import metrics
from models.profile import Profile

# The paper's Fig. 6, rebuilt from its Table 9.
COUNTS = pd.DataFrame([[1207, 8, 0, 0], [32, 975, 35, 0], [0, 47, 643, 4], [0, 0, 8, 513]], LEVELS, LEVELS)
PREDICTIONS = pd.DataFrame(np.indices((4, 4)).reshape(2, -1).T.repeat(COUNTS.to_numpy().ravel(), axis=0))
PREDICTIONS = PREDICTIONS.set_axis(["level", "call"], axis=1).assign(block=0)


def test_table_3_adds_up_and_the_demo_has_its_sizes():
    table = paper_values.SAMPLES.frame.drop(columns="share_pct")
    assert (table["samples"] == 360 * table["hours"].fillna(65)).all()
    assert (table["samples"] == table.loc[:, "normal":].sum(axis=1)).all()
    assert table.drop("all").sum().tolist() == [23_400, 65, 9075, 6533, 4683, 3109]
    campaigns = simulator.fleet(pd.Timestamp("2026-03-01", tz="UTC"), 0, Profile.QUICK).campaigns[:4]
    assert {c.manifest["defect"]: len(c.files["monitor.csv"]) for c in campaigns} == table["samples"].drop(
        "all"
    ).to_dict()


def test_table_4_follows_from_its_spreads_and_means():
    spread, mean, variation, _ = (column for _, column in paper_values.WEIGHTING.frame.items())
    assert (spread / mean).tolist() == pytest.approx(variation.tolist(), abs=1e-3)
    assert screening.variation_weights(spread, mean).tolist() == pytest.approx(paper_values.WEIGHTS, abs=1e-4)


def test_the_printed_class_weights_are_those_of_eq_2_over_the_first():
    weights = labels.class_weights(np.repeat(range(4), paper_values.SAMPLES["all"][3:]))
    assert weights == pytest.approx([0.645, 0.895, 1.249, 1.882], abs=5e-4)
    assert weights / weights[0] == pytest.approx([1, 1.39, 1.94, 2.92], abs=5e-3)


def test_table_7s_summary_follows_from_its_folds():
    table = pd.DataFrame(paper_values.FOLDS.values())
    summary = table[:5].agg(["mean", "std"]).round({0: 2, 1: 2, 2: 2, 3: 4})
    assert summary.to_numpy() == pytest.approx(table[5:].to_numpy())


def test_table_9_follows_from_the_confusion_matrix():
    ours = (
        result_tables.level_scores(PREDICTIONS).set_index("level").round({"precision_pct": 2, "recall_pct": 2, "f1": 4})
    )
    expected = dict(paper_values.LEVELS) | {"weighted mean": (3472, 96.12, 96.14, 0.9613)}  # The paper prints 96.13.
    assert ours.to_numpy() == pytest.approx(np.array(list(expected.values())))


def test_table_6s_last_row_follows_from_it_too():
    truth, predicted = PREDICTIONS["level"], PREDICTIONS["call"]
    scores = scoring.read_predictions(PREDICTIONS).scores()
    ours = [round(100 * scores[name], 2) for name in ("accuracy", "precision", "recall")] + [round(scores["f1"], 4)]
    assert ours == list(paper_values.METHODS["PGAE-NN"][:4])
    assert np.mean(truth[truth != predicted] + predicted[truth != predicted] == 3) == pytest.approx(0.612, abs=5e-4)


def test_table_11_holds_the_same_errors():
    errors = [round(count * (1 - accuracy / 100)) for count, accuracy, *_ in paper_values.DEFECTS.values()]
    assert errors == [42, 46, 25, 21]
    assert 100 * (1 - sum(errors) / 3472) == pytest.approx(96.14, abs=0.01)


def test_the_gaps_that_the_paper_quotes():
    accuracy = {name: row[0] for name, row in paper_values.METHODS.items()}
    pairs = [("PGAE-NN", "PSO-SVM"), ("PGAE-NN", "fixed-weight stacking"), ("fixed-weight stacking", "LightGBM")]
    assert [accuracy[a] - accuracy[b] for a, b in pairs] == pytest.approx([7.99, 2.69, 1.58])
    assert sum(96.14 - row[0] for name, row in paper_values.ABLATIONS.items() if "without" in name) == pytest.approx(
        4.39
    )
    without, _, reduction = paper_values.RESIDUALS["severe"]
    assert reduction / without == pytest.approx(0.449, abs=5e-4)
    assert without / paper_values.RESIDUALS["normal"][0] - 1 == pytest.approx(1.61, abs=5e-3)


def test_the_warnings_interval_and_f1():
    assert metrics.wilson_interval(0.938, 298)[1:] == pytest.approx((0.905, 0.960), abs=1e-3)
    precision, recall, f1 = paper_values.WARNINGS["PGAE-NN"]
    assert 2 * precision * recall / (precision + recall) / 100 == pytest.approx(f1, abs=1e-4)
