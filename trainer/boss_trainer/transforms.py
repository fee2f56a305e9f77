"""Applies a policy.json in a torchvision pipeline of your own."""

import os
from collections.abc import Iterable, Sequence
from numbers import Integral
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from PIL import Image
from pydantic import ValidationError
from torch import Tensor

from boss_core.api.policy import Policy, PolicySource
from boss_core.documents import problems
from boss_trainer.augment import BatchPolicy

__all__ = ["PolicyAugment"]

ImageT = TypeVar("ImageT", Image.Image, Tensor)


class PolicyAugment(torch.nn.Module):
    """A transform that gives each image one random sub-policy of the policy.json at `path`.

        Compose([PolicyAugment("policy.json"), RandomCrop(32, padding=4), ToTensor()])

    It takes a PIL image in mode L or RGB, or a uint8 tensor shaped (C, H, W) or (N, C, H, W) with
    one or three channels, and returns the same kind. The draws come from torch's generator, which
    a DataLoader seeds differently in each worker.

    `fill` is the colour of the pixels that a shear, translation or rotation uncovers: one level
    from 0 to 255, or one for each channel. The trainer uses the training images' mean colour.
    """

    def __init__(self, path: str | os.PathLike[str], *, fill: int | Sequence[int] = 128) -> None:
        super().__init__()
        self._source = PolicySource(sub_policies=_read_policy(Path(path)).sub_policies)
        self._fill = _levels_of(fill)
        self._latest: dict[torch.Size, BatchPolicy] = {}
        self._description = f"{os.fspath(path)!r}, fill={fill!r}"

    def forward(self, image: ImageT) -> ImageT:
        if isinstance(image, Image.Image):
            return self._on_pil_image(image)
        if isinstance(image, Tensor):
            return self._on_tensor(image)
        raise TypeError(
            f"PolicyAugment takes a PIL image or a tensor, not {type(image).__name__}."
        )

    def extra_repr(self) -> str:
        return self._description

    def _on_pil_image(self, image: Image.Image) -> Image.Image:
        if image.mode not in ("L", "RGB"):
            raise ValueError(
                f"PolicyAugment takes images in mode L or RGB, not {image.mode}. "
                "Call image.convert('RGB') first."
            )
        pixels = torch.from_numpy(np.atleast_3d(np.array(image)))
        return Image.fromarray(self._augmented(pixels[None])[0].squeeze(-1).numpy())

    def _on_tensor(self, image: Tensor) -> Tensor:
        if image.dtype != torch.uint8:
            raise TypeError(
                f"PolicyAugment takes uint8 tensors, not {image.dtype}. "
                "Put it before ToTensor, ToDtype and Normalize."
            )
        if image.ndim not in (3, 4) or image.shape[-3] not in (1, 3):
            raise ValueError(
                "PolicyAugment takes tensors shaped (C, H, W) or (N, C, H, W) with 1 or 3 "
                f"channels, not {tuple(image.shape)}."
            )
        batch = (image if image.ndim == 4 else image[None]).movedim(1, -1).contiguous()
        augmented = self._augmented(batch).movedim(-1, 1).contiguous().view(image.shape)
        return augmented.as_subclass(type(image))  # v2 transforms tell an Image by its class

    def _augmented(self, images: Tensor) -> Tensor:
        # Most pipelines have one size. Some have thousands, so only the latest is kept.
        shape = images.shape[1:]
        policy = self._latest.get(shape) or self._policy_for(*shape)
        self._latest = {shape: policy}
        return policy(images)

    def _policy_for(self, height: int, width: int, channels: int) -> BatchPolicy:
        if not height * width:
            raise ValueError(f"The image has no pixels: it is {width} wide and {height} high.")
        fill = self._fill * channels if len(self._fill) == 1 else self._fill
        if len(fill) != channels:
            raise ValueError("fill is a colour, but the image is grey. Give a single level.")
        return BatchPolicy(self._source, height, width, fill)


def _read_policy(path: Path) -> Policy:
    try:
        return Policy.from_file(path.read_bytes())
    except ValidationError as error:
        raise ValueError(f"{path} is not a policy: {'; '.join(problems(error))}") from None


def _levels_of(fill: int | Sequence[int]) -> list[int]:
    levels = list(fill) if isinstance(fill, Iterable) else [fill]
    in_range = all(isinstance(level, Integral) and 0 <= level <= 255 for level in levels)
    if len(levels) not in (1, 3) or not in_range:
        raise ValueError(f"fill must be one or three whole numbers from 0 to 255, not {fill!r}.")
    return [int(level) for level in levels]
