"""Prepared images: augmented and normalised a batch at a time, in channels-last order."""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import torch
from torch import Tensor

from boss_core.programs.recipe.assignments import Export, Regularizers, Train
from boss_core.programs.recipe.model_card import Preprocessing
from boss_core.programs.recipe.training import Augmentation
from boss_core.store import Store
from boss_trainer import augment
from boss_trainer.data import JoinedSplit, Split, open_data
from boss_trainer.data.arrays import Images
from boss_trainer.data.threads import map_ahead
from boss_trainer.feeds import Batch, Feed, Feeds, RawBatch
from boss_trainer.runtime.transfer import upload

# A policy makes hundreds of torch calls however few the images, so it gets many batches at once.
CHUNK_BYTES = 2**22
MAX_HOST_BYTES = 2**29
_WORKERS = 4


def open_images(
    assignment: Train | Export,
    store: Store,
    device: torch.device,
    on_progress: Callable[[], None],
    normalization: tuple[Sequence[float], Sequence[float]] | None = None,
) -> Feeds:
    """Open the prepared images. `normalization` replaces their own mean and deviation."""
    data = open_data(assignment, store, on_progress)
    if normalization:
        is_grey = data.preprocessing.channels == 1
        mean, std = ([fmean(each)] if is_grey else [*each] for each in normalization)
        data = replace(data, preprocessing=data.preprocessing.replace(mean=mean, std=std))

    def feed(split: Split, augmentation: Augmentation) -> ImageFeed:
        return ImageFeed(split, data.preprocessing, device, augmentation)

    augmentation = assignment.training.augmentation
    feeds = Feeds.of(data, feed, augmentation)
    if not (isinstance(assignment, Train) and (wanted := assignment.regularizers)):
        return feeds
    classes = len(data.classes)
    return replace(
        feeds, train=lambda: feed(data.train(), augmentation).regularized(wanted, classes)
    )


