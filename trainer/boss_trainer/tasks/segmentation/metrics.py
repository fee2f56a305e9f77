"""Panoptic quality (Kirillov et al., 2019).

MONAI's keeps a copy of the image for each nucleus: gigabytes, for one image of CoNSeP.
"""

from statistics import fmean

import numpy as np

from boss_trainer.data.arrays import Labels
from boss_trainer.tasks.segmentation.nuclei import Nuclei, numbered


def panoptic_quality(predicted: Nuclei, true: Nuclei) -> float:
    """Return PQ, ignoring types. `true` must have a nucleus."""
    return _quality(predicted.instances, true.instances)


def mean_panoptic_quality(predicted: Nuclei, true: Nuclei) -> float:
    """Return the mean PQ over the types that `true` has, as in PanNuke."""
    return fmean(
        _quality(_only(predicted, kind), _only(true, kind)) for kind in np.unique(true.types[1:])
    )


def _only(nuclei: Nuclei, kind: int) -> Labels:
    return numbered(nuclei.instances * (nuclei.type_map() == kind))


def _quality(predicted: Labels, true: Labels) -> float:
    predicted_areas, true_areas = np.bincount(predicted.ravel()), np.bincount(true.ravel())
    both = (predicted > 0) & (true > 0)
    pairs = predicted[both].astype(np.int64) * len(true_areas) + true[both]
    pairs, shared = np.unique(pairs, return_counts=True)
    ours, theirs = np.divmod(pairs, len(true_areas))
    overlaps = shared / (predicted_areas[ours] + true_areas[theirs] - shared)
    # With IoU over 0.5, a nucleus has at most one match. TP + FP/2 + FN/2 is half of all nuclei.
    nuclei = len(predicted_areas) - 1 + len(true_areas) - 1
    return float(overlaps[overlaps > 0.5].sum() / (nuclei / 2))
