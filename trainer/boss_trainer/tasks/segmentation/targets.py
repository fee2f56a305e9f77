"""The maps that the network should give for a patch."""

import numpy as np
from numpy.typing import NDArray
from skimage import measure

from boss_trainer.data.arrays import Integers, Labels

_MIN_PIXELS = 30


def hover_maps(instances: Labels) -> NDArray[np.float32]:
    """Return x and y from each nucleus's centre, scaled to reach -1 and 1, shaped (2, H, W).

    All nuclei at once: MONAI's ComputeHoVerMaps passes over the whole patch for each.
    """
    # In a patch that hangs over its image's edge, a nucleus and its mirror image share a number.
    pieces = measure.label(instances)
    rows, columns = np.nonzero(pieces)
    owners = pieces[rows, columns] - 1
    areas = np.bincount(owners)
    maps = np.zeros((2, *instances.shape), np.float32)
    for plane, positions in zip(maps, (columns, rows), strict=True):
        centres = np.floor(np.bincount(owners, positions) / areas + 0.5)
        offsets = _scaled(positions - centres[owners], owners)
        plane[rows, columns] = offsets * (areas[owners] >= _MIN_PIXELS)
    return maps


def _scaled(offsets: NDArray[np.float64], owners: Integers) -> NDArray[np.float64]:
    sides = 2 * owners + (offsets > 0)
    reach = np.ones(sides.max(initial=0) + 1)
    np.maximum.at(reach, sides, np.abs(offsets))
    return offsets / reach[sides]
