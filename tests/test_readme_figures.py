"""The README's figures on measured data, read from the README and measured again."""

import re
from pathlib import Path

import pytest

from data_contracts.ingest import intake
from models.profile import Profile
from models.transformer import serving
from models.transformer.assess import Context
from models.transformer.study import dga_holdout
from resources.campaigns import ett

README = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")


def quoted(row):
    """The numbers in the README's row of figures that starts with these words, after its first cell."""
    (cells,) = re.findall(rf"^\| {row}[^|]*\|(.*)", README, re.MULTILINE)
    return [float(number) for number in re.findall(r"\d+\.?\d*", cells)]


def test_the_error_of_the_top_oil_forecast(user, real_data):
    for name in ett.SHA256:
        user.campaign(name, {f"{name}.csv": (real_data / "ett" / f"{name}.csv").read_bytes()}, **ett.manifest(name))
    user.succeed("run", "--family", "top_oil")
    rmse = user.sql(
        "select model, sqrt(avg((forecast_c - actual_c) ** 2)) as rmse from top_oil.backtest "
        "group by model, equipment_id order by equipment_id"
    ).set_index("model")["rmse"]
    # Training rounds differently on another processor.
    assert rmse[["served", "ridge", "persistence"]].tolist() == pytest.approx(quoted("Top oil"), rel=0.005)


def test_the_accuracy_of_the_diagnosis_on_a_collection_held_out(real_data):
    campaign = intake.campaign_from_keys(
        "dga", real_data / "dga", {"family": "transformer", "files": ["labelled_cases.csv"]}
    )
    samples = serving.labelled.LabelledSamples(intake.read_and_admit(campaign).readings, Context())
    scores = dga_holdout.scores(dga_holdout.predict_held_out(samples, Profile.QUICK, 0))
    ranges = scores[scores["protocol"].str.endswith("left out")].groupby("method")["accuracy_pct"].agg(["min", "max"])
    faults = scores.pivot(index="protocol", columns="method", values="fault_accuracy_pct")
    assert (faults[dga_holdout.SERVED] >= faults["Duval triangle"]).all()
    measured = ranges.loc[[dga_holdout.SERVED, "random forest", "Duval triangle"]].to_numpy().ravel()
    assert measured == pytest.approx(quoted("Fault from five gases"), abs=1)
