import re
import struct
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_contracts.errors import InputError
from data_contracts.ingest import intake
from data_contracts.spectra import exports, formats, jcamp, omnic
from data_contracts.spectra.scan import NoSampleSpectrum, UnusableSpectrum, as_absorbance

X = np.arange(650.0, 4000, 25.5)
A = (0.02 + 0.8 * np.exp(-(((X - 1050) / 90) ** 2)) + 0.1 * np.exp(-(((X - 2960) / 60) ** 2))).round(5)
LAB = intake.campaign_from_keys("lab", Path(), {"family": "insulator"})
read, from_text = partial(formats.read, campaign=LAB), partial(exports.from_text, campaign=LAB, location="lab/s.txt")


def text(separator=",", header="", y=A, x=X, form="{:.5f}", ending="\n"):
    return header + "".join(separator.join(map(form.format, point)) + ending for point in zip(x, y, strict=True))


def absorbance(scan):
    return as_absorbance(scan.wavenumber_per_cm, scan.values, scan.ordinate)[:2]


FORMS = {
    "plain": text(),
    "exponents": text(form="{:.6e}", ending="\r\n"),
    "old Mac lines": text(ending="\r"),
    "falling": text(x=X[::-1], y=A[::-1]),
    "tabs": text("\t", "cm-1\tAbs\n"),
    "aligned": text("    ", "Wave number   Value\n", form="{:12.5f}"),
    "comma and space": text(", "),
    "decimal commas": text(";", "Wellenzahl;Extinktion\n").replace(".", ","),
    "decimal commas and spaces": text(" ").replace(".", ","),
    "quoted decimal commas": text(form='"{:.5f}"').replace(".", ","),
    "thousands": text(form='"{:,.5f}"'),
    "German thousands": text(";", form="{:,.5f}").translate(str.maketrans(".,", ",.")),
    "header and footer": text(header="Title,Shed 4\nMode,Transmission\nScans,32\n\ncm-1,A\n") + "\nOperator,Müller\n",
    "trailing separators": text(ending=",,\n"),
    "empty first column": text(ending="\n,").join([",", ""]),
    "blank lines": text(ending="\n\n"),
    "row numbers": "".join(f"{row},{line}\n" for row, line in enumerate(text().split())),
    "values first": text(x=A, y=X),
    "percent": text(y=100 * 10**-A),
    "fraction": text(y=10**-A, form="{:.7f}"),
    "wavelengths": text(header="nm,%T\n", x=1e7 / X, y=100 * 10**-A),
    "percent signs": text(y=100 * 10**-A, ending="%\n"),
    "JASCO": text("\t", "XUNITS\tNANOMETERS\nYUNITS\t%T\nNPOINTS\t132\nXYDATA\n", 100 * 10**-A, 1e7 / X)
    + "\n[Comments]",
    "Shimadzu": text("\t", "##TITLE=a, b\n##XUNITS=1/CM\n##YUNITS=Abs\n"),
    "units beside": text(ending=",AU\n"),
    "along a row": "\n".join(",".join(map(str, row)) for row in (X, A)),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_as_people_save_it_gives_the_same_spectrum(tmp_path, form, encoding):
    (tmp_path / "s.txt").write_bytes(FORMS[form].encode(encoding))
    (scan,) = read(tmp_path / "s.txt")
    assert np.array(absorbance(scan)) == pytest.approx(np.array([X, A]), abs=2e-5)


def test_decimal_commas_between_commas_are_not_guessed_at():
    assert from_text(text().replace(".", ",")) == []


@pytest.mark.parametrize("in_rows", [False, True])
def test_a_table_holds_many_spectra_with_their_names_and_notes(tmp_path, in_rows):
    cells = [["sample", "S1", "S2"], ["label", "light", "severe"], *np.column_stack([X, A, A / 2]).tolist()]
    cells = list(zip(*cells, strict=True)) if in_rows else cells
    (tmp_path / "t.csv").write_text("\n".join(",".join(map(str, row)) for row in cells))
    workbook = openpyxl.Workbook()
    for row in cells:
        workbook.active.append(row)
    workbook.save(tmp_path / "t.xlsx")
    for name in ("t.csv", "t.xlsx"):
        scans = read(tmp_path / name)
        assert [(scan.name, scan.notes["label"]) for scan in scans] == [("S1", "light"), ("S2", "severe")]
        assert scans[1].values == pytest.approx(A / 2)


def test_a_titled_axis_may_come_last():
    rows = [",".join(map(str, row)) for row in zip(A, A / 2, X, strict=True)]
    scans = from_text("\n".join(["S1,S2,Wavenumber", *rows]))
    assert [scan.name for scan in scans] == ["S1", "S2"]
    assert scans[1].wavenumber_per_cm == pytest.approx(X)
    assert from_text("\n".join(["S1,S2,Hours", *rows])) == []


def test_full_width_figures_are_figures():
    (scan,) = from_text(text().translate({ord(mark): ord(mark) + 0xFEE0 for mark in "0123456789."}))
    assert scan.values == pytest.approx(A, abs=2e-5)


def test_each_spectrum_may_have_its_own_axis():
    first, second = from_text("\n".join(",".join(map(str, row)) for row in zip(X, A, X + 3, A / 2, strict=True)))
    assert (first.wavenumber_per_cm[0], second.wavenumber_per_cm[0]) == (650, 653)


def test_a_long_table_names_its_spectra_beside_each_point():
    rows = [f"{name},3,{x},{share * y}" for name, share in (("S1", 1), ("S2", 0.5)) for x, y in zip(X, A, strict=True)]
    scans = from_text("\n".join(["sample,shed,cm-1,absorbance", *rows]))
    assert [(scan.name, scan.notes["shed"], scan.ordinate) for scan in scans] == [
        ("S1", "3", "absorbance"),
        ("S2", "3", "absorbance"),
    ]
    assert scans[1].values == pytest.approx(A / 2)


def test_serial_numbers_are_no_axis():
    sheet = [f"s{row}.csv,{1000 + 9 * row},{60 + row % 7 / 2}" for row in range(80)]
    assert from_text("\n".join(["file,insulator,hardness", *sheet])) == []
    rows = [",".join(map(str, [1001 + row, *(A * (1 + row % 3))])) for row in range(60)]
    scans = from_text("\n".join([",".join(map(str, ["id", *X])), *rows]))
    assert [scan.name for scan in scans] == [str(1001 + row) for row in range(60)]


def test_each_sheet_of_a_workbook_may_hold_a_spectrum(tmp_path):
    workbook = openpyxl.Workbook()
    for name in ("root", "edge"):
        sheet = workbook.create_sheet(name)
        for point in zip(X, A, strict=True):
            sheet.append(point)
    workbook.save(tmp_path / "t.xlsx")
    assert [scan.name for scan in read(tmp_path / "t.xlsx")] == ["root", "edge"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (A + 0.6, "absorbance"),
        (np.where(X < 1300, 22, 1.5), "absorbance"),
        (0.85 - 0.2 * ((X < 1700) | (X > 2700)), "transmittance"),
        (np.full(len(X), 99.9), "transmittance"),
    ],
)
def test_the_baseline_tells_absorbance_from_transmittance(values, expected):
    assert as_absorbance(X, values, None)[2] == expected


