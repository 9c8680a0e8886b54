import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.ml import promotion
from models.ml.promotion import ChampionScores

HOURS = pd.date_range("2026-01-01", periods=200, freq="h", tz="UTC")
CASES = [f"case {number}" for number in range(200)]


def monitored(hours, loss, baseline_loss=9.0):
    return pd.DataFrame({"equipment_id": "T1", "time": HOURS[hours], "loss": loss, "baseline_loss": baseline_loss})


def undated(cases, loss, baseline_loss=9.0):
    return pd.DataFrame({"equipment_id": CASES[cases], "time": pd.NaT, "loss": loss, "baseline_loss": baseline_loss})


def served(holdout, learned, loss_today, asked=None):
    def loss(rows):
        (asked if asked is not None else []).append(rows)
        return loss_today

    return ChampionScores(holdout, promotion.learned_until(learned), loss)


@pytest.mark.parametrize(("loss", "is_promoted"), [(8.0, True), (9.0, False), (10.0, False), (np.nan, False)])
def test_a_candidate_must_beat_the_baseline(loss, is_promoted):
    assert promotion.against_baseline(monitored(slice(50), loss), "persistence").is_promoted is is_promoted


@pytest.mark.parametrize("rows", [monitored, undated])
def test_the_served_model_is_scored_only_on_rows_that_it_did_not_learn(rows):
    asked = []
    incumbent = served(rows(slice(0, 20), 2.0), rows(slice(0, 150), 0.0), 2.0, asked)
    assert promotion.against_champion(rows(slice(100, 200), 1.0), incumbent).is_promoted
    pd.testing.assert_frame_equal(pd.concat(asked).reset_index(drop=True), rows(slice(150, 200), 1.0))


@pytest.mark.parametrize("rows", [monitored, undated])
@pytest.mark.parametrize(("loss", "is_promoted"), [(1.5, True), (2.0, False), (2.2, False)])
def test_on_the_same_data_the_losses_from_before_the_refit_decide(rows, loss, is_promoted):
    incumbent = served(rows(slice(160, 200), 2.0), rows(slice(200), 0.0), loss_today=0.1)
    assert promotion.against_champion(rows(slice(160, 200), loss), incumbent).is_promoted is is_promoted


def test_corrected_labels_unseat_a_model_that_learned_the_wrong_ones():
    incumbent = served(undated(slice(40), 1.0), undated(slice(200), 0.0), loss_today=5.0)
    assert promotion.against_champion(undated(slice(40), 1.1, baseline_loss=4.0), incumbent).is_promoted


@pytest.mark.parametrize(("loss", "baseline_loss"), [(4.0, 9.0), (1.0, 20.0)], ids=["shuffled", "swapped"])
def test_corrupted_labels_do_not_although_the_served_model_misses_them(loss, baseline_loss):
    incumbent = served(undated(slice(40), 1.0), undated(slice(200), 0.0), loss_today=30.0)
    decision = promotion.against_champion(undated(slice(40), loss, baseline_loss), incumbent)
    assert not decision.is_promoted
    assert "wrong labels" in decision.reason


@pytest.mark.parametrize(("loss", "is_promoted"), [(1.0, True), (6.0, False)])
def test_rows_that_only_the_served_model_learned_from_never_count_for_it(loss, is_promoted):
    asked = []
    incumbent = served(undated(slice(40), 5.0), undated(slice(200), 0.0), 0.0, asked)
    assert promotion.against_champion(undated(slice(100, 140), loss), incumbent).is_promoted is is_promoted
    assert not asked


@given(st.lists(st.floats(0, 1e6), min_size=1, max_size=50))
def test_a_model_never_replaces_its_own_twin(losses):
    holdout = monitored(slice(len(losses)), losses)
    assert not promotion.against_champion(holdout, served(holdout, holdout, loss_today=0.0)).is_promoted
