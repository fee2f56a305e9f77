"""Shake-Shake 26 in AutoAugment's variant, which BO-Aug trains."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from boss_trainer.models.layers import (
    Shape,
    conv3x3,
    fan_out_head,
    he_initialized,
    named,
    normed,
    pooled_to,
)

_BLOCKS_IN_A_STAGE = 4


def shake_shake(shape: Shape, classes: int, width: int) -> nn.Module:
    def stage(inputs: int, outputs: int, stride: int) -> nn.Module:
        rest = (_Block(outputs, outputs, 1) for _ in range(_BLOCKS_IN_A_STAGE - 1))
        return nn.Sequential(_Block(inputs, outputs, stride), *rest)

    model = named(
        stem=normed(conv3x3(shape[-1], 16)),
        stage1=stage(16, width, 1),
        stage2=stage(width, 2 * width, 2),
        stage3=stage(2 * width, 4 * width, 2),
        relu=nn.ReLU(),
        pool=pooled_to(1, 1),
        head=fan_out_head(4 * width, classes),
    )
    return he_initialized(model)


class _Block(nn.Module):
    def __init__(self, channels: int, width: int, stride: int) -> None:
        super().__init__()
        self.left = _branch(channels, width, stride)
        self.right = _branch(channels, width, stride)
        self.shortcut = (
            nn.Identity() if width == channels else _Projection(channels, width, stride)
        )

    def forward(self, images: Tensor) -> Tensor:
        activated = torch.relu(images)  # both branches start with it
        left, right = self.left(activated), self.right(activated)
        mixed: Tensor = _Shake.apply(left, right) if self.training else left.lerp(right, 0.5)
        shortcut: Tensor = self.shortcut(images)
        return mixed + shortcut


def _branch(channels: int, width: int, stride: int) -> nn.Module:
    return named(
        first=normed(conv3x3(channels, width, stride=stride)),
        relu=nn.ReLU(inplace=True),
        second=normed(conv3x3(width, width)),
    )


class _Projection(nn.Module):
    """A strided shortcut, half of whose channels see the image shifted by a pixel."""

    def __init__(self, channels: int, width: int, stride: int) -> None:
        super().__init__()
        halves = [half for half in (width - width // 2, width // 2) if half]
        self.convs = nn.ModuleList(nn.Conv2d(channels, half, 1, bias=False) for half in halves)
        self.norm = nn.BatchNorm2d(width)
        self._stride = stride

    def forward(self, images: Tensor) -> Tensor:
        shifted = functional.pad(images, (0, 1, 0, 1))[..., 1:, 1:]
        halves = [
            conv(view[..., :: self._stride, :: self._stride])
            for conv, view in zip(self.convs, (images, shifted), strict=False)
        ]
        projected: Tensor = self.norm(torch.cat(halves, 1))
        return projected


class _Shake(torch.autograd.Function):
    """Mixes two branches in random shares, and divides the gradient in other random shares."""

    @staticmethod
    def forward(_: Any, left: Tensor, right: Tensor) -> Tensor:
        return left.lerp(right, _share_for_each_image(left))

    @staticmethod
    def backward(_: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        share = _share_for_each_image(gradient)
        return gradient * (1 - share), gradient * share


def _share_for_each_image(batch: Tensor) -> Tensor:
    """Return one uniform draw over the sum of two, which is nearer to a half than one draw."""
    draws: Tensor = 1 - torch.rand(2, len(batch), 1, 1, 1, device=batch.device)  # never 0
    return (draws[0] / draws.sum(0)).to(batch.dtype)
