"""Pulls from a real PostgreSQL on loopback, and from SQLite."""

import socket
import sqlite3
import threading
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import psutil
import psycopg2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_contracts.errors import InputError
from data_contracts.schema.source import Source
from resources.sources import cursor, database, rows
from resources.sources.cursor import Cursor
from resources.sources.request import Request
from tests.support import servers
from tests.support.driving import until

PASSWORD = "Zq7x@9wKv/p%41ss:Tr0ub"


@pytest.fixture(scope="module")
def port():
    with servers.postgres() as port:
        yield port


@pytest.fixture
def sql(port, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", PASSWORD)
    with closing(psycopg2.connect(host=servers.HOST, port=port, user="gridhealth", dbname="postgres")) as connection:
        connection.autocommit = True
        execute = connection.cursor().execute
        execute(f"""
            DROP TABLE IF EXISTS oil; DROP USER IF EXISTS reader; CREATE USER reader PASSWORD '{PASSWORD}';
            CREATE TABLE oil (unit text, at timestamptz, celsius numeric); GRANT ALL ON oil TO reader;
            INSERT INTO oil
            SELECT '00' || unit, '2026-03-01Z'::timestamptz + hour * interval '1 hour', 50.125 + hour % 24
            FROM generate_series(1, 2) unit, generate_series(0, 239) hour""")
        yield execute


@pytest.fixture
def source(port, sql):
    return {
        "database": f"postgresql://reader:${{DB_PASSWORD}}@{servers.HOST}:{port}/postgres",
        "query": "SELECT unit::text AS equipment_id, at AS time, celsius AS top_oil_c FROM oil WHERE unit !~ ' :x%';",
        "cursor": "time",
    }


def pull_here(source, folder):
    return database.pull(Request(Source(**source), folder, folder), lambda: None)[:2]


def test_nights_pull_new_late_and_corrected_rows_and_all_stands_when_the_login_fails(plant, source, sql, monkeypatch):
    user, night = plant.user, ("run", "--profile", "smoke", "--no-train", "--family", "top_oil")
    folder = plant.declare(**source)
    checked = user.succeed("check", folder)
    assert "480 new or changed rows" in checked.err and "480 accepted" in checked.out
    assert [path.name for path in folder.iterdir()] == ["campaign.yaml"]
    assert "plant: pulled 480 new or changed rows" in user.succeed(*night).err

    sql("""INSERT INTO oil VALUES ('001', '2026-03-11Z', 61), ('002', '2026-03-09 00:30Z', 62);
           UPDATE oil SET celsius = 63 WHERE unit = '001' AND at = '2026-03-10Z'""")
    assert "plant: pulled 3 new or changed rows, 145 unchanged" in user.succeed(*night).err
    readings, health = user.table("top_oil.readings"), user.table("fleet.health")
    assert len(readings) == 482 and set(readings["equipment_id"]) == {"001", "002"}
    assert set(readings[readings["source_file"] == "pulled/000002/0001.parquet"]["top_oil_c"]) == {61, 62, 63}
    assert readings["top_oil_c"].min() == 50.125

    # An error that quotes the secret: here it stands where the user's name should.
    plant.declare(**source | {"database": source["database"].replace("reader", "${DB_PASSWORD}")})
    failed = user.call(*night)
    assert failed.status == 1 and "The pull of plant failed: " in failed.err and 'for user "***"' in failed.err
    assert user.table("top_oil.readings").equals(readings)
    assert user.table("fleet.health")["status"].equals(health["status"])
    written = [path.read_bytes() for path in user.home.rglob("*") if path.is_file()]
    assert any(b"authentication failed" in content for content in written)
    assert not [content for content in [*written, (failed.err + failed.out).encode()] if b"9wKv" in content]


def test_a_correction_that_is_taken_back_and_rows_after_a_wrong_clock_are_pulled(source, sql, tmp_path):
    sql("INSERT INTO oil VALUES ('001', '2090-01-01Z', 55), ('001', NULL, 55)")
    assert pull_here(source, tmp_path) == (482, 0)
    assert pull_here(source, tmp_path) == (0, 148)
    for change in ("+", "-"):
        sql(f"UPDATE oil SET celsius = celsius {change} 1 WHERE at = '2026-03-10Z'")
        assert pull_here(source, tmp_path) == (2, 146)
    sql("INSERT INTO oil VALUES ('001', '2026-03-12Z', 55)")
    assert pull_here(source, tmp_path) == (1, 148)
    assert len(list(tmp_path.glob("*/.digests"))) == 1
    assert pull_here(source | {"query": source["query"].replace(":x", ":y")}, tmp_path) == (483, 0)
    sql("TRUNCATE oil")
    with pytest.raises(InputError, match="gave no rows"):
        pull_here(source, tmp_path)


def test_a_pull_that_is_killed_halfway_loses_and_doubles_nothing(plant, source, sql):
    # Rows this wide take two batches, and the last of them wait for a lock.
    padding = ", ".join(f"0 AS c{number}" for number in range(1500))
    wait = "CASE WHEN unit = '002' AND at > '2026-03-10Z' THEN pg_advisory_xact_lock_shared(1)::text END"
    plant.declare(**source | {"query": f"SELECT unit, at AS time, {wait} AS wait, {padding} FROM oil"})
    sql("SELECT pg_advisory_lock(1)")
    failures = []
    pulling = threading.Thread(target=lambda: failures.append(plant.failure()))
    pulling.start()
    draft = until(lambda: next(plant.folder.glob(".*/0001.parquet"), None)).parent
    psutil.Process(int(draft.name.split(".")[2].partition("@")[0])).kill()
    pulling.join()
    assert "its process ended" in failures[0] and list(plant.folder.iterdir()) == []

    sql("SELECT pg_advisory_unlock(1)")
    assert plant.pull() == (480, 0)
    pulled = pd.read_parquet(plant.folder / "000001", columns=["unit", "time"])
    assert len(pulled) == len(pulled.drop_duplicates()) == 480


def test_a_server_that_is_down_or_hangs_is_a_named_failure(plant):
    with socket.create_server((servers.HOST, 0)) as silent:
        address = f"postgresql://me@{servers.HOST}:{silent.getsockname()[1]}/x"
        plant.declare(database=address, query="SELECT 1", timeout_s=1)
        assert "sent nothing for 1 s" in plant.failure()
    plant.declare(database=address, query="SELECT 1")
    assert "Connection refused" in plant.failure()
    assert not plant.folder.exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cursor": "Time"}, "Did you mean `time`"),
        ({"cursor": "equipment_id"}, "no time, ISO date or number"),
        ({"cursor": "top_oil_c"}, "a whole number"),
        ({"overlap": 5}, "a time, such as"),
        ({"query": "SELECT at AS time, at AS time FROM oil"}, "two columns"),
        ({"database": "${UNSET_ADDRESS}"}, "UNSET_ADDRESS is not set"),
        ({"database": "${DB_PASSWORD}"}, "is no URL"),
        ({"database": "sqlite:///absent.db"}, "there is no file absent.db"),
        ({"database": "nosuch://"}, "knows no `nosuch`"),
        ({"database": "sqlite+pysqlcipher:///?uri=true"}, "is not installed"),
    ],
)
def test_a_slip_in_the_source_is_named(source, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        pull_here(source | change, tmp_path / "pulled")
    assert not (tmp_path / "pulled").exists()


def test_a_query_cannot_write(source, sql, tmp_path):
    sql("CREATE OR REPLACE FUNCTION purge() RETURNS int AS $$BEGIN DELETE FROM oil; RETURN 1; END$$ LANGUAGE plpgsql")
    with pytest.raises(Exception, match="read-only"):
        pull_here({"database": source["database"], "query": "SELECT purge()"}, tmp_path)


def test_a_query_without_ids_or_a_cursor_is_one_unit_and_joins_the_files_beside_it(user):
    source = {"database": "sqlite:///oil.db", "query": "SELECT * FROM oil -- all of it"}
    own = {"old.csv": "equipment_id,time,top_oil_c\nplant,2026-01-01 00:00,50\n"}
    folder = user.campaign("plant", own, family="top_oil", timezone="UTC", source=source)
    (folder / "campaign.yaml").write_text((folder / "campaign.yaml").read_text() + "files: old.csv\n")
    with closing(sqlite3.connect(folder / "oil.db")) as connection:
        connection.executescript("""CREATE TABLE oil (time, top_oil_c);
            INSERT INTO oil VALUES ('2026-01-02 00:00', 51),
                ('2026-01-02 01:00', 'Bad Input'), ('2026-01-02 02:00', 52.5)""")
    printed = user.succeed("check", folder, "--rows").out
    assert "52.5" in printed and "old.csv" in printed and "plant/" not in printed


@pytest.mark.parametrize(
    ("values", "overlap", "start"),
    [
        ([datetime(2026, 3, 9, 5), None, datetime(2090, 1, 1)], timedelta(hours=6), datetime(2026, 3, 8, 23)),
        ([datetime(2026, 3, 9, tzinfo=UTC)], timedelta(days=1), datetime(2026, 3, 8, tzinfo=UTC)),
        ([date(2026, 3, 9), date(2026, 3, 1)], timedelta(hours=6), date(2026, 3, 8)),
        (["2026-03-09T05:00", "2090-01-01 00:00"], timedelta(days=2), "2026-03-07"),
        ([Decimal(1500), Decimal(7)], 1000, 500),
    ],
)
def test_the_next_pull_begins_an_overlap_before_the_last_value_that_is_past(values, overlap, start):
    column = Cursor("at", overlap)
    assert cursor.from_text(cursor.to_text(column.start(column.latest(values)))) == start


_CELLS = st.none() | st.integers(-(10**6), 10**6) | st.sampled_from(["ND", "004417", 1.5, 10**20, b"\xff"])


@given(st.lists(st.tuples(_CELLS, _CELLS), min_size=1, max_size=6))
def test_a_rows_digest_does_not_depend_on_the_other_rows_in_its_batch(batch):
    def digests(some):
        return list(rows.digests(rows.to_table("ab", zip(*some, strict=True))))

    assert digests(batch) == [digests([row])[0] for row in batch]
    assert len(set(digests(batch))) == len(set(batch))
