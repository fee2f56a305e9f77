"""A U-Net with HoVer-Net's heads, small enough for a CPU."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional

from boss_trainer.models.layers import Shape, conv_block
from boss_trainer.tasks.segmentation.models.heads import Maps, channels_by_head

_WIDTHS = (24, 48, 64)


class SmallHoVerNet(nn.Module):
    """A U-Net that works at half size, to save time, and returns maps as large as its input."""

    def __init__(self, shape: Shape, classes: int) -> None:
        super().__init__()
        self.encoder = nn.ModuleList(
            nn.Sequential(conv_block(narrow, wide, stride=2), conv_block(wide, wide))
            for narrow, wide in pairwise([shape[-1], *_WIDTHS])
        )
        self.decoder = nn.ModuleList(_Up(wide, narrow) for wide, narrow in pairwise(_WIDTHS[::-1]))
        heads = channels_by_head(classes).items()
        # Four times the channels, as each place stands for 2x2 pixels.
        self.heads = nn.ModuleDict({name: nn.Conv2d(_WIDTHS[0], 4 * c, 1) for name, c in heads})

    def forward(self, images: Tensor) -> Maps:
        height, width = images.shape[-2:]
        features, skips = images, []
        for stage in self.encoder:
            skips.append(features := stage(features))
        for stage, skip in zip(self.decoder, skips[-2::-1], strict=True):
            features = stage(features, skip)
        return {
            name: functional.pixel_shuffle(head(features), 2)[..., :height, :width]
            for name, head in self.heads.items()
        }


class _Up(nn.Module):
    def __init__(self, wide: int, narrow: int) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(wide, narrow, 1, bias=False)
        self.merge = conv_block(narrow, narrow)

    def forward(self, features: Tensor, skip: Tensor) -> Tensor:
        enlarged = functional.interpolate(self.narrow(features), skip.shape[-2:], mode="bilinear")
        merged: Tensor = self.merge(enlarged + skip)
        return merged
