"""An image's fingerprint: a digest that finds exact copies, and a sketch that finds near ones."""

from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

SIDE = 16
_TINT_SIDE = 4
_CHUNK = 2048

FINGERPRINT = np.dtype(
    [
        ("digest", "<u8"),
        ("shades", "u1", (SIDE, SIDE)),  # from the darkest at 0 to the brightest at 255
        ("tints", "<f2", (2 * _TINT_SIDE**2,)),  # red and blue less grey, where white is 1
    ]
)
Fingerprints = NDArray[np.void]
Floats = NDArray[np.float32]

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def fingerprints_of(images: NDArray[Any]) -> Fingerprints:
    """Return the fingerprint of each of the (N, H, W, C) images."""
    if len(images) > _CHUNK:  # small images grow on the way
        return np.concatenate([*map(fingerprints_of, np.array_split(images, 2))])
    fingerprints = np.zeros(len(images), FINGERPRINT)
    fingerprints["digest"] = _digests(images)
    small = _shrunk(np.moveaxis(images, -1, 1).astype(np.float32, order="C"), SIDE)
    is_rgb = images.shape[-1] == len(_LUMA)
    grey = np.einsum("nchw,c->nhw", small, _LUMA) if is_rgb else small.mean(1)
    darkest, brightest = grey.min((1, 2), keepdims=True), grey.max((1, 2), keepdims=True)
    white = np.maximum(np.abs(small).max((1, 2, 3))[:, None, None], 1e-9)
    # In a flat image, rounding errors must not be stretched into a pattern.
    span = np.where(brightest - darkest > 1e-4 * white, brightest - darkest, np.inf)
    fingerprints["shades"] = np.rint(255 * (grey - darkest) / span)
    if is_rgb:
        tints = _shrunk(small[:, ::2] - grey[:, None], _TINT_SIDE) / white[:, None]
        fingerprints["tints"] = tints.reshape(len(images), -1)
    return fingerprints


def _shrunk(planes: Floats, side: int) -> Floats:
    height, width = planes.shape[-2:]
    return _resizing(height, side) @ planes @ _resizing(width, side).T


@lru_cache(64)
def _resizing(length: int, side: int) -> Floats:
    """Return Pillow's resizing of one axis as a matrix, which serves many images in one call."""
    from PIL import Image  # a trial starts without it

    identity = Image.fromarray(np.eye(length, dtype=np.float32))
    return np.asarray(identity.resize((length, side), Image.Resampling.BICUBIC))


def _digests(images: NDArray[Any]) -> list[int]:
    """Return digests that ignore whether an image was saved as grey or RGB, in 8 bits or 16."""
    count, height, width, channels = images.shape
    # As bytes objects, made in one call. The height is the seed, as a shape is not in the bytes.
    rows = np.ascontiguousarray(images).reshape(count, -1).view(f"V{images[0].nbytes}")
    digests = [*map(xxh3_64_intdigest, rows[:, 0].tolist(), repeat(height))]
    if channels > 1 or images.itemsize > 1:
        # One pixel shows that most images have no simpler form, which saves a pass over the rest.
        for index, middle in enumerate(images[:, height // 2, width // 2].tolist()):
            if middle[0] == middle[-1] or images.itemsize == 2:
                plain = _simplest(images[index], middle)
                if plain.nbytes < rows.itemsize:
                    digests[index] = xxh3_64_intdigest(plain.tobytes(), height)
    return digests


def _simplest(image: NDArray[Any], middle: list[int]) -> NDArray[Any]:
    if len(middle) == 3 and len({*middle}) == 1 and (image == image[..., :1]).all():
        image = image[..., :1]
    if image.itemsize == 2 and middle[0] % 257 == 0 and not (image % 257).any():
        image = image.astype(np.uint8)  # both bytes of such a value are the 8-bit one
    return image
