"""From an image file, as people have them, to upright and opaque pixels of 8 or 16 bits."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from boss_core.contract.model_card import Preprocessing
from boss_trainer.data.arrays import Pixels
from boss_trainer.data.pixels import PixelFormat, resized, to_format
from boss_trainer.data.sources import tiff_kinds
from boss_trainer.data.sources.allowance import Allowance

_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "GIF", "PPM", "WEBP")
_MAX_PIXELS = 80_000_000
_DICOM_MARK = slice(128, 132)
_TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_STRIP_PIXELS = 2**20

_pixels_in_memory = Allowance(_MAX_PIXELS)


class UnusableImageError(ValueError):
    """The message is a few words that can follow the file's name."""


def read_image(
    source: str | os.PathLike[str] | Image.Image, form: Preprocessing, *, resize: bool = True
) -> Pixels:
    """The pixels that preparation would have stored for this image."""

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
            pixels = sized(_pixels_of(source))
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
    """Left to decode it, Pillow might drop bits. A later frame is the caller's choice."""
    if not (isinstance(image, ImageFile.ImageFile) and image.tile) or image.tell():
        return None
    if image.filename:
        return Path(os.fsdecode(image.filename)).read_bytes()
    if image.fp and image.format in ("PNG", "PPM", "TIFF"):
        image.fp.seek(0)
        return image.fp.read()
    return None


def decode(data: bytes, shrink: Callable[[Pixels], Pixels] = lambda pixels: pixels) -> Pixels:
    """Large images wait for each other, until `shrink` has made them small."""
    if data[_DICOM_MARK] == b"DICM":
        raise UnusableImageError("DICOM: export it as 16-bit PNG")
    with explaining_damage():
        image = opened(data)
    width, height = image.size
    with _pixels_in_memory.taking(width * height), explaining_lack_of_memory(f"{width}x{height}"):
        with explaining_damage(), closing(image):
            pixels = _deep_colour(data, image) if has_deep_colour(image) else _pixels_of(image)
        return shrink(pixels)


@contextmanager
def explaining_lack_of_memory(what: str = "it") -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise UnusableImageError(
            f"{what} does not fit in memory: shrink it, or allow more"
        ) from error


@contextmanager
def explaining_damage() -> Iterator[None]:
    try:
        yield
    except (UnusableImageError, MemoryError):
        raise
    except UnidentifiedImageError as error:
        raise UnusableImageError("not an image in a known format") from error
    except Image.DecompressionBombError as error:
        raise UnusableImageError(f"more than {_MAX_PIXELS:,} pixels") from error
    except Exception as error:  # Pillow's decoders raise a dozen kinds, by where the damage is
        raise UnusableImageError(f"damaged: {error}") from error


def opened(data: bytes) -> ImageFile.ImageFile:
    """Refuses what Pillow would misread."""
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except UnidentifiedImageError as error:
        if data.startswith(_TIFF_MARKS):
            raise UnusableImageError("a damaged or unusual TIFF: save it as PNG") from error
        raise
    if image.width * image.height > _MAX_PIXELS:
        raise Image.DecompressionBombError
    if isinstance(image, TiffImageFile) and (objection := tiff_kinds.objection_to(image)):
        raise UnusableImageError(objection)
    if image.format == "PPM" and image.mode == "RGB":
        arguments = image.tile[0].args
        if isinstance(arguments, tuple) and arguments[1] > 255:
            raise UnusableImageError("a colour PPM of more than 8 bits: save it as PNG")
    return image


def _pixels_of(image: Image.Image) -> Pixels:
    if image.mode == "F":
        raise UnusableImageError("floating-point pixels: save it with 8 or 16 bits")
    is_inverted, is_signed = tiff_kinds.is_inverted(image), tiff_kinds.has_signed_bytes(image)
    image = upright(image)
    if image.mode.startswith("I"):
        return 65535 - _deep_grey(image) if is_inverted else _deep_grey(image)
    pixels = _in_strips(image)
    if is_signed and pixels.max() > 127:
        raise UnusableImageError("negative pixels: save it as unsigned")
    return pixels


