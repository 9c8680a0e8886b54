"""The image branch (PI-Transformer, Eq. 6): a frozen ResNet, then a deformable convolution that learns."""

from collections.abc import Mapping, Sequence
from math import isqrt

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

# The stem and the first two stages, which reduce an image eightfold.
_PARTS = ("conv1.", "bn1.", "layer1.", "layer2.")
_IMAGENET_MEAN, _IMAGENET_SD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_SIDE, _BATCH = 64, 256


def backbone_of(checkpoint: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The part of a ResNet's weights that `maps` uses."""
    return {name: array for name, array in checkpoint.items() if name.startswith(_PARTS) and array.ndim}


def maps(images: Sequence[bytes], backbone: Mapping[str, np.ndarray]) -> np.ndarray:
    """Feature maps shaped (image, channel, 8, 8). Without a backbone, the channels are patches of the image."""
    side = isqrt(len(images[0])) if images else _SIDE
    pixels = torch.tensor(np.frombuffer(b"".join(images), dtype=np.uint8)).reshape(-1, 1, side, side) / 255
    if not backbone:
        return functional.avg_pool2d(pixels, 2).reshape(-1, 8, 4, 8, 4).permute(0, 2, 4, 1, 3).flatten(1, 2).numpy()
    weights = {name: torch.tensor(array, dtype=torch.float32) for name, array in backbone.items()}
    mean, sd = (torch.tensor(values)[:, None, None] for values in (_IMAGENET_MEAN, _IMAGENET_SD))
    return torch.cat([_resnet((batch - mean) / sd, weights) for batch in pixels.split(_BATCH)]).numpy()


def _resnet(x: Tensor, weights: Mapping[str, Tensor]) -> Tensor:
    def layer(x: Tensor, convolution: str, norm: str, stride: int) -> Tensor:
        kernel = weights[f"{convolution}.weight"]
        statistics = (weights[f"{norm}.{name}"] for name in ("running_mean", "running_var", "weight", "bias"))
        convolved = functional.conv2d(x, kernel, stride=stride, padding=kernel.shape[-1] // 2)
        return functional.batch_norm(convolved, *statistics)  # type: ignore[arg-type]

    x = functional.max_pool2d(layer(x, "conv1", "bn1", 2).relu(), 3, 2, 1)
    blocks = {name.removesuffix(".conv1.weight") for name in weights if name.endswith(".conv1.weight")}
    for block in sorted(blocks):
        stride, depth = (2 if block == "layer2.0" else 1), (3 if f"{block}.conv3.weight" in weights else 2)
        is_projected = f"{block}.downsample.0.weight" in weights
        shortcut = layer(x, f"{block}.downsample.0", f"{block}.downsample.1", stride) if is_projected else x
        for number in range(1, depth + 1):
            x = layer(x, f"{block}.conv{number}", f"{block}.bn{number}", stride if number == depth - 1 else 1)
            x = (x + shortcut if number == depth else x).relu()
    return x


class DeformableConvolution(nn.Module):
    """A 3 by 3 convolution whose nine taps move by offsets that it learns. They start at zero."""

    def __init__(self, channels: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.stride = stride
        self.offsets = nn.Conv2d(channels, 18, 3, stride, padding=1)
        self.taps = nn.Linear(9 * channels, outputs)
        for parameter in self.offsets.parameters():
            nn.init.zeros_(parameter)

    def forward(self, x: Tensor) -> Tensor:
        """From square maps (image, channel, side, side) to (image, position, output)."""
        side = x.shape[-1]
        centres, around = torch.arange(0, side, self.stride, device=x.device), torch.arange(-1, 2, device=x.device)
        regular = torch.cartesian_prod(centres, centres)[:, None] + torch.cartesian_prod(around, around)
        moved = regular + self.offsets(x).flatten(2).mT.unflatten(2, (9, 2))  # (image, position, tap, row and column)
        sampled = functional.grid_sample(x, (2 * moved.flip(-1) + 1) / side - 1, align_corners=False)
        return self.taps(sampled.transpose(1, 2).flatten(2))


class ImageEncoder(nn.Module):
    """One embedding for each image. Positions are kept apart, because where the heat lies is the point."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(channels, 4, 1),
            DeformableConvolution(4, 8, stride=2),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(8 * 16, width),
        )

    def forward(self, maps: Tensor, image: Tensor) -> Tensor:
        """The embedding at each index in `image`; zero at -1."""
        used, index = image.clamp(min=0).unique(return_inverse=True)
        return self.layers(maps[used])[index] * (image >= 0)[..., None]
