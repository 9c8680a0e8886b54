"""Offline tests of C1 and C2, from the sheet to the verdict."""

import numpy as np
import pandas as pd
import pytest

from data_contracts.ingest import intake
from models.bushing import assess
from models.bushing.limits import BushingLimits
from tests.support.verdicts import NO_EVENTS, standing

NOW = "2026-03-31T00:00Z"
# Each bushing's tests as year, test, °C, power factor and pF; then its status, its findings and words of its reason.
CASES = {
    "C2-LAST": (
        "2021 C1 18 .27 352, 2025 C1 18 1.15 353, 2025 C2 18 .4 2700",
        "severe",
        "tan_delta_level tan_delta_rise",
        "1.15%",
    ),
    "ONLY-C2-AGAIN": ("2019 C1 20 1.4 352, 2025 C2 20 .4 2700", "severe", "tan_delta_level", "1.40%"),
    "SINCE-1969": ("1969 C1 20 .3 250, 2024 C1 20 .31 281", "severe", "capacitance_change", "up 12.4%"),
    "LOST-OIL": ("2018 C1 20 .3 250, 2024 C1 20 .31 233", "abnormal", "capacitance_change", "down 6.8%"),
    "ONCE": ("2025 C1 20 .36 12", "normal", "", "tan delta 0.36%"),
    "WARM": ("2022 C1 12 .3 352, 2025 C1 57 .55 354", "attention", "tan_delta_level tan_delta_rise", "45 K apart"),
    "BELOW-ZERO": ("2022 C1 20 .3 352, 2025 C1 20 -.08 352", "attention", "tan_delta_negative", "tracking"),
    "BELOW-ZERO-AFTER-BAD": (
        "2022 C1 20 .8 352, 2025 C1 20 -.08 352",
        "abnormal",
        "tan_delta_level tan_delta_negative",
        "0.80%",
    ),
    "GOOD-LONG-AGO": ("2016 C1 20 .3 352, 2021 C1 20 .3 352", "normal", "", "Within all limits"),
    "GOOD-TOO-LONG-AGO": ("2009 C1 20 .3 352, 2015 C1 20 .3 352", "unknown", "late", "No test for"),
    "NOT-TESTED": ("2019 C1 20 .75 352, 2025 C1 20 0 0", "abnormal", "tan_delta_level", "0.75%"),
    "CLEANED": ("2019 C1 20 .75 352, 2025 C1 20 .4 352", "normal", "", "0.40%"),
    "SWAPPED": (
        "2019 C1 20 .3 352, 2025 C1 20 352 .3",
        "attention",
        "tan_delta_record capacitance_record",
        "wrong column",
    ),
    "C2-AS-C1": ("2019 C1 20 .3 352, 2025 C1 20 .35 2700", "attention", "capacitance_record", "2,700 pF against 352"),
    "FAR-AND-LOSSY": ("2019 C1 20 .4 352, 2025 C1 20 .55 560", "severe", "capacitance_change tan_delta_level", "59.1%"),
    "NO-CORE": ("2025 C1 20 1.9 18", "attention", "tan_delta_level", "no condenser core"),
    "WET-TAP": ("2025 C1 20 .3 352, 2025 C2 20 12 2700", "abnormal", "c2_tan_delta_level", "C2 tan delta 12.00%"),
    "TAP-ALONE": ("2025 C2 20 .3 2700", "unknown", "not_measured", "main insulation"),
}


def judge(folder, sheet=None, events=NO_EVENTS, now=NOW):
    if sheet:
        (folder / "tests.csv").write_text(sheet)
    readings = intake.read_and_admit(intake.campaign_from_keys("tests", folder, {"family": "bushing"})).readings
    return standing(assess.assess_readings(readings, pd.DataFrame(), events, BushingLimits()), now, events)


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    rows = [
        f"{name},{year}-06-15,{','.join(cells)}"
        for name, (tests, *_) in CASES.items()
        for year, *cells in map(str.split, tests.split(", "))
    ]
    return judge(tmp_path_factory.mktemp("tests"), "\n".join(["Bushing,Date,Test,Temp (C),PF (%),Cap (pF)", *rows]))


@pytest.mark.parametrize("name", CASES)
def test_each_kind_of_history(cases, name):
    (findings, verdicts), (_, status, names, words) = cases, CASES[name]
    assert verdicts["status"][name] == status
    assert findings.loc[findings["equipment_id"] == name, "finding"].tolist() == names.split()
    assert words in verdicts["reason"][name]


