"""What the asset graph shows and says: sources, checks on columns, and messages that can be acted on."""

import re
from unittest import mock

import dagster as dg
import pytest

from pipelines.definitions import defs
from pipelines.instance import open_instance
from resources.home import Home


def read_by(source):
    children = defs.resolve_asset_graph().get(dg.AssetKey(["sources", source])).child_keys
    return {key.to_user_string() for key in children}


def test_the_lineage_begins_at_what_users_write():
    assert read_by("bushing_files") == {"bushing/raw"}
    assert read_by("equipment") >= {"top_oil/assessments", "fleet/equipment"}
    assert read_by("events") >= {"bushing/assessments", "fleet/findings"}
    assert "top_oil/forecasts" in read_by("outlook")
    assert "top_oil/assessments" in read_by("top_oil_limits") - read_by("bushing_limits")
    tables = {
        int(found[1]) for key in read_by("paper_measurements") if (found := re.match(r"arrester/table_(\d+)", key))
    }
    assert tables == set(range(1, 10))


def test_forecasts_that_break_their_declaration_fail_their_check_and_are_not_written(owner, as_of):
    home, key = Home(owner.home), dg.AssetCheckKey(dg.AssetKey(["top_oil", "forecasts"]), "columns")

    def check():
        with open_instance(home) as records:
            return records.get_latest_asset_check_evaluation_record(key).status.value

    before = home.lake.read("top_oil/forecasts")
    assert check() == "SUCCEEDED"
    with mock.patch("assets.factory.excerpt.compute", return_value=before.assign(forecast_c=float("nan"))):
        outcome = owner.call("run", "--select", "top_oil/forecasts", *as_of)
    assert "top_oil/forecasts was not written: `forecast_c` has no value" in outcome.err
    assert check() == "FAILED"
    assert home.lake.read("top_oil/forecasts").equals(before)


def test_a_bad_as_of_in_the_launchpad_is_a_message(tmp_path):
    config = {"resources": {"workspace": {"config": {"folder": str(tmp_path), "as_of": "last friday"}}}}
    result = defs.resolve_job_def("nightly").execute_in_process(config, raise_on_error=False)
    (failure,) = result.get_step_failure_events()
    assert "'last friday' is no time. Write it as" in failure.step_failure_data.user_failure_data.description


@pytest.mark.parametrize("mistake", ["unit", "origin"])
def test_the_line_that_a_refusal_offers_admits_the_campaign_when_pasted(user, unit, mistake):
    rows, origin = unit[-30:].filter(["equipment_id", "time", "top_oil_c"]), {"origin": "simulated"}
    user.campaign("demo", {"a.csv": rows}, family="top_oil", **origin)
    if mistake == "unit":
        rows = rows.assign(top_oil_c=rows["top_oil_c"] + 273.15).rename(columns={"top_oil_c": "Top oil, temp"})
    folder = user.campaign("mine", {"b.csv": rows}, family="top_oil", **(origin if mistake == "unit" else {}))

    def intake():
        user.run("--select", "top_oil/raw,top_oil/readings")
        return user.table("top_oil.intake").set_index("campaign").loc["mine"]

    (line,) = re.findall(r"`((?:columns|origin): [^`]+)`", intake()["message"])
    with (folder / "campaign.yaml").open("a") as manifest:
        manifest.write(f"{line}\n")
    assert intake()["state"] == "accepted"
