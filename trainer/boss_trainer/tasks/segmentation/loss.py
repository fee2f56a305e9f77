"""HoVer-Net's loss: MONAI's, with the weights and the gradient kernel of the paper's code."""

from functools import cache, partial
from typing import cast

import torch
from monai.apps.pathology.losses import HoVerNetLoss
from torch import Tensor, nn
from torch.nn import functional

_REACH = 2  # of the 5x5 kernel


def hover_loss() -> nn.Module:
    loss = HoVerNetLoss(lambda_hv_mse=1)
    # MONAI's own kernel gives slopes a twelfth as large, which leaves the term that parts touching
    # nuclei 144 times weaker.
    loss.sobel_h, loss.sobel_v = partial(_gradient, axis=1), partial(_gradient, axis=0)
    return cast(nn.Module, loss)


def _gradient(maps: Tensor, axis: int) -> Tensor:
    """Return the gradient along one axis of maps shaped (N, H, W)."""
    return functional.conv2d(maps[:, None], _kernel(axis, maps.device), padding=_REACH)[:, 0]


@cache
def _kernel(axis: int, device: torch.device) -> Tensor:
    steps = torch.arange(-_REACH, _REACH + 1.0, device=device)
    offsets = torch.meshgrid(steps, steps, indexing="ij")
    return (offsets[axis] / (offsets[0] ** 2 + offsets[1] ** 2).clamp(min=1))[None, None]
