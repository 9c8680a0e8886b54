import numpy as np
import pandas as pd
import pytest

from assets import ingestion
from data_contracts.ingest import admission
from models.arrester import assess
from models.arrester.limits import ArresterLimits
from models.arrester.simulation import instruments
from resources.home import Home
from resources.lake import layout, unit_days
from resources.lake.part_file import PartMetadata
from resources.run_settings import RunSettings

END = pd.Timestamp("2026-04-10", tz="UTC")
HOURS = pd.date_range(end=END, periods=40 * 24, freq="h")
TABLES = ["cleaned", "windows", "comparisons", "assessments", "current_evidence", "verdicts"]


def monitors():
    """Forty days of a bay, and of an arrester that is switched out for good. Phase C's clock is twenty minutes slow."""
    random, day = np.random.default_rng(0), np.arange(len(HOURS)) / 24

    def unit(name, **columns):
        sound = {"total_current_ma": 1.2, "resistive_current_ma": 0.1, "third_harmonic_ma": 0.03, "section_1_c": 20.0}
        values = {
            name: (value * random.normal(1, 0.003, len(day))).round(4) for name, value in (sound | columns).items()
        }
        return pd.DataFrame({"equipment_id": name, "time": HOURS, **values})

    units = [
        unit("SA-A", resistive_current_ma=0.1 + day / 300),
        unit("SA-B", third_harmonic_ma=np.where(day < 10, np.nan, day / 400)),
        unit("SA-C", section_1_c=np.select([day < 20, day < 21], [20, 23], np.nan)),
        unit("OUT", total_current_ma=np.where(day < 5, 1.2, 0.1), section_1_c=np.nan),
    ]
    units[2]["time"] -= pd.Timedelta(minutes=20)
    return pd.concat(units).sort_values("time", kind="stable")


def night(user, readings):
    surveys = "equipment_id,time,total_current_ma\nSA-B,2019-05-01,0.9\nOLD,2019-05-01,1\nOLD,2026-03-01,1.6\nOLD,,1\n"
    user.campaign("surveys", {"surveys.csv": surveys}, family="arrester", timezone="UTC")
    user.campaign("monitors", {"monitors.csv": readings}, family="arrester")
    (user.home / "equipment.csv").write_text("equipment_id,site\nSA-A,North\nSA-B,north\nSA-C,North\n")
    (user.home / "events.csv").write_text(f"equipment_id,time,event\nSA-A,{HOURS[30]},sensor_change\n")
    user.run("--no-train", "--family", "arrester", "--as-of", END)
    keys = [*(f"arrester/{name}" for name in TABLES), "fleet/findings"]
    return {key: in_order(Home(user.home).lake.read(key)) for key in keys}


def in_order(table):
    keys = list(table.filter(["equipment_id", "time", "finding", "kind"]))
    return table.sort_index(axis=1).sort_values(keys, ignore_index=True)


@pytest.fixture(scope="module")
def at_once(module_user):
    return night(module_user, monitors())


def test_night_by_night_gives_the_same_tables_as_one_load(user, at_once, monkeypatch):
    monkeypatch.setattr(layout, "PART_ROWS", 2500)
    readings = monitors()
    for hours_left in (24.2, 0):
        tables = night(user, readings[readings["time"] <= END - pd.Timedelta(hours=hours_left)])
    for key, table in tables.items():
        pd.testing.assert_frame_equal(table, at_once[key], rtol=1e-9, obj=key)


def test_the_lake_holds_what_the_rules_say_of_whole_histories(module_user, at_once):
    home = Home(module_user.home)
    readings = in_order(home.lake.read("arrester/readings"))
    whole = assess.assess_by_rules(readings, home.equipment("arrester"), home.events("arrester"), ArresterLimits())
    pd.testing.assert_frame_equal(at_once["arrester/assessments"], in_order(whole))


def test_first_values_and_findings_outlast_the_look_back(at_once):
    assert at_once["fleet/findings"].groupby("equipment_id")["finding"].agg(set).to_dict() == {
        "OLD": {"total_growth"},
        "OUT": {"de_energized", "late"},
        "SA-A": {"resistive_growth", "resistive_over_sisters"},
        "SA-B": {"third_harmonic_growth", "total_growth"},
        "SA-C": {"section_1_warm"},
    }


def test_plain_tables_are_read_once_beside_records_and_keep_their_rows(user, monkeypatch):
    parsed, admit, days = [], admission.admit, monitors()[:288]
    monkeypatch.setattr(admission, "admit", lambda path, name, *rest: parsed.append(name) or admit(path, name, *rest))

    def read(files):
        parsed.clear()
        user.campaign("c", files, family="arrester", timezone="UTC")
        settings = RunSettings(folder=str(user.home), reuse=True)
        ingestion.read_campaign(settings, "arrester", "c")
        ingestion.publish_campaign(settings, "arrester", "c")
        return settings.home.lake.read("arrester/intake")["state"].item(), settings.home.lake.rows("arrester/readings")

    assert read({"a.csv": days[:96], "README.txt": "From the bay.\n"}) == ("accepted", 96)
    assert (read({"b.csv": days[96:192]}), parsed) == (("accepted", 192), ["b.csv"])
    assert read({"b.csv": days[192:]}) == ("accepted", 288), "a rolling export"
    assert read({"b.csv": ""}) == read({"b.csv": "Server error\nTry again\n"}) == ("partial", 288)
    record = instruments.comtrade_file(np.sin(np.arange(4000) / 300), np.sin(np.arange(4000) / 300), END)
    assert read({"b.csv": days[192:], "SA-9.cff": record}) == ("accepted", 289)


def test_a_part_that_is_heavy_with_few_rows_is_not_written_again(user, monkeypatch):
    monkeypatch.setattr(layout, "SMALL_BYTES", 1000)
    lake, rows = Home(user.home).lake, pd.DataFrame({"equipment_id": "A", "time": HOURS[::24][:2]})
    lake.write("arrester/windows", rows[:1], PartMetadata(), "first", unit_days.describe(rows[:1]))
    wanted = unit_days.describe(rows).assign(kin="A")
    (rewrite,) = layout.plan(layout.stored_days(lake, "arrester/windows"), wanted, "second", [])
    assert rewrite.part == "second"


def test_monitors_that_measure_no_current_need_no_first_value(user):
    rows = monitors()[:96].query("equipment_id != 'OUT'")[["equipment_id", "time", "section_1_c"]]
    rows["section_1_c"] += 3 * (rows["equipment_id"] == "SA-B")
    user.campaign("c", {"a.csv": rows}, family="arrester")
    user.run("--no-train", "--family", "arrester", "--as-of", HOURS[24])
    assert user.sql("select equipment_id from fleet.findings where status = 'abnormal'").values.tolist() == [["SA-B"]]
