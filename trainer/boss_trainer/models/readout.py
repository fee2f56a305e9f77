"""A network that the study chose: a timm backbone with a linear head on several of its layers."""

import inspect
import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_DEPTHS = 3 / 6, 4 / 6, 5 / 6, 1  # of the layers that the head reads, as shares of all


class Readout(nn.Module):
    """Resizes its input, and feeds the head each layer's class token, mean and deviation.

    Middle layers keep the colours and textures that the last one has learnt to ignore.
    """

    def __init__(self, backbone: Any, size: tuple[int, int], outputs: int) -> None:
        super().__init__()
        self.backbone, self.size = backbone, size
        self._options: dict[str, Any] = {}
        if read := getattr(backbone, "forward_intermediates", None):
            layers = len(backbone.feature_info)
            indices = sorted({math.ceil(depth * layers) - 1 for depth in _DEPTHS})
            self._options = {"indices": indices, "norm": True}
            if "return_prefix_tokens" in inspect.signature(read).parameters:
                self._options["return_prefix_tokens"] = True
        with torch.no_grad():
            width = self.eval().features(torch.zeros(1, 3, *size)).shape[1]
        self.final_width: int = getattr(backbone, "head_hidden_size", width)
        """How many of the features, the first ones, are the backbone's own output."""
        self.head = nn.Linear(width, outputs)
        self.train()

    def forward(self, images: Tensor) -> Tensor:
        outputs: Tensor = self.head(self.features(images))
        return outputs

    def features(self, images: Tensor) -> Tensor:
        if images.shape[2:] != self.size:
            shrinks = images.shape[2] > self.size[0]
            mode = "bilinear" if shrinks else "bicubic"
            images = functional.interpolate(images, self.size, mode=mode, antialias=shrinks)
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
