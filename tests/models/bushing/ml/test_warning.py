import numpy as np
import pandas as pd
import pytest

from models.bushing.ml import labels, scoring, warning

SECONDS = 10.0 * np.arange(1000)


def test_the_ninety_samples_before_a_rise_are_precursors_and_none_before_a_fall():
    lead_s = labels.lead_to_transition_s(np.repeat([0, 1, 0], [300, 300, 400]), SECONDS)
    assert np.flatnonzero(~np.isnan(lead_s)).tolist() == list(range(210, 300))
    assert lead_s[[210, 299]].tolist() == [900, 10]


def test_a_flickering_level_is_one_transition():
    level = np.concatenate([np.zeros(300), np.arange(700) % 2 == 0]).astype(int)
    assert np.isfinite(labels.lead_to_transition_s(level, SECONDS)).sum() == 90


def test_a_bushing_without_labels_takes_the_rules_and_says_so(bench):
    labelled, plain = bench.healthy(), bench.healthy(name="B2")
    labelled["label"] = pd.Series({0: "normal", 500: "abnormal"})
    plain.loc[400:, "pd_pc"] *= 20
    samples = bench.samples(labelled, plain)
    assert samples.groupby(["equipment_id", "is_given", "level"]).size().to_dict() == {
        ("B1", True, 0): 500,
        ("B1", True, 2): 220,
        ("B2", False, 0): 401,
        ("B2", False, 1): 319,
    }
    assert "only measures agreement with the rule" in labels.describe_source(samples["is_given"])


def test_scores_by_sample_and_by_event():
    lead_s = labels.lead_to_transition_s(np.repeat([0, 1, 2], [300, 400, 300]), SECONDS)
    rows = pd.DataFrame({"time": pd.to_datetime(SECONDS, unit="s", utc=True), "lead_s": lead_s})
    rows = rows.assign(equipment_id="B1", block=0, is_precursor=rows["lead_s"].notna(), is_warning=False)
    rows.loc[[*range(10, 30), *range(240, 300)], "is_warning"] = True
    scores = warning.scores(rows)
    names = ["transitions", "warned_pct", "median_lead_min", "precision_pct", "recall_pct", "false_alarms_a_day"]
    assert [scores[name] for name in names] == pytest.approx([2, 50, 10, 75, 100 / 3, 8.64])


def test_the_threshold_has_the_best_f1_and_never_rests_on_no_evidence():
    due = np.array([True, False, True, True, False])
    assert warning.best_threshold(np.array([0.9, 0.8, 0.7, 0.2, 0.2]), due) == (0.2, 0.75)
    assert warning.best_threshold(np.array([0.9, 0, 0, 0, 0]), due) == (0.9, 0.5)
    assert warning.best_threshold(np.zeros(5), due)[0] == warning.NEVER


def test_the_served_threshold_gives_up_recall_to_keep_to_the_budget():
    lead_s = labels.lead_to_transition_s(np.repeat([0, 1], [900, 100]), SECONDS)
    rows = pd.DataFrame({"equipment_id": "B1", "time": pd.to_datetime(SECONDS, unit="s", utc=True), "lead_s": lead_s})
    rows, probability = rows.assign(is_precursor=rows["lead_s"].notna()), np.zeros(1000)
    probability[[100, 300, 500, *range(810, 870)]], probability[870:900] = 0.45, 0.9
    assert warning.best_threshold(probability, rows["is_precursor"].to_numpy())[0] == 0.45
    assert 0.45 < warning.threshold_within_budget(rows, probability) < 0.9
    assert warning.threshold_within_budget(rows[:500], probability[:500]) == warning.NEVER


def test_auc_is_the_mean_over_the_levels_that_occur():
    rows = pd.DataFrame(np.eye(4)[[0, 0, 2, 0]], columns=scoring.PROBABILITIES).assign(level=[0, 0, 2, 2])
    assert scoring.auc(rows) == 0.75
    assert np.isnan(scoring.auc(rows[:2]))
