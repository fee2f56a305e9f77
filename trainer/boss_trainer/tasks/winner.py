"""An exported network with its preprocessing."""

import os
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from boss_core.programs.recipe.model_card import ModelCard, OutputScale
from boss_trainer.data.sources.decoding import read_image

ImageSource = str | os.PathLike[str] | Image.Image


class Winner(nn.Module):
    """The network behind its normalisation: it takes images shaped (N, C, H, W), from 0 to 1.

    If a data set factory made its inputs, it takes them as that data set gives them.
    """

    mean: Tensor | None
    std: Tensor | None
    offset: Tensor | None
    _resizes = True

    def __init__(self, network: nn.Module, card: ModelCard) -> None:
        super().__init__()
        self.network = network
        self.classes = card.classes
        self.output_names = ["outputs"]
        self._preprocessing = form = card.preprocessing
        for name in ("mean", "std"):
            levels = torch.tensor(getattr(form, name)).view(-1, 1, 1) if form else None
            self.register_buffer(name, levels)
        self._temperature = card.temperature
        self._output_scale = scale = card.output_scale
        self.register_buffer("offset", _offset(scale) if scale else None)

    @property
    def input_device(self) -> torch.device:
        """The device that its inputs must be on."""
        return next(self.buffers()).device

    def forward(self, inputs: Any) -> Any:
        outputs = self.network(inputs if self.mean is None else (inputs - self.mean) / self.std)
        if self._temperature:
            outputs = outputs / self._temperature
        if self._output_scale and self.offset is not None:
            outputs = outputs.to(self.offset.dtype) * self._output_scale.scale + self.offset
        return outputs

    def preprocess(self, *images: ImageSource) -> Tensor:
        """Return the images as a batch, read and resized as in the study."""
        if not (form := self._preprocessing):
            raise ValueError("The study's data came from a factory. Prepare inputs as it does.")
        pixels = np.stack([read_image(one, form, resize=self._resizes) for one in images])
        return torch.from_numpy(pixels.astype(np.float32) / form.white).movedim(-1, 1).contiguous()


def _offset(scale: OutputScale) -> Tensor:
    """Return the offset in single precision, unless that would blur values such as timestamps."""
    fits = 1e-30 < scale.scale < 1e30 and max(map(abs, scale.offset)) < 1000 * scale.scale
    return torch.tensor(scale.offset, dtype=torch.float32 if fits else torch.float64)
