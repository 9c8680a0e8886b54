import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.transformer.faults import STATES
from models.transformer.ml import overruling
from models.transformer.ml.overruling import Overrule
from models.transformer.rules import rule_diagnosis


def calls(gains, **columns):
    cases = np.arange(len(gains))
    usual = {"rule": "T3", "model": "T2", "total_ppm": 100.0 * (cases + 1), "group": cases, "collection": "a"}
    return pd.DataFrame(usual | {"gain": gains} | columns)


def test_a_change_is_allowed_up_to_the_gas_at_which_it_paid():
    assert overruling.find(calls([1] * 12 + [-1, 0, -1])) == [Overrule("T3", False, 1200, 12, 0)]


@pytest.mark.parametrize(
    "unconvincing",
    [
        calls([1, -1] * 10 + [1] * 4),
        calls([1] * 12, group=0),
        calls([-1] + [1] * 20, collection=["b"] + ["a"] * 20),
    ],
    ids=["a coin's tosses", "copies of one case", "another collection disagrees"],
)
def test_a_change_that_may_be_chance_or_habit_is_not_allowed(unconvincing):
    assert overruling.find(unconvincing) == []


@pytest.mark.parametrize(
    ("scale", "favourite", "named"), [(1, "T2", "T2"), (9, "T2", "T3"), (1, "N", "T3"), (1, "T3", "T3")]
)
def test_the_rules_stand_outside_what_paid(scale, favourite, named):
    ppm, scores = scale * np.array([[50.0, 100, 80, 200, 0]]), 5.0 * (np.array([STATES]) == favourite)
    scores[0, STATES.index("T3")] += 1
    kept = overruling.restrict(scores, rule_diagnosis.diagnose(ppm), ppm, [Overrule("T3", False, 1000, 9, 0)])
    assert STATES[kept.argmax()] == named


@given(st.lists(st.floats(0, 1e4), min_size=4, max_size=4), st.floats(36, 1e4), st.sampled_from(["N", "T1"]))
def test_no_model_calls_much_acetylene_mild(others, acetylene, favourite):
    ppm, scores = np.array([[*others, acetylene]]), 9.0 * (np.array([STATES]) == favourite)
    assert STATES[overruling.restrict(scores, rule_diagnosis.diagnose(ppm), ppm, None).argmax()] not in ("N", "T1")
