"""Opens image files: with Pillow, or with tifffile and imagecodecs where it would lose bits."""

import io
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from boss_trainer.data.arrays import Pixels

if TYPE_CHECKING:
    from tifffile import TiffPage

MAX_PIXELS = 80_000_000

_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "GIF", "PPM", "WEBP")
_TIFF_MAGIC = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_UNUSUAL_TIFF = "a damaged or unusual TIFF: save it as PNG"
_STRIP_PIXELS = 2**20


class UnusableImageError(ValueError):
    """An image that cannot be used. The message is a few words that can follow the file's name."""


@contextmanager
def decoding_errors() -> Iterator[None]:
    """Turn whatever a decoder raises into an `UnusableImageError`."""
    try:
        yield
    except (UnusableImageError, MemoryError):
        raise
    except UnidentifiedImageError as error:
        raise UnusableImageError("not an image in a known format") from error
    except Image.DecompressionBombError as error:
        raise UnusableImageError(f"more than {MAX_PIXELS:,} pixels") from error
    except Exception as error:  # decoders raise a dozen kinds, by where the damage is
        raise UnusableImageError(f"damaged: {error}") from error


class ImageFile(ABC):
    """An image whose header has been read. Decode it with one call of one method."""

    size: tuple[int, int]
    """Width and height, perhaps before it is turned upright."""
    is_lossy = False
    is_inverted = False
    """Whether the file says that 0 is white."""

    @abstractmethod
    def values(self) -> NDArray[Any]:
        """Return its numbers upright, as (H, W, C): with any alpha, and a palette's indices."""

    def pixels(self) -> Pixels:
        """Return what a viewer shows: upright and opaque, in 8 or 16 bits."""
        values = self.values()
        dtype, white = (np.uint8, 255) if values.itemsize == 1 else (np.uint16, 65535)
        if values.dtype.kind not in "ui":
            raise UnusableImageError("floating-point pixels: save it with 8 or 16 bits")
        if values.min() < 0:
            raise UnusableImageError("negative pixels: save it as unsigned")
        if values.max() > white:
            raise UnusableImageError("pixels above 65,535: save it with 8 or 16 bits")
        pixels: Pixels = values.astype(dtype, copy=not values.flags.writeable)
        colours = pixels[..., : 3 if pixels.shape[-1] >= 3 else 1]
        if self.is_inverted:
            np.invert(colours, out=colours)
        if colours.shape != pixels.shape:
            # Transparent pixels turn black, as the value of white is known only after all images.
            for row in pixels:
                row[:, :-1] = np.rint(row[:, :-1] * (row[:, -1:] / np.float32(white)))
        return colours


def open_image(data: bytes) -> ImageFile:
    """Read a file's header, and refuse what would be misread or is too large."""
    if data[128:132] == b"DICM":
        raise UnusableImageError("DICOM: export it as 16-bit PNG")
    image = _open_tiff(data) if data.startswith(_TIFF_MAGIC) else _open_other(data)
    if image.size[0] * image.size[1] > MAX_PIXELS:
        raise Image.DecompressionBombError
    return image


def _open_other(data: bytes) -> ImageFile:
    image = Image.open(io.BytesIO(data), formats=_FORMATS)
    arguments = image.tile[0].args if image.tile else None
    is_colour_ppm = image.format == "PPM" and image.mode == "RGB"
    if is_colour_ppm and isinstance(arguments, tuple) and arguments[1] > 255:
        raise UnusableImageError("a colour PPM of more than 8 bits: save it as PNG")
    is_plain_grey = image.mode[0] == "I" and not image.has_transparency_data
    if image.format == "PNG" and ";16" in str(arguments) and not is_plain_grey:
        return _DeepPng(data, image)
    return PillowImage(image)


