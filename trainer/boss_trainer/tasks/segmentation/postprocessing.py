"""Turns the network's maps of one image into nuclei, with MONAI's post-processing."""

import numpy as np
from monai.apps.pathology.transforms.post import array as steps
from monai.transforms import GaussianSmooth
from torch import Tensor

from boss_trainer.data.arrays import Labels
from boss_trainer.tasks.segmentation.models.heads import HOVER, NUCLEUS, TYPE, Maps
from boss_trainer.tasks.segmentation.nuclei import Nuclei, numbered, voted_types

# MONAI's whole pipeline also traces each nucleus over the whole image, which takes far longer.
_find_borders = steps.GenerateInstanceBorder(kernel_size=21)
_find_depths = steps.GenerateDistanceMap(GaussianSmooth(sigma=0.8))
# The markers' opening leaves none of under 13 pixels, so there are no specks to remove.
_find_markers = steps.GenerateWatershedMarkers(threshold=0.4, radius=2, min_object_size=0)
_flood = steps.Watershed()


def find_nuclei(maps: Maps) -> Nuclei:
    """Return the nuclei in the maps of one image, each shaped (C, H, W)."""
    instances = numbered(_instances(maps[NUCLEUS].cpu(), maps[HOVER].cpu()))
    if TYPE not in maps:
        return Nuclei.untyped(instances)
    # Every nucleus gets a type, even if background has the highest logit in all its pixels.
    logits = maps[TYPE].cpu().numpy()
    types = voted_types(instances, logits.argmax(0))
    fallback = voted_types(instances, logits[1:].argmax(0) + 1)
    return Nuclei(instances, np.where(types > 0, types, fallback))


def _instances(logits: Tensor, hover: Tensor) -> Labels:
    mask = (logits[1:] >= logits[:1]).float()
    try:
        borders = _find_borders(mask, hover)
    except ValueError:  # a flat map, which cannot be scaled, and shows no borders
        borders = mask * 0
    flooded = _flood(_find_depths(mask, borders), mask, _find_markers(mask, borders))
    return np.asarray(flooded[0])
