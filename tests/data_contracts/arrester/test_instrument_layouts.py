"""Records as different instruments write them. Each holds 0.45 mA of resistive current."""

import numpy as np
import pytest

from data_contracts import waveforms
from data_contracts.waveforms import Trace
from models.arrester.features import indicators

PROBES = {"current": {"source": "CH2", "unit": "mA"}, "voltage": {"source": "CH1", "unit": "kV"}}
CODES = {"BINARY": "<i2", "BINARY32": "<i4", "FLOAT32": "<f4"}


def samples(time_s):
    angle = 2 * np.pi * 50 * time_s
    return 200 * np.sin(angle), 1.5 * np.cos(angle) + 0.45 * np.sin(angle)


def export(head, line):
    time_s = np.arange(500) / 4000
    rows = enumerate(zip(time_s, *samples(time_s), strict=True))
    return head + "".join(line.format(n=n, t=t, u=u, i=i) + "\n" for n, (t, u, i) in rows)


def beside_settings():
    settings = ["Record Length,5.0e+02,", "Sample Interval,2.5e-04,", ",,", "Source,CH{},", "Vertical Units,V,"]
    lines = export("", "{{}},{t:.6f},{u:.4f},,{{}},{t:.6f},{i:.4f},").splitlines()
    settings += [",,"] * len(lines)
    return "".join(line.format(s.format(1), s.format(2)) + "\n" for line, s in zip(lines, settings, strict=False))


def record(revision="1999", kind="ASCII", rates=((2000, 400),), marks=None, units=("kV", "mA"), between="\n"):
    """A .cfg and its .dat. `marks` replaces the current's code at some samples."""
    rate = np.repeat([hz for hz, _ in rates], np.diff([0, *(end for _, end in rates)]))
    voltage, current = samples(np.cumsum(1 / rate) - 1 / rate[0])
    current = dict(enumerate(np.round(current * 1e4).astype(int))) | (marks or {})
    rows = [(n + 1, 0, round(kv * 100), current[n]) for n, kv in enumerate(voltage)]
    header = [
        *("Yard,Recorder" + f",{revision}" * (revision != "1991"), "2,2A,0D"),
        *(f"1,U,,,{units[0]},0.01,0,0,-32767,32767,1,1,P", f"2,I,,,{units[1]},0.0001,0,0,-32767,32767,1,1,P"),
        *("50", str(len(rates)), *(f"{hz},{end}" for hz, end in rates), *["03/03/2026,10:00:00.000000"] * 2, kind, "1"),
    ]
    if kind == "ASCII":
        data = between.join(",".join(map(str, row)) for row in rows) + between
    else:
        data = np.array(rows, f"<u4,<u4,{CODES[kind]},{CODES[kind]}").tobytes()
    return {"a.cfg": between.join(header).encode("cp1251"), "a.dat": data}


def measured(taken):
    assert taken.rejected.empty
    return indicators.from_readings(taken.readings).iloc[0]


@pytest.mark.parametrize(
    "text",
    [
        export("X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,-6.0e-02,2.5e-04\n", "{n},{u:.4e},{i:.4e},"),
        export(",CH1,CH2\nSecond,Volt,Volt\n", "{t:.5e},{u:.4e},{i:.4e}, "),
        export("Record Length,Analog:500\nSource,CH1,CH2\nSecond,Value,Value\n", "{t:.6f},{u:.4f},{i:.4f}"),
        export("Sample Interval,2.5e-4\n\nIndex,CH1,CH2\n", "{n},{u:.4f},{i:.4f}"),
        export("Index,Time (s),CH1,CH2\n", "{n},{t:.6f},{u:.4f},{i:.4f}"),
        export("CH2,CH1,Time\n", "{i:.4f},{u:.4f},{t:.6f}"),
        beside_settings(),
    ],
    ids=["sequence", "blank corner", "source", "index", "time second", "time last", "beside settings"],
)
def test_each_layout_of_a_scope_gives_the_same_current(field, text):
    taken = field.intake({"a.csv": text}, channels=PROBES)
    assert measured(taken)["resistive_current_ma"] == pytest.approx(0.45, abs=0.001)


def test_sample_numbers_are_never_taken_for_seconds(field):
    path = field.save("a.csv", export("X,CH1,CH2\nSequence,Volt,Volt\n", "{n},{u:.4f},{i:.4f}"))
    with pytest.raises(waveforms.DamagedRecord, match="Sample Interval"):
        waveforms.read(path)


@pytest.mark.parametrize(
    "files",
    [
        record(between="\r\r\n"),
        record(between="\n\n"),
        record(rates=((2000.2, 20), (1999.8, 130), (2000, 400))),
        record(rates=((10_000, 100), (2000, 500), (50, 1100))),
        record("1991", marks={7: 999999, 50: "999999 "}),
        record("1999", marks={0: " 99999", 50: "099999", 399: 99999}),
        record("2013", marks={10: "", 50: "  ", 90: 99999, 399: ""}),
        record("1991", "BINARY", marks={3: -1, 43: -1}),
        record("1999", "BINARY", marks={10: -(2**15)}),
        record("2013", "BINARY32", marks={10: -(2**31)}),
        record("2013", "FLOAT32", marks={10: np.finfo("f4").min}),
    ],
    ids=range(11),
)
def test_each_form_of_comtrade_gives_the_same_current(field, files):
    assert measured(field.intake(files))["resistive_current_ma"] == pytest.approx(0.45, abs=0.001)


def test_minus_one_is_a_sample_where_the_curve_passes_it(field):
    for name, content in record("1991", "BINARY", marks={12: -1, 40: -1}).items():
        field.save(name, content)
    current = waveforms.read(field.folder / "a.cfg")[1].values
    assert np.flatnonzero(np.isnan(current)).tolist() == [40]


def test_a_long_gap_is_not_bridged(field):
    taken = field.intake(record("1991", marks=dict.fromkeys(range(50, 55), 999999)) | {"s.csv": "id,file\nA,a.cfg\n"})
    assert indicators.from_readings(taken.readings)["defect"].tolist() == ["a.cfg lacks 5 of the current's samples"]


def test_a_header_is_read_in_the_manifests_encoding(field):
    taken = field.intake(record(units=("кВ", "мА")), encoding="cp1251")
    assert measured(taken)["resistive_current_ma"] == pytest.approx(0.45, abs=0.001)


def test_no_sound_sine_is_called_clipped():
    random = np.random.default_rng(1)
    for _ in range(3000):
        rate_hz, hz = random.choice([1200, 2000, 5000, 20_000]), random.choice([50, 50.1])
        sine = np.sin(2 * np.pi * hz * np.arange(0, 0.2, 1 / rate_hz) + random.uniform(0, 7))
        sine += random.normal(0, 10 ** random.uniform(-4, -1.5), len(sine))
        assert not Trace("Ix", "mA", rate_hz, np.round(sine * 2 ** random.uniform(6.5, 15))).is_clipped