@pytest.mark.parametrize(
    ("unit", "expected"),
    [("REFLECTANCE", "transmittance"), ("(micromol/mol)-1m-1 (base 10)", "absorbance"), ("ARBITRARY UNITS", None)],
)
def test_jcamp_ordinates(unit, expected):
    (scan,) = jcamp.read(jcamp_file("1AJV9", 50).replace("ABSORBANCE", unit))
    assert scan.ordinate == expected


def test_a_stated_background_is_no_sample():
    with pytest.raises(NoSampleSpectrum, match="single beam"):
        from_text(text(header="cm-1,Single Beam\n"))


def jcamp_file(table, points, form="(X++(Y..Y))"):
    labels = f"##FIRSTX=1000\n##LASTX=2000\n##YFACTOR=0.5\n##YUNITS=ABSORBANCE\n##NPOINTS={points}"
    return (
        f"##TITLE=a\n##JCAMP-DX=4.24\n{labels}\n##{'XYDATA' if '++' in form else 'XYPOINTS'}={form}\n{table}\n##END=\n"
    )


def squeezed(number, letters):
    return letters[int(str(abs(number))[0]) * (1 if number >= 0 else -1) + 9] + str(abs(number))[1:]


def compressed(values, with_differences):
    """Lines of ten points, with DUP for every run."""
    lines = []
    for start in range(0, len(values), 10):
        line = values[max(start - with_differences, 0) : start + 10]
        tokens = [squeezed(value, "ihgfedcba@ABCDEFGHI") for value in line]
        if with_differences:
            tokens[1:] = [squeezed(int(step), "rqponmlkj%JKLMNOPQR") for step in np.diff(line)]
        runs = re.sub(
            r"( \S+)\1+(?= |$)",
            lambda run: run[1] + squeezed(run[0].count(" "), ".........?STUVWXYZs"),
            " " + " ".join(tokens),
        )
        lines.append(str(start) + runs.replace(" ", ""))
    return "\n".join(lines)


