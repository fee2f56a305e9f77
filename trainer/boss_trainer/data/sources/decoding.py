"""Decodes an image file for the preparation, and for a trained model in just the same way."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, ImageFile

from boss_core.programs.recipe.model_card import Preprocessing
from boss_trainer.data.arrays import Pixels
from boss_trainer.data.pixels import PixelFormat, resized, to_format
from boss_trainer.data.sources.image_formats import (
    MAX_PIXELS,
    PillowImage,
    UnusableImageError,
    decoding_errors,
    open_image,
)
from boss_trainer.data.threads import WeightedSemaphore

_pixels_in_memory = WeightedSemaphore(MAX_PIXELS)


def read_image(
    source: str | os.PathLike[str] | Image.Image, form: Preprocessing, *, resize: bool = True
) -> Pixels:
    """Return the pixels that the preparation would have stored for this image."""

    def sized(pixels: Pixels) -> Pixels:
        return resized(pixels, form.height, form.width) if resize else pixels

    name = getattr(source, "filename", "") if isinstance(source, Image.Image) else source
    name = os.fsdecode(name) or "The image"
    try:
        if not isinstance(source, Image.Image):
            pixels = decode(Path(source).read_bytes(), sized)
        elif data := _undecoded_file(source):
            pixels = decode(data, sized)
        else:
            pixels = sized(PillowImage(source).pixels())
    except UnusableImageError as error:
        raise ValueError(f"{name} cannot be used: {error}.") from error
    if 8 * pixels.itemsize > form.bits:
        raise ValueError(f"{name} has 16 bits, and the model was trained on 8. Convert it to 8.")
    # Preparation lets a test image have one bit more than the training images, too.
    if pixels.itemsize > 1 and (peak := int(pixels.max())) > 2 * form.white + 1:
        raise ValueError(
            f"{name} reaches {peak:,}, and white is {form.white:,} for this model. Put it on the "
            "scale of the training images."
        )
    return to_format(pixels, PixelFormat(form.channels, form.bits, form.white)).copy()


def _undecoded_file(image: Image.Image) -> bytes | None:
    """Return the file of an image that Pillow has only opened, as it might drop bits."""
    if not (isinstance(image, ImageFile.ImageFile) and image.tile) or image.tell():
        return None
    if image.filename:
        return Path(os.fsdecode(image.filename)).read_bytes()
    if image.fp and image.format in ("PNG", "PPM", "TIFF"):
        image.fp.seek(0)
        return image.fp.read()
    return None


def decode(data: bytes, shrink: Callable[[Pixels], Pixels] = lambda pixels: pixels) -> Pixels:
    """Decode and `shrink` a file. Large images take turns, to bound the memory of all threads."""
    with decoding_errors():
        image = open_image(data)
    width, height = image.size
    with _pixels_in_memory.acquire(width * height), memory_errors(f"{width}x{height}"):
        with decoding_errors():
            pixels = image.pixels()
        del image  # frees the decoder's copy
        return shrink(pixels)


@contextmanager
def memory_errors(what: str = "it") -> Iterator[None]:
    """Turn a lack of memory into an `UnusableImageError`."""
    try:
        yield
    except MemoryError as error:
        raise UnusableImageError(
            f"{what} does not fit in memory: shrink it, or allow more"
        ) from error
