"""The task of finding each nucleus, and its type if there are types."""

import math
from collections.abc import Iterable
from statistics import fmean
from typing import Any

from torch import Tensor

from boss_trainer.tasks import Task
from boss_trainer.tasks.segmentation.loss import hover_loss
from boss_trainer.tasks.segmentation.metrics import mean_panoptic_quality, panoptic_quality
from boss_trainer.tasks.segmentation.models.heads import Maps
from boss_trainer.tasks.segmentation.nuclei import Nuclei
from boss_trainer.tasks.segmentation.postprocessing import find_nuclei
from boss_trial.errors import MisconfiguredError

_QUALITIES = {"pq": panoptic_quality, "mpq": mean_panoptic_quality}


class InstanceSegmentation(Task):
    """HoVer-Net's loss on patches, and panoptic quality on whole images."""

    def __init__(self, metric: str) -> None:
        self._quality = _QUALITIES[metric]
        self._loss = hover_loss()

    def loss(self, outputs: Maps, targets: Maps) -> Tensor:
        if _shapes(outputs) != _shapes(targets):
            raise MisconfiguredError(
                f"The model must return a dict of maps shaped {_shapes(targets)}, and returned "
                f"{_shapes(outputs)}. If its maps are smaller than its input, set "
                "model.patch.margin."
            )
        loss: Tensor = self._loss(outputs, targets)
        return loss

    def score(self, batches: Iterable[tuple[Maps, Nuclei]]) -> float:
        """Return the mean over the images that have nuclei, or NaN if the maps are not finite."""
        qualities = []
        for maps, true in batches:
            if not all(one.isfinite().all() for one in maps.values()):
                return math.nan
            if true.count:
                qualities.append(self._quality(find_nuclei(maps), true))
        return fmean(qualities)


def _shapes(maps: Any) -> object:
    """Describe the shapes of one patch in whatever a factory's model returns."""
    if isinstance(maps, dict):
        return {str(name): _shapes(one) for name, one in maps.items()}
    return list(maps.shape[1:]) if isinstance(maps, Tensor) else f"a {type(maps).__name__}"
