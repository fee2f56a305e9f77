"""Freezing and layer-wise learning-rate decay for a pretrained network, apart from its head."""

import math
from collections.abc import Mapping

from torch import nn
from torch.nn.modules.batchnorm import _BatchNorm

from boss_core.programs.recipe.assignments import BackboneSettings
from boss_trainer.models.heads import heads_of
from boss_trainer.models.readout import Readout

_DEPTHS = 12  # as in a usual ViT, so that layerDecay means the same for every network


class Backbone:
    def __init__(self, network: nn.Module, wanted: BackboneSettings, epochs: int) -> None:
        heads = heads_of(network)
        self._weights = {
            name: weight
            for name, weight in network.named_parameters()
            if weight.requires_grad and not name.startswith(heads)
        }
        self._branches = len(network.branches) if isinstance(network, Readout) else 0
        self._norms = [module for module in network.modules() if isinstance(module, _BatchNorm)]
        self._decay = wanted.layer_decay
        self._unfreeze_epochs = tuple(
            math.floor(share * epochs + 0.5)
            for share in (wanted.freeze_backbone, wanted.freeze_batch_norm)
        )
        self._is_frozen = self._is_batch_norm_frozen = False

    def rate_factors(self) -> Mapping[int, float]:
        """Return each weight's learning-rate factor by its id. Layers count in listed order."""
        every = dict.fromkeys(name.rpartition(".")[0] for name in self._weights)
        depths: dict[str, int] = {}
        for prefix in [f"branches.{number}." for number in range(self._branches)] or [""]:
            layers = [layer for layer in every if layer.startswith(prefix)]
            depths |= {layer: index * _DEPTHS // len(layers) for index, layer in enumerate(layers)}
        return {
            id(weight): self._decay ** (_DEPTHS - depths[name.rpartition(".")[0]])
            for name, weight in self._weights.items()
        }

    @property
    def is_ever_frozen(self) -> bool:
        return self._unfreeze_epochs[0] > 0

    @property
    def is_fixed(self) -> bool:
        """Whether, in this epoch, an image's features are always the same."""
        return self._is_frozen and (self._is_batch_norm_frozen or not self._norms)

    def start_epoch(self, epoch: int) -> bool:
        """Freeze or unfreeze for an epoch, and return whether the training step has changed."""
        before = self._is_frozen, self._is_batch_norm_frozen
        self._is_frozen, self._is_batch_norm_frozen = (
            epoch < end for end in self._unfreeze_epochs
        )
        for weight in self._weights.values():
            weight.requires_grad = not self._is_frozen
        return before != (self._is_frozen, self._is_batch_norm_frozen)

    def freeze_batch_norm(self) -> None:
        """Put frozen batch norms in eval mode. Call it after `train`, which undoes it."""
        for norm in self._norms if self._is_batch_norm_frozen else []:
            norm.eval()
