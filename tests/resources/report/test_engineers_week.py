"""A laboratory's fleet over a week, as its engineer uses it: by the command line, and in a browser."""

import re
import shutil

import pandas as pd
import pytest

from assets.factory.inputs import Inputs
from models.assessment.status import Limits
from resources.home import Home
from resources.report import formatting
from resources.report.pages import equipment_path
from resources.run_settings import RunSettings

LONG_SITE = "The 400/220/132 kV Switching Station of the Upper Eastern Valley (Extension)"
HEADER = "Serial No,Sample Date,H2,CH4,C2H6,C2H4,C2H2,CO,CO2,Substation,Object Type,Voltage,State\n"
SAMPLES = f"""\
001,2026-01-10T06:00+08:00,150,40,10,60,122,200,2000,Station 1,Reactor,400,
002,2026-02-01,10,5,2,1,0.1,200,2000,Station 12,Power transformer,132,
003,2026-02-01,150,40,10,60,200,200,2000,STATION 1,Power transformer,132,
004,2021-03-01,900,200,40,300,170,200,2000,Station 12,Power transformer,132,
005,2025-12-01,900,200,40,300,900,200,2000,Station 12,Power transformer,132,FAILED
006,2026-02-01,10,5,2,1,0.1,200,2000,{LONG_SITE},Power transformer,132,
007,2025-11-01,50,100,30,150,0.1,200,2000,{LONG_SITE},Power transformer,132,
007,2026-02-01,90,200,60,300,0.1,200,2000,{LONG_SITE},Power transformer,132,
"""
FRIDAYS = """\
001,2026-03-05T06:00+08:00,150,40,10,60,900,200,2000,Station 1,Reactor,400,
002,2026-03-05,150,40,10,60,80,200,2000,Station 12,Power transformer,132,
"""


def run(user, day):
    return user.run("--no-train", "--family", "transformer", "--as-of", day)


@pytest.fixture(scope="module")
def engineer(module_user):
    user = module_user
    user.campaign("lab", {"samples.csv": HEADER + SAMPLES + FRIDAYS}, family="transformer", timezone="UTC")
    (user.home / "equipment.csv").write_text("Asset,Location,Paint\n8,Depot,grey\n")
    (user.home / "events.csv").write_text("Asset;Date;Event\r\n6;24.01.2025;Degassing")
    (user.home / "settings.yaml").write_text(
        'limits: {transformer: {units: {"006": {h2_level: {attention: 500}, h3_level: {attention: 1}}, T9: {}}}}'
    )
    run(user, "2026-03-01")
    run(user, "2026-03-06")
    user.succeed("note", "3", "ack", "--time", "2026-03-07", "--until", "2026-06-30", "--text", "<i>spare</i>; ordered")
    user.succeed("note", "007", "inspection", "--time", "2026-03-08", "--label", "ht")
    user.succeed("note", "001", "inspection", "--time", "2026-02-01", "--label", "N")
    run(user, "2026-03-09")
    return user


@pytest.fixture
def page(browser, engineer):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.goto((engineer.home / "reports" / "index.html").as_uri())
    yield page
    page.close()
    assert faults == []


def listed(page):
    return page.locator("#fleet tbody tr:visible a").all_inner_texts()


def open_page(page, engineer, path):
    page.goto((engineer.home / "reports" / path).as_uri())
    return page.inner_text("main")


def test_the_top_of_the_list_is_worth_a_visit(engineer):
    health = Home(engineer.home).lake.read("fleet/health").set_index("equipment_id")
    assert health["section"].to_dict() == {
        **dict.fromkeys(["001", "002", "007"], "open"),
        **{"004": "old", "003": "acknowledged", "8": "unknown", "006": "normal"},
    }
    assert list(health.index[:3]) == ["001", "002", "007"]
    assert health.loc["001", ["site", "description"]].tolist() == ["Station 1", "Reactor, 400 kV"]
    assert health.loc["003", ["site", "status"]].tolist() == ["Station 1", "severe"]
    sheet = pd.read_csv(engineer.home / "reports" / "fleet.csv")
    assert sheet.loc[0, ["last_seen", "due"]].tolist() == ["2026-03-05 06:00:00", "2026-03-06"]


def test_back_returns_to_the_same_view_and_the_address_can_be_sent(page):
    page.click(".counts .severe")
    page.click("th [value=name]")
    page.click("th [value=name]")
    view, address = listed(page), page.url
    assert view == ["004", "003", "002", "001"]
    page.get_by_role("link", name="002", exact=True).click()
    page.go_back()
    assert listed(page) == view
    page.goto("about:blank")
    page.goto(address)
    assert listed(page) == view
    assert page.get_attribute(".counts .severe", "aria-pressed") == "true"


def test_a_units_page_draws_the_value_and_the_limit_of_each_finding(page, engineer):
    findings = Home(engineer.home).lake.read("fleet/findings").dropna(subset="limit")
    for name, rows in findings.groupby("equipment_id"):
        open_page(page, engineer, equipment_path("transformer", name))
        for row in rows.itertuples():
            value, limit = page.locator(f"#{row.finding} .gauge text").all_text_contents()
            assert (value, limit) == (
                f"{formatting.measure(row.value)} {row.unit}",
                f"limit {formatting.measure(row.limit)}",
            )
    assert "evidence of 5 Mar 2026, 06:00" in open_page(page, engineer, equipment_path("transformer", "001"))
    assert "limit 35" in page.locator(".chart", has_text="C₂H₂").first.text_content()


