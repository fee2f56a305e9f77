"""Random resized crops."""

import math

import torch
from torch import Tensor
from torch.nn import functional

_MAX_ASPECT_RATIO = 4 / 3


def resized_crop(levels: Tensor, strength: float) -> Tensor:
    """Enlarge a random box, which leaves out up to `strength` of the area, to the whole image."""
    if not strength:
        return levels
    count, height, width, _ = levels.shape
    device = levels.device
    area, stretch, left, top = torch.rand(4, count, 1, 1, device=device)
    side = (1 - strength * area).sqrt()
    # No more than keeps the box inside the image.
    room = side.log().neg_().clamp_(max=math.log(_MAX_ASPECT_RATIO) / 2)
    ratio = ((2 * stretch - 1) * room).exp()

    def sources(length: int, share: Tensor, place: Tensor) -> Tensor:
        """Return grid coordinates from -1 to 1, shaped (N, 1, length)."""
        centres = (2 * torch.arange(length, device=device) + 1) / length - 1
        return centres * share + (2 * place - 1) * (1 - share)

    x, y = sources(width, side * ratio, left), sources(height, side / ratio, top).mT
    grid = torch.stack([x.expand(-1, height, -1), y.expand(-1, -1, width)], -1)
    planes = levels.permute(0, 3, 1, 2)
    zoomed = functional.grid_sample(planes, grid, padding_mode="border", align_corners=False)
    return zoomed.permute(0, 2, 3, 1).contiguous()