@given(st.lists(st.integers(-3, 3) | st.integers(-(10**9), 10**9), min_size=50, max_size=90))
def test_every_jcamp_form_gives_back_its_numbers(values):
    rows = [values[start : start + 10] for start in range(0, len(values), 10)]
    tables = [
        "\n".join("1 " + " ".join(map(str, row)) for row in rows),
        "\n".join("1, " + ", ".join(f"{value:.10E}" for value in row) for row in rows),
        "\n".join("1" + "".join(f"{value:+}" for value in row) for row in rows),
        compressed(values, with_differences=False),
        compressed(values, with_differences=True),
    ]
    for table in tables:
        (scan,) = jcamp.read(jcamp_file(table, len(values)))
        assert (2 * scan.values).tolist() == values


def test_jcamp_points_and_several_blocks():
    block = jcamp_file(text(ending="; "), len(X), "(XY..XY)")
    raw = block.replace("##FIRSTX", "##DATA TYPE=INFRARED INTERFEROGRAM\n##FIRSTX")
    scans = jcamp.read(f"##TITLE=both\n##DATA TYPE=LINK\n{block}{raw}{block}##END=")
    assert len(scans) == 2
    assert np.array([scans[1].wavenumber_per_cm, 2 * scans[1].values]) == pytest.approx(np.array([X, A]))


@pytest.mark.parametrize(
    ("table", "points", "message"),
    [
        ("1AJV9", 60, "50 points where its header states 60"),
        ("1AJV9\n50A00JS0", 60, "check values"),
        ("1As999999999999", 60, "more than 500,000 points"),
    ],
)
def test_a_jcamp_table_that_contradicts_itself_is_not_used(table, points, message):
    with pytest.raises(UnusableSpectrum, match=message):
        jcamp.read(jcamp_file(table, points))


def omnic_file():
    entries = struct.pack("<BxII6xBxII6x", 2, 336, 24, 3, 360, 4 * len(A))
    header = struct.pack("<4xIB3xB3xff", len(A), 1, 17, X[-1], X[0])
    return (
        omnic.MAGIC.ljust(294, b"\0") + struct.pack("<HI4x", 2, 0) + entries + header + A[::-1].astype("<f4").tobytes()
    )


def test_an_omnic_file_is_read(tmp_path):
    assert np.array(absorbance(*omnic.read(omnic_file()))) == pytest.approx(np.array([X, A]), abs=1e-6)


