import doctest
import importlib
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import gridhealth
from assets.factory.discovery import FAMILIES
from models.profile import Profile

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
SAMPLE = {"h2_ppm": 10, "ch4_ppm": 5, "c2h6_ppm": 3, "c2h4_ppm": 2, "c2h2_ppm": 0}


def test_the_manuals_examples(user, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, user.home = {}, tmp_path / "gridhealth-home"

    def follow(text):
        examples = doctest.DocTestParser().get_doctest(text, names, "python.md", None, 0)
        failed, attempted = doctest.DocTestRunner().run(examples, clear_globs=False)
        assert attempted > failed == 0
        names.update(examples.globs)

    on_files, on_a_home = PAGE.split("## Query a home")
    follow(on_files)
    user.campaign("lab", {"march.csv": Path("march.csv").read_bytes()}, family="transformer", date_order="day_first")
    user.run("--no-train", "--as-of", "2026-03-31")
    follow(on_a_home)

    with pytest.raises(gridhealth.InputError, match=r"fleet\.health"):
        names["home"].table("fleet.helth")
    with pytest.raises(gridhealth.InputError, match="syntax error"):
        names["home"].sql("SELEC 1")
    in_lake, alone = names["home"].table("transformer/assessments"), gridhealth.assess(names["readings"], "transformer")
    assert in_lake["reason"].tolist() == alone["reason"].tolist()


def test_each_method_that_the_manual_lists_exists():
    for first, others in re.findall(r"^\|.*\| `([\w.]+)`(.*)\|$", PAGE, re.MULTILINE):
        module, _, name = first.rpartition(".")
        for each in [name, *re.findall(r"`(\w+)`", others)]:
            assert getattr(importlib.import_module(f"models.{module}"), each).__doc__


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_is_read_and_judged_without_a_home(user, family):
    campaigns = FAMILIES[family].simulate(pd.Timestamp("2026-03-01", tz="UTC"), 0, Profile.SMOKE).campaigns
    simulated = campaigns[0 if family == "insulator" else -1]  # Only the first has its unaged reference.
    for name in simulated.files:
        (user.home / "campaigns" / "any" / name).parent.mkdir(parents=True, exist_ok=True)
    readings = gridhealth.read(user.campaign("any", simulated.files, family=family, **simulated.manifest))
    found = gridhealth.assess(readings, family)
    assert len(found) == len(readings)
    assert found["reason"].str.endswith(".").all()
    assert "normal" in set(found["status"])


def test_a_frame_of_ones_own_may_be_in_any_order_and_comes_back_unchanged():
    rows = pd.DataFrame(
        [SAMPLE | {"time": "2026-03-01"}, SAMPLE | {"time": "2026-01-01", "c2h2_ppm": 90}], index=[7, 7]
    )
    rows, events = (
        rows.assign(equipment_id=17),
        pd.DataFrame([{"equipment_id": 17, "time": "2026-02-01", "event": "degassed"}]),
    )
    before = rows.copy()
    assert gridhealth.assess(rows, "transformer")["status"].tolist() == ["severe", "severe"]
    assert gridhealth.assess(rows, "transformer", events=events)["status"].tolist() == ["severe", "attention"]
    tap_changer = pd.DataFrame([{"equipment_id": 17, "tank": "LTC"}])
    assert gridhealth.assess(rows, "transformer", tap_changer)["apparatus"].eq("tap changer").all()
    pd.testing.assert_frame_equal(rows, before)


@pytest.mark.parametrize(
    ("row", "arguments", "message"),
    [
        (SAMPLE, {"family": "transfomer"}, "transformer"),
        ({"H2": 10}, {}, "none of h2_ppm"),
        (SAMPLE | {"c2h2_ppm": "<1"}, {}, "holds text"),
        (SAMPLE | {"time": "03/04/2026"}, {}, "timestamps"),
        (SAMPLE, {"limits": {"c2h3": 1}}, "c2h3"),
        ({"top_oil_c": 60}, {"family": "top_oil"}, "needs a `time`"),
    ],
)
def test_a_mistake_is_named(row, arguments, message):
    with pytest.raises(gridhealth.InputError, match=message):
        gridhealth.assess(pd.DataFrame([row]), **{"family": "transformer"} | arguments)


def test_rejected_rows_are_not_dropped_in_silence(tmp_path):
    (tmp_path / "a.csv").write_text("H2,CH4,C2H2\n10,5,0\n10,-5,0\n")
    with pytest.warns(UserWarning, match="row 3 rejected"):
        assert len(gridhealth.read(tmp_path / "a.csv", "transformer")) == 1


def test_assessing_loads_no_heavy_library():
    script = (
        f"import sys, pandas, gridhealth; gridhealth.assess(pandas.DataFrame([{SAMPLE}]), 'transformer');"
        "print(*{'dagster', 'torch', 'great_expectations', 'sklearn', 'numba'} & {*sys.modules})"
    )
    assert not subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True, capture_output=True).stdout.strip()
