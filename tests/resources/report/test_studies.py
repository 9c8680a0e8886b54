import pandas as pd
import pytest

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


def test_a_study_page_shows_what_is_made_and_says_why_the_rest_is_not(tmp_path):
    home = Home(tmp_path)
    home.lake.write("bushing/readings", SCORES, PartMetadata(origin="simulated"), "demo")
    home.lake.write("bushing/table_02_scores", SCORES.assign(data_origin="simulated", profile="smoke"), PartMetadata())
    home.lake.write("bushing/study_leak", SCORES[:0], PartMetadata(empty_reason="Too few weeks."))
    study = studies.Study("bushing", {"table_02_scores": "Each `model`.", "study_leak": "", "figure_modes": ""})
    overview = studies.write(home, [study])

    page = (home.reports / "studies" / "bushing.html").read_text()
    for text in ("Table 2. Scores", "&lt;i&gt;ours", "<code>model</code>", "Too few weeks.", "Not made yet"):
        assert text in page
    assert "Simulated data" in page
    assert "studies/bushing.html" in overview.read_text()

    home.lake.keep_only("bushing/readings", [])
    assert "studies/bushing.html" not in studies.write(home, [study]).read_text()
    assert not (home.reports / "studies" / "bushing.html").exists()
