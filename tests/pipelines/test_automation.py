import os
import shutil
import time
from unittest import mock

import dagster as dg
import pytest

from pipelines import automation, sensor
from resources.run_settings import RunSettings


class Watch:
    """The sensor, tick by tick. The runs that it asks for are only recorded."""

    def __init__(self, home, records):
        self.home, self.records, self.cursor = home, records, None

    def look(self, outcome="SUCCESS"):
        """The campaigns that the run would leave for later, or None if it asks for no run."""
        resources = {"workspace": RunSettings(folder=str(self.home))}
        with dg.build_sensor_context(instance=self.records, cursor=self.cursor, resources=resources) as context:
            answer, self.cursor = sensor.campaign_folders(context), context.cursor
        if not isinstance(answer, dg.RunRequest):
            return None
        self.records.add_run(dg.DagsterRun("assess_changes", status=dg.DagsterRunStatus[outcome], tags=answer.tags))
        return answer.run_config["ops"]["night"]["config"]["unsettled"]


@pytest.fixture
def look(user, unit):
    user.campaign("late", {"b.csv": unit[:9]}, family="top_oil")
    with dg.DagsterInstance.ephemeral() as records:
        watch = Watch(user.home, records)
        assert [watch.look(), watch.look(), watch.look()] == [None, [], None]
        yield watch.look


def test_the_sensor_waits_for_files_that_are_still_arriving_and_only_for_those(user, unit, look):
    user.campaign("whole", {"a.csv": unit[:9]}, family="top_oil")
    answers = []
    for rows in (10, 20, 30):
        user.campaign("growing", {"a.csv": unit[:rows]}, family="top_oil")
        answers.append(look())
    assert [*answers, look(), look()] == [None, ["growing"], None, [], None]


def test_the_sensor_sees_an_edit_that_keeps_size_and_time_and_a_removal(user, look):
    file = user.home / "campaigns" / "late" / "b.csv"
    state = file.stat()
    file.write_text(file.read_text().replace("007", "008"))
    os.utime(file, ns=(state.st_atime_ns, state.st_mtime_ns))
    assert [look(), look(), look()] == [None, [], None]
    shutil.rmtree(file.parent)
    assert [look(), look(), look()] == [None, [], None]


def test_a_campaign_that_comes_and_goes_starts_a_run_each_time(user, unit, look):
    folder = user.campaign("guest", {"a.csv": unit[:9]}, family="top_oil")
    assert [look(), look()] == [None, []]
    shutil.rmtree(folder)
    assert [look(), look(), look()] == [None, [], None]


@pytest.mark.parametrize("name", ["equipment.csv", "events.csv", "outlook.csv", "settings.yaml"])
def test_editing_a_register_or_the_settings_starts_a_run(user, look, name):
    (user.home / name).write_text("")
    assert [look(), look(), look()] == [None, [], None]


@pytest.mark.parametrize("outcome", ["FAILURE", "CANCELED"])
def test_a_run_that_fails_or_is_stopped_is_taken_up_again_ever_more_slowly(user, unit, look, outcome):
    user.campaign("new", {"a.csv": unit[:9]}, family="top_oil")
    assert [look(), look(outcome), look(outcome), look()] == [None, [], [], None]
    with mock.patch("time.time", return_value=time.time() + 61):
        assert [look(), look()] == [[], None]


def test_the_schedule_follows_the_settings_and_survives_a_slip_in_them(tmp_path, monkeypatch):
    monkeypatch.setenv("GRIDHEALTH_HOME", str(tmp_path))
    (tmp_path / "settings.yaml").write_text("schedule: {cron: 30 1 * * *, timezone: Asia/Shanghai}")
    schedule = automation.nightly_schedule()
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("30 1 * * *", "Asia/Shanghai")
    (tmp_path / "settings.yaml").write_text("schedule: [")
    assert automation.nightly_schedule().cron_schedule == "0 2 * * *"
    assert schedule.description
