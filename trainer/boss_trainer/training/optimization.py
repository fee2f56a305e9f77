"""The optimiser and its learning rates."""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.optim.adam import adam
from torch.optim.sgd import sgd

from boss_core.api.parameters import ParameterValues
from boss_core.programs.recipe.assignments import Train
from boss_core.programs.recipe.training import Training
from boss_trainer.training.backbone import Backbone

_DROP = 0.1
_ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False}


def learning_rates(training: Training, peak: float, epoch: int, steps: int) -> list[float]:
    rates = _decayed_rates(training, peak, epoch, steps)
    if not (ramp := (training.schedule.ramp_up or 0) * training.epochs * steps):
        return rates
    return [rate * min(1, taken / ramp) for taken, rate in enumerate(rates, epoch * steps + 1)]


def _decayed_rates(training: Training, peak: float, epoch: int, steps: int) -> list[float]:
    schedule, epochs = training.schedule, training.epochs
    if schedule.name == "step":
        usual = [math.ceil(epochs / 2), math.ceil(epochs * 3 / 4)]
        milestones = usual if schedule.milestones is None else schedule.milestones
        return [peak * (schedule.factor or _DROP) ** sum(epoch >= m for m in milestones)] * steps
    by_step = schedule.interval == "Step"
    times = (epoch + step / steps if by_step else epoch for step in range(steps))
    return [peak * (1 + math.cos(math.pi * time / epochs)) / 2 for time in times]


class Optimizer:
    """SGD, Adam or AdamW through torch's functions, as its classes take seconds to import."""

    def __init__(
        self,
        model: nn.Module,
        training: Training,
        parameters: ParameterValues,
        *,
        fused: bool,
        rate_factors: Mapping[int, float] | None = None,
    ) -> None:
        """`rate_factors` multiply the learning rate, by the id of each weight."""
        self._rate_factors = rate_factors or {}
        self._decays_vectors = not training.fine_tuning
        self._weights: list[Tensor] = [w for w in model.parameters() if w.requires_grad]
        self._settings, self._fused = training.optimizer, fused
        self._max_norm = training.max_gradient_norm
        name, decay = self._settings.name, float(parameters.get("weightDecay", 0))
        # BO-Aug's authors add the decay to the loss, so it is clipped with the gradient. AdamW's
        # decay is no part of the gradient.
        self._early_decay = decay if self._max_norm and name != "adamw" else 0
        self._decay = decay - self._early_decay
        self._momentum = float(parameters.get("momentum", 0)) if name == "sgd" else 0
        self._device = device = self._weights[0].device if fused else torch.device("cpu")
        # A CUDA graph reads the rate from the device, and would keep a number as it was captured.
        self._rate = torch.zeros((), device=device) if device.type == "cuda" else 0.0

    @classmethod
    def of(cls, assignment: Train, model: nn.Module, backbone: Backbone | None) -> Self:
        training = assignment.training
        # The fused optimiser refuses sparse gradients, which a factory's model may have. One that
        # asks for a CUDA graph has none.
        fused = not assignment.model.factory or training.compilation == "CudaGraph"
        factors = backbone.rate_factors() if backbone else None
        return cls(model, training, assignment.parameters, fused=fused, rate_factors=factors)

    @cached_property
    def _buffers(self) -> dict[str, list[Tensor]]:
        """The optimiser's state, made on first use as a lazy layer has no shape until it runs."""

        def zeros() -> list[Tensor]:
            return [torch.zeros_like(weight) for weight in self._weights]

        if self._settings.name == "sgd":
            return {"momentum_buffer": zeros()}
        steps = [torch.zeros((), device=self._device) for _ in self._weights]
        return {"exp_avg": zeros(), "exp_avg_sq": zeros(), "step": steps}

    @property
    def state(self) -> dict[str, Tensor]:
        """The optimiser's own tensors, not copies: writing to them restores a snapshot."""
        buffers = self._buffers.items()
        return {f"{i}.{name}": one for name, every in buffers for i, one in enumerate(every)}

    def set_rate(self, rate: float) -> None:
        self._rate = self._rate.fill_(rate) if isinstance(self._rate, Tensor) else rate

    @torch.no_grad()
    def step(self) -> None:
        groups = {
            treatment: self._tensors_of(learning)
            for treatment, members in self._groups.items()
            if (learning := [i for i in members if self._weights[i].grad is not None])
        }
        if self._max_norm:
            for (_, decays), (weights, gradients, *_) in groups.items():
                torch._foreach_add_(gradients, weights, alpha=self._early_decay * decays)
            nn.utils.clip_grad_norm_(self._weights, self._max_norm)
        update = self._sgd if self._settings.name == "sgd" else self._adam
        for (factor, decays), tensors in groups.items():
            rate = self._rate if factor == 1 else self._rate * factor
            shared = {"weight_decay": self._decay * decays, "fused": self._fused or None}
            update(*tensors, lr=rate, maximize=False, **shared)
        self.zero_grad()

    @cached_property
    def _groups(self) -> dict[tuple[float, bool], list[int]]:
        """The indices of the weights, by their learning-rate factor and by whether they decay."""
        groups = defaultdict(list)
        for index, weight in enumerate(self._weights):
            # Fine-tuning leaves biases and norms where pretraining put them, as timm does.
            decays = self._decays_vectors or weight.ndim > 1
            groups[self._rate_factors.get(id(weight), 1), decays].append(index)
        return groups

    def _tensors_of(self, indices: list[int]) -> list[list[Any]]:
        """Return the weights, their gradients, and each kind of buffer."""
        weights, *buffers = (
            [every[i] for i in indices] for every in (self._weights, *self._buffers.values())
        )
        return [weights, [weight.grad for weight in weights], *buffers]

    def zero_grad(self) -> None:
        for weight in self._weights:
            weight.grad = None

    def _sgd(self, *tensors: Any, **shared: Any) -> None:
        nesterov = self._settings.nesterov and self._momentum > 0
        sgd(*tensors, momentum=self._momentum, dampening=0, nesterov=nesterov, **shared)

    def _adam(self, *tensors: Any, **shared: Any) -> None:
        weights, gradients, means, squares, steps = tensors
        shared["decoupled_weight_decay"] = self._settings.name == "adamw"
        adam(weights, gradients, means, squares, [], steps, **shared, **_ADAM)
