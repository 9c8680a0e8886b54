"""No table of a study mixes two fits."""

import pandas as pd
import pytest

from assets.factory.decorators import Family
from data_contracts.errors import InputError
from data_contracts.families.top_oil import SCHEMA
from models.assessment.status import Limits
from resources.lake.store import PartMetadata
from resources.run_settings import RunSettings

family = Family(SCHEMA, Limits, None)


@family.asset
def samples(readings):
    return readings


@family.experiment(predictions="Ours.", base_outputs="What the baselines start from.")
def fit(samples, seed):
    return dict.fromkeys(["predictions", "base_outputs"], samples.assign(seed=seed))


@family.experiment()
def baselines(samples, base_outputs):
    return base_outputs


@family.paper_table(6)
def methods(predictions, baselines):
    return pd.DataFrame({"ours": [len(predictions)], "baselines": len(baselines)})


@pytest.fixture
def study(tmp_path):
    def make(*names, rows=None, seed=0):
        run_settings = RunSettings(folder=str(tmp_path), seed=seed)
        lake = run_settings.home.lake
        if rows:
            time = pd.date_range("2026-01-01", periods=rows, freq="h", tz="UTC")
            readings = pd.DataFrame({"campaign": "a", "equipment_id": "T", "time": time, "top_oil_c": 50.0})
            metadata = PartMetadata(str(rows), origin="measured", use="train", first_time=time[0], last_time=time[-1])
            lake.write("top_oil/readings", readings.assign(source_file="a.csv", source_row=2), metadata, "a")
        for name in names:
            next(each for each in family.asset_defs if each.name == name).refresh(run_settings)
        return lake.read("top_oil/table_06_methods").iloc[:, :2].to_numpy().tolist()

    assert make("samples", "predictions", "baselines", "table_06_methods", rows=10) == [[10, 10]]
    return make


@pytest.mark.parametrize("change", [{"rows": 20}, {"seed": 1}])
def test_after_retraining_the_table_waits_for_its_baselines(study, change):
    study("samples", "predictions", **change)
    with pytest.raises(InputError, match="Materialize top_oil/baselines first"):
        study("table_06_methods")
    assert study() == [[10, 10]]
    assert study("baselines", "table_06_methods") == [[change.get("rows", 10)] * 2]


def test_fits_that_are_old_alike_still_make_their_table_but_no_new_fit_builds_on_them(study):
    assert study("samples", "table_06_methods", rows=20) == [[10, 10]]
    with pytest.raises(InputError, match="top_oil/base_outputs was made from an earlier top_oil/samples"):
        study("baselines")
