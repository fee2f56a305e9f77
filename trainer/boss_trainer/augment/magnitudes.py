"""What a policy's magnitudes mean: BO-Aug's scale, and those of the two named policies."""

import math
from typing import NamedTuple

import torch

from boss_core.api.policy import OPERATIONS, Operation, PolicySource, Step


class Action(NamedTuple):
    """A step in its operation's own unit: shear, pixels, degrees, threshold, bits or factor."""

    operation: Operation
    probability: float
    values: tuple[float, float]
    """One is picked at random. They differ where the operation takes a random sign."""


def sub_policies_of(source: PolicySource, height: int, width: int) -> list[list[Action]]:
    if source.sub_policies:
        return [
            [Action(step.op, step.probability, values_of(step, height, width)) for step in steps]
            for steps in source.sub_policies
        ]
    if source.name == "autoaugment":
        return _auto_augment(height, width)
    if source.name == "trivialaugment":
        return _trivial_augment()
    raise ValueError("The policy is unresolved: the trainer needs its subPolicies or its name.")


def values_of(step: Step, height: int, width: int) -> tuple[float, float]:
    """Return a step's values on BO-Aug's scale. Translation grows with the image from 32x32."""
    magnitude = step.magnitude
    match step.op:
        case "ShearX" | "ShearY":
            return _signed(0.3 * magnitude / 10)
        case "TranslateX":
            return _signed(math.floor(width * magnitude / 32))
        case "TranslateY":
            return _signed(math.floor(height * magnitude / 32))
        case "Rotate":
            return _signed(math.floor(30 * magnitude / 10))
        case "Solarize":
            return _unsigned(256 - math.floor(256 * magnitude / 10))
        case "Posterize":
            return _unsigned(4 - math.floor(4 * magnitude / 10))
        case "Contrast" | "Color" | "Brightness" | "Sharpness":
            return _unsigned(0.1 + 1.8 * magnitude / 10)
        case "AutoContrast" | "Invert" | "Equalize":
            return _unsigned(0)


class _TorchvisionScale(NamedTuple):
    """A number of evenly spaced levels, from no change to the strongest one given here."""

    levels: int
    shear: float
    pixels_x: float
    pixels_y: float
    degrees: float
    bits_dropped: int
    factor_change: float

    def values(self, operation: Operation, level: int) -> tuple[float, float]:
        def between(first: float, last: float) -> float:
            return torch.linspace(first, last, self.levels)[level].item()

        match operation:
            case "ShearX" | "ShearY":
                return _signed(between(0, self.shear))
            case "TranslateX":
                return _signed(math.floor(between(0, self.pixels_x)))
            case "TranslateY":
                return _signed(math.floor(between(0, self.pixels_y)))
            case "Rotate":
                return _signed(between(0, self.degrees))
            case "Solarize":
                return _unsigned(between(255, 0))
            case "Posterize":
                return _unsigned(8 - round(between(0, self.bits_dropped)))
            case "Contrast" | "Color" | "Brightness" | "Sharpness":
                return _signed(between(0, self.factor_change), around=1)
            case "AutoContrast" | "Invert" | "Equalize":
                return _unsigned(0)


def _auto_augment(height: int, width: int) -> list[list[Action]]:
    from torchvision.transforms import AutoAugment, AutoAugmentPolicy  # takes seconds

    scale = _TorchvisionScale(
        levels=10,
        shear=0.3,
        pixels_x=150 / 331 * width,
        pixels_y=150 / 331 * height,
        degrees=30,
        bits_dropped=4,
        factor_change=0.9,
    )
    return [
        [Action(op, probability, scale.values(op, level or 0)) for op, probability, level in steps]
        for steps in AutoAugment(AutoAugmentPolicy.CIFAR10).policies
    ]


def _trivial_augment() -> list[list[Action]]:
    """Return one sub-policy for each operation at each level. Invert stands for Identity."""
    scale = _TorchvisionScale(
        levels=31,
        shear=0.99,
        pixels_x=32,
        pixels_y=32,
        degrees=135,
        bits_dropped=6,
        factor_change=0.99,
    )
    return [
        [] if operation == "Invert" else [Action(operation, 1, scale.values(operation, level))]
        for operation in OPERATIONS
        for level in range(scale.levels)
    ]


def _signed(value: float, around: float = 0) -> tuple[float, float]:
    return around + value, around - value


def _unsigned(value: float) -> tuple[float, float]:
    return value, value
