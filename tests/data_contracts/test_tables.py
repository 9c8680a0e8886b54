import io

import pandas as pd
import pytest

TABLE = pd.DataFrame({"date": ["2026-01-01 08:00", "2026-01-01 09:00"], "OT": [40.5, 41.0], "equipment_id": "007"})


@pytest.mark.parametrize(
    ("name", "writer"),
    [("a.csv", "to_csv"), ("a.csv.gz", "to_csv"), ("a.xlsx", "to_excel"), ("a.parquet", "to_parquet")],
)
def test_every_format_gives_the_same_readings(user, tmp_path, name, writer):
    getattr(TABLE, writer)(tmp_path / name, index=False)
    user.succeed("add", tmp_path / name, "--family", "top_oil", "--name", "c", "--timezone", "Asia/Shanghai")
    rows = pd.read_csv(io.StringIO(user.succeed("check", user.home / "campaigns/c", "--rows").out), dtype=str)
    assert rows[["equipment_id", "time", "top_oil_c"]].to_numpy().tolist() == [
        ["007", "2026-01-01 00:00:00+00:00", "40.5"],
        ["007", "2026-01-01 01:00:00+00:00", "41.0"],
    ]
