import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from models.top_oil.features.outlook import Outlooks

START = pd.Timestamp("2026-01-01", tz="UTC")
ROWS = st.lists(st.tuples(st.integers(0, 60), st.integers(0, 30), st.integers(-20, 40)), min_size=1, max_size=60)


def known(rows, origin_h, sites=()):
    """What unit T of site North expects at an origin, from rows of (time, issued, value); `sites` are the site's."""
    table = pd.DataFrame([*rows, *sites], columns=["time", "issued", "ambient_c"], dtype=float)
    table = table.assign(
        **{name: START + pd.to_timedelta(table[name], "h") for name in ("time", "issued")},
        equipment_id=["T"] * len(rows) + [None] * len(sites),
        site="NORTH",
    )
    origin = pd.DataFrame({"equipment_id": ["T"], "time": START + pd.Timedelta(hours=origin_h)})
    found = Outlooks(table, pd.DataFrame({"site": "North"}, index=["T"])).at(origin)
    return found["ambient_c"][0] if found else np.full(25, np.nan)


@given(ROWS, st.integers(0, 30))
def test_each_hour_has_the_newest_value_issued_by_the_origin(rows, origin_h):
    found = known(rows, origin_h)
    newest = {time: value for time, issued, value in sorted(rows, key=lambda row: row[1]) if issued <= origin_h}
    assert all(found[time - origin_h] == value for time, value in newest.items() if 0 <= time - origin_h <= 24)


@given(ROWS, st.floats(0, 30))
def test_what_is_issued_after_an_origin_changes_nothing_there(rows, origin_h):
    earlier = [row for row in rows if row[1] <= origin_h]
    np.testing.assert_array_equal(known(rows, origin_h), known(earlier, origin_h))


def test_times_are_joined_across_six_hours_and_no_more():
    found = known([(0, 0, 10), (6, 0, 16), (20, 0, 5)], origin_h=0.25)
    np.testing.assert_allclose(found[:7], [10.25, 11.25, 12.25, 13.25, 14.25, 15.25, 16])
    assert np.flatnonzero(~np.isnan(found[7:])).tolist() == [20 - 7]


def test_a_units_own_value_comes_before_its_sites_unless_that_is_newer():
    assert known([(2, 0, 10), (3, 0, 10)], 1, sites=[(2, 0, 20), (3, 1, 20), (4, 0, 20)])[1:4].tolist() == [10, 20, 20]
