"""The size that a pretrained network gets its images in, unless dataset.imageSize says so."""

import math
from typing import NamedTuple

from boss_core.programs.recipe.dataset import ImageSize

_MAX_ENLARGEMENT = 4  # more costs much, and shows the network nothing new
_STRIDE = 32  # of most networks' last feature map
_MIN_SIDE = 3 * _STRIDE


class PretrainedSize(NamedTuple):
    """The side of the square images that a network's weights were trained on."""

    side: int
    is_required: bool

    def for_images(self, longest_side: int | None) -> ImageSize:
        """Return the input size for images with this longest side, or of many sizes if None."""
        side = self.side
        if longest_side and not self.is_required:
            enlarged = _STRIDE * math.ceil(_MAX_ENLARGEMENT * longest_side / _STRIDE)
            side = min(side, max(enlarged, _MIN_SIDE))
        return ImageSize(height=side, width=side)
