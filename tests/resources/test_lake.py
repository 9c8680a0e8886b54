import pandas as pd
import pytest

from resources import sql
from resources.atomic import aside
from resources.lake import Lake, Tag


def test_parts_with_different_columns_read_as_one_table(tmp_path):
    lake = Lake(tmp_path / "it's a lake")
    lake.write("f/t", pd.DataFrame({"a": [1.0]}), Tag(), "one")
    lake.write("f/t", pd.DataFrame({"a": [2.0], "b": ["x"]}), Tag(), "two")
    assert lake.read("f/t")["a"].tolist() == [1, 2]
    assert sql.connect(lake.root).sql("SELECT a, b FROM f.t ORDER BY a").fetchall() == [(1, None), (2, "x")]


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    target = tmp_path / "file"
    target.write_text("old")
    with pytest.raises(OSError, match="full"), aside(target) as draft:
        draft.write_text("ne")
        raise OSError("disk full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
