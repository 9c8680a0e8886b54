import io

import numpy as np
import pandas as pd
import pytest

from assets import transformer
from models.assessment.status import STATUS_NAMES
from models.profile import Profile
from models.transformer import assess
from tests.support import study_pages

PAPER_OUTPUTS = [
    name
    for each in transformer.family.asset_defs
    for name in each.outputs
    if name.startswith(("table_", "study_", "figure_"))
]
LABORATORY = """Serial No,Tank,Sample Date,Oil Type,H2,CH4,C2H6,C2H4,C2H2
004417,MAIN,2026-04-03,mineral,35,12,8,4,<1
004417,LTC,2026-04-03,mineral,900,210,40,380,1450
004418,MAIN,2026-04-03,FR3,60,12,450,9,ND
004419,MAIN,2026-04-03,mineral,200,50,,40,300
004420,MAIN,2026-04-03,mineral,0,0,0,0,0
004421,MAIN,2026-04-03,mineral,20,-4,3,2,0
004422,MAIN,2026-04-03,mineral,ND,ND,ND,ND,ND
"""


def checked(user, path):
    printed = user.succeed("check", path, "--family", "transformer", "--timezone", "UTC", "--rows").out
    rows = pd.read_csv(io.StringIO(printed))
    return rows.assign(time=pd.to_datetime(rows["time"], utc=True))


@pytest.fixture(scope="module")
def demo(module_user):
    module_user.succeed("demo", "--family", "transformer", "--profile", Profile.SMOKE)
    return module_user


def test_every_table_and_figure_has_rows_and_says_where_they_come_from(demo):
    assert sorted(name[6:8] for name in PAPER_OUTPUTS if name.startswith("table_")) == ["01", "02", "03", "04"]
    origins = " union all ".join(f"select max(data_origin) as origin from transformer.{name}" for name in PAPER_OUTPUTS)
    assert demo.sql(origins)["origin"].tolist() == ["simulated"] * len(PAPER_OUTPUTS)


def test_the_fleet_list_finds_the_arcing_the_hot_and_the_degassed(demo):
    worst = demo.sql(
        "select equipment_id, status from fleet.health where equipment_id not like 'PT-%' order by rank limit 3"
    )
    assert worst.values.tolist() == [["GSU-2", "severe"], ["TX-203", "abnormal"], ["TX-206", "attention"]]


def test_the_served_diagnosis_names_a_monitors_fault(demo):
    arcing = demo.table("transformer.verdicts").set_index("equipment_id").loc["GSU-2"]
    assert arcing["is_monitor"] and arcing["fault"] in ("D1", "D2")
    assert demo.table("transformer.model")["served_version"].notna().item() == pd.notna(arcing["fault_probability"])


def test_eight_methods_meet_both_splits_and_duval_gains_nothing_by_the_leak(demo):
    assert demo.sql("select count(*) as n from transformer.table_04_accuracy group by protocol")["n"].tolist() == [8, 8]
    assert demo.sql("select gain_points from transformer.study_leak where method = 'Duval'")["gain_points"].item() == 0


def test_a_laboratory_file_from_rows_to_verdicts(user):
    user.campaign("lab", {"a.csv": LABORATORY}, family="transformer", timezone="UTC")
    user.run("--family", "transformer", "--as-of", "2026-05-01T00:00Z")
    assert dict(user.sql("select equipment_id, status from fleet.health").values) == {
        "004417": "normal",
        "004417 LTC": "normal",
        "004418": "attention",
        "004419": "severe",
        "004422": "normal",
    }
    assert user.sql("select source_row from transformer.rejected order by 1")["source_row"].tolist() == [6, 7]


def test_a_tank_and_a_fluid_typed_in_full_width_letters_are_understood(user):
    main, ester = ("".join(chr(ord(letter) + 0xFEE0) for letter in word) for word in ("MAIN", "FR3"))
    files = {"a.csv": LABORATORY.replace("MAIN", main).replace("FR3", ester)}
    typed, plain = user.campaign("typed", files), user.campaign("plain", {"a.csv": LABORATORY})
    columns = ["equipment_id", "tank", "fluid"]
    pd.testing.assert_frame_equal(checked(user, typed)[columns], checked(user, plain)[columns])


def test_a_tap_changer_named_in_the_headers_is_judged_as_one(user):
    files = {"a.csv": "Timestamp,LTC: Hydrogen (ppm),LTC: Acetylene (ppm)\n2026-04-03 10:00,900,1450\n"}
    found = assess.assess_readings(checked(user, user.campaign("feed", files, equipment_id="T1")), assess.Context())
    assert found[["equipment_id", "apparatus"]].values.tolist() == [["T1 LTC", "tap changer"]]


