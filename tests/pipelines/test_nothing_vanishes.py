"""A hot transformer is never shown green or not at all, whatever is wrong with its clock, its copies or the lake."""

import shutil

import pandas as pd
import pytest

NOW = pd.Timestamp.now("UTC").floor("h")
HOUR, YEAR = pd.Timedelta(hours=1), pd.Timedelta(days=365)
Y2000 = pd.Timestamp("2000-01-01 06:00", tz="UTC")
NIGHT = "--no-train", "--family", "top_oil"


def oil(unit, end, *levels):
    """Hourly readings up to `end`, six at each level."""
    values = [level + 0.1 * hour for level in levels for hour in range(6)]
    times = pd.date_range(end=end, periods=len(values), freq="h")
    return pd.DataFrame({"equipment_id": unit, "time": times, "top_oil_c": values})


@pytest.fixture(scope="module")
def listed(module_user):
    files = {
        "sound.csv": oil("sound", NOW, 50, 50),
        "fast.csv": oil("fast", NOW + 8 * HOUR, 50, 50, 121),
        "fast-cool.csv": oil("fast-cool", NOW + 8 * HOUR, 50, 50, 50),
        "ahead.csv": oil("ahead", NOW + YEAR, 50, 50, 121),
        "set-right.csv": pd.concat([oil("set-right", NOW + YEAR, 50, 50), oil("set-right", NOW, 121)]),
        "reset.csv": pd.concat([oil("reset", NOW - 6 * HOUR, 50, 50), oil("reset", Y2000, 121)]),
        "reset-1.csv": oil("reset-apart", NOW - 6 * HOUR, 50, 50),
        "reset-2.csv": oil("reset-apart", Y2000, 121),
        "mended.csv": pd.concat([oil("mended", Y2000, 50), oil("mended", NOW, 50)]),
        "backwards.csv": pd.concat([oil("backwards", NOW - 2 * YEAR, 121), oil("backwards", NOW, 50, 50)])[::-1],
        "copied.csv": oil("copied", NOW, 50, 50, 121),
    }
    module_user.campaign("lab [a]", files, family="top_oil")
    module_user.campaign("lab a", {"copy.csv": files["copied.csv"].assign(top_oil_c=50)}, family="top_oil", use="learn")
    module_user.run(*NIGHT)
    return module_user


@pytest.fixture
def heir(user, listed):
    shutil.copytree(listed.home, user.home)
    return user


def statuses(user):
    return user.table("fleet.health").set_index("equipment_id")["status"].to_dict()


def test_values_count_whatever_the_clock_says_and_a_finding_names_it(listed):
    hot = ["fast", "ahead", "set-right", "reset", "reset-apart"]
    sound = dict.fromkeys(["sound", "mended", "backwards"], "normal")
    assert statuses(listed) == dict.fromkeys([*hot, "copied"], "severe") | {"fast-cool": "attention"} | sound
    assert set(listed.sql("FROM fleet.findings WHERE finding = 'clock'")["equipment_id"]) == {*hot, "fast-cool"}


def test_sql_takes_no_name_for_a_pattern(listed):
    counts = listed.sql("SELECT campaign, count(*) FROM top_oil.readings WHERE equipment_id = 'copied' GROUP BY 1")
    assert dict(counts.values) == {"lab [a]": 18, "lab a": 18}


def test_a_missing_table_takes_no_unit_off_the_list(heir):
    before = statuses(heir)
    shutil.rmtree(heir.home / "lake/top_oil/current_evidence")
    heir.run("--select", "fleet/health")
    assert statuses(heir) == dict.fromkeys(before, "unknown")
    assert heir.table("fleet.health")["reason"].str.contains("top_oil.verdicts").all()


def test_damaged_parts_are_named_and_made_again(heir):
    before, lake = statuses(heir), heir.home / "lake"
    tables = ["raw", "readings", "windows", "evidence", "verdicts"]
    for path in (path for table in tables for path in (lake / "top_oil" / table).iterdir()):
        path.write_bytes(path.read_bytes()[:-30])
    refused = heir.call("sql", "FROM top_oil.verdicts")
    assert refused.status == 1
    assert "top_oil/verdicts/all.parquet is damaged" in refused.err
    assert statuses(heir) == before, "the other tables can still be queried"
    assert heir.run(*NIGHT).err.count("was damaged") == len(tables) + 2
    assert statuses(heir) == before
    assert len(heir.table("top_oil.raw")) == len(heir.table("top_oil.readings"))


def test_a_damaged_history_is_set_aside_and_fails_the_run_once(heir):
    (path,) = (heir.home / "lake/fleet/history").iterdir()
    path.write_bytes(b"")
    outcome = heir.call("run", *NIGHT)
    assert (outcome.status, path.name in outcome.err, "Traceback" in outcome.err) == (1, True, False)
    assert len(heir.table("fleet.history")) == len(statuses(heir))
