import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_contracts.errors import InputError
from data_contracts.parsing import strings
from data_contracts.registers import event_line, events

KNOWN = {"transformer": {"T1", "T2"}, "top_oil": {"T1", "T2"}, "bushing": {"T2", "B1"}}


@pytest.fixture
def read(tmp_path):
    def read(text, *arguments):
        (tmp_path / "events.csv").write_text(text)
        return events.read_events(tmp_path / "events.csv", *arguments)

    return read


@pytest.mark.parametrize("content", ["", "equipment_id,time,event\n"])
def test_the_file_may_be_empty(read, content):
    assert read(content).columns.tolist() == [*events.COLUMNS, "source_row"]


def test_events_in_ordinary_words(read):
    notes = []
    table = read(
        "Asset;Date;Event;Who;Valid until;Fault found;Remarks;Order\n"
        "b1;24/03/2026;Accepted;Ada;30/06/2026;;spare ordered;7\n"
        "T1;1 Feb 2026;Inspected;;;arcing;;8\n",
        KNOWN,
        notes.append,
    )
    inspection, accepted = table.to_dict("records")
    assert [inspection[name] for name in ("event", "family", "label")] == ["inspection", "transformer", "D2"]
    assert [accepted[name] for name in ("equipment_id", "by", "note")] == ["B1", "Ada", "spare ordered"]
    assert (accepted["time"], accepted["until"]) == (*pd.to_datetime(["2026-03-24", "2026-06-30"], utc=True),)
    assert 'not read: "Order"' in notes[0]


def test_an_event_without_a_family_is_about_one_thing_or_none(read):
    notes = []
    table = read(
        "equipment_id,time,event,family\n"
        "T1,2026-01-01,replacement,\n"
        "T1,2026-01-02,sensor_change,\n"
        "T2,2026-01-03,replacement,\n"
        "T2,2026-01-04,replacement,Bushing\n",
        KNOWN,
        notes.append,
    )
    assert table[["source_row", "family"]].to_numpy().tolist() == [[2, "transformer"], [2, "top_oil"], [5, "bushing"]]
    assert [note.partition(".csv, ")[2][:17] for note in notes] == ["row 3 is left out", "row 4 is left out"]


def test_every_fault_of_the_events_is_named(read):
    with pytest.raises(InputError) as refused:
        read("equipment_id,time,event\nT1,03/04/2026,replacment\n,2026-01-01,replaced\n")
    assert refused.value.problems[0] == 'events.csv, row 3: "equipment_id" is blank.'
    assert "Did you mean `replacement`?" in refused.value.problems[1]
    assert "could be 3 April or 4 March. Write dates as 2026-03-31" in refused.value.problems[2]

    with pytest.raises(InputError, match=r'row 2: "burnt" is no label(.|\n)*row 3: it ends before'):
        read("equipment_id,time,event,label,until\nT1,2026-01-01,inspection,burnt,\nT1,2026-01-05,ack,,2026-01-01\n")


@given(
    separator=st.sampled_from(",;\t"),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
    title=st.sampled_from([[], ["Our log", ""]]),
    is_ended=st.booleans(),
    words=st.text(st.sampled_from('aé水 ,;"=-1'), min_size=1)
    .map(strings.tidy_cell)
    .filter(lambda text: text.strip('"=')),
)
def test_a_new_line_reads_back_and_leaves_the_others(
    tmp_path_factory, separator, line_end, encoding, title, is_ended, words
):
    path = tmp_path_factory.mktemp("events") / "events.csv"
    header, own = separator.join(["Date", "Asset", "Event"]), separator.join(["24.03.2026", "Süd 1", "Degassing"])
    path.write_bytes((line_end.join([*title, header, own]) + line_end * is_ended).encode(encoding))
    cells = {"equipment_id": "007", "time": "2026-04-01", "event": "repair", "note": f"{words} done"}
    path.write_bytes(event_line.with_line(path, cells))

    table = events.read_events(path)
    assert table[["equipment_id", "event"]].to_numpy().tolist() == [["Süd 1", "oil_processing"], ["007", "repair"]]
    assert table["note"][1] == cells["note"]
    is_widened = encoding == "cp1252" and "水" in words
    assert f"{header}{separator}note{line_end}{own}{line_end}" in path.read_bytes().decode(
        "utf-8" if is_widened else encoding
    )
