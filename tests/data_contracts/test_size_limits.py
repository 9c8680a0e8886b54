import gzip
import io

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from data_contracts.errors import InputError
from data_contracts.ingest import intake


def far_corner():
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["ZZ1048576"] = "H2", 1
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "limit"),
    [
        ("a.csv", lambda: "H2" + ",x" * 6000, "5,000 columns"),
        ("a.csv", lambda: "H2,CO\n" + "1" * 3_000_000, "characters in a line"),
        ("a.csv.gz", lambda: gzip.compress(b"1,1\n" * 2_000_000) * 10, "for each packed byte"),
        ("a.xlsx", far_corner, "cells in a sheet"),
    ],
)
def test_a_file_past_a_limit_is_refused(refusal, name, make, limit):
    assert limit in refusal({name: make()})


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("timzone: UTC", "Did you mean `timezone`?"),
        ("timezone: Berlin", "Europe/Berlin"),
        ("columns: {h2: X}", "Did you mean `h2_ppm`?"),
        ("columns: {h2_ppm: {source: X, units: ppm}}", "Did you mean `unit`?"),
        ("columns: {h2_ppm: {source: X, unit: degF}}", "is no unit of h2_ppm"),
        ("use: train\nuse: assess", "line 3: `use` is given twice"),
        ("files: *.csv", "put quotes around"),
        ("files: [../other/a.csv]", "outside the campaign's folder"),
        ("files: [/a.csv]", "outside the campaign's folder"),
        ("tags: " + "[" * 30 + "]" * 30, "levels of nesting"),
        ("a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)), "200,000 values"),
        ("#" * 1_000_001, "1,000,000 bytes"),
    ],
    ids=lambda text: text[:20],
)
def test_a_slip_in_the_manifest_is_named(tmp_path, lines, expected):
    (tmp_path / "campaign.yaml").write_text(f"family: transformer\n{lines}")
    with pytest.raises(InputError) as refused:
        intake.open_campaign(tmp_path)
    assert expected in str(refused.value)


def test_an_id_in_the_manifest_stays_as_typed(tmp_path):
    (tmp_path / "campaign.yaml").write_text("family: Top-Oil\nequipment_id: 004417\n")
    assert intake.open_campaign(tmp_path).manifest.equipment_id == "004417"


def test_a_link_cannot_lead_out_of_the_folder(tmp_path):
    (tmp_path / "other.csv").write_text("H2\n1\n")
    (tmp_path / "lab").mkdir()
    (tmp_path / "lab/a.csv").symlink_to(tmp_path / "other.csv")
    with pytest.raises(InputError, match="lies outside lab"):
        intake.read_and_admit(intake.campaign_from_keys("lab", tmp_path / "lab", {"family": "transformer"}))


@pytest.mark.parametrize(
    "encoding", [{"use_dictionary": True}, {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}]
)
def test_a_small_parquet_file_that_repeats_a_long_text_is_refused_unread(refusal, encoding):
    cells = pa.DictionaryArray.from_arrays(np.zeros(1000, np.int32), ["x" * 100_000])
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table({"Remarks": cells.cast(pa.string())}), sink, store_schema=False, **encoding)
    assert "bytes unpacked for each packed byte" in refusal({"a.parquet": sink.getvalue().to_pybytes()})
