"""Recognises masks whose numbers do not stand for one nucleus each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from boss_trainer.data.arrays import Labels
from boss_trainer.tasks.segmentation.nuclei import Nuclei

_SPECK_PIXELS = 10
_MAX_CLASSES = 16
_PIECES_PER_CLASS = 3
_MIN_BLURRED_PIXELS = 8
_BLURRED_SHARE_OF_EDGES = 0.15


def find_problem(labels: Labels, nuclei: Nuclei) -> str | None:
    """Return what is wrong with a mask, in a few words that can follow the file's name."""
    if _is_blurred(labels):
        return "blurred edges: resize masks by nearest neighbour"
    if _has_numbered_background(nuclei):
        return "its background is not 0"
    if nuclei.count <= _MAX_CLASSES:
        boxes = enumerate(ndimage.find_objects(nuclei.instances), 1)
        pieces = sum(_pieces(nuclei.instances[box] == number) for number, box in boxes)
        if nuclei.count == 1 and pieces > 1:
            return "a binary mask: give each nucleus its own number"
        if pieces >= _PIECES_PER_CLASS * nuclei.count > 0:
            return "a mask of classes: give each nucleus its own number"
    return None


def _is_blurred(labels: Labels) -> bool:
    """Whether interpolation has left pixels whose number lies between their neighbours'.

    In a true mask, that takes a nucleus that is one pixel wide and touches another.
    """
    labels = labels.astype(np.min_scalar_type(labels.max()))  # several times faster
    middle = labels[1:-1, 1:-1]
    on_slope, on_edge = np.zeros((2, *middle.shape), np.bool_)
    sides = (labels[:-2, 1:-1], labels[2:, 1:-1]), (labels[1:-1, :-2], labels[1:-1, 2:])
    for one, other in sides:
        on_slope |= ((one < middle) & (middle < other)) | ((one > middle) & (middle > other))
        on_edge |= (one != middle) | (other != middle)
    edges = np.count_nonzero(on_edge & (middle > 0))
    least = max(_MIN_BLURRED_PIXELS, _BLURRED_SHARE_OF_EDGES * int(edges))
    return bool(np.count_nonzero(on_slope) >= least)


def _has_numbered_background(nuclei: Nuclei) -> bool:
    """Whether one number covers most of the image, and surrounds several things."""
    if 2 * np.count_nonzero(nuclei.instances) < nuclei.instances.size:
        return False
    areas = np.bincount(nuclei.instances.ravel())
    if (largest := areas.argmax()) == 0 or 2 * areas[largest] < areas.sum():
        return False
    covered = nuclei.instances == largest
    return _pieces(ndimage.binary_fill_holes(covered) & ~covered) > 1


def _pieces(region: NDArray[Any]) -> int:
    areas = np.bincount(ndimage.label(region, np.ones((3, 3)))[0].ravel())[1:]
    return int((areas >= _SPECK_PIXELS).sum())
