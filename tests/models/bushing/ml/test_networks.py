import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from models.bushing.ml import networks, pgca
from models.bushing.ml.pgca import Hyperparameters, Pgca
from models.bushing.study import baselines
from models.ml.training import Examples

LEVEL = np.arange(32) % 4


def noisy(*shape):
    return np.random.default_rng(0).normal(0, 0.1, (len(LEVEL), *shape))


@pytest.mark.parametrize("kind", [networks.Convolution, networks.Encoder])
def test_the_base_networks_pass_the_battery(battery, kind):
    examples = Examples({"windows": noisy(60, 4) + np.eye(4)[LEVEL][:, None], "level": LEVEL})

    def forward(network, batch):
        return network(batch["windows"])

    def loss(network, batch):
        return functional.cross_entropy(forward(network, batch), batch["level"])

    battery(lambda: kind(4), forward, loss, examples, epochs=8)


def test_the_meta_learner_and_the_mlp_pass_the_battery(battery):
    rows = {
        "base": np.repeat(np.eye(4)[LEVEL][:, None], 3, axis=1),
        "x": np.eye(4)[LEVEL],
        "targets": np.column_stack([LEVEL / 3] * 2),
        "trends": noisy(5),
        "level": LEVEL,
        "is_precursor": (LEVEL == 1).astype(float),
    }
    examples = Examples(rows, {"weights": np.ones(4)})
    battery(lambda: Pgca(rows["trends"], Hyperparameters()), Pgca.forward, pgca.loss, examples, learning_rate=0.01)
    battery(lambda: baselines.mlp(4), lambda network, batch: network(batch["x"]), baselines.mlp_loss, examples)


class Dropped(nn.Module):
    def __init__(self, masks):
        super().__init__()
        self.masks = masks

    def forward(self, x):
        return x * next(self.masks) / 0.9


@pytest.mark.parametrize("is_training", [False, True])
def test_the_encoder_is_torchs_own_in_output_and_gradient(monkeypatch, is_training):
    torch.manual_seed(0)
    ours, windows, drawn = networks.Encoder(8).train(is_training), torch.randn(3, 60, 8), []
    for parameter in ours.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    draw = ours.masks
    ours.masks = lambda like: drawn.append(draw(like)) or drawn[-1]
    output, masks = ours(windows), iter(drawn)

    def attention(q, k, v, *_, **__):
        weights = (q @ k.mT / 4).softmax(-1)
        return weights * next(masks).view_as(weights) / 0.9 @ v

    plain = nn.TransformerEncoder(nn.TransformerEncoderLayer(64, 4, 256, 0.0), 2, enable_nested_tensor=False)
    plain.layers.load_state_dict(ours.layers.state_dict())
    if is_training:
        monkeypatch.setattr(functional, "scaled_dot_product_attention", attention)
        for layer in plain.layers:
            layer.dropout = layer.dropout1 = layer.dropout2 = Dropped(masks)
        assert [mask.mean().item() for mask in drawn] == pytest.approx([0.9] * 8, abs=0.02)
    expected = ours.head(plain((ours.embedding(windows) + ours.positions).transpose(0, 1)).mean(0))
    torch.testing.assert_close(output, expected)
    gradients = [
        torch.autograd.grad(y.sum(), list(net.layers.parameters())) for y, net in ((output, ours), (expected, plain))
    ]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_convolving_a_series_once_gives_every_windows_answer():
    network, series = networks.Convolution(8).eval(), torch.randn(1, 70, 8)
    torch.testing.assert_close(network.sliding_logits(series)[0], network(series[0].unfold(0, 60, 1).mT))


def test_the_residual_and_its_strength():
    sure, targets = torch.eye(4), torch.tensor([[0.5, 0.0]] * 4)
    expected = torch.tensor([0.3, 0.1 + 0.4 / 3, 0.1 + 0.8 / 3, 0.7])
    torch.testing.assert_close(pgca.residual(sure, targets, Hyperparameters()), expected)
    weighted = expected * torch.tensor([0.1, 0.3, 0.5, 0.7])
    torch.testing.assert_close(pgca.physics_loss(sure, targets, Hyperparameters()), weighted.mean())


def test_the_printed_residual_faults_a_new_bushing_for_being_normal():
    normal, new = torch.eye(4)[0], torch.zeros(2)
    assert pgca.residual(normal, new, Hyperparameters()) == 0
    assert pgca.residual(normal, new, Hyperparameters(is_literal=True)) == 0.5


def test_attention_turns_from_a_learner_that_defies_the_physics():
    network = Pgca(np.zeros((1, 1)), Hyperparameters(penalty=100))
    batch = {"base": torch.eye(4)[[[0, 3, 3]], :], "targets": torch.zeros(1, 2), "trends": torch.zeros(1, 1)}
    torch.testing.assert_close(network(batch)[0, :4], network.level(network.projections[2, 0, 0]))
