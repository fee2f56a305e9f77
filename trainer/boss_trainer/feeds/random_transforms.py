"""Detects random transforms in a Dataset, and removes those of torchvision and timm."""

import copy
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.utils import _pytree as pytree
from torch.utils.data import Dataset

_PROBED_ITEMS = 48  # a change to one item in ten goes unnoticed once in 25,000 times
_LIBRARIES = ("torchvision.transforms", "timm.data")
_SEQUENCES = {"Compose", "RandomOrder"}
_ZOOMING_CROPS = {"RandomResizedCrop", "RandomResizedCropAndInterpolation"}
# Without one of these, an image still has its size and its scale of values.
_REMOVABLE = {
    *("AugMix", "AutoAugment", "RandAugment", "TrivialAugmentWide", "RandomApply", "RandomChoice"),
    *("RandomAffine", "RandomPerspective", "RandomRotation", "ElasticTransform"),
    *("RandomHorizontalFlip", "RandomVerticalFlip", "RandomErasing"),
    *("ColorJitter", "RandomGrayscale", "RandomChannelPermutation", "RandomPhotometricDistort"),
    *("RandomAdjustSharpness", "RandomAutocontrast", "RandomEqualize", "RandomInvert"),
    *("RandomPosterize", "RandomSolarize", "GaussianBlur", "GaussianNoise", "JPEG"),
}


def is_random(dataset: Any) -> bool:
    """Whether an item differs each time that it is read."""
    indices = np.linspace(0, len(dataset) - 1, _PROBED_ITEMS).astype(int).tolist()
    return any(not _are_equal(dataset[place], dataset[place]) for place in indices)


def without_augmentation(dataset: Any) -> Any | None:
    """Return a copy whose items are not random, or None if that cannot safely be made."""
    plain = _plain(dataset)
    try:
        shapes = [[*map(np.shape, _leaves(each[0]))] for each in (dataset, plain)]
    except TypeError:  # it passes more than an image to its transforms
        return None
    return None if shapes[0] != shapes[1] or is_random(plain) else plain


def _plain(part: Any) -> Any:
    """Return a Dataset or a transform without its random steps. The original stays as it is."""
    if isinstance(part, Dataset) and hasattr(part, "__dict__"):
        changed = {n: new for n, old in vars(part).items() if (new := _plain(old)) is not old}
        if changed:
            part = copy.copy(part)
            part.__dict__.update(changed)
        return part
    if isinstance(part, list) and part and isinstance(part[0], Dataset):  # of a ConcatDataset
        return _all_plain(part) or part
    is_known = type(part).__module__.startswith(_LIBRARIES)
    return _plain_transform(part) if is_known or type(part) is nn.Sequential else part


def _all_plain(parts: list[Any]) -> list[Any] | None:
    """Return the parts without their random steps, or None if none of them changes."""
    plain = [*map(_plain, parts)]
    return None if all(map(operator.is_, plain, parts)) else plain


def _plain_transform(step: Any) -> Any:
    from torchvision import transforms  # slow to import, unless the factory has done so

    name = type(step).__name__
    if name in _SEQUENCES or name == "Sequential":
        steps = _all_plain([*getattr(step, "transforms", step)])
        return transforms.Compose(steps) if steps else step
    if name in _ZOOMING_CROPS:
        resize = transforms.Resize(max(step.size))
        return transforms.Compose([resize, transforms.CenterCrop(step.size)])
    if name == "RandomCrop":
        return transforms.CenterCrop(step.size)
    return nn.Identity() if name in _REMOVABLE and not _is_fixed(step) else step


def _is_fixed(step: Any) -> bool:
    """Whether it always makes the same change, as a flip with p=1 does. That is preprocessing."""
    image = torch.randint(16, 240, (3, 16, 16), dtype=torch.uint8)
    try:
        first, *others = (step(image.clone()) for _ in range(32))
    except Exception:  # some take only Pillow's images, or only floats
        return False
    return not first.equal(image) and all(map(first.equal, others))


def _leaves(item: Any) -> list[Any]:
    found = []
    for leaf in pytree.tree_leaves(item):
        # Such as a tokenizer's, which pytree does not look into.
        found += _leaves(dict(leaf)) if isinstance(leaf, Mapping) else [leaf]
    return found


def _are_equal(first: Any, second: Any) -> bool:
    ours, theirs = _leaves(first), _leaves(second)
    return len(ours) == len(theirs) and all(map(_is_same_leaf, ours, theirs))


def _is_same_leaf(one: Any, other: Any) -> bool:
    if isinstance(one, torch.Tensor):
        one, other = (each.detach().to_dense().nan_to_num() for each in (one, other))
        return bool(one.equal(other))
    is_float = np.asarray(one).dtype.kind == "f"
    return np.array_equal(one, other, equal_nan=is_float)
