"""The pages of models, held to what the registry stores."""

import html
import re

import pandas as pd
import pytest

from models.ml.artifact import Candidate, ModelArtifact, asset_name
from resources.home import Home
from resources.lake.store import PartMetadata
from resources.report.pages import Pages
from resources.report.views import methods

TIME = pd.date_range("2026-01-01", periods=10, freq="D", tz="UTC")
ROWS = pd.DataFrame({"equipment_id": "T1", "time": TIME, "baseline_loss": 4.0})


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


def train(home, loss, output="", learned=slice(8), uses=None, **extras):
    holdout = ROWS[8:].assign(loss=loss)
    candidate = Candidate(ModelArtifact({}), "a blend", "error", "persistence", holdout, ROWS[learned], **extras)
    facts = {"family": "top_oil", "data_origin": "measured", "profile": "smoke", "seed": 0, "code_version": ""}
    registry = home.registry("top_oil").of(output)
    registry.add(candidate, trained_at=TIME[-1], output=output, **facts, **(uses or {"campaigns": ["a"]}))


def decide(home, served, reason="", output=""):
    row = pd.DataFrame({"served_version": [served], "reason": reason})
    home.lake.write(f"top_oil/{asset_name(output, 'model')}", row, PartMetadata())


def text(home, section="model"):
    methods.write(Pages(home.reports), home, ["top_oil"])
    page = (home.reports / "models/top_oil.html").read_text(encoding="utf-8")
    (body,) = re.findall(rf'<section id="{section}">(.*?)</section>', page, re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def test_campaigns_are_listed_by_the_use_that_was_made_of_them(home):
    train(home, 1.0, uses={"campaigns": ["a"], "held_out": ["b"], "unused": ["c"]})
    decide(home, 1)
    assert "Learned from a Held out b Not used c" in text(home)


def test_a_card_that_does_not_know_what_was_learned_from_does_not_claim_it(home):
    train(home, 1.0)
    assert "Campaigns offered a" in text(home)


@pytest.mark.parametrize(("learned", "said"), [(8, None), (9, "include 1 of"), (10, "include all of")])
def test_a_fit_on_the_test_rows_is_said(home, learned, said):
    train(home, 1.0, learned=slice(learned))
    assert said in text(home) if said else "fitted again" not in text(home)


def test_the_shares_are_those_of_the_blend(home):
    train(home, 1.0, shares=pd.DataFrame({"linear": [1, 0.5], "softs": [0, 0.5]}, ["T1", "<T2>"]))
    assert "Linear (%) SOFTS (%) Mean of all 2 75 25 T1 100 0 <T2> 50 50" in text(home)


def test_the_figures_are_the_served_versions_and_a_losers_carry_its_number(home):
    for loss in (1.25, 3.5):
        train(home, loss)
    decide(home, 1)
    assert "Version 1 1.25 Baseline: persistence 4" in text(home)
    assert re.findall(r"(\d) (?:\(served\) )?10 Jan 2026, 00:00 UTC measured smoke (\S+)", text(home)) == [
        ("2", "3.5"),
        ("1", "1.25"),
    ]


def test_each_output_says_whether_it_serves_and_whose_figures_it_shows(home):
    train(home, 1.0)
    train(home, 9.0, output="warning")
    decide(home, 1)
    decide(home, None, "It lost.", output="warning")
    decide(home, None, "Too little history.", output="risk")
    assert text(home).startswith("Model: version 1 is served")
    assert text(home, "warning").startswith("Warning: none is served The figures below are those of version 1")
    assert text(home, "risk") == "Risk: none is served Too little history."
    assert "None is served. It lost." in (home.reports / "methods.html").read_text(encoding="utf-8")
