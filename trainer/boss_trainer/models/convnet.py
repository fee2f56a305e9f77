"""A network of three convolutions, small enough for a CPU."""

import math

from torch import nn

from boss_trainer.models.layers import Shape, conv_block, halve, named, pooled_to


def convnet(shape: Shape, classes: int) -> nn.Module:
    """Build the network. Its head sees a grid of up to 8x8, so it learns in few steps."""
    height, width, channels = shape
    tiny = max(height, width) <= 8  # too small to be halved after the first convolution
    rows, columns = (min(math.ceil(side / (2 if tiny else 4)), 8) for side in (height, width))
    return named(
        stage1=nn.Sequential(conv_block(channels, 16), nn.Identity() if tiny else halve()),
        stage2=nn.Sequential(conv_block(16, 32), halve()),
        stage3=nn.Sequential(conv_block(32, 64)),
        pool=pooled_to(rows, columns),
        head=nn.Linear(64 * rows * columns, classes),
    )
