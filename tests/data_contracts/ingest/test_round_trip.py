"""Whatever the form, a table comes back as it was written; whatever the damage, the answer is readings or a refusal."""

import csv
import datetime
import gzip
import io
from contextlib import suppress
from random import Random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_contracts.errors import InputError
from data_contracts.readers import tables

# For each family: our name, a user's header, and what takes our unit to theirs.
COLUMNS = {
    "transformer": ("co2_ppm", "Carbon Dioxide", "ppm", 1),
    "top_oil": ("top_oil_c", "Oil Temp", "°C", 1),
    "bushing": ("pd_pc", "Partial discharge", "nC", 0.001),
    "arrester": ("total_current_ma", "Total current", "µA", 1000),
}
CLOCKS = {
    "%Y-%m-%d %H:%M:%S": None,
    "%d-%b-%y %H:%M": None,
    "%B %d, %Y %I:%M %p": None,
    "%d.%m.%Y %H:%M": None,
    "%d/%m/%Y %H:%M": "day_first",
    "%m/%d/%y %I:%M:%S %p": "month_first",
}
READINGS = st.dictionaries(
    st.tuples(
        st.sampled_from(["004417", "T1", "Süd, bay 2", "1E5", "NA"]),
        st.integers(0, 400 * 24).map(lambda hours: datetime.datetime(2025, 1, 1, 0, 30) + pd.Timedelta(hours=hours)),
    ),
    st.integers(10, 1900).map(lambda hundredths: hundredths / 100),
    min_size=1,
    max_size=8,
)
CLEAN = "Serial No,Sample Date,H2 (ppm),CO2,Oil Temp (F)\n" + '0042,24/03/2026 10:30,<1,"3,850.5",149\n' * 3


def as_kind(kind, table):
    content = io.BytesIO()
    getattr(table, {"xlsx": "to_excel", "parquet": "to_parquet"}[kind])(content, index=False)
    return content.getvalue()


def found(taken, name):
    rows = taken.readings
    clocks = rows["time"].dt.tz_convert("Asia/Kolkata").dt.tz_localize(None)
    return dict(zip(zip(rows["equipment_id"], clocks, strict=True), rows[name], strict=True))


@settings(max_examples=60)
@given(READINGS, st.sampled_from(list(COLUMNS)), st.integers(0, 2**32).map(Random))
def test_text_in_any_form_gives_the_table(admit, readings, family, random):
    name, header, unit, factor = COLUMNS[family]
    clock, decimal = random.choice(list(CLOCKS)), random.choice(["point", "comma"])
    figures, case = random.choice(["{:.5f}", "{:,.5f}"]), random.choice([str, str.upper, str.lower])
    marks = str.maketrans(".,", ",.") if decimal == "comma" else {}
    rows = [
        [equipment, time.strftime(clock), figures.format(value * factor).translate(marks)]
        for (equipment, time), value in readings.items()
    ]
    heading = random.choice(
        [[["Serial No", "Date", f"{header} ({unit})"]], [["Serial No", "Date", header], ["", "", unit]]]
    )
    titles = random.choice([[], [["Monthly export"], []], [["Printed", "1 May 2026"]]])
    rows = [*titles, *([case(cell) if cell != unit else cell for cell in row] for row in heading), *rows, []]
    before, after = ([""] * random.randint(0, 1) for _ in range(2))
    text = io.StringIO()
    writer = csv.writer(text, delimiter=random.choice(",;\t|"), lineterminator=random.choice(["\n", "\r\n"]))
    writer.writerows([*before, *row, *after] for row in rows)
    encoding = random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    content = text.getvalue().replace("\u039c", "µ").encode(encoding)
    files = random.choice([{"a.CSV": content}, {"a.csv.gz": gzip.compress(content)}])

    taken = admit(files, family, timezone="Asia/Kolkata", date_order=CLOCKS[clock])
    assert found(taken, name) == pytest.approx(readings)
    assert taken.counts == {"accepted": len(readings), "repeated": 0, "rejected": 0}


@settings(max_examples=10)
@given(READINGS, st.sampled_from(["xlsx", "parquet"]))
def test_typed_cells_give_the_table(admit, readings, kind):
    table = pd.DataFrame([(*key, value) for key, value in readings.items()], columns=["Asset", "Date", "OT"])
    taken = admit({f"a.{kind}": as_kind(kind, table)}, "top_oil", timezone="Asia/Kolkata")
    assert found(taken, "top_oil_c") == readings


@pytest.mark.parametrize("odd", ["55,5", "Bad Input", ""])
def test_a_large_file_is_read_like_a_small_one(admit, monkeypatch, odd):
    rows = [f"007;2026-01-01 {hour:02}:00;{odd if hour == 20 else f'{hour},25'};1" for hour in range(24)]
    text = "\n".join(["Asset;Time;OT;Ambient", *rows])
    small = admit(text, "top_oil", timezone="UTC").readings
    monkeypatch.setattr(tables, "LARGE_BYTES", 0)
    monkeypatch.setattr("data_contracts.readers.delimited._BLOCK", 150)
    pd.testing.assert_frame_equal(admit(text, "top_oil", timezone="UTC").readings, small)


@settings(max_examples=120)
@given(st.sampled_from(["csv", "csv.gz", "xlsx", "parquet"]), st.integers(0, 2**32).map(Random))
def test_damage_ends_in_readings_or_a_refusal(admit, kind, random):
    whole = {"csv": CLEAN.encode(), "csv.gz": gzip.compress(CLEAN.encode(), mtime=0)}.get(kind)
    content = bytearray(whole or as_kind(kind, pd.read_csv(io.StringIO(CLEAN), dtype=str)))
    for _ in range(random.randint(0, 6)):
        content[random.randrange(len(content))] = random.choice(b'\0\n\r",;:.-/ 019e(\xff')
    with suppress(InputError):
        taken = admit({f"a.{kind}": content[: random.choice([None, random.randrange(len(content))])]}, timezone="UTC")
        assert 0 < len(taken.readings) <= sum(taken.counts.values()) <= 10