def test_doubtful_values_ask_for_a_check_or_a_retest(cases):
    assert cases[1]["action"]["SWAPPED"].startswith("Check the record")
    assert "test again" in cases[1]["action"]["BELOW-ZERO"]


def test_nameplate_and_corrected_values_are_preferred(tmp_path):
    sheet = """Transformer,Bushing,Serial,Date,Temp (C),C1 %PF,C1 %PF corr,C1 pF,C2 %PF,NP C1 %PF,NP C1 pF,NP C2 %PF
T4,H1,71,2025-09-17,55,0.72,0.31,300,0.4,0.29,301,0.3
T4,H2,72,2025-09-17,20,0.46,,322,0.4,0.22,301,0.3
T4,H3,73,2025-09-17,20,0.3,0.3,300,1.3,0.29,301,0.3
"""
    findings, verdicts = judge(tmp_path, sheet)
    assert verdicts["status"].to_dict() == {"71": "normal", "72": "abnormal", "73": "attention"}
    assert set(findings["finding"]) == {
        *("capacitance_change", "tan_delta_against_nameplate", "tan_delta_against_sisters", "c2_tan_delta_rise")
    }
    assert verdicts["reason"]["72"].endswith("It is H2 of T4.")


def test_sisters_are_those_of_one_winding_and_a_shared_step_asks_for_a_check(tmp_path):
    sheet = """Serial,Date,H1 %,H2 %,H3 %,H0 %,X1 %,X2 %,H1 pF,H2 pF,H3 pF
T4,2018-09-17,0.25,0.25,0.25,0.45,0.45,0.45,300,302,298
T4,2025-09-17,0.25,0.25,0.4,0.45,0.45,0.45,345,348,342
"""
    findings = judge(tmp_path, sheet)[0].groupby("finding")["equipment_id"].agg(list).to_dict()
    assert findings == {"capacitance_record": ["T4-H1", "T4-H2", "T4-H3"], "tan_delta_against_sisters": ["T4-H3"]}


def test_a_replacement_ends_the_findings_and_the_references(tmp_path):
    sheet = "Bushing,Date,PF (%),Cap (pF)\nB1,2015-01-20,1.3,300\nB1,2025-01-20,0.3,380\n"
    events = pd.DataFrame({"equipment_id": ["B1"], "time": pd.Timestamp("2020", tz="UTC"), "event": "replacement"})
    assert judge(tmp_path, sheet)[1]["status"].item() == "severe"
    assert judge(tmp_path, sheet, events)[1]["status"].item() == "normal"


def test_a_file_for_each_test_is_no_monitor_but_a_file_for_each_hour_is(tmp_path):
    for name, times in {
        "YEARS": ["2019-05-02T10", "2025-05-02T10"],
        "HOURS": ["2025-05-02T10", "2025-05-02T11"],
    }.items():
        for time, value in zip(times, (0.3, 1.3), strict=True):
            (tmp_path / f"{name}{time}.csv").write_text(f"Bushing,Time,Tan delta\n{name},{time}:00Z,{value}\n")
    assert judge(tmp_path, now="2025-05-02T12:00Z")[1]["status"].to_dict() == {"HOURS": "attention", "YEARS": "severe"}


def test_a_monitor_neither_clears_a_failed_test_nor_takes_it_for_a_reading(bench):
    monitor = bench.healthy(200).assign(is_offline=False)
    test = monitor[["equipment_id", "time"]][100:101].assign(tan_delta_pct=1.2, is_offline=True)
    mixed = pd.concat([monitor.drop(index=100), test]).sort_values("time")
    assert bench.assess(mixed)["status"].tolist() == ["normal"] * 100 + ["severe"] * 100
    assert bench.verdicts(mixed)[["status", "kind"]].values.tolist() == [["severe", "offline_test"]]
    assert np.max(bench.store(mixed)["tan_delta_pct"]) < 0.35


def test_a_real_fleet_loads_unmapped_and_few_of_its_bushings_are_condemned(real_data):
    verdicts = judge(real_data / "bushing")[1]
    assert verdicts["status"].value_counts().to_dict() == {
        "normal": 64,
        "unknown": 55,
        "attention": 45,
        "abnormal": 10,
        "severe": 2,
    }
    assert verdicts.index[verdicts["status"] == "severe"].tolist() == ["B002-H1", "B002-H3"]
