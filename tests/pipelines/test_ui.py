"""`gridhealth ui` with its real daemon, and a real browser. The tests share one process, and leave it idle."""

import os
import shutil
import signal
import sys
import time
from pathlib import Path
from unittest import mock

import dagster as dg
import pytest
from playwright.sync_api import expect

from pipelines.definitions import defs
from pipelines.instance import forget_future_ticks, open_instance
from resources.home import Home
from resources.run_settings import PROCESS_TAG
from tests.support.driving import PATIENCE_S, Ui, free_port, started, until

expect.set_options(timeout=1000 * PATIENCE_S)


@pytest.fixture(scope="module")
def ui(module_user, unit):
    """The UI of a home with one transformer, after the first tick of its schedule."""
    module_user.campaign("first", {"a.csv": unit}, family="top_oil")
    (module_user.home / "settings.yaml").write_text("schedule: {cron: '* * * * *', profile: smoke}")
    port, environment = free_port(), os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = Path(sys.executable).with_name("gridhealth"), "--home", module_user.home, "ui", "--port", port
    with started(*command, env=environment):
        ui = Ui(port)
        until(lambda: any(run["jobName"] == "nightly" for run in ui.runs()), every_s=2)
        ui.stop_schedule()
        until(lambda: ui.outcomes("assess_changes") and ui.is_idle(), every_s=2)
        yield ui


@pytest.fixture
def home(module_user, ui):
    return Home(module_user.home)


def is_listed(home, name):
    return name in (home.reports / "fleet.csv").read_text()


def handled(ui, count):
    """Wait for the sensor's next run after `count` to end."""
    until(lambda: len(ui.outcomes("assess_changes")) > count and ui.is_idle(), every_s=2)


def unsynced(ui):
    nodes = ui.ask("{assetNodes {assetKey {path} staleStatus}}")["assetNodes"]
    return ["/".join(node["assetKey"]["path"]) for node in nodes if node["staleStatus"] == "STALE"]


def test_a_tick_retrains_in_listed_jobs_that_say_what_launched_them(ui, home, browser):
    assert {*ui.outcomes("nightly"), *ui.outcomes("assess_changes")} == {"SUCCESS"}
    assert home.registry("top_oil").served() == 1
    found = ui.ask("{all: repositoriesOrError {... on RepositoryConnection {nodes {jobs {name} assetNodes {id}}}}}")
    (repository,) = found["all"]["nodes"]
    assert len(repository["assetNodes"]) == len(defs.resolve_all_asset_specs())
    assert {run["jobName"] for run in ui.runs()} <= {job["name"] for job in repository["jobs"]}

    trainings = [run for run in ui.runs() if run["jobName"] == "train_top_oil"]
    with ui.open(browser, "/locations/gridhealth/jobs/train_top_oil/runs") as page:
        expect(page.get_by_text(trainings[0]["id"][:8])).to_be_visible()
        expect(page.get_by_text("every_night").first).to_be_visible()
        expect(page.get_by_text("Manually launched")).to_have_count(0)
    with ui.open(browser, "/locations/gridhealth/schedules/every_night") as page:
        expect(page.get_by_text("Reads what has changed, retrains")).to_be_visible()


def test_refusals_fail_their_checks_until_they_are_gone_and_unsync_nothing(ui, home, module_user, unit, browser):
    count, rows = len(ui.outcomes("assess_changes")), unit[-50:].assign(equipment_id="Newcomer")
    broken = [
        module_user.campaign("clock", {"a.csv": rows.assign(time=rows["time"].dt.tz_localize(None))}, family="top_oil"),
        module_user.campaign("slip", {"a.csv": rows}, family="top_oil", timezon="UTC"),
        module_user.campaign("bare", {"a.csv": rows}),
    ]
    (broken[-1] / "campaign.yaml").unlink()
    module_user.campaign("sound", {"a.csv": rows}, family="top_oil", use="assess")
    until(lambda: is_listed(home, "Newcomer"))
    handled(ui, count)
    with ui.open(browser, "/assets/top_oil/readings?view=checks") as page:
        expect(page.get_by_text("Refused: clock, slip.").first).to_be_visible()
        expect(page.get_by_text("Failed").first).to_be_visible()
    with ui.open(browser, "/assets/fleet/campaigns?view=checks") as page:
        expect(page.get_by_text("bare/campaign.yaml is missing").first).to_be_visible()
    with ui.open(browser, "/assets/top_oil/readings?view=partitions") as page:
        expect(page.get_by_text("Failed (2)")).to_be_visible()
    with ui.open(browser, "/assets/top_oil/raw?view=partitions&partition=sound") as page:
        expect(page.get_by_role("row").filter(has_text="files").filter(has_text="a.csv").first).to_be_visible()

    # A night after it, in which a candidate loses.
    module_user.call("run", "--profile", "smoke", "--family", "top_oil", "--seed", 1)
    assert home.registry("top_oil").versions() == [1, 2]
    assert unsynced(ui) == []

    count = len(ui.outcomes("assess_changes"))
    for folder in [*broken, home.campaigns.root / "sound"]:
        shutil.rmtree(folder)
    until(lambda: not is_listed(home, "Newcomer"))
    handled(ui, count)
    for key in ("top_oil/readings", "fleet/campaigns"):
        with ui.open(browser, f"/assets/{key}?view=checks") as page:
            expect(page.get_by_text("No campaign is refused.").first).to_be_visible()


