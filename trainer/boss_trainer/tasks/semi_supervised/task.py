"""Soft pseudo-labels with mixup and two regularisers, after Arazo et al. (2020)."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from boss_trainer.data.labels import UNLABELED
from boss_trainer.feeds import Batch, Feed, balanced
from boss_trainer.feeds.images import ImageFeed
from boss_trainer.runtime.transfer import upload
from boss_trainer.tasks.classification.task import Classification

_PRIOR_WEIGHT = 0.8
_ENTROPY_WEIGHT = 0.4
_DEFAULT_LABELED_SHARE = 0.16
_BATCH_NORM_BATCHES = 32  # at the usual momentum, 3% of the earlier statistics remain


class SemiSupervised(Classification):
    """Training on pseudo-labels, which are made anew for each epoch and so need no snapshot."""

    has_a_loss_for_each_item = False  # its prior holds for the mean of a batch

    def __init__(
        self,
        metric: str,
        classes: int,
        labeled_share: float | None,
        *,
        starts_trained: bool,
        balanced: bool = False,
    ) -> None:
        super().__init__(metric, classes, balanced=balanced)
        self._class_count = classes
        self._labeled_share = labeled_share or _DEFAULT_LABELED_SHARE
        self._starts_trained = starts_trained

    def loss(self, outputs: Tensor, targets: tuple[Tensor, Tensor]) -> Tensor:
        soft_labels, prior = targets
        log_p = outputs.log_softmax(1)
        log_batch_mean = log_p.logsumexp(0) - math.log(len(log_p))
        return (
            functional.cross_entropy(outputs, soft_labels)
            - _PRIOR_WEIGHT * (prior * log_batch_mean).sum()
            - _ENTROPY_WEIGHT * (log_p.exp() * log_p).sum(1).mean()
        )

    def feed_for_epoch(
        self, feed: Feed, epoch: int, predict: Callable[[Feed], Iterable[Batch]]
    ) -> Feed:
        assert isinstance(feed, ImageFeed), "the spec's rules allow no other"
        labels = feed.labels()
        is_labeled = labels != UNLABELED
        soft_labels = functional.one_hot(labels.clamp(min=0), self._class_count).float()
        prior = soft_labels[is_labeled].mean(0)
        knows_nothing = epoch == 0 and not self._starts_trained
        if not knows_nothing:
            guesses = torch.cat([logits.softmax(1) for logits, _ in predict(feed.unaugmented())])
            soft_labels = torch.where(is_labeled[:, None], soft_labels, guesses.cpu())
        return _MixupFeed(
            feed, soft_labels, prior, self._labeled_share, labeled_only=knows_nothing
        )

    @torch.no_grad()
    def before_validation(self, model: nn.Module, feed: Feed, batch_size: int) -> None:
        """Refit batch norm's statistics to plain images, as mixed ones have less contrast."""
        assert isinstance(feed, ImageFeed)
        count = min(_BATCH_NORM_BATCHES, math.ceil(len(feed) / batch_size))
        drawn = torch.randint(len(feed), (count, batch_size))
        for inputs, _ in feed.unaugmented().batches(drawn.unbind()):
            model(inputs)


@dataclass(frozen=True)
class _MixupFeed(Feed):
    """One pass over the unlabelled images, with labelled ones spread evenly among them."""

    images: Feed
    soft_labels: Tensor
    prior: Tensor
    labeled_share: float
    labeled_only: bool

    def __len__(self) -> int:
        unlabeled = int((self.labels() == UNLABELED).sum())
        return max(len(self.images), math.ceil(unlabeled / (1 - self.labeled_share)))

    def labels(self) -> Tensor:
        return self.images.labels()

    def order(self, balance_classes: bool) -> Tensor:
        labels, length = self.labels(), len(self)
        [labeled], [unlabeled] = torch.where(labels != UNLABELED), torch.where(labels == UNLABELED)
        if self.labeled_only:
            unlabeled = unlabeled[:0]

        def one_pass() -> Tensor:
            return balanced(labels[labeled]) if balance_classes else torch.randperm(len(labeled))

        count = length - len(unlabeled)
        passes = [one_pass() for _ in range(math.ceil(count / len(labeled)))]
        takes_labeled = (torch.arange(length + 1) * count // length).diff().bool()
        order = torch.empty(length, dtype=torch.long)
        order[takes_labeled] = labeled[torch.cat(passes)[:count]]
        order[~takes_labeled] = unlabeled[torch.randperm(len(unlabeled))]
        return order

    def batches(self, indices: Sequence[Tensor]) -> Iterator[Batch]:
        for chosen, (inputs, _) in zip(indices, self.images.batches(indices), strict=True):
            share, partners = torch.rand(()).item(), torch.randperm(len(chosen))
            own, device = self.soft_labels[chosen], inputs.device
            targets = upload(own.lerp(own[partners], share), device), upload(self.prior, device)
            yield inputs.lerp(inputs[upload(partners, device)], share), targets
