import re
from dataclasses import replace

import pandas as pd
import pytest

from assets.factory.discovery import FAMILIES
from models.profile import Profile
from resources.campaigns import demo
from resources.home import Home
from resources.report.pages import equipment_path

EXPECTED = {
    "transformer": ["Duval triangle 1", "Duval pentagon 1", "C₂H₂ (ppm)", "Rogers ratios", "oil processing"],
    "bushing": ["the rule's weighted index", "Tan delta (%)", "sister phases", "x nameplate"],
    "top_oil": [
        "forecast",
        "abnormal 105",
        "what load and ambient explain",
        "Winding hot spot",
        "Life used",
        "it can carry",
    ],
    "arrester": ["Resistive current (mA)", "first values", "Warmer than its peers by (K)", "UHF pulse (V)"],
    "insulator": ["unaged", "Si-O-Si", "Methyl loss (%)"],
}


@pytest.fixture(scope="module")
def home(module_user):
    """The demo's fleet, judged by the rules alone."""
    home, now = Home(module_user.home), pd.Timestamp("2026-06-01", tz="UTC")
    fleets = {name: family.simulate(now, 0, Profile.SMOKE) for name, family in FAMILIES.items()}
    for name in ("bushing", "arrester", "transformer"):
        in_service = [campaign for campaign in fleets[name].campaigns if campaign.manifest.get("use") != "learn"]
        fleets[name] = replace(fleets[name], campaigns=in_service)
    demo.write(home, fleets)
    module_user.run("--no-train", "--as-of", now.isoformat())
    return home


@pytest.fixture
def phone(browser):
    page = browser.new_page(viewport={"width": 360, "height": 700})
    yield page
    page.close()


@pytest.mark.parametrize("family", FAMILIES)
def test_every_unit_has_its_specialists_picture_and_fits_a_phone(home, phone, family):
    health, seen = home.lake.read("fleet/health"), ""
    for name in health.loc[health["family"] == family, "equipment_id"]:
        phone.goto((home.reports / equipment_path(family, name)).as_uri())
        text, width = phone.evaluate("[document.body.textContent, document.documentElement.scrollWidth]")
        assert ("Simulated data" in text, "could not be drawn" in text, width) == (True, False, 360), name
        seen += text
    assert [words for words in EXPECTED[family] if words not in seen] == []


def test_every_finding_with_a_limit_is_drawn_with_it(home):
    findings = home.lake.read("fleet/findings").dropna(subset="limit")
    assert {*findings["family"]} == {*FAMILIES}
    for row in findings.itertuples():
        page = (home.reports / equipment_path(row.family, row.equipment_id)).read_text()
        drawn = re.search(rf'id="{row.finding}".*?<svg class="gauge.*?>([^<>]+)</text>.*?>([^<>]+)</text>', page, re.S)
        value, limit = (float(re.search(r"-?[\d,.]+", text)[0].replace(",", "")) for text in drawn.groups())
        assert (value, limit) == pytest.approx((row.value, row.limit), rel=0.005, abs=0.0005), row


def test_the_demo_is_mostly_healthy_with_trouble_in_each_family(home):
    health = home.lake.read("fleet/health")
    assert health["status"].eq("normal").mean() > 0.5
    assert {*health.loc[~health["status"].isin(["normal", "unknown"]), "family"]} == {*FAMILIES}
    assert health["is_stale"].any()


def test_a_transformers_oil_and_its_bushings_link_each_other(home, phone):
    phone.goto((home.reports / equipment_path("top_oil", "TX-102")).as_uri())
    assert sorted(phone.locator(".related a").all_inner_texts()) == [f"TX-102-HV-{phase}" for phase in "ABC"]
    phone.click(".related a")
    assert "TX-102" in phone.locator(".related a").all_inner_texts()
