from dataclasses import replace

import pandas as pd
import pytest

from models.evaluation.paper_values import PrintedTable
from resources.home import Home
from resources.lake.store import PartMetadata
from resources.report import formatting
from resources.report.views import studies, tables

SCORES = pd.DataFrame(
    {
        "method": ["<i>ours</i>", "plain"],
        "published_rmse_c": [1.5, None],
        "rmse_c": [2.34567, 12.0],
        "rmse_c_low": [2.1, None],
        "rmse_c_high": [2.6, None],
    }
)


def test_an_interval_joins_its_value_and_the_published_value_stands_beside_it():
    table = tables.from_frame(SCORES)
    assert [column.heading for column in table.columns] == ["Method", "RMSE (°C)", "Paper"]
    assert [row[1:] for row in table.rows] == [(("2.35", "2.10 to 2.60"), ("1.5", "")), (("12.00", ""), ("", ""))]
    assert ["published" in column.kind for column in table.columns] == [False, False, True]


def test_a_small_number_is_not_shown_as_zero():
    table = tables.from_frame(pd.DataFrame({"learning_rate": [0.036, 0.02, 0.01, 0.0002, 0]}))
    assert [row[0][0] for row in table.rows] == ["0.036", "0.020", "0.010", "0.0002", "0.000"]


def test_rows_that_share_their_first_cell_form_groups():
    assert tables.from_frame(pd.DataFrame({"protocol": list("aabbb"), "f1": 1.0})).group_starts == {0, 2}
    assert not tables.from_frame(SCORES).group_starts


@pytest.mark.parametrize(
    ("name", "heading"),
    [("vibration_100hz_mm_s", "Vibration 100 Hz (mm/s)"), ("range_per_cm", "Range (cm⁻¹)"), ("delta_c_pct", "ΔC (%)")],
)
def test_a_heading_gives_the_whole_unit(name, heading):
    assert formatting.heading(name) == heading


def test_no_value_of_the_papers_is_rounded_or_loses_a_digit():
    printed = PrintedTable("model  sse\na  0.2250\nb  0.00148\nc  11,166.93")
    ours = pd.DataFrame({"model": list("abcd"), "sse": 0.5, "published_sse": [0.225, 0.00148, 11166.93, 0.0012345]})
    assert [row[2][0] for row in tables.from_frame(ours, printed).rows] == [
        "0.2250",
        "0.00148",
        "11,166.93",
        "0.0012345",
    ]
    assert tables.shows_all(ours, printed)
    assert not tables.shows_all(ours[1:], printed)


def test_names_of_columns_are_spelled_out_and_a_weight_has_no_unit():
    table = tables.from_frame(pd.DataFrame({"of": ["load_pu, h2_ppm in table_8.csv"], "weight_pd_pc": 0.2}))
    assert (table.rows[0][0][0], table.columns[1].heading) == ("load (p.u.), H₂ (ppm) in table_8.csv", "Weight PD")


@pytest.fixture
def page_of(tmp_path):
    """The page of a small study that was made from the campaign `first`, given what has become of the home."""
    home = Home(tmp_path)
    made = PartMetadata(made_at=pd.Timestamp("2026-03-04 10:00Z"), seed=7, campaigns="first")
    home.lake.write("bushing/table_06_scores", SCORES.assign(data_origin="measured", profile="smoke"), made)
    home.lake.write("bushing/study_check", SCORES.assign(data_origin="simulated"), replace(made, campaigns=""))
    home.lake.write("bushing/table_07_folds", SCORES[:0], replace(made, empty_reason="Too few `weeks`."))
    captions = {"table_06_scores": "Each `own_call`.", "table_07_folds": "", "study_check": "", "table_08_parts": ""}

    def page_of(**today):
        overview = studies.write(home, [studies.Study("bushing", captions, **{"campaigns": ["first"]} | today)])
        assert "studies/bushing.html" in overview.read_text()
        return (home.reports / "studies" / "bushing.html").read_text()

    return page_of


def test_a_study_page_shows_what_is_made_and_the_papers_values_whether_or_not_ours_are(page_of):
    page = page_of()
    for text in ("Table 6. Scores", "&lt;i&gt;ours", "<em>Own call</em>", "<code>weeks</code>", "Not made yet"):
        assert text in page
    assert "4 Mar 2026, 10:00 UTC, with seed 7." in page
    assert page.count('<details class="printed" open>') == 3
    assert all(f">{cell}<" in page for cell in ("96.14", "0.9540", "-1.82"))
    assert "out of date" not in page


def test_one_simulated_table_does_not_brand_a_measured_study(page_of):
    page = page_of()
    assert ('class="simulated"' in page, page.count('"origin from-simulated"')) == (False, 1)


def test_a_study_says_why_it_is_out_of_date_and_reports_no_withdrawn_campaign(page_of):
    assert "have changed since it was made" in page_of(is_current=False)
    assert "It does not know these campaigns: second." in page_of(campaigns=["first", "second"])
    page = page_of(campaigns=[])
    assert "withdrawn or kept from learning: first." in page
    assert (page.count("&lt;i&gt;ours"), ">96.14<" in page) == (1, True)
