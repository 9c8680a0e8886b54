import numpy as np
import pytest
import torch
from safetensors.numpy import save_file
from torch.nn import functional

from data_contracts.errors import InputError
from models.ml import training
from models.profile import Profile
from models.transformer import serving
from models.transformer.assess import Context
from models.transformer.ml import infrared, losses, pi_transformer
from models.transformer.ml.protocols import GROUPED, RANDOM
from models.transformer.study import experiments
from resources.registry import pretrained


@pytest.fixture(scope="module")
def record(store):
    return experiments.build_training_set(store, dict)


@pytest.mark.parametrize("kind", [pi_transformer.PiTransformer, pi_transformer.CnnLstm])
def test_the_battery(battery, record, kind):
    rows = np.arange(0, len(record.rows), 4)
    some = record.examples.take(rows)

    def build():
        built = kind(pi_transformer.Architecture(source_width=4, width=16))
        built.median[:], built.spread[:] = map(torch.tensor, record.scale(record.split(RANDOM, 0)))
        return built

    def forward(net, batch):
        return net(batch).state[:, -1]

    examples = training.Examples({**some.rows, "state": record.states[rows]}, some.whole)
    battery(build, forward, lambda net, b: functional.cross_entropy(forward(net, b), b["state"]), examples, 8, 1e-2)


def test_a_split_by_transformer_shares_none_and_the_random_one_does(record):
    for protocol, shares in ((GROUPED, False), (RANDOM, True)):
        split = record.split(protocol, 0)
        assert np.isin(record.groups[split.test], record.groups[split.train]).any() == shares


def test_without_biases_the_attention_is_plain():
    projected = torch.randn(3, 8, 12, generator=torch.Generator().manual_seed(0))
    query, key, value = projected.chunk(3, dim=-1)
    plain = (query @ key.mT / 2).masked_fill(torch.ones(8, 8).triu(1) > 0, -torch.inf).softmax(dim=-1) @ value
    assert torch.allclose(pi_transformer.attention(projected, 1, torch.zeros(3, 8, 8)), plain, atol=1e-6)
    assert torch.allclose(pi_transformer.attention(projected, 1, 50 * torch.eye(8)[None]), value, atol=1e-5)


def test_the_losses_and_their_decaying_weight():
    assert losses.beta(0) == losses.BETA_0 + losses.BETA_MIN
    assert losses.beta(1000) == pytest.approx(losses.BETA_MIN)
    assert losses.thermal(torch.tensor([[1.0, 3.0]]), torch.ones(1, 2)) == 2 + 0.5 * 2
    assert losses.ratio(torch.tensor([2.0, 5.0]), torch.tensor([0.0, torch.nan])) == 2
    assert losses.temporal(torch.full((1, 2, 2), 0.5)) == 0
    assert losses.temporal(torch.eye(2)[None]).item() == pytest.approx(2 + 2**0.5 - 0.5)


def test_a_deformable_convolution_is_a_plain_one_with_moved_taps():
    layer, x = infrared.DeformableConvolution(2, 3, stride=1), torch.linspace(0, 50, 128).sin().reshape(1, 2, 8, 8)
    plain = functional.conv2d(x, layer.taps.weight.reshape(3, 2, 3, 3), layer.taps.bias, padding=1)
    assert torch.allclose(layer(x), plain.flatten(2).mT, atol=1e-5)
    layer.offsets.bias.data[0::2] = 1
    assert torch.allclose(layer(x)[:, :56], plain[:, :, 1:].flatten(2).mT, atol=1e-5)


def test_a_checkpoint_loads_from_a_folder_and_a_wrong_one_is_refused(tmp_path):
    random = np.random.default_rng(0)
    layers = {
        ("conv1", "bn1"): (4, 3, 7, 7),
        ("layer2.0.conv1", "layer2.0.bn1"): (6, 4, 3, 3),
        ("layer2.0.conv2", "layer2.0.bn2"): (6, 6, 3, 3),
        ("layer2.0.downsample.0", "layer2.0.downsample.1"): (6, 4, 1, 1),
    }
    weights = {f"{convolution}.weight": random.normal(size=shape) for (convolution, _), shape in layers.items()}
    for (_, norm), shape in layers.items():
        weights |= {f"{norm}.{name}": np.ones(shape[0]) for name in ("running_mean", "running_var", "weight", "bias")}
    save_file(weights, tmp_path / "model.safetensors")
    maps = infrared.maps([random.bytes(64 * 64)], infrared.backbone_of(pretrained.resnet(str(tmp_path))))
    assert maps.shape == (1, 6, 8, 8)
    assert maps.std() > 0

    save_file({"embedding": np.ones(3)}, tmp_path / "model.safetensors")
    with pytest.raises(InputError, match="no plain ResNet"):
        pretrained.resnet(str(tmp_path))


@pytest.fixture
def candidate(readings, store):
    return serving.diagnosis.train_candidate(readings, store, Context(), dict, Profile.SMOKE, 0)


def test_each_output_of_the_network_is_scored_and_served_on_its_own(readings, store, candidate):
    for output in ("severity", "location"):
        scored = candidate.others[output]
        assert set(scored.holdout["equipment_id"]).isdisjoint(scored.learned["equipment_id"])
        again = serving.network_outputs.losses(output, scored.model, scored.holdout, store)
        assert again == pytest.approx(scored.holdout["loss"].to_numpy(), abs=1e-5)
    assert "does not clearly beat the five-gas diagnosis" in candidate.others["network"].objection
    served = serving.diagnosis.Served(readings, store, location=candidate.others["location"].model)
    found = serving.diagnosis.evaluate_with_models(served, Context()).assessments
    assert found["location"].notna().any()
    assert "severity" not in found
    assert found["fault_model"].isna().all()


def test_the_served_network_speaks_only_where_it_has_its_sources(readings, store, candidate):
    model = candidate.others["severity"].model
    store = store.assign(
        **{name: store[name].mask(store["equipment_id"] == "T03") for name in store.filter(like="pd_")}
    )
    served = serving.diagnosis.Served(readings, store, candidate.model, severity=model, location=model)
    found = serving.diagnosis.evaluate_with_models(served, Context()).assessments.groupby("equipment_id").last()
    assert found.loc["T02", "location"] in ("core", "lead")
    assert 0 < found.loc["T02", "severity"] < 1
    assert found.loc["T03", ["fault_network", "severity", "location"]].isna().all()
    assert found.loc["T03", "fault"] in ("D1", "D2")
