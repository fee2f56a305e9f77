"""The distillation losses: how far a student is from its teacher."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from boss_core.api.distillation import DistillationLoss
from boss_trainer.runtime import mixed_precision
from boss_trainer.tasks import Task
from boss_trial.errors import MisconfiguredError

_FIELD = "distillation.loss.taps"
_DEFAULT_TEMPERATURE = 4


class Activations(NamedTuple):
    outputs: Any
    features: list[Tensor]


def activations(
    model: nn.Module, inputs: Any, taps: Sequence[str], bf16: bool = False
) -> Activations:
    with _tapped(model, taps) as found:
        outputs = mixed_precision.forward(model, inputs, bf16)
    for name in taps:
        if not isinstance(found.get(name), Tensor) or found[name].ndim != 4:
            raise MisconfiguredError(f"{_FIELD}: {name} gives no maps shaped (N, C, H, W).")
    return Activations(outputs, [found[name].float() for name in taps])


@contextmanager
def _tapped(model: nn.Module, taps: Sequence[str]) -> Iterator[dict[str, Any]]:
    found: dict[str, Any] = {}

    def keep(name: str, _module: nn.Module, _inputs: Any, output: Any) -> None:
        found[name] = output

    with ExitStack() as hooks:
        for name in taps:
            try:
                module = model.get_submodule(name)
            except AttributeError as error:
                known = ", ".join(child for child, _ in model.named_children())[:500]
                raise MisconfiguredError(
                    f"{_FIELD}: the model has no module {name}. Its top-level modules are {known}."
                ) from error
            hooks.enter_context(module.register_forward_hook(partial(keep, name)))
        yield found


def ensemble(responses: Sequence[Activations], loss: DistillationLoss) -> Activations:
    """Return logits that give the mean of the teachers' probabilities, at the temperature."""
    temperature = loss.temperature or _DEFAULT_TEMPERATURE
    logits = torch.stack([response.outputs for response in responses]) / temperature
    return Activations(temperature * logits.log_softmax(2).logsumexp(0), [])


def imitation(
    loss: DistillationLoss, task: Task, ours: Activations, theirs: Activations
) -> nn.Module:
    """Return the distillation loss as a module. `ours` and `theirs` give the feature shapes."""
    match loss.name:
        case "mse":
            return _TaskLoss(task)
        case "kl":
            return _KLDivergence(loss.temperature or _DEFAULT_TEMPERATURE)
        case "fitnets":
            return _FitNets(loss.weight or 100, ours, theirs)
        case "attention":
            return _Attention(loss.weight or 1000)


class _TaskLoss(nn.Module):
    def __init__(self, task: Task) -> None:
        super().__init__()
        self._loss = task.distillation_loss

    def forward(self, ours: Activations, theirs: Activations) -> Tensor:
        return self._loss(ours.outputs, theirs.outputs)


class _KLDivergence(nn.Module):
    """Hinton et al. (2015). The square keeps the gradient's size as the temperature changes."""

    def __init__(self, temperature: float) -> None:
        super().__init__()
        self._temperature = temperature

    def forward(self, ours: Activations, theirs: Activations) -> Tensor:
        log_q, log_p = ((r.outputs / self._temperature).log_softmax(1) for r in (ours, theirs))
        divergence = functional.kl_div(log_q, log_p, reduction="batchmean", log_target=True)
        return self._temperature**2 * divergence


class _FitNets(nn.Module):
    """Romero et al. (2015), in one stage. The regressors are trained, but not exported."""

    def __init__(self, weight: float, ours: Activations, theirs: Activations) -> None:
        super().__init__()
        self._weight = weight
        self.regressors = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(a.shape[1], b.shape[1], 1), nn.BatchNorm2d(b.shape[1]), nn.ReLU()
            ).to(a.device)
            for a, b in zip(ours.features, theirs.features, strict=True)
        )

    def forward(self, ours: Activations, theirs: Activations) -> Tensor:
        pairs = zip(self.regressors, _same_size_pairs(ours, theirs), strict=True)
        errors = [functional.mse_loss(regressor(a), b) for regressor, (a, b) in pairs]
        return self._weight * torch.stack(errors).sum()


class _Attention(nn.Module):
    """Zagoruyko and Komodakis (2017): compares where the feature maps are strong."""

    def __init__(self, weight: float) -> None:
        super().__init__()
        self._weight = weight

    def forward(self, ours: Activations, theirs: Activations) -> Tensor:
        def attention(maps: Tensor) -> Tensor:
            return functional.normalize(maps.square().mean(1).flatten(1))

        errors = [
            functional.mse_loss(attention(a), attention(b))
            for a, b in _same_size_pairs(ours, theirs)
        ]
        return self._weight * torch.stack(errors).sum()


def _same_size_pairs(ours: Activations, theirs: Activations) -> Iterator[tuple[Tensor, Tensor]]:
    """Pair the feature maps, with the teacher's pooled to the student's size if they differ."""
    for a, b in zip(ours.features, theirs.features, strict=True):
        size = a.shape[2], a.shape[3]
        yield a, b if b.shape[2:] == size else functional.adaptive_avg_pool2d(b, size)
