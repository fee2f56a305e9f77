"""Turns a network's input back into a small picture."""

import base64
import io

import torch
from PIL import Image
from torch import Tensor

from boss_core.programs.recipe.model_card import Preprocessing
from boss_trainer.data import thumbnails

_LARGEST_LOSSLESS = 48


def are_images(inputs: object) -> bool:
    """Whether a batch is shaped like images. A factory's Dataset may give anything."""
    return isinstance(inputs, Tensor) and inputs.ndim == 4 and inputs.shape[1] in (1, 3)


def data_uri(image: Tensor, preprocessing: Preprocessing | None) -> str:
    """Return a thumbnail as a data URI. With no `preprocessing`, its range is stretched."""
    values = image.cpu().float().nan_to_num().permute(1, 2, 0)
    if preprocessing:
        values = values * torch.tensor(preprocessing.std) + torch.tensor(preprocessing.mean)
    else:
        values = ((values - values.min()) / (values.max() - values.min())).nan_to_num()
    pixels = thumbnails.shrunk((values.clamp(0, 1) * 255).round().byte().numpy(), white=255)
    kind = "png" if max(pixels.shape[:2]) <= _LARGEST_LOSSLESS else "jpeg"
    file = io.BytesIO()
    picture = Image.fromarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels)
    picture.save(file, kind, quality=85)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
