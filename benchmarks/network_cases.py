"""Each network for `networks.py`, with its loss and with noise in the shape of its inputs.

Two plain perceptrons of the studies are left out: TSHAP's, and the bushings' baseline.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from models.arrester.features.windows import SHAPES
from models.arrester.ml import network as arrester
from models.bushing.features.windows import LENGTH
from models.bushing.ml import base_learners, networks, pgca
from models.ml.training import Examples
from models.top_oil.features.series import HORIZONS
from models.top_oil.ml import network as top_oil
from models.top_oil.ml.softs import Softs
from models.top_oil.study import baseline_networks
from models.transformer.faults import STATES
from models.transformer.features.windows import FEATURES
from models.transformer.ml import losses, pi_transformer
from models.transformer.ml.dataset import STEPS

ROWS = 256
random = np.random.default_rng(0)


class Case(NamedTuple):
    name: str
    build: Callable
    forward: Callable
    loss: Callable
    examples: Examples
    batch_size: int
    mixed_precision: bool = False


def all_cases():
    return [*arrester_cases(), *bushing_cases(), *top_oil_cases(), *transformer_cases()]


def noise(*shape):
    return random.random((ROWS, *shape))


def classes(count):
    return random.integers(count, size=ROWS)


def arrester_cases():
    shapes = {source: shape if len(shape) > 1 else (40,) for source, shape in SHAPES.items()}
    examples = Examples({source: noise(*shape) for source, shape in shapes.items()} | {"label": classes(5)})
    build = partial(arrester.CnnLstm, shapes, classes=5, hidden=32)
    yield Case("arrester: CnnLstm", build, arrester.CnnLstm.forward, arrester.loss, examples, 16)


def bushing_cases():
    def forward(network, batch):
        return network(batch["windows"])

    def loss(network, batch):
        return base_learners.weighted_entropy(forward(network, batch), batch)

    rows = {"windows": noise(LENGTH, 8), "level": classes(4), "is_precursor": noise().round()}
    rows |= {"base": noise(3, 4), "targets": noise(2), "trends": noise(8)}
    examples = Examples(rows, {"weights": np.ones(4)})
    for kind in (networks.Convolution, networks.Encoder):
        yield Case(f"bushing: {kind.__name__}", partial(kind, 8), forward, loss, examples, 256, mixed_precision=True)
    build = partial(pgca.Pgca, rows["trends"], pgca.Hyperparameters())
    yield Case("bushing: Pgca", build, pgca.Pgca.forward, pgca.loss, examples, 256)


def top_oil_cases():
    def baseline(kind, **sizes):
        return baseline_networks.OilOnly(kind(hours, 11, d_model=32, layers=1, dropout=0.1, **sizes))

    hours = 48
    rows = {"past": classes(ROWS - hours)[:, None] + np.arange(hours), "change": noise(len(HORIZONS))}
    examples = Examples(
        rows | dict.fromkeys(["unit_k", "scale"], np.ones((ROWS, 1))), {"measured": noise(6), "context": noise(5)}
    )
    builds = {
        "Softs": partial(Softs, hours, len(HORIZONS)),
        "Perceptron": partial(baseline, baseline_networks.Perceptron),
        "Lstm": partial(baseline, baseline_networks.Lstm),
        "Transformer": partial(baseline, baseline_networks.Transformer, d_ff=32),
        "TimesNet": partial(baseline, baseline_networks.TimesNet, d_ff=32, top_k=2),
    }
    for name, build in builds.items():
        yield Case(f"top_oil: {name}", build, top_oil.change, top_oil.loss, examples, 128 if name == "Softs" else 64)


def transformer_cases():
    def loss(network, batch):
        outputs = network(batch)
        return losses.data_loss(outputs, batch) + losses.BETA_0 * losses.PhysicsLoss().loss(outputs, batch)

    rows = {
        "features": noise(STEPS, len(FEATURES)),
        "image": random.integers(-1, ROWS, (ROWS, STEPS)),
        "thermal_bias": noise(STEPS, STEPS),
        "gas_bias": noise(STEPS, STEPS),
        "hot_spot": noise(STEPS),
        "ratios": noise(STEPS, 3),
        "state": classes(len(STATES)),
        "severity": noise(),
        "location": classes(4),
        "weight": noise(),
    }
    examples = Examples(rows, {"maps": noise(16, 8, 8)})
    shape = pi_transformer.Architecture(locations=4, source_width=16, width=64, layers=2)
    for kind in (pi_transformer.PiTransformer, pi_transformer.CnnLstm):
        name = f"transformer: {kind.__name__}"
        yield Case(name, partial(kind, shape), lambda network, batch: network(batch).state, loss, examples, 64)
