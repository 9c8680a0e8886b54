"""Published network weights, from a folder or by name from the Hugging Face hub."""

from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from data_contracts.errors import InputError

_WEIGHTS = "model.safetensors"


def resnet(name: str) -> dict[str, np.ndarray]:
    """The weights of a ResNet in timm's layout. Only a name that is no folder is downloaded, and only once."""
    advice = "Set `image_checkpoint` to a name such as timm/resnet18.a1_in1k, or to a folder that holds its files."
    try:
        folder = Path(name).expanduser()
        weights = load_file(folder / _WEIGHTS if folder.is_dir() else _download(name))
    except ImportError as error:
        raise InputError(f"Downloading {name} needs `pip install gridhealth[images]`.") from error
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(f"The checkpoint {name} cannot be loaded: {error} {advice}") from error
    if "layer2.0.downsample.0.weight" not in weights or "conv1.weight" not in weights:
        raise InputError(f"The checkpoint {name} is no plain ResNet. {advice}")
    return weights


def _download(name: str) -> str:
    from huggingface_hub import hf_hub_download

    return str(hf_hub_download(name, _WEIGHTS))
