import tracemalloc
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.decomposition import KernelPCA

from models.errors import NotEnoughData
from models.ml import training
from models.profile import Profile
from models.top_oil import paper_values
from models.top_oil.features import resample, splits, windows
from models.top_oil.ml import network, softs
from models.top_oil.study import dataset, feature_selection, kernel_pca, tshap


@pytest.fixture(scope="module")
def subject(simulated):
    return dataset.select_transformer(windows.build(resample.resample_all(simulated(500))), Profile.SMOKE)


@pytest.mark.parametrize("architecture", ["SOFTS", *dataset.BASELINE_NETWORKS])
def test_every_network_passes_the_battery(battery, subject, architecture):
    study = dataset.StudyDataset(subject, Profile.SMOKE, 0)
    examples = network.examples([(study.channels(["load_pu"]), study.train[48:112])], 24)
    design = dataset.Hyperparameters(24, 1, architecture, d_model=16, d_ff=8, dropout=0.0, top_k=1)
    battery(lambda: design.build(4), network.change, dataset.squared_error, examples, epochs=10, learning_rate=1e-2)


def test_star_is_the_concatenation_of_eq_13_and_draws_only_in_training():
    torch.manual_seed(0)
    star, series = softs.Star(8, 4).eval(), torch.randn(5, 3, 8)
    offers = star.to_core(series)
    core = (offers * offers.softmax(dim=1)).sum(dim=1, keepdim=True).expand(-1, 3, -1)
    expected = star.fuse_out(torch.nn.functional.gelu(star.fuse_in(torch.cat([series, core], dim=-1))))
    assert torch.allclose(star(series), expected, atol=1e-6)
    drawn = star.train()(series.repeat(2000, 1, 1)).unflatten(0, (2000, 5))
    assert not torch.equal(drawn[0], drawn[1])
    assert torch.allclose(drawn.mean(dim=0), expected, atol=0.015)


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_kernel_components_are_those_of_the_exact_method(kernel):
    rows = np.random.default_rng(0).random((900, 5)) * [1, 0.6, 0.3, 0.2, 0.1]
    exact = KernelPCA(2, kernel=kernel, gamma=0.5 / rows[:600].var(axis=0).sum()).fit(rows[:600]).transform(rows)
    assert np.abs(kernel_pca.components(rows, 600, 2, 0, kernel)) == pytest.approx(np.abs(exact), abs=0.01)


def test_kernel_components_take_memory_in_step_with_the_rows():
    rows = np.random.default_rng(0).random((10_000, 5))
    tracemalloc.start()
    kernel_pca.components(rows, len(rows), 2, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * 8 * kernel_pca.LANDMARKS * len(rows) < 8 * len(rows) ** 2 / 7


def test_tshap_is_the_time_weighted_shapley_value():
    def forecast(x):
        return 3 * x[..., 0] + x[..., 0] * x[..., 1] ** 2

    asked, background = np.random.default_rng(0).random((2, 7, 4, 3))
    exact = np.zeros(asked.shape)
    for reference in background:
        for order in permutations(range(3)):
            for place, feature in enumerate(order):
                known = [np.where(np.isin(range(3), order[:end]), asked, reference) for end in (place, place + 1)]
                exact[..., feature] += (forecast(known[1]) - forecast(known[0])) / 6 / len(background)
    weights = 2 ** (np.arange(4) / 3) / (2 ** (np.arange(4) / 3)).sum()
    assert tshap.values(forecast, asked, background, 0) == pytest.approx(exact * weights[:, None])


def test_tshap_ranks_noise_last(subject):
    noisy = subject.assign(noise=np.random.default_rng(0).random(len(subject)))
    lookbacks = pd.DataFrame({"lookback_h": [24], "is_chosen": [True]})
    selection = feature_selection.select_features(dataset.StudyDataset(noisy, Profile.SMOKE, 0), lookbacks)
    importance = feature_selection.importance_c(selection.attributions)
    assert importance.index[-1] == "noise"
    assert importance["noise"] < 0.2 * importance.max()
    assert selection.choices["input"][0] == "top_oil_c"


def test_the_test_period_changes_no_channel_and_no_network_of_the_study(subject):
    def fitted(rows):
        study = dataset.StudyDataset(rows, Profile.SMOKE, 0)
        scores, channels = feature_selection.choose_modes(
            study, pd.DataFrame({"lookback_h": [24], "is_chosen": [True]})
        )
        fit = study.with_rows(channels).fit(study.untuned(24), ["load_pu", *feature_selection.COMPONENTS])
        return scores, channels[:400], training.export_weights(fit.network)

    changed = subject.copy()
    changed.loc[400:, ["top_oil_c", "load_pu"]] *= 3
    first, second = fitted(subject), fitted(changed)
    pd.testing.assert_frame_equal(first[0], second[0])
    pd.testing.assert_frame_equal(first[1], second[1])
    np.testing.assert_equal(first[2], second[2])


def test_a_short_history_is_no_subject(simulated):
    with pytest.raises(NotEnoughData, match="three weeks"):
        dataset.select_transformer(windows.build(resample.resample_all(simulated(100))), Profile.SMOKE)


def test_the_papers_known_answers():
    rmse, mse = paper_values.METRICS.frame["value"][["RMSE", "MSE"]]
    assert rmse**2 == pytest.approx(mse, abs=1e-5)
    baselines = paper_values.METHODS.frame.drop("SOFTS")
    assert (baselines["rmse_c"] ** 2).tolist() == pytest.approx(baselines["mse"].tolist(), abs=3e-4)
    reductions = 100 * (1 - paper_values.METHODS.frame.loc["SOFTS"] / paper_values.METHODS.frame.loc["BP"])
    assert reductions.tolist() == pytest.approx([22.74, 40.98, 26.41], abs=0.01)
    kept = [
        len(feature_selection.features_above(paper_values.SHAP.frame["shap_c"], at))
        for at in paper_values.THRESHOLDS.frame.index
    ]
    assert kept == paper_values.THRESHOLDS.frame["features"].tolist() == [10, 7, 4]


def test_the_papers_8484_hours_split_as_in_softs():
    time = pd.date_range("2023-08-01", periods=8484, freq="h", tz="UTC")
    readings = pd.DataFrame({"campaign": "c", "equipment_id": "T", "time": time, "top_oil_c": np.sin(range(8484))})
    unit = splits.split(resample.resample_all(readings))
    assert np.diff([0, unit.validation_start, unit.test_start, 8484]).tolist() == [5938, 850, 1696]