class ImageFeed(Feed):
    """Images that stay on the GPU or in memory if they fit, and are otherwise streamed."""

    def __init__(
        self,
        split: Split,
        preprocessing: Preprocessing,
        device: torch.device,
        augmentation: Augmentation | None = None,
    ) -> None:
        self._split = split
        self._form = form = preprocessing
        self._device = device
        self._augmentation = augmentation or Augmentation()
        self._regularizers, self._classes = Regularizers(), 0
        self._epoch_length = len(split.labels)
        home = _cache_device(split, device)
        self._resident = _loaded(split, home) if home else None
        # Repeated along a row, as a CPU is ten times slower when it broadcasts a single pixel.
        self._mean = torch.tensor([form.mean] * form.width, device=device) * 255
        self._std = torch.tensor([form.std] * form.width, device=device) * 255
        self._policy = None
        if source := self._augmentation.policy:
            mean_colour = [min(255, round(255 * mean)) for mean in form.mean]
            self._policy = augment.BatchPolicy(source, form.height, form.width, mean_colour)

    def __len__(self) -> int:
        return len(self._split.labels)

    def labels(self) -> Tensor:
        return torch.from_numpy(self._split.labels)

    def order(self, balance_classes: bool) -> Tensor:
        return super().order(balance_classes)[: self._epoch_length]

    def joined(self, other: "ImageFeed") -> "ImageFeed":
        """Return a feed that draws from both. Its epochs cost no more than this one's."""
        both = JoinedSplit(self._split, other._split)
        feed = ImageFeed(both, self._form, self._device, self._augmentation)
        feed._epoch_length = len(self)
        return feed

    @property
    def is_augmented(self) -> bool:
        """Whether an image may look different each time."""
        changes = self._regularizers.replace(label_smoothing=0) != Regularizers()
        return changes or self._augmentation != Augmentation()

    def softened(self, targets: Tensor) -> Tensor:
        """Return the targets of a batch that is not mixed, after label smoothing."""
        amount = self._regularizers.label_smoothing
        return augment.smoothed(targets, self._classes, amount) if amount else targets

    def unaugmented(self) -> "ImageFeed":
        plain = copy.copy(self)
        plain._augmentation, plain._policy = Augmentation(), None
        plain._regularizers = Regularizers()
        return plain

    def regularized(self, wanted: Regularizers, classes: int) -> "ImageFeed":
        """Return a regularised copy. Label smoothing and mixup make its targets probabilities."""
        feed, fixed = copy.copy(self), self._augmentation
        side = min(self._form.height, self._form.width)
        feed._regularizers, feed._classes = wanted, classes
        feed._augmentation = fixed.replace(
            crop_padding=max(fixed.crop_padding, round(wanted.shift * side)),
            cutout=max(fixed.cutout, round(wanted.cutout * side)),
        )
        return feed

    def batches(self, indices: Sequence[Tensor]) -> Iterator[Batch]:
        return map(RawBatch.finished, self.raw_batches(indices))

    def raw_batches(self, indices: Sequence[Tensor]) -> Iterator[RawBatch]:
        batch_bytes = len(indices[0]) * self._split.nbytes // len(self)
        count = max(1, CHUNK_BYTES // batch_bytes)
        groups = [[*indices[start : start + count]] for start in range(0, len(indices), count)]
        chunks = [torch.cat(group) for group in groups]
        for group, chunk, stored in zip(groups, chunks, self._read(chunks), strict=True):
            sizes = [len(batch) for batch in group]
            images = self._after_policy(self._levels(upload(stored, self._device)))
            labels = upload(self.labels()[chunk], self._device)
            for some, their_labels in zip(images.split(sizes), labels.split(sizes), strict=True):
                yield RawBatch(some, their_labels, self._finish)

    def _read(self, chunks: list[Tensor]) -> Iterator[Tensor]:
        if (images := self._resident) is None:
            return map_ahead(lambda c: _tensor(self._split.take(c.numpy())), chunks, _WORKERS)
        return (images.index_select(0, upload(chunk, images.device)) for chunk in chunks)

    def _levels(self, stored: Tensor) -> Tensor:
        """Return pixels from 0 to 255. Images of 16 bits keep their detail as fractions."""
        if self._form.bits == 8:
            return stored
        return stored.int().bitwise_and_(0xFFFF) * (255 / self._form.white)

    def _after_policy(self, images: Tensor) -> Tensor:
        if self._policy is None:
            return images
        if images.is_floating_point():  # the operations are defined on 8 bits
            images = images.round_().clamp_(max=255).to(torch.uint8)
        return self._policy(images)

    def _finish(self, images: Tensor, targets: Tensor) -> Batch:
        wanted, more = self._augmentation, self._regularizers
        crops = augment.crop_and_flip(images, wanted.crop_padding, wanted.flip)
        levels = augment.resized_crop(crops.float(), more.resized_crop)
        normalized = augment.jitter(levels, more.color_jitter).sub_(self._mean)
        inputs = augment.cutout(normalized.div_(self._std), wanted.cutout)
        if more.label_smoothing or more.mixup:
            targets = augment.smoothed(targets, self._classes, more.label_smoothing)
            inputs, targets = augment.mixup(inputs, targets, more.mixup)
        # (N, H, W, C) in memory is channels-last already, so this copies nothing.
        return inputs.permute(0, 3, 1, 2), targets


def _cache_device(split: Split, device: torch.device) -> torch.device | None:
    if device.type == "cuda" and split.nbytes < torch.cuda.mem_get_info(device)[0] / 3:
        return device
    return torch.device("cpu") if split.nbytes <= MAX_HOST_BYTES else None


def _loaded(split: Split, home: torch.device) -> Tensor:
    whole, filled = None, 0
    for chunk in map(_tensor, split.chunks()):
        if whole is None:
            whole = chunk.new_empty((len(split.labels), *chunk.shape[1:]), device=home)
        whole[filled : filled + len(chunk)] = chunk
        filled += len(chunk)
    assert whole is not None, "no split is empty"
    return whole


def _tensor(images: Images) -> Tensor:
    """Wrap images as a tensor, with uint16 viewed as int16, for which torch has operations."""
    return torch.from_numpy(images.view("int16") if images.itemsize == 2 else images)
