"""A GPU is seldom at hand, so its benchmark must be known to work before one is."""

import subprocess
import sys
from pathlib import Path

BARE_MACHINE = """
import sys
from importlib.metadata import packages_distributions

kept = {"torch", "torchgen", "functorch", "numpy", "pandas", "dateutil", "six", "typing_extensions", "sympy", "mpmath"}
others = {name for name, packages in packages_distributions().items() if "gridhealth" not in packages} - kept
sys.modules.update(dict.fromkeys(others - sys.stdlib_module_names))
from benchmarks import networks

networks.devices.find_gpu = lambda: (networks.torch.device("cpu:1"), "a stand-in")
train = networks.train
networks.train = lambda case, *others: train(case._replace(batch_size=4), *others)
sys.exit(networks.main(batches=1))
"""


def test_every_network_is_timed_and_compared_with_only_torch_numpy_and_pandas():
    done = subprocess.run(
        [sys.executable, "-c", BARE_MACHINE], cwd=Path(__file__).parents[1], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "gpu/cpu" in done.stdout
    assert done.stdout.count("agrees") == 11
