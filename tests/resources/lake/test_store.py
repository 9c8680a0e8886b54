import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_contracts.errors import InputError
from resources.lake import part_file, sql
from resources.lake.store import Lake, PartMetadata, content_digest


def test_parts_with_different_columns_read_as_one_table(tmp_path):
    lake = Lake(tmp_path / "it's a lake")
    lake.write("f/t", pd.DataFrame({"a": [1.0]}), PartMetadata(), "one")
    lake.write("f/t", pd.DataFrame({"a": [2.0], "b": ["x"]}), PartMetadata(), "two")
    assert lake.read("f/t")["a"].tolist() == [1, 2]
    assert sql.connect(lake.root).sql("SELECT a, b FROM f.t ORDER BY a").fetchall() == [(1, None), (2, "x")]


@given(st.lists(st.tuples(st.none() | st.floats(), st.none() | st.text("ab", max_size=2)), min_size=2, max_size=20))
def test_a_digest_follows_the_rows_and_not_where_they_came_from(rows):
    table = pd.DataFrame(rows, columns=["x", "name"]).astype({"x": "float64", "name": "str"})
    alone = pd.DataFrame(rows[1:], columns=table.columns).astype(table.dtypes)
    assert content_digest(table[1:]) == content_digest(alone) != content_digest(table)


def test_a_large_table_reads_writable_and_its_last_row_counts_in_the_digest(tmp_path):
    lake, table = Lake(tmp_path), pd.DataFrame({"x": range(2**21 + 1)})
    lake.write("f/t", table, PartMetadata())
    read = lake.read("f/t")
    assert content_digest(read) == content_digest(table)
    read.loc[2**21, "x"] = 0
    assert content_digest(read) != content_digest(table)


def test_a_tag_follows_every_rewrite_and_the_removal_of_its_part(tmp_path):
    lake = Lake(tmp_path)
    for stamp in "abcdef":
        lake.write("f/t", pd.DataFrame({"x": [1]}), PartMetadata(stamp))
        assert lake.metadata("f/t").cache_key == stamp
    lake.keep_only("f/t", [])
    assert lake.metadata("f/t") is None


def test_no_flipped_bit_goes_unnoticed_and_none_in_a_page_reads_as_other_data(tmp_path):
    lake, random = Lake(tmp_path), np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=20_000)})
    lake.write("f/t", table, PartMetadata())
    path, refused = lake.path("f/t", "all"), 0
    content = path.read_bytes()
    assert part_file.is_intact(path)
    for bit in [*random.integers(8 * len(content), size=200), *(8 * len(content) - random.integers(1, 4000, 200))]:
        flipped = bytearray(content)
        flipped[bit // 8] ^= 1 << bit % 8
        path.write_bytes(flipped)
        assert not part_file.is_intact(path)
        if 100 < bit // 8 < 150_000:
            with pytest.raises(InputError, match=r"all\.parquet is damaged"):
                lake.read("f/t")
            refused += 1
    assert refused > 150
