import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_contracts.families import schema_of
from data_contracts.parsing import times
from data_contracts.schema.declaration import Campaign
from data_contracts.schema.manifest import Manifest


def parsed(*cells, **keys):
    campaign = Campaign("c", None, Manifest(family="top_oil", **keys), schema_of("top_oil", ""))
    return times.parse(pd.Series(cells, dtype="str", name="Date"), campaign, "c/a.csv").tolist()


@pytest.mark.parametrize(
    "cell",
    [
        *("2026-03-24 14:30", "2026/3/24 14:30:00", "24.03.2026 14:30", "24.3.26 14.30", "24/03/2026 14:30"),
        *("3/24/2026 2:30 PM", "3/24/26 2:30:00 p.m.", "24-Mar-26 14:30:00", "24MAR2026:14:30:00", "20260324143000"),
        *("March 24, 2026 at 2:30pm", "Tuesday, 24th March 2026 14:30", "24. März 2026 14:30", "2026年3月24日 14:30"),
        *("2026-03-24T13:30:00Z", "2026-03-24 08:30:00.000-05:00", "2026-03-24 14:30 CET", "2026-03-24 13:30 UTC"),
        *("46105.6041666667", "1774359000", "1774359000000", "Tue Mar 24 14:30:00 2026", "24 de marzo de 2026 14:30"),
        *("2026-03-24 14:30:00.0000000", "24.03.2026, 14:30 Uhr", "14:30 24/03/2026", "24/03/2026 14h30"),
    ],
)
def test_spellings_of_one_instant(cell):
    assert parsed(cell, timezone="Europe/Berlin") == [pd.Timestamp("2026-03-24 13:30Z")]


@pytest.mark.parametrize("cell", ["1970-01-01 00:00", "31/02/2026", "2026-03-29 02:30", "0202-01-01", "soon"])
def test_what_is_no_possible_time(cell):
    assert parsed(cell, timezone="Europe/Berlin") == [pd.NaT]


@given(
    zone=st.sampled_from(["Europe/Berlin", "America/New_York", "Australia/Sydney", "Asia/Kolkata", "UTC+01:00"]),
    day=st.sampled_from(["2026-03-07", "2026-03-28", "2026-04-03", "2026-10-02", "2026-10-24", "2026-10-31"]),
    minutes=st.sampled_from([10, 15, 30, 60]),
    direction=st.sampled_from([1, -1]),
)
def test_local_clocks_come_back_through_both_changes(zone, day, minutes, direction):
    true = pd.date_range(day, periods=3 * 1440 // minutes, freq=f"{minutes}min", tz="UTC")[::direction]
    assert parsed(*true.tz_convert(zone).strftime("%d.%m.%Y %H:%M"), timezone=zone) == true.tolist()


def test_each_sensor_has_its_own_repeated_hour(admit):
    rows = "".join(f"{unit},2026-10-25,02:30,{value}\n" for value in (50, 60) for unit in "AB")
    taken = admit(f"Asset,Date,Time,OT\n{rows}", "top_oil", timezone="Europe/Berlin")
    assert taken.readings["time"].dt.hour.tolist() == [0, 1, 0, 1]
    assert taken.readings["top_oil_c"].tolist() == [50, 60, 50, 60]


def test_a_clock_that_was_never_set_rejects_only_its_row(admit):
    taken = admit("Asset,time,OT\nA,1970-03-05 10:00,50\nA,2026-01-01 10:00,51\n", "top_oil", timezone="UTC")
    assert taken.readings["top_oil_c"].tolist() == [51]
    assert taken.rejected["source_row"].tolist() == [2]
