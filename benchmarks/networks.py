"""Every network's speed of training, on the CPU and on the GPU if there is one.

python -m benchmarks.networks [FAMILY ...]

A small demo is run first, and whatever it hands to the training loop is kept: so each network is timed with its own
loss and inputs, and none can be forgotten.
"""

import contextlib
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import torch

from models.ml import training
from models.profile import Profile
from models.top_oil.study.baseline_networks import OilOnly
from pipelines.cli import runs

BATCHES = 30


def lessons(families):
    """The arguments of the first fit of each network."""
    found, fit = {}, training.fit

    def noted(build, loss, train, validation, settings, *further):
        fitted = fit(build, loss, train, validation, settings, *further)
        module = getattr(build, "func", build).__module__
        network = fitted.network.body if isinstance(fitted.network, OilOnly) else fitted.network
        name = f"{module.removeprefix('models.')}: {type(network).__name__}"
        found.setdefault(name, (build, loss, train, validation, settings))
        return fitted

    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.object(training, "fit", noted),
        contextlib.redirect_stdout(sys.stderr),
    ):
        Path(home, "settings.yaml").write_text("workers: 1")
        if runs.demo(Path(home), families, Profile.SMOKE):
            sys.exit("The demo failed.")
    return found


def examples_a_second(device, build, loss, train, validation, settings):
    """The best of three epochs, after one that pays for choosing kernels."""
    train = train.take(np.arange(BATCHES * settings.batch_size) % len(train))
    settings, times = replace(settings, epochs=4, patience=4, epoch_size=None), []

    def clock(*_):
        times.append(time.perf_counter())
        return {}

    with mock.patch.object(training, "best_device", lambda: device):
        training.fit(build, loss, train, validation.take(np.arange(1)), settings, clock)
    return round(len(train) / np.diff(times).min())


def main(families):
    devices, rows = dict.fromkeys([torch.device("cpu"), training.best_device()]), []
    for name, lesson in sorted(lessons(families).items()):
        build, *_, settings = lesson
        weights = sum(parameter.numel() for parameter in build().parameters())
        speeds = {device.type: examples_a_second(device, *lesson) for device in devices}
        rows.append({"network": name, "weights": weights, "batch": settings.batch_size, **speeds})
    gpu = torch.cuda.get_device_name() if torch.cuda.is_available() else "Apple's GPU" if len(devices) > 1 else "no GPU"
    print(f"Examples trained on in a second. Torch {torch.__version__}, {torch.get_num_threads()} threads, {gpu}.")
    print(pd.DataFrame(rows).to_string(index=False))


if __name__ == "__main__":
    main(sys.argv[1:])
