"""`gridhealth ui` with its real daemon, and a real browser."""

import shutil

from pipelines.definitions import defs
from resources.home import Home
from tests.support.driving import Ui, until


def test_a_tick_retrains_a_campaign_comes_and_goes_and_a_click_remakes_a_table(owner, unit, start, free_port, request):
    for folder in ("registry", "lake/top_oil/candidate"):
        shutil.rmtree(owner.home / folder)
    (owner.home / "settings.yaml").write_text("schedule: {cron: '* * * * *', profile: smoke}")
    registry, report = Home(owner.home).registry("top_oil"), owner.home / "reports" / "fleet.csv"
    start("gridhealth", "--home", owner.home, "ui", "--port", free_port)
    ui = Ui(free_port)
    keys = {"/".join(node["assetKey"]["path"]) for node in ui.ask("{assetNodes {assetKey {path}}}")["assetNodes"]}
    assert keys == {spec.key.to_user_string() for spec in defs.resolve_all_asset_specs()}

    until(lambda: any(run["jobName"] == "nightly" for run in ui.runs()), every_s=2)
    ui.stop_schedule()
    until(ui.is_idle, every_s=2)
    assert set(ui.outcomes("nightly")) == {"SUCCESS"}
    assert registry.served() == 1

    dropped = owner.campaign("dropped", {"d.csv": unit[-50:].assign(equipment_id="Newcomer")}, family="top_oil")
    until(lambda: "Newcomer" in report.read_text())
    shutil.rmtree(dropped)
    until(lambda: "Newcomer" not in report.read_text())
    until(ui.is_idle, every_s=2)
    assert set(ui.outcomes("assess_changes")) == {"SUCCESS"}

    (table,) = [key for key in keys if key.startswith("arrester/table_03")]
    browser = request.getfixturevalue("browser")
    assert ui.rematerialize(browser, owner.home, table)[1] == [f"lake/{table}/all.parquet"]
    assert registry.versions() == [1], "neither the sensor nor the click trains"
