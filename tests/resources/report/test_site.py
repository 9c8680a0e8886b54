import csv
import io
import json
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest

from resources.home import Home
from resources.report import site
from resources.report.fleet_tables import FleetTables
from resources.report.pages import equipment_path
from resources.report.views import plan, workbook

TIME = pd.date_range("2026-03-01", periods=100, freq="h", tz="UTC")
AS_OF = ("--no-train", "--family", "top_oil", "--as-of", TIME[-1].isoformat())
ODD = ["<b>T1</b>", "=1+1", "../T1", "004417", "Süd T9", "Süd+T9"]


def feed(name, last_c=60.0, hours=100):
    oil = 60 + 5 * np.sin(np.arange(100) / 4)
    oil[-16:] = np.interp(range(16), [0, 10, 15], [oil[-16], last_c + 1, last_c])
    return pd.DataFrame({"equipment_id": name, "time": TIME, "top_oil_c": oil.round(1)})[:hours]


@pytest.fixture(scope="module")
def owner(module_user):
    units = [
        feed("T10", 112),
        feed("T2", 98),
        feed("silent", hours=20),
        *map(feed, ODD),
        feed("T2")[:1].assign(time="never"),
    ]
    module_user.campaign("monitors", {"feed.csv": pd.concat(units)}, family="top_oil")
    module_user.campaign("bench", {"feed.csv": feed("specimen", 112)}, family="top_oil", use="learn")
    module_user.campaign("broken", {"feed.csv": "<i>time</i>,oil\n1,2\n"}, family="top_oil")
    (module_user.home / "equipment.csv").write_text("equipment_id,site\nT10,<u>North</u>\nT2,South\n")
    (module_user.home / "events.csv").write_text("equipment_id,time,event\nT10,2026-03-03,sensor_change\n")
    module_user.call("run", *AS_OF[:-1], TIME[70].isoformat())
    module_user.said = module_user.call("run", *AS_OF).out
    return module_user


@pytest.fixture
def heir(owner, user):
    shutil.copytree(owner.home, user.home)
    return user


@pytest.fixture
def page(browser, owner):
    page, faults = browser.new_page(), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    page.goto((owner.home / "reports" / "index.html").as_uri())
    yield page
    page.close()
    assert faults == []


def listed(page):
    return page.locator("#fleet tbody tr:visible a").all_inner_texts()


def test_the_list_is_worst_first_with_what_is_late_refused_and_changed(page):
    assert listed(page)[:3] == ["T10", "T2", "silent"]
    assert "specimen" not in listed(page)
    assert "Worse" in page.inner_text("#fleet tbody tr")
    assert "broken was refused" in page.inner_text(".refused")
    rejected, late = page.locator(".notice:not(.refused)").all_inner_texts()
    assert "1 row could not be used" in rejected
    assert "never" in page.inner_text(".table")
    assert "silent (3 days)" in late
    assert not page.locator(".simulated").count()


def test_filters_and_sorting_work(page):
    page.fill("[name=search]", "north")
    assert listed(page) == ["T10"]
    page.fill("[name=search]", "")
    page.click(".counts .abnormal")
    page.click(".counts .attention")
    page.click("th [value=name]")
    assert listed(page) == ["T2", "T10"]
    page.click("th [value=name]")
    assert listed(page) == ["T10", "T2"]
    page.select_option("[name=site]", "South")
    assert listed(page) == ["T2"]
    page.select_option("[name=evidence]", "late")
    assert listed(page) == []
    assert page.is_visible("#nothing")


def test_odd_names_stay_text_and_each_opens_its_own_page(page):
    assert {*ODD} <= {*listed(page)}
    for name in ODD:
        page.get_by_role("link", name=name, exact=True).click()
        assert page.inner_text("h1") == name
        page.click("nav a")


def test_a_unit_shows_its_limit_its_events_and_its_source(page):
    page.click("#fleet a")
    for words in ("abnormal 105", "sensor change", "forecast", "feed.csv, row 101", "IEC 60076-7", "<u>North</u>"):
        assert words in page.text_content("main")


