"""The size that a pretrained network gets its images in, unless dataset.imageSize says so."""

import math
from typing import NamedTuple

from boss_core.programs.recipe.dataset import ImageSize

_MOST_ENLARGEMENT = 4  # more costs much, and shows the network nothing new
_STRIDE = 32  # of most networks' last feature map
_SMALLEST = 3 * _STRIDE


class UsualSize(NamedTuple):
    """That of the squares which the weights were trained on."""

    side: int
    is_required: bool

    def for_images(self, longest_side: int | None) -> ImageSize:
        """None stands for images of many sizes."""
        side = self.side
        if longest_side and not self.is_required:
            enlarged = _STRIDE * math.ceil(_MOST_ENLARGEMENT * longest_side / _STRIDE)
            side = min(side, max(enlarged, _SMALLEST))
        return ImageSize(height=side, width=side)
