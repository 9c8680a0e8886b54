from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pandas as pd
import pytest

from models.fleet import changes, ranking
from resources.lake.history import KEY, History
from resources.lake.store import Lake

NIGHT = pd.Timestamp("2026-03-10 23:00", tz="UTC")


@pytest.fixture
def history(tmp_path):
    return History(Lake(tmp_path))


def say(history, hours, limits="{}", **statuses):
    now = NIGHT + pd.Timedelta(hours=hours)
    verdicts = pd.DataFrame({"equipment_id": list(statuses), "status": list(statuses.values())}, dtype="str").assign(
        **dict.fromkeys(["family", "reason", "action", "data_origin", "campaign", "source_file"], "x"),
        **{"last_seen": None, "is_stale": False, "source_row": 2, "limits": limits},
    )
    listed = ranking.describe(verdicts, pd.DataFrame()).assign(is_acknowledged=False, finding_values="{}")
    with history.lock():
        health = changes.with_changes(listed, history.latest_as_of(now), now)
        history.record(health, now)
    return health.set_index("equipment_id")["change"].dropna().to_dict()


def test_a_change_outlasts_the_morning_and_not_the_next_night(history):
    assert say(history, -24, a="normal", b="severe", c="abnormal") == dict.fromkeys("abc", "new")
    tonight = {"a": "abnormal", "b": "attention", "c": "unknown", "d": "normal"}
    news = {"a": "worse", "b": "better", "c": "lost", "d": "new"}
    assert say(history, 0, **tonight) == news
    assert say(history, 8, **tonight) == news
    assert say(history, 24, **tonight) == {}


def test_each_day_holds_each_verdict_once(history):
    for hours in (-3, -3, -2, 24):
        say(history, hours, a="normal", b="severe")
    say(history, 24.5, a="attention", b="severe")
    assert history.lake.read(KEY)["status"].tolist() == ["normal", "severe", "normal", "severe", "attention"]


def test_new_limits_are_put_on_record_beside_the_old(history):
    say(history, 0, '{"limit_c": 105}', a="normal")
    say(history, 0, '{"limit_c": 95}', a="normal")
    assert history.lake.read(KEY)["limits"].tolist() == ['{"limit_c": 105}', '{"limit_c": 95}']


@pytest.mark.parametrize("hours", [-100, -1, 24 * 365 * 100])
def test_a_look_back_or_ahead_leaves_the_record_alone(history, hours):
    say(history, 0, a="normal")
    before = history.lake.read(KEY)
    say(history, hours, a="severe")
    pd.testing.assert_frame_equal(history.lake.read(KEY), before)
    assert say(history, 24, a="normal") == {}


def test_withdrawn_equipment_stays_on_record(history):
    say(history, 0, a="severe")
    assert say(history, 0.5) == say(history, 24) == {}
    assert history.lake.read(KEY)["status"].tolist() == ["severe"]


def test_runs_at_once_lose_and_double_nothing(history):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: say(history, 0, shared="normal", **{name: "normal"}), "abcd"))
    assert sorted(history.lake.read(KEY)["equipment_id"]) == [*"abcd", "shared"]


@pytest.mark.parametrize("ahead_h", [0.5, 48, 24 * 365])
def test_a_run_whose_clock_was_ahead_stops_nothing_and_is_not_believed_when_its_time_comes(history, ahead_h):
    def at(hours, **statuses):
        with mock.patch.object(pd.Timestamp, "now", return_value=NIGHT + pd.Timedelta(hours=hours)):
            return say(history, hours, **statuses)

    at(-24, a="normal")
    assert at(ahead_h, a="unknown") == {"a": "lost"}
    assert at(0, a="severe") == {"a": "worse"}
    for hours in (24, max(ahead_h, 25)):
        assert at(hours, a="severe") == {}
    if ahead_h > 24:
        assert history.latest_as_of(NIGHT + pd.Timedelta(hours=ahead_h))["status"].tolist() == ["severe"]
    assert "unknown" in history.lake.read(KEY)["status"].tolist(), "the record keeps what was said"
