"""The size that a pretrained network gets its images in, unless dataset.imageSize says so."""

import math
from typing import NamedTuple

from boss_core.programs.recipe.dataset import ImageSize

_MAX_ENLARGEMENT = 4  # more costs much, and shows the network nothing new
_STRIDE = 32  # of most networks' last feature map
_MIN_SIDE = 3 * _STRIDE
USUAL_SIDE = 224
_SIDES = 112, USUAL_SIDE, 336  # that a study chooses among. Patches of 14 or 16 pixels fill them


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


class StoredSize:
    """The size of the images for a network that the study chooses, which resizes them itself."""

    def for_images(self, longest_side: int | None) -> ImageSize:
        side = max(4, min(longest_side or _SIDES[-1], _SIDES[-1]))
        return ImageSize(height=side, width=side)


def input_sides(stored: int) -> list[int]:
    """Return the sides that are worth a probe. Only detail in the images warrants the largest."""
    return [side for side in _SIDES if side <= USUAL_SIDE or stored > 1.25 * USUAL_SIDE]