def upright(image: Image.Image) -> Image.Image:
    """Makes no copy of an image that is upright already."""
    image.load()
    is_turned = image.getexif().get(ExifTags.Base.Orientation, 1) != 1
    return ImageOps.exif_transpose(image) if is_turned else image


def _in_strips(image: Image.Image) -> Pixels:
    """Converting a large image whole would hold it in memory five times."""
    rows = max(1, _STRIP_PIXELS // max(1, image.width))
    if image.height <= rows:
        return _opaque(image)
    channels = _opaque(image.crop((0, 0, 1, 1))).shape[-1]
    pixels = np.empty((image.height, image.width, channels), np.uint8)
    for top in range(0, image.height, rows):
        bottom = min(top + rows, image.height)
        pixels[top:bottom] = _opaque(image.crop((0, top, image.width, bottom)))
    return pixels


def _opaque(image: Image.Image) -> Pixels:
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    mode = "L" if image.mode in ("1", "L") else "RGB"
    return np.atleast_3d(np.asarray(image if image.mode == mode else image.convert(mode)))


def _deep_grey(image: Image.Image) -> Pixels:
    values = np.asarray(image)[..., None]
    if values.min() < 0 or values.max() > 65535:
        raise UnusableImageError("pixels outside 0 to 65,535: save it with 8 or 16 bits")
    return _without_keyed_colour(values.astype(np.uint16), image)


def has_deep_colour(image: ImageFile.ImageFile) -> bool:
    if image.mode[0] in "IF":
        return False
    if isinstance(image, TiffImageFile):
        return tiff_kinds.bits_of(image) > 8
    return image.format == "PNG" and ";16" in _raw_mode(image)


def _deep_colour(data: bytes, image: ImageFile.ImageFile) -> Pixels:
    values = deep_channels(data, image)
    if values.shape[-1] == 3:
        return _without_keyed_colour(values, image)
    # Transparent pixels turn black, as the value of white is known only after all images.
    for row in values:
        row[:, :-1] = np.rint(row[:, :-1] * (row[:, -1:] / np.float32(65535)))
    return values[..., :-1]


def deep_channels(data: bytes, image: ImageFile.ImageFile) -> NDArray[np.uint16]:
    """Pillow keeps only the high byte. Decoding again in the other byte order gives the low."""
    raw_mode = _raw_mode(image).replace(";16N", f";16{sys.byteorder[0].upper()}")
    if raw_mode == "LA;16B":
        return _decoded_as(data, "RGBA").view(">u2").astype(np.uint16)
    if not re.fullmatch("RGB[AX]?;16[BL]", raw_mode):
        raise UnusableImageError("an unusual kind of 16-bit colour: save it as PNG")
    values = _decoded_as(data, raw_mode).astype(np.uint16)
    values <<= 8
    values |= _decoded_as(data, raw_mode[:-1] + ("L" if raw_mode.endswith("B") else "B"))
    return values


def _raw_mode(image: ImageFile.ImageFile) -> str:
    args = image.tile[0].args
    return str(args[0] if isinstance(args, tuple) else args)


def _decoded_as(data: bytes, raw_mode: str) -> NDArray[Any]:
    image = opened(data)
    image.tile = [
        tile._replace(
            args=(raw_mode, *tile.args[1:]) if isinstance(tile.args, tuple) else raw_mode
        )
        for tile in image.tile
    ]
    return np.asarray(upright(image))


def _without_keyed_colour(pixels: Pixels, image: Image.Image) -> Pixels:
    """A PNG without an alpha channel may still name one colour as transparent."""
    if "transparency" in image.info:
        pixels[(pixels == image.info["transparency"]).all(-1)] = 0
    return pixels
