import os
import shutil

import dagster as dg
import pytest

from pipelines import automation
from pipelines.instance import open_instance
from resources.home import Home
from resources.run_settings import RunSettings


@pytest.fixture
def look(owner):
    """One tick of the sensor: the campaigns that its run would leave for later, or None if it asks for no run."""
    cursor = None

    def look():
        nonlocal cursor
        resources = {"workspace": RunSettings(folder=str(owner.home))}
        with dg.build_sensor_context(instance=records, cursor=cursor, resources=resources) as context:
            answer, cursor = automation.campaign_folders(context), context.cursor
        return answer.run_config["ops"]["night"]["config"]["unsettled"] if isinstance(answer, dg.RunRequest) else None

    with open_instance(Home(owner.home)) as records:
        assert [look(), look()] == [None, None]
        yield look


def test_the_sensor_waits_for_files_that_are_still_arriving_and_only_for_those(owner, unit, look):
    owner.campaign("whole", {"a.csv": unit[:9]}, family="top_oil")
    answers = []
    for rows in (10, 20, 30):
        owner.campaign("growing", {"a.csv": unit[:rows]}, family="top_oil")
        answers.append(look())
    assert [*answers, look(), look()] == [None, ["growing"], None, [], None]


def test_the_sensor_goes_by_content(owner, look):
    file = owner.home / "campaigns" / "late" / "b.csv"
    file.touch()
    assert [look(), look()] == [None, None]
    state = file.stat()
    file.write_text(file.read_text().replace("007", "008"))
    os.utime(file, ns=(state.st_atime_ns, state.st_mtime_ns))
    assert [look(), look(), look()] == [None, [], None]
    shutil.rmtree(file.parent)
    assert [look(), look(), look()] == [None, [], None]


def test_the_schedule_follows_the_settings_and_survives_a_slip_in_them(tmp_path, monkeypatch):
    monkeypatch.setenv("GRIDHEALTH_HOME", str(tmp_path))
    (tmp_path / "settings.yaml").write_text("schedule: {cron: 30 1 * * *, timezone: Asia/Shanghai}")
    schedule = automation.nightly_schedule()
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("30 1 * * *", "Asia/Shanghai")
    (tmp_path / "settings.yaml").write_text("schedule: [")
    assert automation.nightly_schedule().cron_schedule == "0 2 * * *"
