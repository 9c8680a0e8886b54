"""What a change makes daily assets, summaries, excerpts and scores do again."""

import numpy as np
import pandas as pd
import pytest

from assets.factory.context import Context
from assets.factory.inputs import Inputs
from models.ml.artifact import ModelArtifact
from resources.lake import layout

UNITS = ["A", "B", "C"]


@pytest.fixture
def loaded(plant):
    plant.drop({f"{unit}.csv": plant.hourly(unit, range(40)) for unit in UNITS})
    plant.night()
    return plant


def test_a_night_without_news_computes_nothing(loaded):
    loaded.night()
    assert not loaded.computed


def test_a_new_day_costs_its_look_back_and_baseline(loaded):
    loaded.drop({"new.csv": pd.concat(loaded.hourly(unit, [40]) for unit in UNITS)})
    loaded.night()
    assert loaded.computed["windows"] == 3 * 4 * (1 + 2 + 2)
    assert loaded.computed["assessments"] == 3 * 4 * 2
    assert loaded.computed["totals"] <= 60
    assert loaded.table("totals")["top_oil_c"].tolist() == [loaded.hourly("A", range(41))["top_oil_c"].sum()] * 3


def test_a_correction_redoes_its_unit_from_its_day_to_the_end_of_the_look_back(loaded):
    rows = loaded.hourly("B", range(40))
    rows.loc[80, "top_oil_c"] = 95
    loaded.drop({"B.csv": rows})
    loaded.night()
    assert loaded.computed["windows"] <= 2 * 4 * (3 + 2 + 2), "its three days may lie in two parts"
    assert loaded.table("assessments").query("status != 'normal'")["time"].tolist() == [rows["time"][80]]


def test_an_event_or_a_units_own_limit_redoes_only_that_unit(loaded):
    (loaded.home.root / "events.csv").write_text("equipment_id,time,event\nA,2026-02-08T06:00Z,sensor_change\n")
    loaded.night()
    assert 0 < loaded.computed["windows"] <= 4 * (2 + 2 + 2)
    assert loaded.table("windows").groupby("equipment_id")["first"].nunique().tolist() == [2, 1, 1]
    (loaded.home.root / "settings.yaml").write_text("limits: {top_oil: {units: {C: {oil: {abnormal: 40}}}}}")
    loaded.night()
    assert "windows" not in loaded.computed
    assert 160 <= loaded.computed["assessments"] < 240
    assert set(loaded.table("assessments").query("status == 'abnormal'")["equipment_id"]) == {"C"}


def test_small_parts_fill_up(plant):
    for day in range(12):
        plant.drop({f"{day}.csv": plant.hourly("A", [day])})
        plant.night()
    assert [footer.rows for footer in plant.home.lake.footers("top_oil/windows").values()] == [28, 20]


def test_an_excerpt_reads_each_units_own_newest_days_and_a_sample_is_bounded(loaded):
    @loaded.family.excerpt(Context(days_back=3))
    def newest(windows):
        return windows

    @loaded.family.excerpt(Context(days_back=30), max_rows=50, min_days=5)
    def sample(windows):
        return windows

    loaded.drop({"old.csv": loaded.hourly("OLD", range(10))}, "old")
    loaded.drop({"secret.csv": loaded.hourly("S", range(10))}, "secret", use="assess")
    loaded.night()
    assert loaded.table("newest").groupby("equipment_id").size().to_dict() == dict.fromkeys([*UNITS, "OLD", "S"], 16)
    assert loaded.table("sample").groupby("campaign").size().to_dict() == {"old": 24, "plant": 24}


def test_a_model_scores_new_days_and_the_past_keeps_what_was_said(loaded, monkeypatch):
    class Card(int):
        version, profile = property(int), "smoke"

    served, value = [None], Inputs._value
    monkeypatch.setattr(Inputs, "served_card", lambda *_: served[0] and Card(served[0]))
    monkeypatch.setattr(
        Inputs, "_value", lambda self, name: ModelArtifact({}) if name == "model" else value(self, name)
    )

    @loaded.family.daily_asset(Context(), newest_days=2)
    def scores(windows, model):
        loaded.computed["scores"] += len(windows)
        return windows[["equipment_id", "time"]].assign(score=served[0] or np.nan)

    def night(version, *days, **choices):
        served[0] = version
        loaded.drop({f"{day}.csv": loaded.hourly("A", [day]) for day in days})
        loaded.night(**choices)
        scored = loaded.home.lake.read("top_oil/scores").query("equipment_id == 'A'").sort_values("time")
        assert scored["score"].equals(scored["model_version"].astype(scored["score"].dtype))
        return scored["score"].fillna(0)[::4].tolist()

    assert night(None) == [0, 0]
    assert night(1) == [1, 1]
    assert night(1, 40, 41, 42) == [1] * 5
    assert loaded.computed["scores"] == 12
    assert night(2) == [1, 1, 1, 1, 2]
    assert night(3, 43) == [1, 1, 1, 1, 2, 3]
    assert night(1) == [1] * 6, "a rollback takes back the newest days"
    assert night(1, as_of="2025-01-01") == night(1) == [1] * 6
    assert night(1, as_of="2026-01-05")[-6:] == [1] * 6


def test_a_first_loads_first_and_last_days_get_parts_of_their_own(small_parts):
    days = pd.DataFrame({"equipment_id": "A", "kin": "A", "day": range(16), "rows": [5] * 14 + [0] * 2})
    assert [lot["day"].tolist() for lot in layout.packs(days)] == [[0, 1], list(range(2, 12)), [12, 13, 14, 15]]
