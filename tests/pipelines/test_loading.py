import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from models import thermal

QUESTION = ("--load", 1.5, "--hours", 4, "--ambient", 30)
GASES = (
    "equipment_id,time,h2_ppm,ch4_ppm,c2h6_ppm,c2h4_ppm,c2h2_ppm,moisture_ppm\nT-07,2026-03-01,900,210,40,380,450,60\n"
)
UNIT = thermal.ThermalConstants(rated_oil_rise_k=45, loss_ratio=8)


@pytest.fixture(scope="module")
def operator(module_user):
    """A home with a week of one transformer, under the headers of a substation's log, and a sample of its gases."""
    time = pd.date_range("2026-03-01", periods=7 * 96, freq="15min", tz="UTC")
    load = 0.6 + 0.2 * np.sin(2 * np.pi * np.arange(len(time)) / 96)
    oil = thermal.top_oil_c(UNIT, 20 + thermal.oil_rise_k(UNIT, load), 15)
    log = pd.DataFrame({"time": time, "OTI": oil.round(2), "WTI": (oil + 12).round(2), "ATI": 20, "load_pu": load})
    module_user.campaign("oil", {"log.csv": log.assign(equipment_id="T-07")}, family="top_oil")
    module_user.campaign("lab", {"lab.csv": GASES}, family="transformer")
    module_user.run("--no-train", "--as-of", "2026-03-08")
    return module_user


def test_the_answer_is_csv_by_the_minute_with_limits_and_warnings_beside_it(operator):
    answer = operator.succeed("loading", "t-07", *QUESTION)
    course = pd.read_csv(io.StringIO(answer.out))
    assert list(course) == ["minute", "top_oil_c", "hot_spot_c", "life_used_h"]
    assert course["minute"].tolist() == list(range(241))
    expected = thermal.top_oil_c(UNIT, 30 + thermal.oil_rise_k(UNIT, np.full(240, 1.5)), 1, course["top_oil_c"][0])
    assert course["top_oil_c"][1:].to_numpy() == pytest.approx(expected, abs=0.2)
    assert f"120 °C (normal cyclic): passed after {(course['hot_spot_c'] > 120).argmax()} min" in answer.err
    assert "160 °C (short-time emergency): not reached" in answer.err
    assert all(warning in answer.err for warning in ("far beyond", "is wet", "is gassing"))


def test_a_substations_headers_are_read(operator):
    assert operator.sql("select count(winding_c + ambient_c) as n from top_oil.readings")["n"].item() == 7 * 96


def test_it_imports_neither_dagster_nor_torch(operator):
    command = [sys.executable, "-X", "importtime", "-c", "from pipelines.cli import main; main()"]
    arguments = map(str, ["--home", operator.home, "loading", "T-07", *QUESTION])
    done = subprocess.run([*command, *arguments], capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "pandas" in imported and not imported & {"dagster", "torch", "lightgbm", "scipy.optimize"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("T-08", *QUESTION), 'These have: "T-07"'), (("T-07", *QUESTION, "--load", "nan"), "Invalid value")],
)
def test_a_mistake_gets_a_message(operator, arguments, message):
    outcome = operator.call("loading", *arguments)
    assert outcome.status and message in outcome.err and not outcome.out


def test_a_home_without_readings_says_so(user):
    assert "no top-oil readings yet" in user.call("loading", "T-07", *QUESTION).err
