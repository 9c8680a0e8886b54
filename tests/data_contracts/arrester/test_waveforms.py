import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_contracts import waveforms
from data_contracts.waveforms import DamagedRecord, Trace
from models.arrester.simulation import instruments

# Channels, then the first one's unit, rate and samples, as each file's own header states them.
RECORDS = {
    "comtrade/real_1999_bin.cfg": (24, "A", 7999 / 4.995215, 8000),
    "comtrade/sample_ascii.cff": (4, "A", 1200, 40),
    "comtrade/sample_ascii.cfg": (4, "A", 1200, 40),
    "comtrade/sample_bin.cfg": (4, "kV", 15_360, 5),
    "comtrade/sample_float32.cff": (1, "none", 100, 301),
    "comtrade/sample_iso8859-1.cfg": (4, "A", 1200, 40),
    "comtrade/sample_iso8859-1_bin.cfg": (4, "A", 1200, 40),
    "comtrade/test1.cfg": (6, "A", 5760, 24_768),
    "keysight/scope_0.csv": (2, "V", 1e9, 2000),
    "keysight/scope_1.csv": (1, "V", 1e5, 2000),
    "lecroy/issue_1.trc": (1, "V", 1e7, 100_002),
    "lecroy/pulse.trc": (1, "V", 1e9, 502),
    "lecroy/pulse_sequence.trc": (1, "V", 1e9, 20 * 502),
    "tektronix/analog_waveform.csv": (1, "V", 25e9, 50_000),
}


def test_every_public_record_is_listed(real_data):
    folder = real_data / "waveforms"
    held = {path.relative_to(folder).as_posix() for path in folder.glob("*/*") if path.suffix not in (".dat", ".hdr")}
    assert held == set(RECORDS)


@pytest.mark.parametrize("name", RECORDS)
def test_a_public_record_has_its_rate_unit_and_length(real_data, name):
    path = real_data / "waveforms" / name
    traces = waveforms.read(path)
    assert waveforms.is_waveform(path)
    assert (len(traces), traces[0].unit, traces[0].rate_hz, len(traces[0].values)) == pytest.approx(RECORDS[name])
    assert not traces[0].is_clipped


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("comtrade/sample_ascii.cfg", (-83 * 0.1138916015625 + 0.05694580078125) * 933),
        ("keysight/scope_1.csv", -5.56959809),
        ("tektronix/analog_waveform.csv", -0.148),
    ],
)
def test_values_are_primary_and_start_at_the_first_sample(real_data, name, first):
    assert waveforms.read(real_data / "waveforms" / name)[0].values[0] == pytest.approx(first)


@pytest.mark.parametrize("name", RECORDS)
def test_a_public_record_that_is_cut_short_is_refused(real_data, field, name):
    whole = real_data / "waveforms" / name
    path = field.save(whole.name, whole.read_bytes())
    data = whole.with_suffix(".dat") if whole.suffix == ".cfg" else whole
    field.save(data.name, data.read_bytes()[: data.stat().st_size * 4 // 5].rstrip()[:-2])
    with pytest.raises(DamagedRecord, match="truncated"):
        waveforms.read(path)


@given(st.floats(0, 0.999))
def test_a_comtrade_record_is_refused_wherever_it_is_cut(tmp_path_factory, waves, share):
    rows = waves()
    whole = instruments.comtrade_file(rows["current_ma"], rows["voltage_kv"], pd.Timestamp("2026-03-01"), 20_000)
    path = tmp_path_factory.getbasetemp() / "cut.cff"
    path.write_bytes(whole[: int(len(whole) * share**4)])
    with pytest.raises(DamagedRecord):
        waveforms.read(path)


@given(
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ",")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "Scope 7\n\nSaved by Müller\n"]),
    st.sampled_from([("Time (ms)", 1e3), ("t [µs]", 1e6), ("time_s", 1), ("TIME", 1)]),
    st.booleans(),
)
def test_an_export_reads_the_same_however_it_was_saved(
    tmp_path_factory, waves, marks, code, end, title, time, is_ended
):
    rows = waves(seconds=0.01)
    table = pd.DataFrame({time[0]: rows["time_s"] * time[1], "Ix (µA)": 1e3 * rows["current_ma"]})
    text = title + table.to_csv(index=False, sep=marks[0], decimal=marks[1], lineterminator="\n")
    path = tmp_path_factory.getbasetemp() / "export.csv"
    path.write_bytes((text if is_ended else text.rstrip()).replace("\n", end).encode(code))
    (trace,) = waveforms.read(path)
    assert waveforms.is_waveform(path)
    assert (trace.name, trace.unit, trace.rate_hz) == ("Ix", "uA", 20_000)
    assert trace.values == pytest.approx(table["Ix (µA)"].to_numpy())


