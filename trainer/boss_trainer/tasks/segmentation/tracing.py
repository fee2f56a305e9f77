"""Traces the true and the predicted nuclei of a few images, for the report."""

import base64
import io
import itertools
from collections.abc import Callable

import numpy as np
import torch
from PIL import Image
from scipy import ndimage
from skimage import measure
from torch import Tensor

from boss_trainer.data.arrays import Pixels
from boss_trainer.feeds import Feeds
from boss_trainer.tasks.segmentation.feed import PatchFeed
from boss_trainer.tasks.segmentation.metrics import panoptic_quality
from boss_trainer.tasks.segmentation.models.heads import Maps
from boss_trainer.tasks.segmentation.nuclei import Nuclei
from boss_trainer.tasks.segmentation.outlines import (
    MAX_SAMPLES,
    MAX_SIDE,
    Outline,
    Outlines,
    Sample,
)
from boss_trainer.tasks.segmentation.postprocessing import find_nuclei

Window = tuple[slice, ...]

_TOLERANCE = 0.5  # pixels


@torch.no_grad()
def outlines(network: Callable[[Tensor], Maps], feeds: Feeds, batch_size: int) -> Outlines:
    """Trace the first images that have nuclei, and not the best, so that the sample is fair."""
    test = feeds.test()
    feed = test or feeds.validation()
    assert isinstance(feed, PatchFeed)
    assert feeds.preprocessing
    split, white = feed.split, feeds.preprocessing.white
    with_nuclei = (image for image in range(len(split.sizes)) if split.nuclei(image).count)
    samples = [
        _sample(
            np.rint(split.pixels(image) * (255 / white)).clip(max=255).astype(np.uint8),
            find_nuclei(feed.maps_of(network, image, batch_size)),
            split.nuclei(image),
        )
        for image in itertools.islice(with_nuclei, MAX_SAMPLES)
    ]
    return Outlines(split="test" if test else "validation", samples=samples)


def _sample(pixels: Pixels, predicted: Nuclei, true: Nuclei) -> Sample:
    starts = (max(0, (side - MAX_SIDE) // 2) for side in pixels.shape[:2])
    middle = tuple(slice(start, start + MAX_SIDE) for start in starts)
    shown, file = pixels[middle], io.BytesIO()
    Image.fromarray(shown[..., 0] if shown.shape[-1] == 1 else shown).save(
        file, "jpeg", quality=90
    )
    return Sample(
        height=shown.shape[0],
        width=shown.shape[1],
        jpeg=base64.b64encode(file.getvalue()).decode(),
        true=_traced(true, middle),
        predicted=_traced(predicted, middle),
        pq=panoptic_quality(predicted, true),
    )


def _traced(nuclei: Nuclei, window: Window) -> list[Outline]:
    instances, found = nuclei.instances[window], []
    for number, box in enumerate(ndimage.find_objects(instances), 1):
        if box is None:  # outside the window
            continue
        # One pixel back for the padding, and half of one on to the middle of a pixel.
        origin = np.array([side.start for side in box]) - 0.5
        for contour in measure.find_contours(np.pad(instances[box] == number, 1), 0.5):
            points = measure.approximate_polygon(contour, _TOLERANCE) + origin
            found.append(Outline(type=nuclei.types[number], points=points[:-1, ::-1].tolist()))
    return found
