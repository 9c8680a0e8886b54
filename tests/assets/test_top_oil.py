import pytest

from assets import top_oil

EXHIBITS = sorted(
    key.path[1]
    for asset in top_oil.family.assets
    for key in asset.keys
    if key.path[1].startswith(("table_", "study_", "figure_"))
)


@pytest.fixture(scope="module")
def demo(module_user):
    module_user.succeed("demo", "--family", "top_oil", "--profile", "smoke")
    return module_user


def test_every_table_and_figure_has_rows_and_says_where_it_comes_from(demo):
    assert [name[6:8] for name in EXHIBITS if name.startswith("table_")] == ["01", "02", "03", "04", "05", "06"]
    origins = " union all ".join(f"select max(data_origin) as origin from top_oil.{name}" for name in EXHIBITS)
    assert demo.sql(origins)["origin"].tolist() == ["simulated"] * len(EXHIBITS)


def test_the_fleet_list_finds_the_overload_the_lost_fans_and_the_silent_feed(demo):
    health = demo.sql("select equipment_id, status, reason from fleet.health").set_index("equipment_id")
    assert health["status"]["TX-104"] in ("abnormal", "severe")
    assert "check the cooling" in health["reason"]["TX-103"]
    assert health["status"][["TX-101", "TX-102", "TX-105", "TX-106"]].tolist() == ["normal"] * 2 + ["unknown", "normal"]


def test_all_networks_get_the_same_number_of_trials_and_stand_beside_the_paper(demo):
    trials = demo.sql(
        "select count(*) as n from (from top_oil.softs_trials union all by name from top_oil.rival_trials) "
        "group by model, search"
    )
    assert trials["n"].tolist() == [2] * 7
    table = demo.sql("from top_oil.table_06_methods")
    assert (len(table), table["published_rmse_c"].count()) == (8, 5)
    assert table["rmse_c"].between(table["rmse_c_low"], table["rmse_c_high"]).all()


def test_modes_of_the_whole_series_flatter_a_forecast(demo):
    leak = demo.sql("from top_oil.study_leak where model = 'ridge'").set_index("protocol")["rmse_c"]
    assert leak["paper: modes of the whole series"] < 0.7 * leak["ours: modes of trailing windows"]