def _open_tiff(data: bytes) -> ImageFile:
    from tifffile import PHOTOMETRIC, PLANARCONFIG, TiffFile  # slow to import

    tiff = TiffFile(io.BytesIO(data))
    page = tiff.pages.first
    # ImageJ may list only the first of its pages. A second page of another size is a preview.
    depth = max(page.imagedepth, (tiff.imagej_metadata or {}).get("images", 1))
    if depth > 1 or any(other.shaped[2:4] == page.shaped[2:4] for other in tiff.pages[1:2]):
        raise UnusableImageError("a stack of pages: save each as a separate file")
    channels, has_alpha = page.samplesperpixel, page.extrasamples in ((1,), (2,))
    is_grey = page.photometric in (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.MINISBLACK)
    if is_grey and channels > 1 + has_alpha:
        raise UnusableImageError(
            f"a TIFF with {channels} grey channels: save it as RGB, or with one channel"
        )
    if page.bitspersample > 8 or page.sampleformat != 1:
        if not (is_grey or (page.photometric == PHOTOMETRIC.RGB and channels in (3, 4))):
            raise UnusableImageError(_UNUSUAL_TIFF)
        return _DeepTiff(page)
    is_misread = is_grey and (has_alpha or page.photometric == PHOTOMETRIC.MINISWHITE)
    if is_misread and page.planarconfig == PLANARCONFIG.SEPARATE:
        raise UnusableImageError("a TIFF in separate planes: save it interleaved, or as PNG")
    try:
        return PillowImage(Image.open(io.BytesIO(data), formats=["TIFF"]))
    except UnidentifiedImageError as error:
        raise UnusableImageError(_UNUSUAL_TIFF) from error


class PillowImage(ImageFile):
    def __init__(self, image: Image.Image) -> None:
        self._image = image
        self.size = image.size
        compression = str(image.info.get("compression"))
        self.is_lossy = image.format in ("JPEG", "MPO") or "jpeg" in compression
        tags = getattr(image, "tag_v2", {})
        self.is_inverted = tags.get(ExifTags.Base.PhotometricInterpretation) == 0

    def values(self) -> NDArray[Any]:
        return np.atleast_3d(np.asarray(self._upright()))

    def pixels(self) -> Pixels:
        if self._image.mode[0] in "IF":
            return super().pixels()
        image = self._upright()
        # In strips: converting a large image whole would hold it in memory five times.
        rows = max(1, _STRIP_PIXELS // max(1, image.width))
        if image.height <= rows:
            return _opaque(image)
        channels = _opaque(image.crop((0, 0, 1, 1))).shape[-1]
        pixels = np.empty((image.height, image.width, channels), np.uint8)
        for top in range(0, image.height, rows):
            bottom = min(top + rows, image.height)
            pixels[top:bottom] = _opaque(image.crop((0, top, image.width, bottom)))
        return pixels

    def _upright(self) -> Image.Image:
        self._image.load()
        is_turned = self._image.getexif().get(ExifTags.Base.Orientation, 1) != 1
        return ImageOps.exif_transpose(self._image) if is_turned else self._image


class _DeepPng(ImageFile):
    """A 16-bit PNG with colour or transparency."""

    def __init__(self, data: bytes, image: Image.Image) -> None:
        self._data, self._image = data, image
        self.size = image.size

    def values(self) -> NDArray[Any]:
        import imagecodecs  # slow to import

        with closing(self._image):
            orientation = self._image.getexif().get(ExifTags.Base.Orientation, 1)
        return _oriented(np.atleast_3d(imagecodecs.png_decode(self._data)), orientation)


class _DeepTiff(ImageFile):
    """A TIFF of more than 8 bits, or of signed or floating-point numbers."""

    def __init__(self, page: "TiffPage") -> None:
        self._page = page
        self.size = page.imagewidth, page.imagelength
        self.is_lossy = page.compression in (6, 7)  # JPEG
        self.is_inverted = page.photometric == 0

    def values(self) -> NDArray[Any]:
        planes = self._page.asarray(squeeze=False, maxworkers=1)[:, 0]
        values = np.moveaxis(planes, 0, -1).reshape(*planes.shape[1:3], -1)
        # A fourth channel of no stated meaning is no alpha, and associated alpha is applied.
        if self._page.extrasamples in ((0,), (1,)):
            values = values[..., :-1]
        return _oriented(values, self._page.tags.valueof("Orientation", 1))


def _oriented(values: NDArray[Any], orientation: int) -> NDArray[Any]:
    """Apply an EXIF orientation, from 1 to 8."""
    if orientation in (5, 6, 7, 8):
        values = values.swapaxes(0, 1)
    if orientation in (3, 4, 7, 8):
        values = values[::-1]
    return values[:, ::-1] if orientation in (2, 3, 6, 7) else values


def _opaque(image: Image.Image) -> Pixels:
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    mode = "L" if image.mode in ("1", "L") else "RGB"
    return np.atleast_3d(np.asarray(image if image.mode == mode else image.convert(mode)))
