import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest
import yaml

from data_contracts.errors import InputError
from pipelines import instance, pruning
from pipelines.cli import server
from pipelines.definitions import defs
from resources.home import Home


def written(user):
    return {
        path.relative_to(user.home).as_posix(): path.stat().st_mtime_ns for path in user.home.glob("lake/[!.]*/*/*")
    }


def test_readings_become_forecasts_and_a_report(owner, unit):
    assert owner.sql("SELECT horizon_h FROM top_oil.forecasts")["horizon_h"].tolist() == list(range(1, 25))
    assert owner.sql("SELECT equipment_id, status FROM fleet.health").to_numpy().tolist() == [["007", "normal"]]
    assert "007" in (owner.home / "reports" / "fleet.csv").read_text()
    assert len(owner.sql("FROM top_oil.assessments")) == len(unit), "a reading that two campaigns hold counts once"
    assert owner.sql("SELECT count(*) AS n FROM top_oil.windows WHERE history_h = 1")["n"][0] == 1, (
        "one history spans both"
    )


def test_a_second_run_launches_only_the_report_and_changes_no_verdict(owner, as_of):
    before, verdicts = written(owner), owner.sql("FROM fleet.health")
    with instance.open_instance(Home(owner.home)) as records:
        runs = records.get_runs_count()
        owner.run(*as_of)
        assert records.get_runs_count() == runs + 1
    assert {path.split("/")[1] for path, time in written(owner).items() if time != before.get(path)} == {"fleet"}
    pd.testing.assert_frame_equal(owner.sql("FROM fleet.health"), verdicts)


def test_one_more_day_rereads_only_its_campaign_and_verdicts_come_though_training_fails(owner, unit, monkeypatch):
    before, day = written(owner), unit[-24:]
    owner.campaign("late", {"c.csv": day.assign(time=day["time"] + pd.Timedelta(days=1))}, family="top_oil")
    monkeypatch.setattr("resources.registry.store.Registry.add", lambda *_, **__: os.close(-1))
    outcome = owner.call("run", "--profile", "smoke")
    assert outcome.status == 1
    assert "top_oil/candidate failed: OSError" in outcome.err
    assert "Traceback" not in outcome.err
    reread = [path for path, time in written(owner).items() if "/raw/" in path and time != before.get(path)]
    assert reread == ["lake/top_oil/raw/late~000002.parquet"]
    assert len(owner.sql("FROM top_oil.assessments")) == len(unit) + 24


def test_a_failed_run_never_prints_the_old_list_as_current(owner, as_of, monkeypatch):
    (owner.home / "settings.yaml").write_text("limits: {top_oil: {limit_c: 95}}")
    with mock.patch("assets.factory.asset_def.AssetDef.refresh", side_effect=InputError("Mend it.")):
        outcome = owner.call("run", "--no-train", "--family", "top_oil", *as_of)
    assert outcome.out.startswith("Not up to date: top_oil")
    monkeypatch.setattr("resources.lake.history.History.record", lambda *_: os.close(-1))
    outcome = owner.call("run", "--no-train", "--family", "insulator", *as_of)
    assert outcome.status == 1
    assert "could not be brought up to date" in outcome.out
    assert "normal" not in outcome.out


def test_an_empty_service_file_is_named_and_mended_and_the_model_serves_on(owner, as_of):
    (owner.home / "registry" / "top_oil" / "service.json").write_text("")
    assert "service.json is damaged" in owner.call("models", "list").err
    outcome = owner.call("run", "--profile", "smoke", *as_of)
    assert "top_oil/service.json was damaged" in outcome.err
    assert "1 normal" in outcome.out
    assert Home(owner.home).registry("top_oil").served() == 1


def test_old_runs_are_pruned_but_for_the_newest_of_each_job_and_campaign(owner, as_of):
    owner.run(*as_of)
    with instance.open_instance(home := Home(owner.home)) as records:
        before = [(run.job_name, run.tags.get("dagster/partition")) for run in records.get_runs()]
        pruning.prune(home, records)
        assert records.get_runs_count() == len(before)
        with mock.patch.object(pd.Timestamp, "now", return_value=pd.Timestamp.now("UTC") + pd.Timedelta(days=91)):
            pruning.prune(home, records)
        after = [(run.job_name, run.tags.get("dagster/partition")) for run in records.get_runs()]
    assert after == list(dict.fromkeys(before)) != before
    assert {job for job, _ in after} <= {job.name for job in defs.resolve_all_job_defs()}, "the UI lists every job"


def test_bad_input_met_inside_a_step_shows_no_traceback(owner, as_of, monkeypatch):
    monkeypatch.setattr("resources.lake.store.Lake.read", mock.Mock(side_effect=InputError("Mend the file.")))
    outcome = owner.call("run", "--select", "top_oil/loadability", *as_of)
    assert "top_oil/loadability failed" in outcome.err
    assert "Mend the file." in outcome.err
    assert "Stack Trace" not in outcome.err