@pytest.mark.parametrize("ending", ["terminated", "killed"])
def test_a_run_that_is_cut_short_is_taken_up_again(ui, home, module_user, unit, browser, ending):
    def under_way(job):
        return next((run["id"] for run in ui.runs() if (run["jobName"], run["status"]) == (job, "STARTED")), None)

    with home.lock("top_oil.verdicts"):
        module_user.campaign(ending, {"a.csv": unit[-9:].assign(equipment_id=ending)}, family="top_oil", use="assess")
        scoring, night = until(lambda: under_way("score_top_oil"), every_s=1), under_way("assess_changes")
        if ending == "killed":  # As when the UI is stopped.
            with open_instance(home) as records:
                os.kill(int(records.get_run_by_id(night).tags[PROCESS_TAG].partition("@")[0]), signal.SIGKILL)
        else:
            with ui.open(browser, f"/runs/{night}") as page:
                expect(page.get_by_text("ingest_top_oil for terminated").first).to_be_visible()
                page.locator(f'a[href*="{scoring}"]').first.click()
                page.wait_for_url(f"**/runs/{scoring}*")
                page.get_by_role("button", name="Terminate").click()
                page.get_by_role("button", name="Terminate 1 run").click()
                expect(page.get_by_text("Canceled", exact=True)).to_be_visible()

        def statuses():
            return {run["status"] for run in ui.runs() if run["id"] in (night, scoring)}

        until(lambda: statuses() <= {"CANCELED", "FAILURE"}, every_s=1)
        assert statuses() == {"FAILURE" if ending == "killed" else "CANCELED"}
        assert not is_listed(home, ending)
    until(lambda: is_listed(home, ending) and ui.is_idle(), every_s=2)


def test_a_click_remakes_its_table_alone(ui, home, browser):
    (table,) = [
        key for spec in defs.resolve_all_asset_specs() if "arrester/table_03" in (key := spec.key.to_user_string())
    ]
    versions = home.registry("top_oil").versions()
    assert ui.rematerialize(browser, home.root, table)[1] == [f"lake/{table}/all.parquet"]
    assert home.registry("top_oil").versions() == versions


def test_the_fleet_is_late_after_a_missed_night_and_failing_after_two(ui, home, browser):
    with open_instance(home) as records:
        for name, hours in {"report": 27, "health": 51}.items():
            with mock.patch("time.time", return_value=time.time() - hours * 3600):
                records.report_runless_asset_event(dg.AssetMaterialization(["fleet", name]))

    def state(name):
        node = f'assetNodeOrError(assetKey: {{path: ["fleet", "{name}"]}})'
        found = ui.ask(f"{{node: {node} {{... on AssetNode {{freshnessStatusInfo {{freshnessStatus}}}}}}}}")["node"]
        return (found["freshnessStatusInfo"] or {}).get("freshnessStatus")

    until(lambda: [*map(state, ["campaigns", "report", "health"])] == ["HEALTHY", "WARNING", "DEGRADED"], every_s=2)
    for name, word in {"report": "Warning", "health": "Failed"}.items():
        with ui.open(browser, f"/assets/fleet/{name}") as page:
            expect(page.get_by_text(word).first).to_be_visible()


def test_ticks_from_a_clock_that_was_ahead_are_forgotten(ui, home):
    with open_instance(home) as records:
        (schedule,) = [state for state in records.all_instigator_state() if state.name == "every_night"]
        ids = schedule.instigator_origin_id, schedule.selector_id
        forget_future_ticks(records)
        assert records.get_ticks(*ids)
        with mock.patch("time.time", return_value=time.time() - 86_400):
            forget_future_ticks(records)
        assert not records.get_ticks(*ids)