def read_damaged(path, content, damage):
    """Whatever the damage, there are spectra or a reason."""
    place = damage.draw(st.integers(0, len(content) - 1))
    garbled = content[:place] + damage.draw(st.binary(min_size=1, max_size=8)) + content[place + 4 :]
    for broken in (content[:place], garbled):
        path.write_bytes(broken)
        try:
            assert all(np.isfinite(absorbance(scan)).all() for scan in read(path))
        except (UnusableSpectrum, InputError) as problem:
            assert str(problem)


@given(st.data())
def test_damaged_files_never_crash_or_hang(tmp_path_factory, damage):
    table = compressed((1e4 * A).astype(int).tolist(), with_differences=True)
    for content in (omnic_file(), jcamp_file(table, len(A)).encode(), text().encode(), FORMS["thousands"].encode()):
        read_damaged(tmp_path_factory.getbasetemp() / "damaged.txt", content, damage)


@given(st.data())
def test_damaged_instrument_files_never_crash_or_hang(real_data, tmp_path_factory, damage):
    for name in ("opus/test.0000", "omnic/7_CZ0-100_Pd_3.SPA"):
        read_damaged(
            tmp_path_factory.getbasetemp() / "damaged.0", (real_data / "ftir/instruments" / name).read_bytes(), damage
        )


def test_real_jcamp_files_match_their_headers(real_data):
    paths = list((real_data / "ftir/instruments/jcamp").iterdir())
    assert len(paths) == 16
    for path in paths:
        (scan,) = read(path)
        stated = {
            name: float(value) for name, value in re.findall(r"##(NPOINTS|FIRSTY)= *(\S+)", path.read_text("latin-1"))
        }
        assert len(scan.values) == stated["NPOINTS"], path.name
        assert scan.values[0] == pytest.approx(stated["FIRSTY"], rel=0.005), path.name
        assert as_absorbance(scan.wavenumber_per_cm, scan.values, None)[2] == scan.ordinate, path.name


@pytest.mark.parametrize("name", ["0min-1-97C.SPA", "7_CZ0-100_Pd_3.SPA", "CO@Mo_Al2O3.SPG"])
def test_real_omnic_files_read_as_spectrochempy_reads_them(real_data, name):
    from spectrochempy_omnic import OMNICReader

    path = real_data / "ftir/instruments/omnic" / name
    scans, expected = read(path), OMNICReader(path)
    assert np.array_equal([scan.values for scan in scans], expected.data)
    assert np.allclose(scans[0].wavenumber_per_cm, expected.x)
    assert [scan.time for scan in scans] == expected.y_labels[0]


@pytest.mark.parametrize(("name", "points"), [("ftir_ps.0", 2126), ("test.0000", 2567)])
def test_real_opus_files_give_their_result(real_data, name, points):
    (scan,) = read(real_data / "ftir/instruments/opus" / name)
    assert (len(scan.values), scan.ordinate, scan.time.year) == (points, "absorbance", 2020)


@pytest.mark.parametrize(
    "pair", [("omnic/0min-1-97C.SPA", "omnic/0min-1-97C.SPA.csv"), ("jcamp/PE1800.DX", "jcamp/pacdec1.jdx")]
)
def test_one_real_spectrum_in_two_forms_agrees(real_data, pair):
    (x, y), (other_x, other_y) = (absorbance(*read(real_data / "ftir/instruments" / name)) for name in pair)
    assert np.allclose(x, other_x, atol=0.01)
    assert np.allclose(y, other_y, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "holds"),
    [
        ("omnic/spectre.SPA", "single beam"),
        ("omnic/interfero.SPA", "interferogram"),
        ("opus/background.0", "background"),
    ],
)
def test_real_files_without_a_sample_spectrum_are_named(real_data, name, holds):
    with pytest.raises(NoSampleSpectrum, match=holds):
        read(real_data / "ftir/instruments" / name)
