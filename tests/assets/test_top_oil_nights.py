import numpy as np
import pandas as pd
import pytest

from models.top_oil import simulator
from resources.home import Home
from resources.lake import layout

END = pd.Timestamp("2026-04-10", tz="UTC")
TABLES = [
    *(
        "cleaned",
        "windows",
        "hot_spots",
        "heating",
        "life_by_day",
        "ageing",
        "thermal_state",
        "loadability",
        "forecasts",
    ),
    *("assessments", "current_evidence", "verdicts"),
]


def fleet():
    """A hundred days of four units, with lost fans, gaps, a load that goes missing, and a sensor that never worked."""
    random, hours = np.random.default_rng(0), pd.date_range(end=END, periods=2400, freq="h")
    stories = {"fans": {"lost_cooling_h": 1300}, "gaps": {"overload_h": 300}, "bare": {}, "dead": {}}
    units = {
        name: simulator.transformer(hours, random, simulator.FaultScenario(**each)) for name, each in stories.items()
    }
    gaps = units["gaps"].drop([*range(1000, 1200), *range(2350, 2352), 2375], errors="ignore")
    units["gaps"] = gaps.assign(load_pu=gaps["load_pu"].mask(gaps.index > 2150))
    units["bare"], units["dead"] = units["bare"][["time", "top_oil_c"]], units["dead"].assign(top_oil_c=np.nan)[-99:]
    return pd.concat(unit.assign(equipment_id=name) for name, unit in units.items()).sort_values("time", kind="stable")


def night(user, readings):
    user.campaign("oil", {"oil.csv": readings}, family="top_oil")
    (user.home / "equipment.csv").write_text("equipment_id,site\nfans,North\n")
    (user.home / "outlook.csv").write_text(f"site,time,issued,load_pu\nNorth,{END + pd.Timedelta(hours=5)},{END},1.5\n")
    user.run("--no-train", "--family", "top_oil", "--as-of", END)
    lake = Home(user.home).lake
    tables = {name: lake.read(f"top_oil/{name}").sort_index(axis=1) for name in TABLES}
    return {
        name: table.sort_values(list(table.filter(["equipment_id", "time", "finding", "horizon_h"])), ignore_index=True)
        for name, table in tables.items()
    }


@pytest.fixture(scope="module")
def at_once(module_user):
    return night(module_user, fleet())


def test_night_by_night_gives_the_same_tables_as_one_load(user, at_once, monkeypatch):
    monkeypatch.setattr(layout, "PART_ROWS", 4000)
    readings = fleet()
    for hours_left in (49, 0):
        tables = night(user, readings[readings["time"] <= END - pd.Timedelta(hours=hours_left)])
    for name in TABLES:
        pd.testing.assert_frame_equal(tables[name], at_once[name], rtol=1e-9, obj=name)


def test_a_finding_outlasts_the_look_back(module_user, at_once):
    found = (
        module_user.sql("select equipment_id, finding from fleet.findings").groupby("equipment_id")["finding"].agg(set)
    )
    assert "cooling" in found["fans"] and {"current", "hot_spot"} <= found["gaps"]
    assert found["dead"] == {"not_measured"} and "bare" not in found


def test_the_planned_load_of_a_site_reaches_the_forecast(at_once):
    forecast = at_once["forecasts"].query("equipment_id == 'fans'").set_index("horizon_h")["forecast_c"]
    assert forecast[5] > forecast[4] + 15