def test_lost_rows_and_a_missing_data_file_are_reported(field, waves):
    with pytest.raises(DamagedRecord, match="lost samples"):
        waveforms.read(field.save("a.csv", waves().drop(index=500)))
    with pytest.raises(DamagedRecord, match=r"put b\.dat beside it"):
        waveforms.read(field.save("b.cfg", "station,device,1999\n"))


@pytest.mark.parametrize(
    "text",
    [
        "time_s,Ix (mA),Remark\n0,1,start\n0.001,2,\n0.002,3,\n0.003,4,\nEnd of data\n",
        "Time,Ix (mA)\nms,-\n0,1\n1,2\n2,3\n3,4\n",
        "time_s,Ix (mA)\n,9\n0,1\n0.001,2\n0.002,3\n0.003,4\n",
    ],
)
def test_words_around_the_samples_are_neither_samples_nor_units(field, text):
    (trace,) = waveforms.read(field.save("a.csv", text))
    assert (trace.unit, trace.rate_hz, trace.values.tolist()) == ("mA", 1000, [1, 2, 3, 4])


@pytest.mark.parametrize("negative", ["\u22121.5", "(1.5)", "1.5-", "-\uff11.5"])
def test_a_negative_sample_reads_however_a_spreadsheet_shows_it(field, negative):
    (trace,) = waveforms.read(field.save("a.csv", f"time_s,Ix (mA)\n\u22120.001,1\n0,{negative}\n0.001,3\n0.002,4\n"))
    assert (trace.start_s, trace.values.tolist()) == (-0.001, [1, -1.5, 3, 4])


def test_a_monitors_table_with_spreadsheet_dates_is_no_waveform(field):
    rows = pd.DataFrame({"time": 46_000 + np.arange(9) / 288, "total_current_ma": 1.8})
    assert not waveforms.is_waveform(field.save("monitor.csv", rows))


@given(
    st.sampled_from([(1200, 0.5), (6400, 0.2), (100_000, 0.04)]),
    st.sampled_from([2**7, 2**11, 2**15]),
    st.sampled_from([0, 0.001, 0.01]),
    st.floats(0, 6.28),
)
def test_a_clipped_sine_is_reported_from_a_quantised_one(sampling, steps, noise, phase):
    time = np.arange(0, sampling[1], 1 / sampling[0])
    sine = np.sin(2 * np.pi * 50.1 * time + phase) + np.random.default_rng(0).normal(0, noise, len(time))

    def is_clipped(values):
        return Trace("Ix", "mA", sampling[0], np.round(values * steps)).is_clipped

    assert not is_clipped(sine)
    assert is_clipped(sine.clip(-0.95, 0.95))
    assert is_clipped(sine.clip(-0.8, 2))


@pytest.mark.parametrize("cells", [("1,200.5", "999.5"), ("1.200,5", "999,5"), ("1 200,5", "999,5")])
def test_a_spreadsheets_thousands_are_read(field, cells):
    (trace,) = waveforms.read(field.save("a.csv", "t (ms);U (V)\n0;1\n1;{}\n2;{}\n3;4\n".format(*cells)))
    assert trace.values.tolist() == [1, 1200.5, 999.5, 4]