def test_refused_campaigns_hold_up_nothing_and_lose_nothing(owner, unit, as_of):
    owner.campaign("late", {"b.csv": unit[490:].drop(columns="top_oil_c")}, family="top_oil")
    owner.campaign("kelvin", {"k.csv": unit.assign(top_oil_c=unit["top_oil_c"] + 273)}, family="top_oil")
    owner.campaign("empty", {"e.csv": unit[:0]}, family="top_oil")
    owner.campaign("sound", {"s.csv": unit[-50:].assign(equipment_id="T2")}, family="top_oil")
    outcome = owner.call("run", "--no-train", *as_of)
    assert outcome.status == 1
    for words in ("late/b.csv", "top_oil_c", "kelvin/k.csv", "unit", "empty/e.csv", "no rows"):
        assert words in outcome.err
    assert "Traceback" not in outcome.err
    counts = owner.sql("SELECT equipment_id, count(*) AS n FROM top_oil.assessments GROUP BY 1 ORDER BY 1")
    assert counts.to_numpy().tolist() == [["007", len(unit)], ["T2", 50]]


def test_withdrawn_campaigns_leave_the_results(owner):
    for name in ("early", "late"):
        shutil.rmtree(owner.home / "campaigns" / name)
    owner.run()
    assert owner.sql("FROM fleet.health").empty
    assert "withdrawn" in owner.sql("FROM top_oil.model")["reason"][0]


def test_as_of_hides_later_readings_and_the_model_that_knows_them(owner, unit):
    owner.run("--no-train", "--as-of", unit["time"][600].isoformat())
    assert pd.Timestamp(owner.sql("SELECT max(origin) AS t FROM top_oil.forecasts")["t"][0]) == unit["time"][600]
    assert owner.sql("SELECT served_version, 1 FROM top_oil.model")["served_version"].isna().all()


def test_a_selection_remakes_its_assets_alone(owner, as_of):
    before = written(owner)
    owner.run("--select", "top_oil/verdicts", *as_of)
    assert [path for path, time in written(owner).items() if time != before[path]] == [
        "lake/top_oil/verdicts/all.parquet"
    ]


@pytest.mark.parametrize(
    "listed", [["top_oil/ageing, top_oil/verdicts"], ["top_oil/ageing", "--select", "top_oil/verdicts"]]
)
def test_several_selections_all_count_and_none_may_be_mistyped(owner, as_of, listed):
    before = written(owner)
    for mistake in ("top_oil/verdict", ""):
        assert f"{mistake!r} selects no asset" in owner.call("run", "--select", f"top_oil/ageing,{mistake}").err
    assert written(owner) == before
    owner.run("--select", *listed, *as_of)
    assert {path for path, time in written(owner).items() if time != before[path]} == {
        "lake/top_oil/ageing/all.parquet",
        "lake/top_oil/verdicts/all.parquet",
    }


@pytest.mark.filterwarnings("error::dagster.BetaWarning")
def test_a_group_is_selected_without_a_warning(owner, as_of):
    before = written(owner)
    owner.run("--select", "group:studies", *as_of)
    assert written(owner) == before


def test_all_that_leads_to_the_report_reaches_it_past_a_refused_campaign(user, unit):
    user.campaign("empty", {"e.csv": unit[:0]}, family="top_oil")
    user.campaign("sound", {"s.csv": unit[-50:]}, family="top_oil")
    user.run("--select", '+key:"fleet/report"')
    assert "007" in (user.home / "reports" / "fleet.csv").read_text()
    assert "e.csv" in (user.home / "reports" / "index.html").read_text()


def test_a_run_says_once_why_it_trained_nothing(user, unit):
    user.campaign("ours", {"s.csv": unit[-9:]}, family="top_oil", use="assess")
    messages = ["top_oil: no model was trained." in user.run("--family", "top_oil").err for _ in range(2)]
    assert messages == [True, False]


def test_every_asset_has_a_description():
    assert [spec.key for spec in defs.resolve_all_asset_specs() if not spec.description] == []


def test_plain_dagster_dev_is_configured_as_a_home_is():
    for name, content in {"dagster.yaml": instance.CONFIG, "workspace.yaml": server.WORKSPACE}.items():
        assert yaml.safe_load((Path(__file__).parents[2] / name).read_text()) == content


def test_loading_the_definitions_imports_nothing_heavy():
    heavy = {"torch", "lightgbm", "great_expectations", "sklearn", "numba", "matplotlib"}
    code = f"import sys, pipelines.definitions; print(sys.modules.keys() & {heavy})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
