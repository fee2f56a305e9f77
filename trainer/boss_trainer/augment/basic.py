"""Crop, flip, jitter and Cutout, written to avoid the channel axis, along which a CPU is slow."""

import torch
from torch import Tensor
from torch.nn import functional


def crop_and_flip(images: Tensor, padding: int, flip: bool) -> Tensor:
    """Crop and flip at random, in one gather of rows from the padded and mirrored images."""
    if not padding and not flip:
        return images
    count, height, width, channels = images.shape
    device = images.device
    top, left = torch.randint(2 * padding + 1, (2, count, 1), device=device)
    chosen = torch.arange(count, device=device)[:, None]
    if flip:
        mirrored = torch.rand(count, 1, device=device) < 0.5
        images = torch.cat([images, images.flip(2)])
        chosen = chosen + count * mirrored
        left = torch.where(mirrored, 2 * padding - left, left)

    padded = functional.pad(images, (0, 0, padding, padding, padding, padding))
    rows = chosen * padded.shape[1] + top + torch.arange(height, device=device)
    starts = (rows * padded.shape[2] + left) * channels
    row_at = padded.flatten().unfold(0, width * channels, 1)  # a view of every possible row
    return row_at.index_select(0, starts.flatten()).view(count, height, width, channels)


def jitter(levels: Tensor, strength: float) -> Tensor:
    """Scale brightness, contrast and saturation, each by a factor within 1 ± strength."""
    if not strength:
        return levels
    factors = torch.rand(3, len(levels), 1, 1, 1, device=levels.device)
    brightness, contrast, saturation = 1 + strength * (2 * factors - 1)
    changed = levels.mean((1, 2, 3), keepdim=True).lerp(levels, contrast).mul_(brightness)
    if levels.shape[-1] == 3:
        red, green, blue = changed.unbind(-1)
        changed = torch.stack([(red + green + blue) / 3] * 3, -1).lerp_(changed, saturation)
    return changed.clamp_(0, 255)


def cutout(images: Tensor, size: int) -> Tensor:
    """Zero a square around a random pixel. The square may hang over the edge."""
    if not size:
        return images
    count, height, width, channels = images.shape

    def outside(length: int) -> Tensor:
        start = torch.randint(length, (count, 1), device=images.device) - size // 2
        offsets = torch.arange(length, device=images.device) - start
        return ((offsets < 0) | (offsets >= size)).to(images.dtype)

    rows = outside(height)[:, :, None, None]
    columns = outside(width)[:, None, :, None].repeat(1, 1, 1, channels)
    return torch.maximum(rows, columns).mul_(images)