@pytest.mark.parametrize("path", ["index.html", "plan.html", "methods.html", equipment_path("top_oil", "T10")])
def test_pages_fit_a_phone(page, owner, path):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((owner.home / "reports" / path).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_spreadsheet_holds_the_same_list_as_text(owner):
    content = (owner.home / "reports" / "fleet.csv").read_bytes()
    names = [row["equipment_id"] for row in csv.DictReader(content.decode("utf-8-sig").splitlines())]
    assert content.startswith(b"\xef\xbb\xbfrank,")
    assert [name.lstrip("'") for name in names] == owner.sql("FROM fleet.health")["equipment_id"].tolist()
    assert {name for name in names if name.startswith("'")} == {"'=1+1", "'004417"}


def test_the_workbook_holds_text_as_text_and_dates_as_dates(owner):
    fleet = FleetTables.read(Home(owner.home))
    fleet.units["section"], fleet.units["reason"] = "open", "=SUM(A1)\x07"
    content = workbook.as_xlsx(plan.for_week(fleet, 20), fleet.now, is_simulated=False)
    _, headings, *rows = openpyxl.load_workbook(io.BytesIO(content))["Visits"].rows
    cells = {heading.value: column for heading, *column in zip(headings, *rows, strict=True)}
    assert {*ODD} <= {cell.value for cell in cells["Equipment"] if cell.data_type == "s"}
    assert {(cell.value, cell.data_type) for cell in cells["Reason"]} == {("=SUM(A1)", "s")}
    assert all(cell.is_date for cell in cells["Due"])


def test_the_run_ends_with_the_worst_the_refused_and_the_page(owner):
    lines = owner.said.splitlines()
    assert lines[0] == "9 pieces of equipment: 1 abnormal, 1 attention, 1 unknown, 6 normal"
    assert lines[1].split()[:2] == ["abnormal", "T10"]
    assert lines[-2:] == ["Refused: broken", str(owner.home / "reports" / "index.html")]


def test_one_query_tells_what_was_said_and_by_which_limits(owner):
    text = owner.sql("FROM fleet.history WHERE equipment_id = 'T10' ORDER BY as_of")
    assert text[["status", "source_row"]].to_numpy().tolist() == [["normal", 72], ["abnormal", 101]]
    assert json.loads(text["limits"][0])["limit_c"] == 105


def test_a_night_with_nothing_new_redraws_only_a_missing_page(heir):
    def drawn():
        site.write(Home(heir.home), ["top_oil"])
        return {path: path.stat().st_mtime_ns for path in heir.home.glob("reports/equipment/*/*")}

    before = drawn()
    assert drawn() == before
    next(iter(before)).unlink()
    assert drawn().keys() == before.keys()


def test_missing_tables_cost_only_their_pictures(heir):
    for table in ("assessments", "forecasts", "readings"):
        shutil.rmtree(heir.home / "lake" / "top_oil" / table)
    site.write(Home(heir.home), ["top_oil"])
    text = (heir.home / "reports" / equipment_path("top_oil", "T10")).read_text()
    assert "feed.csv, row 101" in text
    assert "<h2>History" not in text
    assert "could not be drawn" not in text


def test_equipment_that_has_left_loses_its_page_and_keeps_its_past(heir):
    shutil.rmtree(heir.home / "campaigns")
    (heir.home / "campaigns").mkdir()
    heir.run("--family", "top_oil")
    assert list(heir.home.glob("reports/equipment/*/*")) == []
    index = (heir.home / "reports" / "index.html").read_text()
    assert "No equipment is assessed" in index
    assert "T10 (top oil, was abnormal)" in index
    assert len(heir.sql("FROM fleet.history")) == 18

    for register in heir.home.glob("*.csv"):
        register.unlink()
    assert "holds your own data" in heir.call("demo", "--family", "top_oil", "--profile", "smoke").err
