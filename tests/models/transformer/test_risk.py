import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from models.errors import NotEnoughData
from models.profile import Profile
from models.transformer import assess, hindsight, serving
from models.transformer.assess import Context
from models.transformer.gases import GASES
from models.transformer.risk.escalations import GasHistory
from models.transformer.risk.model import RiskModel
from models.transformer.simulation import laboratory

END = pd.Timestamp("2026-01-01", tz="UTC")


@pytest.fixture(scope="module")
def fleet():
    rows = laboratory.fleet(END, np.random.default_rng(0), Profile.QUICK).samples.reset_index(drop=True)
    rows["time"] = pd.to_datetime(rows["time"], utc=True).dt.as_unit("us")
    rows = rows[rows["time"] > END - pd.DateOffset(years=7)].reset_index(drop=True)
    return rows.assign(campaign="lab", source_file="a.csv", source_row=rows.index + 2)


@pytest.fixture(scope="module")
def candidate(fleet):
    return serving.risk.train_candidate(fleet, Context())


@pytest.fixture(scope="module")
def ranks(fleet):
    return hindsight.past_ranks(fleet, Context())


@pytest.mark.parametrize(
    ("every", "gas", "expected"),
    [
        ("399D", {"h2_ppm": [100, 201]}, [True]),
        ("399D", {"h2_ppm": [150, 249]}, [False]),
        ("399D", {"h2_ppm": [10, 200]}, [False]),
        ("401D", {"h2_ppm": [10, 900]}, []),
        ("100D", {"c2h2_ppm": [0, 7.5, 0]}, [True]),
        ("100D", {"c2h2_ppm": [9, 8], "c2h2_ppm_is_bound": [True, False]}, [True]),
        ("100D", {"c2h6_ppm": [0, 900]}, [False]),
    ],
)
def test_an_escalation_passes_a_level_and_a_margin_within_400_days(samples, every, gas, expected):
    history = GasHistory(Context().samples(samples(every, **gas)))
    first, last = history.span
    assert history.outcomes(np.array([first]), last).has_escalated.tolist() == expected


def test_the_candidate_is_calibrated_and_reloads_to_the_same_forecast(fleet, candidate):
    history, model = GasHistory(Context().samples(fleet)), RiskModel.from_artifact(candidate.model)
    known = history.outcomes(history.span[1] - 400 - 365 * np.arange(5), history.span[1])
    assert model.predict(history, known.last).sum() == pytest.approx(known.has_escalated.sum(), rel=0.25)
    again = serving.risk.losses(candidate.model, candidate.holdout, fleet, Context())
    assert again.mean() == pytest.approx(candidate.holdout["loss"].mean(), rel=0.2)


def test_the_risk_raises_a_normal_unit_to_attention_at_most_and_says_why(fleet, candidate):
    model = RiskModel.from_artifact(candidate.model)
    plain, with_risk = (
        assess.evaluate_readings(fleet, Context(), risk_model=each).assessments for each in (None, model)
    )
    raised = with_risk[with_risk["status"] != plain["status"]]
    assert set(zip(plain["status"][raised.index], raised["status"], strict=True)) == {("normal", "attention")}
    assert raised["reason"].str.contains("chance of an escalation .* would escalate past").all()
    assert not fleet.duplicated("equipment_id", keep="last")[raised.index].any()
    assert plain["risk"].isna().all()


def test_too_little_history_trains_nothing_and_the_largest_gas_orders(fleet):
    recent = fleet[fleet["time"] > END - pd.DateOffset(years=1)].reset_index(drop=True)
    with pytest.raises(NotEnoughData, match="largest gas orders"):
        serving.risk.train_candidate(recent, Context())
    largest = (recent[["h2_ppm", "ch4_ppm", "c2h4_ppm", "c2h2_ppm"]] / [200, 150, 100, 7]).max(axis=1)
    assert assess.assess_readings(recent, Context())["urgency"].corr(largest) > 0.99


def test_nothing_later_than_a_date_shapes_its_ranks(fleet, ranks):
    date = ranks["time"].sort_values().unique()[-2]
    altered, is_later = fleet.copy(), fleet["time"] > date
    noise = np.random.default_rng(1).lognormal(0, 1, (is_later.sum(), len(GASES)))
    altered.loc[is_later, GASES] = fleet.loc[is_later, GASES].fillna(0) * noise
    altered.loc[is_later, "o2_ppm"] = 25000
    before, after = (
        table[table["time"] == date].drop(columns="has_escalated")
        for table in (ranks, hindsight.past_ranks(altered, Context()))
    )
    assert before["risk"].notna().all()
    pd.testing.assert_frame_equal(before, after)


def test_hindsight_scores_the_pooled_percentiles(ranks):
    scores = hindsight.scores(ranks).set_index("ranking")
    ours, top = scores.loc["gridhealth"], ranks.nlargest(len(ranks) // 10, "our_percentile")
    assert ours["average_precision"] == pytest.approx(
        average_precision_score(ranks["has_escalated"], ranks["our_percentile"])
    )
    assert ours["caught_in_top_tenth"] == pytest.approx(top["has_escalated"].sum(), abs=1)
    assert ours["average_precision_low"] < ours["average_precision"] < ours["average_precision_high"]
    assert scores.loc[["largest gas", "energy intensity"], "times_plain"].max() == 1
    curves = hindsight.gain_curves(ranks).groupby("ranking")["caught_pct"]
    assert (curves.first().eq(0) & curves.last().eq(100) & curves.is_monotonic_increasing).all()


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5), st.integers(0, 3)), max_size=30))
def test_average_precision_is_scikit_learns_with_ties_and_weights(rows):
    outcome, score, weights = map(np.array, zip((True, 2, 1), *rows, strict=True))
    expected = average_precision_score(outcome, score, sample_weight=weights)
    assert hindsight.average_precision(outcome, score, weights[None]).item() == pytest.approx(expected)
