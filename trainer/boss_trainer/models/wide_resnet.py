"""Wide ResNets in AutoAugment's variant, which BO-Aug trains.

Unlike the usual ones, their shortcuts have no weights, and there are more of them: around each
stage, and around all three.
"""

from torch import Tensor, nn
from torch.nn import functional

from boss_trainer.models.layers import (
    Shape,
    conv3x3,
    fan_out_head,
    he_initialized,
    named,
    pooled_to,
)


def wide_resnet(shape: Shape, classes: int, depth: int, widening: int) -> nn.Module:
    blocks, width = (depth - 4) // 6, 16 * widening

    def stage(inputs: int, outputs: int, stride: int) -> nn.Module:
        first = _Block(inputs, outputs, stride, activated_shortcut=stride == 1)
        rest = (_Block(outputs, outputs, 1) for _ in range(blocks - 1))
        return _Bypassed(stride, first, *rest)

    model = named(
        stem=conv3x3(shape[-1], 16),
        stages=_Bypassed(
            4, stage(16, width, 1), stage(width, 2 * width, 2), stage(2 * width, 4 * width, 2)
        ),
        activation=_activation(4 * width),
        pool=pooled_to(1, 1),
        head=fan_out_head(4 * width, classes),
    )
    return he_initialized(model)


class _Block(nn.Module):
    def __init__(
        self, channels: int, width: int, stride: int, *, activated_shortcut: bool = False
    ) -> None:
        super().__init__()
        self.activation = _activation(channels)
        self.residual = named(
            first=conv3x3(channels, width, stride=stride),
            activation=_activation(width),
            second=conv3x3(width, width),
        )
        self._stride = stride
        self._activated_shortcut = activated_shortcut

    def forward(self, images: Tensor) -> Tensor:
        activated = self.activation(images)
        shortcut = activated if self._activated_shortcut else images
        return _with_shortcut(self.residual(activated), shortcut, self._stride)


class _Bypassed(nn.Module):
    """Layers that shrink the image by `stride` in all, with a shortcut around them."""

    def __init__(self, stride: int, *layers: nn.Module) -> None:
        super().__init__()
        self.layers = nn.Sequential(*layers)
        self._stride = stride

    def forward(self, images: Tensor) -> Tensor:
        return _with_shortcut(self.layers(images), images, self._stride)


def _with_shortcut(outputs: Tensor, shortcut: Tensor, stride: int) -> Tensor:
    if stride > 1:  # an odd side rounds up, as it does in the convolutions
        shortcut = functional.avg_pool2d(shortcut, stride, ceil_mode=True)
    if margin := (outputs.shape[1] - shortcut.shape[1]) // 2:
        shortcut = functional.pad(shortcut, (0, 0, 0, 0, margin, margin))
    return outputs + shortcut


def _activation(channels: int) -> nn.Module:
    return named(norm=nn.BatchNorm2d(channels), relu=nn.ReLU(inplace=True))