def test_monday_shows_what_changed_on_friday_also_within_a_status(page):
    page.select_option("[name=changed]", "day")
    assert listed(page) == []
    page.select_option("[name=changed]", "week")
    assert listed(page) == ["001", "002"]
    rose, worse = page.locator("#fleet tbody tr:visible td:last-child").all_inner_texts()
    assert "from 122 to 900 ppm" in rose
    assert "was normal" in worse


def test_late_units_hide_searches_find_and_print_stays_readable(page):
    page.select_option("[name=evidence]", "current")
    assert "004" not in listed(page)
    for search, found in {"normal": ["006"], "C2H2": ["001", "002", "003"], "station 1": ["001", "003"]}.items():
        page.fill("[name=search]", search)
        assert listed(page) == found
    page.fill("[name=search]", "valley")
    page.emulate_media(media="print")
    assert page.inner_text("#shown") == "2 of 7 shown: “valley”, Without the late"
    reason, table = (
        page.locator(each).first.bounding_box()["width"] for each in ("#fleet td:nth-child(3):visible", "#fleet")
    )
    assert reason > table / 3


def test_the_pages_show_the_notes_the_limits_and_what_had_no_effect(page, engineer):
    notes = page.inner_text("#notes")
    assert [
        words for words in ('"Paint"', "Did you mean `h2_level`", '"T9" is in no reading') if words not in notes
    ] == []
    page.click("#retired + p a")
    assert "FAILED" in page.inner_text(".notice")
    acknowledged = open_page(page, engineer, equipment_path("transformer", "003"))
    assert "at 200 ppm, until 30 Jun 2026: <i>spare</i>; ordered" in acknowledged
    assert "gridhealth note 003 retired" in acknowledged
    assert "Inspection, found T3" in open_page(page, engineer, equipment_path("transformer", "007"))
    open_page(page, engineer, equipment_path("transformer", "006"))
    own = page.locator("details tr", has_text="attention 500").locator("td").all_text_contents()
    assert own == ["H₂ level", "10 ppm", "500", "normal", "1 Feb 2026", "attention 500", "h2_level"]


def test_inspections_are_counted_and_label_the_sample_before_them(page, engineer):
    open_page(page, engineer, "methods.html")
    assert page.locator("#inspections ~ .table td").all_inner_texts()[1:5] == ["2", "1 of 2", "1 of 1", "1"]
    labelled = engineer.sql(
        "SELECT equipment_id, time::DATE AS day, label FROM transformer.windows WHERE label NOTNULL"
    )
    assert labelled.to_numpy().tolist() == [["001", "2026-01-09", "N"], ["007", "2026-02-01", "T3"]]


def test_a_label_changes_its_own_unit_day_for_assets_that_read_by_days(engineer):
    settings = RunSettings(folder=str(engineer.home))
    inputs = Inputs(settings, settings.readings("transformer"), Limits)
    days = inputs.days("readings")
    assert days["equipment_id"][days["digest"] != inputs.readings.days["digest"]].sort_values().tolist() == [
        "001",
        "007",
    ]
    assert inputs.read_days("readings", days)["label"].dropna().tolist() == ["N", "T3"]


def test_the_plan_is_by_site_and_the_longest_prints_on_two_sheets(page, engineer):
    open_page(page, engineer, "plan.html")
    assert page.locator("#visits :is(.site, a)").all_inner_texts() == [
        "Station 1",
        "001",
        "Station 12",
        "002",
        LONG_SITE,
        "007",
    ]
    assert page.locator("#samples a").all_inner_texts() == ["001", "002", "007", "004", "003", "8"]
    assert page.locator("#changes a").all_inner_texts() == ["002", "001"]
    page.evaluate("""() => {
        for (const text of document.querySelectorAll("td div")) text.append(" and so on".repeat(90));
        for (const body of document.querySelectorAll("tbody")) {
            const [rows, count] = [[...body.rows].slice(0, 2), body.closest("#visits") ? 20 : 12];
            body.replaceChildren(...Array(count).fill(rows).flat().map((row) => row.cloneNode(true)));
        }
    }""")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 2


def test_a_note_keeps_the_users_lines_and_redraws_only_its_own_page(engineer, user):
    shutil.copytree(engineer.home, user.home)
    assert (
        (user.home / "events.csv")
        .read_bytes()
        .startswith(b"Asset;Date;Event;until;by;note;label\r\n6;24.01.2025;Degassing\r\n")
    )

    def written():
        return {path: path.stat().st_mtime_ns for path in user.home.glob("reports/equipment/*/*")}

    before = written()
    user.succeed("note", "004", "retired", "--time", "2026-03-08")
    run(user, "2026-03-09")
    assert [path.name[:3] for path, time in written().items() if time != before[path]] == ["004"]
    assert "004" not in user.table("fleet.health")["equipment_id"].tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("0071 retired", 'Did you mean "007"?'),
        ("001 retird", "Did you mean `retired`?"),
        ("001 inspection --label burnt", "is no label of transformer"),
        ("001 retired --until 2027-01-01", "--until goes only with acknowledged"),
        ("001 ack --time 2026-03-08 --until 2026-03-01", "ends before it begins"),
        ("001 ack --time someday", "is no date"),
        ("001 ack --finding c2h2", "Did you mean `c2h2_"),
        ("001 repair --family bushing", "has no readings in bushing"),
    ],
)
def test_a_wrong_note_is_refused_and_changes_nothing(engineer, arguments, message):
    before = (engineer.home / "events.csv").read_bytes()
    outcome = engineer.call("note", *arguments.split())
    assert (outcome.status, message in outcome.err) == (1, True), outcome.err
    assert (engineer.home / "events.csv").read_bytes() == before
