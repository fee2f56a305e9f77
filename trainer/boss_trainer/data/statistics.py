"""The mean and standard deviation of the training pixels."""

from typing import Any

import numpy as np

from boss_core.programs.recipe.model_card import Levels, Preprocessing
from boss_trainer.data.arrays import Images

_PIXELS_AT_ONCE = 2**20  # bincount widens what it is given to 64 bits


class Histogram:
    """Counts each channel's pixel values, which is exact and needs no floating-point copy."""

    def __init__(self) -> None:
        self._counts: Any = 0  # shaped (channels, levels) once images have been added
        self._shape: tuple[int, ...] = ()

    def add(self, images: Images) -> None:
        self._shape = images.shape[1:]
        levels = 256**images.itemsize
        pixels = images.reshape(-1, images.shape[-1])
        for start in range(0, len(pixels), _PIXELS_AT_ONCE):
            channels = pixels[start : start + _PIXELS_AT_ONCE].T
            self._counts += np.stack([np.bincount(one, minlength=levels) for one in channels])

    def preprocessing(self, white: int) -> Preprocessing:
        height, width, _ = self._shape
        return Preprocessing(height=height, width=width, **self.levels(white).to_dict())

    def levels(self, white: int) -> Levels:
        shares = self._counts / self._counts.sum(1, keepdims=True)
        levels = np.arange(shares.shape[1]) / white
        mean = shares @ levels
        variance = (shares * (levels - mean[:, None]) ** 2).sum(1)
        return Levels(
            channels=self._shape[-1],
            bits=8 if len(levels) == 256 else 16,
            white=white,
            mean=mean.tolist(),
            std=np.sqrt(variance).clip(min=1 / 255).tolist(),
        )
