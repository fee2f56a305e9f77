"""The operations that change levels. Each rounds as Pillow does, so gives the same bytes."""

import torch
from torch import Tensor

from boss_trainer.runtime.transfer import upload


def solarize(images: Tensor, thresholds: Tensor) -> Tensor:
    """Invert the levels at or above the threshold."""
    bright = images >= _per_image(thresholds.ceil().short(), images)
    return images ^ bright.byte().mul_(255)


def posterize(images: Tensor, bits: Tensor) -> Tensor:
    """Keep this many of the highest bits."""
    masks = 256 - (256 >> bits.long())
    return images & _per_image(masks.byte(), images)


def contrast(images: Tensor, factors: Tensor) -> Tensor:
    _, height, width, _ = images.shape
    totals = _grey(images).sum((1, 2, 3), keepdim=True)
    rounded_means = (2 * totals + height * width) // (2 * height * width)
    return _blend(rounded_means.float(), images, factors)


def color(images: Tensor, factors: Tensor) -> Tensor:
    grey = torch.cat([_grey(images).float()] * images.shape[-1], -1)
    return _blend(grey, images, factors)


def brightness(images: Tensor, factors: Tensor) -> Tensor:
    return _blend(0, images, factors)


def sharpness(images: Tensor, factors: Tensor) -> Tensor:
    # A 3x3 blur in which the centre counts five times. It leaves the border alone.
    levels = images.float()
    rows = levels[:, :-2] + levels[:, 1:-1] + levels[:, 2:]
    boxes = rows[:, :, :-2] + rows[:, :, 1:-1] + rows[:, :, 2:]
    levels[:, 1:-1, 1:-1].mul_(4).add_(boxes).div_(13).round_()
    return _blend(levels, images, factors)


def auto_contrast(images: Tensor) -> Tensor:
    """Stretch each channel to the full range. A flat channel stays as it is."""
    planes = _planes(images)
    low, high = planes.amin(2, keepdim=True).double(), planes.amax(2, keepdim=True).double()
    flat = low == high
    low, high = low.masked_fill(flat, 0), high.masked_fill(flat, 255)
    scale = torch.full_like(low, 255) / (high - low)  # 255 / tensor would round twice
    tables = torch.arange(256, dtype=torch.float64, device=images.device) * scale - low * scale
    return _look_up(tables, planes.long()).view(images.shape)


def invert(images: Tensor) -> Tensor:
    return ~images


def equalize(images: Tensor) -> Tensor:
    """Flatten each channel's histogram, if at least 255 pixels lie below its highest level."""
    planes = _planes(images)
    levels = planes.long()
    counts = levels.new_zeros(*levels.shape[:2], 256)
    counts.scatter_add_(2, levels, levels.new_ones(()).expand_as(levels))  # bincount would sync
    below = counts.cumsum(2) - counts
    step = below.gather(2, planes.amax(2, keepdim=True).long()) // 255
    spread = (below + step // 2) // step.clamp(min=1)
    tables = torch.where(step > 0, spread, torch.arange(256, device=images.device))
    return _look_up(tables, levels).view(images.shape)


def _per_image(values: Tensor, images: Tensor) -> Tensor:
    return upload(values, images.device).view(-1, 1, 1, 1)


def _grey(images: Tensor) -> Tensor:
    if images.shape[-1] == 1:
        return images
    # The weights 0.299, 0.587 and 0.114, in units of 2**-16.
    red, green, blue = (channel.int() for channel in images.split(1, -1))
    weighted: Tensor = 19595 * red + 38470 * green + 7471 * blue
    return (weighted + 2**15) >> 16


def _blend(base: Tensor | float, images: Tensor, factors: Tensor) -> Tensor:
    """Interpolate from the base (factor 0) to the image (factor 1), and beyond."""
    blended = images.float().sub_(base).mul_(_per_image(factors.float(), images)).add_(base)
    return blended.clamp_(0, 255).short().byte()  # twice as fast on a CPU as straight to bytes


def _planes(images: Tensor) -> Tensor:
    """Return the images shaped (N, C, H * W)."""
    return images.flatten(1, 2).transpose(1, 2).contiguous()


def _look_up(tables: Tensor, planes: Tensor) -> Tensor:
    """Map each plane through its own table of 256 levels, and put the channels last again."""
    return torch.stack(tables.clamp(0, 255).byte().gather(2, planes).unbind(1), -1)
