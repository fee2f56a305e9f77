"""Masks that would give other nuclei than their maker meant."""

import io

import numpy as np
import pytest
from PIL import Image, ImageFilter

from boss_trainer.data.sources.image_formats import UnusableImageError
from boss_trainer.tasks.segmentation.data.masks import nuclei_of, read_labels
from tests.trainer.data.image_formats import deep_png, tiff

ROWS, COLUMNS = np.indices((48, 48))
TILES = (1 + 3 * (ROWS // 16) + COLUMNS // 16).astype(np.uint8)
DISCS = TILES * (np.hypot(ROWS % 16 - 8, COLUMNS % 16 - 8) < 5)
BINARY = np.uint8(255) * (DISCS > 0)


def scaled(values, side, method):
    return Image.fromarray(values).resize((side, side), Image.Resampling[method])


@pytest.mark.parametrize(
    "image",
    [
        scaled(BINARY, 100, "BILINEAR"),
        scaled(BINARY, 50, "BICUBIC"),
        scaled(BINARY, 30, "LANCZOS"),
        scaled(BINARY, 24, "BOX"),
        scaled(DISCS, 70, "BILINEAR"),
        Image.fromarray(BINARY).filter(ImageFilter.GaussianBlur(1)),
    ],
    ids=["bilinear", "bicubic", "lanczos", "box", "numbered", "smoothed"],
)
def test_a_mask_that_was_interpolated_is_refused(image):
    with pytest.raises(UnusableImageError, match="blurred edges"):
        nuclei_of(np.asarray(image, np.int64))


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        (255 - BINARY, "background is not 0"),
        (DISCS + 1, "background is not 0"),
        ((1 + DISCS % 2) * (DISCS > 0), "a mask of classes"),
    ],
    ids=["inverted", "counted from 1", "two classes"],
)
def test_numbers_that_are_not_nuclei_are_refused(labels, reason):
    with pytest.raises(UnusableImageError, match=reason):
        nuclei_of(labels.astype(np.int64))


@pytest.mark.parametrize(
    ("labels", "count"),
    [
        (np.asarray(scaled(DISCS, 70, "NEAREST")), 9),
        (TILES, 9),
        (TILES * (ROWS % 16 == 8) * (COLUMNS % 16 == 8), 9),
        (DISCS * (ROWS != 8), 9),
        (np.hypot(ROWS - 24, COLUMNS - 24) < 27, 1),
        (0 * DISCS, 0),
    ],
    ids=["nearest neighbour", "no background", "dots", "some cut in two", "close-up", "empty"],
)
def test_an_unusual_but_true_mask_is_accepted(labels, count):
    assert nuclei_of(labels.astype(np.int64)).count == count


@pytest.mark.parametrize(
    "data",
    [
        deep_png(np.dstack([DISCS] * 3)),
        tiff(DISCS, photometric="miniswhite"),
        tiff(255 - DISCS, photometric="miniswhite"),
        tiff(DISCS.astype(np.uint16), photometric="miniswhite"),
    ],
    ids=["16-bit RGB", "white background", "black background", "16 bits, white background"],
)
def test_a_mask_keeps_its_numbers_however_it_is_shown(data):
    assert np.array_equal(read_labels("0", data, "", DISCS.shape), DISCS)


def test_jpeg_is_refused_inside_a_tiff_too():
    Image.fromarray(DISCS).save(file := io.BytesIO(), "TIFF", compression="jpeg")
    with pytest.raises(UnusableImageError, match="JPEG blurs"):
        read_labels("0.tif", file.getvalue(), "", DISCS.shape)
