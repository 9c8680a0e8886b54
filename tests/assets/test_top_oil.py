import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from assets import top_oil
from tests.support import study_pages

PAPER_OUTPUTS = sorted(
    name
    for each in top_oil.family.asset_defs
    for name in each.outputs
    if name.startswith(("table_", "study_", "figure_"))
)


@pytest.fixture(scope="module")
def demo(module_user):
    module_user.succeed("demo", "--family", "top_oil", "--profile", "smoke")
    return module_user


def test_every_table_and_figure_has_rows_and_says_where_it_comes_from(demo):
    assert [name[6:8] for name in PAPER_OUTPUTS if name.startswith("table_")] == ["01", "02", "03", "04", "05", "06"]
    origins = " union all ".join(f"select max(data_origin) as origin from top_oil.{name}" for name in PAPER_OUTPUTS)
    assert demo.sql(origins)["origin"].tolist() == ["simulated"] * len(PAPER_OUTPUTS)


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


def test_tables_1_to_4_rank_and_choose_by_the_stored_scores(demo):
    losses = demo.sql("select loss from top_oil.softs_trials where search like 'two-level%' order by loss")["loss"]
    assert demo.table("top_oil.table_01_search_trials")["validation_mse"].tolist() == pytest.approx(losses.tolist())
    modes = demo.table("top_oil.table_02_number_of_modes")
    assert modes["residual_energy_pct"].is_monotonic_decreasing
    assert modes.loc[modes["is_chosen"], "rmse_c"].item() == modes["rmse_c"].min()
    importance = demo.sql(
        "select feature, avg(abs(shap_c)) as shap_c from top_oil.attributions group by 1 order by 2 desc"
    )
    ranked = demo.table("top_oil.table_03_shap_values")
    assert ranked["published_shap_c"].count() == 10
    ranked = ranked.dropna(subset="feature")
    assert ranked["feature"].tolist() == importance["feature"].tolist()
    assert ranked["shap_c"].tolist() == pytest.approx(importance["shap_c"].tolist(), rel=1e-5)
    thresholds = demo.table("top_oil.table_04_shap_thresholds")
    assert thresholds["features"].tolist() == [(ranked["shap_c"] >= each).sum() for each in thresholds["threshold_c"]]


def test_tables_5_and_6_score_the_stored_forecasts(demo):
    stored = pd.concat([demo.table("top_oil.softs_answers"), demo.table("top_oil.rival_answers")])
    stored = stored.drop_duplicates(["method", "time"])
    forecasts = {name: rows.filter(like="ahead_").to_numpy().ravel() for name, rows in stored.groupby("method")}
    measured, softs = forecasts["measured"], forecasts["SOFTS"]
    scores = demo.table("top_oil.table_05_softs_metrics").set_index("metric")["all_horizons"]
    expected = [score(measured, softs) for score in (root_mean_squared_error, mean_absolute_error, r2_score)]
    assert scores[["RMSE", "MAE", "R²"]].tolist() == pytest.approx(expected, rel=1e-4)
    shown = demo.table("top_oil.table_06_methods").set_index("method")["rmse_c"].to_dict()
    assert shown == pytest.approx(
        {name: root_mean_squared_error(measured, forecasts[name]) for name in shown}, rel=1e-4
    )


def test_the_study_page_holds_the_papers_values_as_printed(demo):
    study_pages.assert_page_is_true(demo.home, "top_oil")