def test_published_cases_teach_a_diagnosis_that_beats_duval_on_another_collection(user, real_data):
    cases = pd.read_csv(real_data / "dga" / "labelled_cases.csv")
    unseen = cases[cases["source"] == "dgalab"].reset_index(drop=True)
    user.campaign("cases", {"a.csv": cases[cases["source"] != "dgalab"]}, family="transformer", use="learn")
    user.campaign("unseen", {"b.csv": unseen.filter(like="_ppm")}, family="transformer", use="assess")
    user.run("--family", "transformer")
    found = user.sql("select * from transformer.assessments where campaign = 'unseen' order by source_row")
    ours, duval = ((found[name] == unseen["label"]).mean() for name in ("fault", "fault_duval"))
    assert ours > duval + 0.05
    assert found["fault_probability"].mean() == pytest.approx(ours, abs=0.1)


@pytest.mark.parametrize("name", ["india", "thailand"])
def test_a_real_fleet_gets_a_short_list_a_risk_model_and_its_hindsight(user, real_data, name):
    user.campaign(name, {"a.csv": (real_data / "dga" / "fleets" / f"{name}.csv").read_bytes()}, family="transformer")
    user.run("--family", "transformer", "--as-of", {"india": "2026-03-31", "thailand": "2024-07-31"}[name])
    recent = user.sql(
        "from fleet.health where equipment_id in (select equipment_id from transformer.readings group by 1 "
        "having max(time) > (select max(time) from transformer.readings) - interval 548 days)"
    )
    share = recent["status"].value_counts(normalize=True).reindex(STATUS_NAMES, fill_value=0)
    assert share["abnormal":].sum() <= 0.12
    assert share["attention":].sum() <= 0.45
    assert share["unknown"] <= 0.1
    assert recent["risk"].notna().mean() > 0.9

    past = user.table("transformer.past_ranks")
    assert past.loc[past["has_escalated"], "status"].isin(STATUS_NAMES[2:]).mean() >= 0.65
    scores = user.table("transformer.hindsight").set_index("ranking")
    assert scores.loc["gridhealth", "average_precision"] > 1.25 * scores.loc["C57.104 status", "average_precision"]
    found = "would have found {caught_in_top_tenth:.0f} of {escalations:.0f}".format(**scores.loc["gridhealth"])
    assert found in (user.home / "reports" / "methods.html").read_text(encoding="utf-8")


def test_five_years_of_a_real_monitor(user, real_data):
    readings = checked(user, real_data / "dga" / "online_monitor.csv")
    status = assess.assess_readings(readings, assess.Context()).set_index("time")["status"].map(STATUS_NAMES.index)
    assert set(status["2012-12-24":"2012-12-31"]) == {STATUS_NAMES.index("abnormal")}
    assert status.eq(STATUS_NAMES.index("abnormal")).mean() <= 0.2
    assert status.max() < STATUS_NAMES.index("severe")
    assert status.diff().fillna(0).ne(0).rolling("365D").sum().max() <= 6

    days = (readings["time"] - pd.Timestamp("2011-06-01", tz="UTC")) / pd.Timedelta(days=1)
    readings["c2h2_ppm"] += np.clip(10 * days, 0, 20)
    is_severe = assess.assess_readings(readings, assess.Context())["status"] == "severe"
    assert 0 <= days[is_severe.idxmax()] - days[readings["c2h2_ppm"] > 7].min() <= 1


def test_tables_1_to_3_describe_the_stored_readings(demo):
    counted = demo.sql(
        "select count(h2_ppm) as readings, count(distinct equipment_id) as transformers from transformer.cleaned "
        "where campaign in ('transformer-fault-records', 'transformer-fleet')"
    )
    gases = demo.table("transformer.table_01_data_sources").set_index("source").loc["gases"]
    assert gases[["readings", "transformers", "median_spacing_h"]].tolist() == [*counted.iloc[0], 24]
    by_state = demo.table("transformer.windows").query("campaign == 'transformer-fault-records'").groupby("label")
    conditions = demo.table("transformer.table_02_typical_conditions").set_index("state")
    assert conditions["pd_pc"].dropna().to_dict() == pytest.approx(by_state["pd_pc"].median().to_dict(), rel=1e-5)
    typical = demo.table("transformer.table_03_typical_gases").set_index("state")
    assert typical["c2h2_ppm"].dropna().to_dict() == pytest.approx(by_state["c2h2_ppm"].median().to_dict(), rel=1e-5)
    assert typical["duval_zone_of_paper_gases"][:4].tolist() == ["T2", "T2", "DT", "DT"]


def test_table_4_scores_the_stored_predictions(demo):
    stored = demo.table("transformer.calls")
    expected = 100 * stored.groupby(["part", "protocol", "method"])["is_right"].mean()
    shown = demo.table("transformer.table_04_accuracy").set_index(["protocol", "method"])
    for part in ("train", "test"):
        assert shown[f"{part}_pct"].to_dict() == pytest.approx(expected[part].to_dict())


def test_the_study_page_holds_the_papers_values_as_printed(demo):
    study_pages.assert_page_is_true(demo.home, "transformer")
    gases = study_pages.sections(demo.home, "transformer")["table_03_typical_gases"]
    assert not [heading for heading in gases.select("th.published") if "Duval" in heading.text]
    assert all(cell.text[0].isdigit() for cell in gases.select("td.published"))
