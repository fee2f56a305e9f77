"""The pieces that the networks share."""

from collections import OrderedDict

from torch import Tensor, nn

Shape = tuple[int, ...]  # of one image: height, width and channels


def conv3x3(channels: int, width: int, *, stride: int = 1, bias: bool = False) -> nn.Conv2d:
    return nn.Conv2d(channels, width, 3, stride=stride, padding=1, bias=bias)


def conv_block(channels: int, width: int, *, stride: int = 1, bias: bool = False) -> nn.Module:
    return normed(conv3x3(channels, width, stride=stride, bias=bias)).append(nn.ReLU(inplace=True))


def normed(conv: nn.Conv2d) -> nn.Sequential:
    return named(conv=conv, norm=nn.BatchNorm2d(conv.out_channels))


def halve() -> nn.Module:
    return nn.MaxPool2d(2, ceil_mode=True)  # a small image stops at one pixel


class _PoolingIfNeeded(nn.AdaptiveAvgPool2d):
    """Pooling that skips maps of the right size, a quarter of convnet's step on a CPU."""

    def forward(self, maps: Tensor) -> Tensor:
        return maps if maps.shape[-2:] == self.output_size else super().forward(maps)


def pooled_to(rows: int, columns: int) -> nn.Module:
    return nn.Sequential(_PoolingIfNeeded((rows, columns)), nn.Flatten())


def named(**modules: nn.Module) -> nn.Sequential:
    return nn.Sequential(OrderedDict(modules))


def grey_as_colour(_: nn.Module, inputs: tuple[Tensor]) -> Tensor:
    """Repeat a grey channel three times. As a hook, it changes no tensor's name or shape."""
    return inputs[0].expand(-1, 3, -1, -1)


def fan_out_head(features: int, classes: int) -> nn.Module:
    """Return a linear head initialised by the number of classes, as AutoAugment's is."""
    head = nn.Linear(features, classes)
    nn.init.uniform_(head.weight, -(classes**-0.5), classes**-0.5)
    nn.init.zeros_(head.bias)
    return head


def he_initialized(model: nn.Module) -> nn.Module:
    for module in model.modules():
        if isinstance(module, nn.Conv2d):
            nn.init.kaiming_normal_(module.weight, mode="fan_out", nonlinearity="relu")
            if module.bias is not None:
                nn.init.zeros_(module.bias)
    return model
