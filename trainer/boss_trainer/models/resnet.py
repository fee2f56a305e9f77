"""CIFAR's ResNet with projection shortcuts, as the BOSS authors train it."""

import torch
from torch import Tensor, nn

from boss_trainer.models.layers import Shape, conv_block, he_initialized, named, normed, pooled_to


def resnet(shape: Shape, classes: int, depth: int) -> nn.Module:
    def stage(inputs: int, width: int) -> nn.Module:
        rest = [width] * ((depth - 2) // 6 - 1)
        return nn.Sequential(*(_ResidualBlock(n, width) for n in (inputs, *rest)))

    model = named(
        stem=conv_block(shape[-1], 16),
        stage1=stage(16, 16),
        stage2=stage(16, 32),
        stage3=stage(32, 64),
        pool=pooled_to(1, 1),
        head=nn.Linear(64, classes),
    )
    return he_initialized(model)


class _ResidualBlock(nn.Module):
    """A residual block, which halves the image where it widens."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        stride = 1 if width == channels else 2
        self.first = conv_block(channels, width, stride=stride)
        self.second = normed(nn.Conv2d(width, width, 3, padding=1, bias=False))
        self.shortcut: nn.Module = nn.Identity()
        if width != channels:
            self.shortcut = normed(nn.Conv2d(channels, width, 1, stride=stride, bias=False))

    def forward(self, images: Tensor) -> Tensor:
        return torch.relu(self.second(self.first(images)) + self.shortcut(images))
