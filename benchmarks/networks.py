"""Every network's speed of training on the GPU against the CPU, and whether its weights give the same on the CPU.

python -m benchmarks.networks [--batches N]

It needs only torch, NumPy and pandas. The networks, their losses and the training loop are the product's own, and the
inputs are noise of the real shapes. The exit status is 1 if a network fails or disagrees.
"""

import argparse
import builtins
import importlib.util
import io
import sys
import time
from unittest import mock

import numpy as np
import pandas as pd
import torch

from models.ml import devices

CPU = torch.device("cpu")
# Of the largest output. CUDA's convolutions round to 10 bits.
TOLERANCE = 0.01


def stand_ins():
    """A block in which `models` gets a stand-in for each library that is missing: only its other work needs them."""
    real_import = builtins.__import__
    stand_in = mock.MagicMock(BaseModel=type("BaseModel", (), {"__init_subclass__": lambda *_, **__: None}))
    stand_in.tqdm = lambda items, **_: items
    stand_in.attach_stub = lambda *_: (mock.Mock(side_effect=AttributeError), list, [])

    def import_or_stand_in(name, importer=None, *others, **options):
        is_ours = importer and importer.get("__name__", "").startswith("models.")
        if is_ours and not importlib.util.find_spec(name.partition(".")[0]):
            return stand_in
        return real_import(name, importer, *others, **options)

    return mock.patch("builtins.__import__", import_or_stand_in)


def train(case, device, batches):
    """The network, and the examples a second of the best of three epochs, after one that pays for choosing kernels."""
    from models.ml import training

    size, times = case.batch_size, []
    examples = case.examples.take(np.arange(batches * size) % len(case.examples))
    settings = training.TrainingSettings(4, size, patience=4, mixed_precision=case.mixed_precision)

    def clock(*_):
        times.append(time.perf_counter())
        return {}

    fitted = training.fit_on(device, case.build, case.loss, examples, examples.take(np.arange(2)), settings, clock)
    if not np.isfinite(fitted.history.to_numpy()).all():
        raise RuntimeError(f"its loss on {device} is not finite")
    return fitted.network, len(examples) / np.diff(times).min()


def disagreement(case, network, device):
    """How far a new network on the CPU, given the stored weights, is from the trained one on its device."""
    from models.ml import training

    stored = io.BytesIO()
    np.savez(stored, **training.export_weights(network))
    stored.seek(0)
    on_cpu = training.predict(training.load_weights(case.build(), np.load(stored)), case.forward, case.examples)
    on_device = training.predict(network.to(device), case.forward, case.examples)
    return float(np.abs(on_cpu - on_device).max() / np.abs(on_device).max())


def measure(case, gpu, batches):
    """A network's row of the table."""
    network, cpu_speed = train(case, CPU, batches)
    row = {"weights": sum(map(torch.numel, network.parameters())), "batch": case.batch_size, "cpu": round(cpu_speed)}
    try:
        if gpu:
            network, gpu_speed = train(case, gpu, batches)
            row |= {"gpu": round(gpu_speed), "gpu/cpu": round(gpu_speed / cpu_speed, 1)}
        apart = disagreement(case, network, gpu or CPU)
    except RuntimeError as error:
        return row | {"on the CPU": f"FAILED: {error}".partition("\n")[0]}
    return row | {"apart": f"{apart:.0e}", "on the CPU": "agrees" if apart <= TOLERANCE else "DISAGREES"}


def main(batches):
    with stand_ins():
        from benchmarks.network_cases import all_cases

    try:
        gpu, name = devices.find_gpu()
    except RuntimeError:
        gpu, name = None, "no GPU"
    print(f"Examples trained on in a second. Torch {torch.__version__}, {torch.get_num_threads()} threads, {name}.")
    table = pd.DataFrame({"network": case.name} | measure(case, gpu, batches) for case in all_cases())
    print(table.to_string(index=False, na_rep=""))
    return int(table["on the CPU"].ne("agrees").any())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", type=int, default=20, help="in each of the four epochs")
    sys.exit(main(parser.parse_args().batches))
