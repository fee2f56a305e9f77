"""The operations that move pixels. Each is an affine map from an output pixel to its source."""

import torch
from torch import Tensor

from boss_trainer.runtime.transfer import upload

# Coordinates are fixed-point numbers, as in Pillow: fast, and the same on every device.
FRACTION_BITS = 16
LONGEST_INT32_SIDE = 2**13


def shear_x(images: Tensor, shears: Tensor, fill: Tensor) -> Tensor:
    """Shear horizontally, keeping the top edge in place."""
    return _warp(images, _identity_except(0, 1, shears), fill)


def shear_y(images: Tensor, shears: Tensor, fill: Tensor) -> Tensor:
    """Shear vertically, keeping the left edge in place."""
    return _warp(images, _identity_except(1, 0, shears), fill)


def translate_x(images: Tensor, pixels: Tensor, fill: Tensor) -> Tensor:
    """Shift to the left."""
    return _warp(images, _identity_except(0, 2, pixels), fill)


def translate_y(images: Tensor, pixels: Tensor, fill: Tensor) -> Tensor:
    """Shift upwards."""
    return _warp(images, _identity_except(1, 2, pixels), fill)


def rotate(images: Tensor, degrees: Tensor, fill: Tensor) -> Tensor:
    """Rotate anticlockwise about the centre."""
    _, height, width, _ = images.shape
    cos, sin = degrees.deg2rad().cos(), degrees.deg2rad().sin()
    turns = torch.stack([cos, -sin, sin, cos], 1).view(-1, 2, 2)
    centre = degrees.new_tensor([[width / 2], [height / 2]])
    return _warp(images, torch.cat([turns, centre - turns @ centre], 2), fill)


def _identity_except(row: int, column: int, values: Tensor) -> Tensor:
    matrices = torch.eye(2, 3, dtype=values.dtype).repeat(len(values), 1, 1)
    matrices[:, row, column] = values
    return matrices


def _warp(images: Tensor, matrices: Tensor, fill: Tensor) -> Tensor:
    """Resample by nearest neighbour. The matrices, shaped (N, 2, 3), multiply (x, y, 1)."""
    count, height, width, channels = images.shape
    # Whatever lies outside the image is read from a frame of the fill colour.
    framed = fill.repeat(width + 2, 1).expand(count, height + 2, -1, -1).contiguous()
    framed[:, 1:-1, 1:-1] = images
    x, y = _sources(matrices, height, width, images.device)
    pixels = x.clamp_(-1, width).add_(y.clamp_(-1, height), alpha=width + 2)
    frames = torch.arange(count, dtype=pixels.dtype, device=images.device).view(-1, 1, 1)
    pixels += (frames * (height + 2) + 1) * (width + 2) + 1
    return framed.view(-1, channels).index_select(0, pixels.flatten()).view(images.shape)


def _sources(matrices: Tensor, height: int, width: int, device: torch.device) -> Tensor:
    """Return the column and the row that each output pixel reads, shaped (2, N, H, W)."""
    integer = torch.int32 if max(height, width) <= LONGEST_INT32_SIDE else torch.int64
    per_column, per_row, corner = matrices.permute(2, 1, 0)
    first_centre = corner + (per_column + per_row) / 2
    fixed = (torch.stack([per_column, per_row, first_centre]) * 2**FRACTION_BITS + 0.5).floor()
    per_column, per_row, first_centre = upload(fixed.to(integer), device)[..., None, None]
    columns = torch.arange(width, dtype=integer, device=device)
    rows = torch.arange(height, dtype=integer, device=device)[:, None]
    sources: Tensor = (first_centre + per_row * rows) + per_column * columns
    return sources.bitwise_right_shift_(FRACTION_BITS)
