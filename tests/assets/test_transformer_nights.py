"""Gas monitors are judged a stretch at a time. That must give what their whole histories give."""

import numpy as np
import pandas as pd
import pytest

from assets import ingestion
from assets.transformer import family
from models.assessment import findings
from models.transformer import assess
from models.transformer.limits import TransformerLimits
from resources.home import Home
from resources.run_settings import RunSettings

START, DAYS = pd.Timestamp("2025-01-01", tz="UTC"), 300
SOUND = {"h2_ppm": 20, "ch4_ppm": 10, "c2h6_ppm": 8, "c2h4_ppm": 12, "c2h2_ppm": 0.2}
OF_THE_LABORATORY = ("samples", "sample_assessments", "past_ranks", "candidate", "risk_candidate")


def unit(name, days, **changes):
    """A unit's readings on these days. Each change is a function of the day, and is added to the gas."""
    days, random = np.asarray(days, dtype=float), np.random.default_rng(len(name))
    rows = pd.DataFrame({gas: ppm * random.normal(1, 0.03, len(days)) for gas, ppm in SOUND.items()})
    rows = rows.assign(**{gas: rows.get(gas, 0) + change(days) for gas, change in changes.items()}).round(2)
    return rows.assign(equipment_id=name, time=START + pd.to_timedelta(days, unit="D"))


def between(first, last, ppm):
    return lambda days: ppm * ((days >= first) & (days < last))


def monitors():
    days = np.arange(0.1, DAYS, 0.5).round(1)
    return pd.concat(
        [
            unit("sound", days),
            unit("held", days, c2h4_ppm=between(215, DAYS, 90)),
            unit("held longer", days, c2h4_ppm=between(160, DAYS, 90)),
            unit("spike", days, h2_ppm=between(DAYS - 3.5, DAYS - 2, 2500)),
            unit("outage", days[(days < 90) | (days > 220)], c2h2_ppm=between(200, DAYS, 20)),
            unit("degassed", days, c2h2_ppm=between(60, 100, 50)),
            unit("sealed", days, h2_ppm=between(0, DAYS, 130), o2_ppm=lambda _: 2000, n2_ppm=lambda _: 60000),
            unit("sampled too", days),
            unit("new and daily", np.arange(DAYS - 9, DAYS), c2h4_ppm=between(DAYS - 9, DAYS - 8, 1500)),
        ]
    )


def laboratory():
    return pd.concat(
        [
            unit("sampled too", [-400, -30, 150], c2h2_ppm=between(100, DAYS, 20)),
            unit("emergency", [-700, -350, *range(200, 212), 220, 250]),
        ]
    )


def night(user, until_day):
    """Bring the family's tables up to date. Returns the names of the assets that had to be computed."""
    for name, rows in {"monitors": monitors(), "lab": laboratory()}.items():
        rows = rows[rows["time"] < START + pd.Timedelta(days=until_day)].sort_values("time", kind="stable")
        if name == "monitors" or not (user.home / "campaigns" / name).exists():
            user.campaign(name, {"a.csv": rows}, family="transformer")
    (user.home / "events.csv").write_text("equipment_id,time,event\ndegassed,2025-04-11,oil_processing\n")
    settings, computed = RunSettings(folder=str(user.home), reuse=True), []
    for name in ("monitors", "lab"):
        if not ingestion.is_ingested(settings.home, "transformer", name):
            ingestion.read_campaign(settings, "transformer", name)
            ingestion.publish_campaign(settings, "transformer", name)
    for each in family.asset_defs:
        if not each.is_study and not each.is_current(settings, settings.readings("transformer")):
            each.refresh(settings)
            computed.append(each.name)
    return computed


def standing(evidence, home):
    now = START + pd.Timedelta(days=DAYS)
    found, _ = findings.standing(evidence, home.events("transformer"), now, now, findings.Staleness())
    columns = ["status", "value", "limit", "since", "kind", "source_row", "sentence", "action"]
    return found.set_index(["equipment_id", "finding"]).sort_index()[columns]


def stored_and_whole(user, limits):
    home = Home(user.home)
    readings = RunSettings(folder=str(user.home)).readings("transformer").read(["lab", "monitors"])
    whole = assess.evaluate_readings(readings, assess.Context(events=home.events("transformer"), limits=limits))
    return standing(home.lake.read("transformer/current_evidence"), home), standing(whole.evidence, home), whole


@pytest.fixture(scope="module")
def last_night(module_user):
    for day in (DAYS - 3, DAYS - 1):
        night(module_user, day)
    return night(module_user, DAYS)


def test_night_by_night_gives_the_findings_and_statuses_of_the_whole_histories(module_user, last_night):
    stored, expected, whole = stored_and_whole(module_user, TransformerLimits())
    pd.testing.assert_frame_equal(stored, expected)
    columns = ["equipment_id", "time", "status", "fault", "is_monitor"]
    assessed = Home(module_user.home).lake.read("transformer/assessments")
    assessed = assessed.sort_values(["equipment_id", "time"], ignore_index=True)
    pd.testing.assert_frame_equal(assessed[columns], whole.assessments[columns])


def test_each_story_ends_as_it_should(module_user, last_night):
    verdicts = Home(module_user.home).lake.read("transformer/verdicts").set_index("equipment_id")
    assert verdicts["status"].to_dict() == {
        **dict.fromkeys(["sound", "sealed", "emergency", "new and daily"], "normal"),
        **dict.fromkeys(["held longer", "spike", "degassed"], "attention"),
        **{"held": "abnormal", "outage": "severe", "sampled too": "severe"},
    }
    assert verdicts.index[~verdicts["is_monitor"]].tolist() == ["emergency"]
    assert verdicts.loc["sampled too", "fault"] == "D2"


def test_a_night_of_monitors_alone_computes_nothing_of_the_laboratory(last_night):
    assert "assessments" in last_night
    assert set(last_night).isdisjoint(OF_THE_LABORATORY)


def test_a_longer_hold_gets_a_longer_look_back(user):
    user.home.mkdir(exist_ok=True)
    (user.home / "settings.yaml").write_text("limits: {transformer: {hold_days: 150}}")
    night(user, DAYS - 1)
    night(user, DAYS)
    stored, expected, _ = stored_and_whole(user, TransformerLimits(hold_days=150))
    pd.testing.assert_frame_equal(stored, expected)
    assert stored.loc[("held longer", "c2h4_rise"), "status"] == "abnormal"
