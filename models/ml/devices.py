"""Where networks train: on the CPU, unless the caller allows the GPU and it works."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import torch

Result = TypeVar("Result")
CPU = "CPU"

# Within `gpu_allowed`, the devices that have trained so far.
_used = ContextVar[list[str] | None]("devices", default=None)
# Why this process has given up its GPU.
_gpu_fault = ""


@contextmanager
def gpu_allowed() -> Iterator[None]:
    """Within the block, networks train on the GPU if they can."""
    token = _used.set([])
    try:
        yield
    finally:
        _used.reset(token)


def used() -> str:
    """The devices that have trained networks within `gpu_allowed`, with the reason for a fallback; else `CPU`."""
    return ", then ".join(dict.fromkeys(_used.get() or [CPU]))


def train_on_best(train: Callable[["torch.device"], Result]) -> Result:
    """What `train` gives on the GPU, where that is allowed, and otherwise on the CPU.

    Only training shows whether torch has the kernels and the card the memory. After its first failure the GPU is
    left alone for the life of the process.
    """
    import torch

    if (names := _used.get()) is None:
        return train(torch.device("cpu"))
    fault = _gpu_fault
    if not fault:
        try:
            gpu, name = find_gpu()
            result = train(gpu)
        except RuntimeError as error:
            fault = str(error).strip().partition("\n")[0] or type(error).__name__
        else:
            names.append(name)
            return result
    result = train(torch.device("cpu"))  # If this raises too, the GPU was not at fault.
    _give_up_gpu(fault)
    names.append(f"{CPU} (the GPU failed: {fault})")
    return result


def find_gpu() -> tuple["torch.device", str]:
    """The first CUDA card, else Apple's GPU, with its name. Raises `RuntimeError` if torch sees neither."""
    import torch

    if torch.cuda.is_available():
        return torch.device("cuda"), torch.cuda.get_device_name()
    if torch.backends.mps.is_available():
        return torch.device("mps"), "Apple GPU"
    raise RuntimeError(f"torch {torch.__version__} sees none")


def _give_up_gpu(fault: str) -> None:
    global _gpu_fault
    if not _gpu_fault:
        logging.getLogger(__name__).warning(
            "Training on the CPU, since the GPU failed: %s. `gpu: false` in settings.yaml stops trying it.", fault
        )
    _gpu_fault = fault
