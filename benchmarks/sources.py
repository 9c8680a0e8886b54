"""A million new rows from a PostgreSQL on loopback; then the next night, and a pull that is killed.

python -m benchmarks.sources [ROWS]
"""

import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import duckdb
import psutil
import psycopg2
import yaml

from benchmarks.timing import command
from tests.support import servers

BUSHINGS = 500
PULL = ("run", "--select", "sources/pulls")
INDICATORS = "pd_pc tan_delta_pct delta_c_pct tap_current_ma thd_pct h2_ppm moisture_ppm oil_pressure_kpa".split()  # noqa: SIM905


def insert(execute, first, count):
    """A row a minute for each bushing: its id, the time and eight indicators."""
    values = ", ".join("round(random()::numeric, 4)" for _ in INDICATORS)
    execute(f"""
        INSERT INTO monitor
        SELECT 'B' || n % {BUSHINGS}, '2026-01-01Z'::timestamptz + n / {BUSHINGS} * interval '1 minute', {values}
        FROM generate_series({first}, {first + count - 1}) n; ANALYZE monitor""")


def kill_while_writing(home, pulled):
    """Start the command, and kill it with its pull once that has begun to write."""
    run = psutil.Popen([sys.executable, "-m", "pipelines", "--home", home, *PULL], stderr=subprocess.DEVNULL)
    while not any(pulled.glob(".*/*.parquet")):
        if run.poll() is not None:
            raise SystemExit("The pull ended before it could be killed.")
        time.sleep(0.01)
    for process in [run, *run.children(recursive=True)]:
        process.kill()
    run.wait()


def main(rows):
    with (
        servers.postgres() as port,
        closing(psycopg2.connect(host=servers.HOST, port=port, user="gridhealth", dbname="postgres")) as connection,
        tempfile.TemporaryDirectory() as home,
    ):
        connection.autocommit = True
        execute, folder = connection.cursor().execute, Path(home, "campaigns", "monitors")
        columns = ", ".join(f"{name} float8" for name in INDICATORS)
        execute(
            f"CREATE TABLE monitor (equipment_id text, time timestamptz, {columns}); CREATE INDEX ON monitor (time)"
        )
        database = f"postgresql://gridhealth@{servers.HOST}:{port}/postgres"
        source = {"database": database, "query": "SELECT * FROM monitor", "cursor": "time", "overlap": "6 hours"}
        folder.mkdir(parents=True)
        (folder / "campaign.yaml").write_text(yaml.safe_dump({"family": "bushing", "source": source}))

        insert(execute, 0, rows)
        print(f"{rows:,} new rows, the command's start included: {command(home, *PULL)}; target 15 s for a million")
        print(f"Nothing new: {command(home, *PULL)}")
        insert(execute, rows, rows)
        kill_while_writing(home, folder / "pulled")
        print(f"{rows:,} more with the overlap, after a pull that was killed: {command(home, *PULL)}")
        files = [str(path) for path in folder.glob("pulled/[0-9]*/*.parquet")]
        held, distinct = (
            duckdb.read_parquet(files).aggregate("count(*), count(DISTINCT (equipment_id, time))").fetchall()[0]
        )
        print(f"Of {2 * rows:,} rows, {2 * rows - distinct:,} were lost and {held - distinct:,} doubled")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
