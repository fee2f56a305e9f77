"""Fits a linear head to features by the task's own loss, and cross-validates its penalty."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

Loss = Callable[[Tensor, Tensor], Tensor]

_FOLDS = 5
_PENALTIES = [10 ** (-step / 1.5) for step in range(2, 12)]  # for features of length 1
_MAX_COMPONENTS = 1024
_STEPS = 25  # for each penalty, which starts from the solution of the last
_MILD_GAIN = 0.85  # the share of the best head's fall in loss that a mild one reaches
_CURVATURE = 0.02  # of the loss, roughly. It only scales the steps


class Head(NamedTuple):
    weight: Tensor
    bias: Tensor

    def __call__(self, features: Tensor) -> Tensor:
        return features @ self.weight.T + self.bias


class Validated(NamedTuple):
    penalty: float
    loss: float
    outputs: Tensor
    """For each item, those of a head that was fitted without its fold."""
    mild_penalty: float
    """A higher one, for fine-tuning: a head that fits too closely makes the backbone worse."""


def deal_folds(strata: Tensor, groups: Tensor) -> Tensor:
    """Return each item's fold. A group stays whole, and each stratum is spread over the folds."""
    _, numbers = groups.unique(return_inverse=True)
    of_groups = strata.new_zeros(int(numbers.max()) + 1).scatter_reduce(0, numbers, strata, "amax")
    shuffled = torch.randperm(len(of_groups), generator=torch.Generator().manual_seed(0))
    turns = shuffled[of_groups[shuffled].argsort(stable=True)].argsort()
    return turns[numbers] % _FOLDS


class Problem:
    """Standardised features in their principal components, where L-BFGS needs few steps."""

    def __init__(
        self, features: Tensor, emphasis: Tensor, targets: Tensor, outputs: int, loss: Loss
    ) -> None:
        """A feature with less `emphasis` is penalised more, and one with 0 is left out."""
        self._targets, self._outputs, self._loss = targets, outputs, loss
        self._mean, spread = features.mean(0), features.std(0, correction=0)
        # A feature that hardly varies would be magnified, and a ReLU leaves most of them so.
        self._scale = emphasis / emphasis.norm() / (spread + 0.05 * spread.mean() + 1e-12)
        centred = (features - self._mean) * self._scale
        self._axes = _principal_axes(centred)
        self._inputs = torch.cat([centred @ self._axes, torch.ones_like(centred[:, :1])], 1)

    def cross_validate(self, folds: Tensor, judged: Tensor) -> Validated:
        """Lower the penalty while that lowers the out-of-fold loss of the `judged` items."""
        present, folds = folds.unique(return_inverse=True)
        shares = [folds != fold for fold in range(len(present))]
        targets, weights = self._targets[judged], None
        path: list[tuple[float, float, Tensor]] = []
        for penalty in _PENALTIES:
            weights = self._minimize(shares, penalty, weights)
            outputs = self._outputs_of(weights)[torch.arange(len(folds)), folds]
            loss = float(self._loss(outputs[judged], targets))
            if path and not loss < path[-1][1]:
                break
            path.append((penalty, loss, outputs))
        best, start = path[-1], float(self._loss(torch.zeros_like(outputs[judged]), targets))
        enough = start - _MILD_GAIN * (start - best[1])
        return Validated(*best, next((p for p, loss, _ in path if loss <= enough), best[0]))

    def fit(self, penalty: float) -> Head:
        """Return the head of all items, for the features as they were given."""
        everything, weights = torch.ones_like(self._inputs[:, 0], dtype=torch.bool), None
        for step in (one for one in _PENALTIES if one >= penalty):
            weights = self._minimize([everything], step, weights)
        assert weights is not None
        weight = (self._axes @ weights[:-1, 0]).T * self._scale
        return Head(weight.contiguous(), weights[-1, 0] - weight @ self._mean)

    def _outputs_of(self, weights: Tensor) -> Tensor:
        return torch.einsum("nd,dfk->nfk", self._inputs, weights)

    @torch.enable_grad()
    def _minimize(self, shares: list[Tensor], penalty: float, start: Tensor | None) -> Tensor:
        """Fit one head to each share of the items, all at once."""
        step = (_CURVATURE * self._inputs.square().mean(0) + penalty).rsqrt().view(-1, 1, 1)
        if start is None:
            start = step.new_zeros(len(step), len(shares), self._outputs)
        free = (start / step).requires_grad_()
        optimizer = torch.optim.LBFGS(
            [free], max_iter=_STEPS, history_size=8, line_search_fn="strong_wolfe"
        )
        targets = [self._targets[share] for share in shares]

        def objective() -> Tensor:
            optimizer.zero_grad()
            each = self._outputs_of(weights := free * step).unbind(1)
            losses = map(self._loss, map(Tensor.__getitem__, each, shares), targets)
            total = sum(losses, penalty / 2 * weights.square().sum())
            total.backward()
            return total.detach()

        optimizer.step(objective)
        return free.detach() * step


def _principal_axes(centred: Tensor) -> Tensor:
    """Return the main directions of the rows as columns, from the smaller of their products."""
    is_wide = len(centred) < centred.shape[1]
    values, vectors = torch.linalg.eigh(centred @ centred.T if is_wide else centred.T @ centred)
    kept = values > 1e-6 * values[-1]
    kept[:-_MAX_COMPONENTS] = False
    axes: Tensor = vectors[:, kept]
    return centred.T @ axes / values[kept].sqrt() if is_wide else axes
