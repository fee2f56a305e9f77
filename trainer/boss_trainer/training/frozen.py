"""Training and scoring a head while its backbone is frozen, on features that are computed once."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from boss_trainer.feeds import Batch, Feed
from boss_trainer.probes.features import Features
from boss_trainer.runtime.transfer import upload


class HeadInputs(NamedTuple):
    """A batch that has been through the backbone already."""

    features: Tensor


class FeatureFeed(Feed):
    """A feed of images that are not augmented, with their features in their place."""

    def __init__(
        self,
        images: Feed,
        features: Sequence[Features],
        device: torch.device,
        soften: Callable[[Tensor], Any] = lambda targets: targets,
    ) -> None:
        self._labels, self._device, self._soften = images.labels(), device, soften
        self._features = torch.cat([f.of(images, torch.arange(len(images))) for f in features], 1)
        for one in features:
            one.save()

    def __len__(self) -> int:
        return len(self._labels)

    def labels(self) -> Tensor:
        return self._labels

    def batches(self, indices: Sequence[Tensor]) -> Iterator[Batch]:
        for rows in indices:
            features, targets = (
                upload(t[rows], self._device) for t in (self._features, self._labels)
            )
            yield HeadInputs(features), self._soften(targets)
