"""Resizes pixels, and converts their channels and depth."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from boss_trainer.data.arrays import Pixels

MAX_PIXELS_AS_THEY_ARE = 1024 * 1024
TOO_LARGE_AS_IT_IS = "is larger than 1024x1024. Set dataset.imageSize."

_LUMA = (0.299, 0.587, 0.114)


class PixelFormat(NamedTuple):
    channels: int
    bits: int
    white: int


def resized(pixels: Pixels, height: int, width: int) -> Pixels:
    if pixels.shape[:2] == (height, width):
        return pixels
    # Pillow has no mode for 16-bit colour, so each channel goes by itself, in floating point.
    working_type = np.uint8 if pixels.itemsize == 1 else np.float32
    planes = [
        Image.fromarray(plane.astype(working_type)).resize(
            (width, height), Image.Resampling.BILINEAR
        )
        for plane in np.moveaxis(pixels, -1, 0)
    ]
    return np.dstack([np.asarray(plane) for plane in planes]).round().astype(pixels.dtype)


def one_channel_if_grey(pixels: Pixels) -> Pixels:
    """Drop the repeated channels of grey images that were saved as RGB."""
    red = pixels[..., :1]
    return red if pixels.shape[-1] == 3 and (pixels == red).all() else pixels


def to_format(pixels: Pixels, pixel_format: PixelFormat) -> Pixels:
    """Convert one image or many. Going from 8 bits to 16, 255 is stretched to white."""
    channels, bits, white = pixel_format
    if pixels.shape[-1] > channels:
        pixels = (pixels @ _LUMA).round().astype(pixels.dtype)[..., None]
    if 8 * pixels.itemsize < bits:
        pixels = np.linspace(0, white, 256).round().astype(np.uint16)[pixels]
    return pixels.repeat(channels, axis=-1) if pixels.shape[-1] < channels else pixels
