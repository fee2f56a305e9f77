"""A network that the study chose: timm backbones side by side, with one linear head."""

import inspect
import math
from collections.abc import Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.modules.batchnorm import _BatchNorm

_DEPTHS = 3 / 6, 4 / 6, 5 / 6, 1  # of the layers that the head reads, as shares of all


class Branch(nn.Module):
    """A backbone's output, and the class token, mean and deviation of four of its layers.

    Middle layers keep the colours and textures that the last one has learnt to ignore.
    """

    def __init__(self, backbone: Any, size: tuple[int, int]) -> None:
        super().__init__()
        self.backbone = backbone
        self._options: dict[str, Any] = {}
        if read := getattr(backbone, "forward_intermediates", None):
            layers = len(backbone.feature_info)
            indices = sorted({math.ceil(depth * layers) - 1 for depth in _DEPTHS})
            self._options = {"indices": indices, "norm": True}
            if "return_prefix_tokens" in inspect.signature(read).parameters:
                self._options["return_prefix_tokens"] = True
        with torch.no_grad():
            self.width: int = self.eval()(torch.zeros(1, 3, *size)).shape[1]
        self.final_width: int = getattr(backbone, "head_hidden_size", self.width)
        """How many of the features, the first ones, are the backbone's own output."""

    def forward(self, images: Tensor) -> Tensor:
        if not self._options:
            return self.backbone(images)  # type: ignore[no-any-return]
        last, layers = self.backbone.forward_intermediates(images, **self._options)
        pooled = [self.backbone.forward_head(last, pre_logits=True)]
        for layer in layers:
            grid, tokens = layer if isinstance(layer, tuple) else (layer, None)
            variance, mean = torch.var_mean(grid.float(), (2, 3), correction=0)
            spread = (variance + 1e-6).sqrt()
            pooled += [mean, spread, *([] if tokens is None else tokens[:, :1].unbind(1))]
        return torch.cat(pooled, 1)


class Readout(nn.Module):
    """Resizes its input, and feeds the head the features of all its branches."""

    def __init__(self, branches: Sequence[Branch], size: tuple[int, int], outputs: int) -> None:
        super().__init__()
        self.branches: Sequence[Branch] = nn.ModuleList(branches)  # type: ignore[assignment]
        self.size = size
        self.head = nn.Linear(sum(branch.width for branch in branches), outputs)
        self.train()

    def forward(self, images: Tensor) -> Tensor:
        if images.shape[2:] != self.size:
            shrinks = images.shape[2] > self.size[0]
            mode = "bilinear" if shrinks else "bicubic"
            images = functional.interpolate(images, self.size, mode=mode, antialias=shrinks)
        colour = images.expand(-1, 3, -1, -1)
        outputs: Tensor = self.head(torch.cat([branch(colour) for branch in self.branches], 1))
        return outputs

    def train(self, mode: bool = True) -> Self:
        """With several branches, keep batch norm's statistics: the head was fitted to them."""
        super().train(mode)
        for module in self.modules() if len(self.branches) > 1 else ():
            if isinstance(module, _BatchNorm):
                module.eval()
        return self

    def apart(self) -> list["Readout"]:
        """Return a network for each branch, which shares its weights with this one."""
        device = self.head.weight.device
        return [Readout([branch], self.size, 1).to(device).eval() for branch in self.branches]
