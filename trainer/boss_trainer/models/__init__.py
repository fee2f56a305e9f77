"""The built-in classifiers. Each can be built for images of any size.

The names of the modules are the keys of stored checkpoints, and so may not change.
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from torch import nn

from boss_trainer.models.alexnet import alexnet
from boss_trainer.models.cnn13 import cnn13
from boss_trainer.models.convnet import convnet
from boss_trainer.models.layers import Shape
from boss_trainer.models.matching import load_pretrained
from boss_trainer.models.resnet import resnet
from boss_trainer.models.shake_shake import shake_shake
from boss_trainer.models.vgg import vgg
from boss_trainer.models.weights import Weights
from boss_trainer.models.wide_resnet import wide_resnet

__all__ = [
    "CLASSIFIERS",
    "Families",
    "Family",
    "Shape",
    "build_model",
    "default_taps",
    "family_of",
]


class Family(NamedTuple):
    build: Callable[..., nn.Module]
    """Takes the shape, the number of classes, and then the numbers that the pattern captures."""
    taps: tuple[str, ...] = ("stage1", "stage2", "stage3")
    """The ends of stages, before any pooling. fitnets takes only the middle one."""
    needs_classes: bool = True
    load_pretrained: Callable[[nn.Module, Weights, str], list[str]] = load_pretrained
    """Takes the tensors and, for messages, their origin. Returns the names of a fresh head's."""


Families = Mapping[str, Family]  # by a pattern for model.name

CLASSIFIERS: Families = {
    "convnet": Family(convnet, ("stage1.0", "stage2.0", "stage3")),
    "alexnet": Family(alexnet, ("stage1.0", "stage2.0", "stage3.2")),
    "vgg(11)": Family(vgg, ("stage2.0", "stage3.1", "stage4.1")),
    "vgg(16)": Family(vgg, ("stage2.1", "stage3.2", "stage4.2")),
    "resnet(20|56)": Family(resnet),
    "cnn13": Family(cnn13, ("stage1.2", "stage2.2", "stage3")),
    r"wrn-(\d+)-(\d+)": Family(wide_resnet, tuple(f"stages.layers.{n}" for n in range(3))),
    r"shake-26-2x(\d+)d": Family(shake_shake),
}


def build_model(
    name: str, shape: Shape, classes: int, families: Families = CLASSIFIERS
) -> nn.Module:
    for pattern, family in families.items():
        if match := re.fullmatch(pattern, name):
            return family.build(shape, classes, *map(int, match.groups()))
    raise ValueError(f"There is no model named {name}.")


def default_taps(name: str, loss: str, families: Families = CLASSIFIERS) -> list[str]:
    family = family_of(name, families)
    assert family, "the spec's rules ask for the taps of any other network"
    taps = family.taps
    return [taps[len(taps) // 2]] if loss == "fitnets" else [*taps]


def family_of(name: str | None, families: Families) -> Family | None:
    """Return the family of a built-in network, or None for a library's or a factory's."""
    return next((f for pattern, f in families.items() if re.fullmatch(pattern, name or "")), None)
