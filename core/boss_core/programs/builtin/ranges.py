"""The built-in trainer's default ranges: the BOSS paper's, and those of a study with a budget."""

import math

from boss_core.api.known_parameters import KNOWN_PARAMETERS, Ranges
from boss_core.api.parameters import Parameter
from boss_core.programs.recipe.training import Augmentation

_ALWAYS_READ = ["learningRate", "momentum", "weightDecay", "batchSize"]
_LEAST_SHARE = 8
_USUAL_IMAGES = 10_000  # assumed where the number of training images is not known
# Adam scales its steps, and AdamW multiplies the decay by a rate that is a hundred times lower.
_ADAM_RATE = Parameter(min=1e-5, max=1e-2, scale="Log")
_ADAM_DECAY = {
    "adam": Parameter(min=1e-7, max=1e-3, scale="Log"),
    "adamw": Parameter(min=1e-3, max=0.3, scale="Log"),
}


def of_the_paper(optimizers: list[str]) -> Ranges:
    usual = {name: KNOWN_PARAMETERS[name].default for name in _ALWAYS_READ}
    ranges = {
        name: usual | {"learningRate": _ADAM_RATE, "weightDecay": decay}
        for name, decay in _ADAM_DECAY.items()
    }
    return spanning([ranges.get(name, usual) for name in optimizers])


def for_a_budget(optimizers: list[str], images: int | None) -> Ranges:
    """Return ranges that each lie around a value that is known to be good."""
    images = images or _USUAL_IMAGES
    batch_size = usual_batch_size(images)
    # From 0.01, as measured on 1,000 images, to the 0.0005 that is usual for CIFAR's 50,000.
    decay = min(max(0.01 * (1000 / images) ** 0.75, 1e-4), 0.01)
    rate = 0.03 * math.sqrt(batch_size / 64)
    ranges = {"sgd": {"learningRate": around(rate, 3), "weightDecay": around(decay, 3)}} | {
        name: {"learningRate": around(1e-3, 5), "weightDecay": adam_decay}
        for name, adam_decay in _ADAM_DECAY.items()
    }
    return spanning([ranges[name] for name in optimizers]) | {
        "momentum": Parameter(value=0.9),
        "batchSize": around(batch_size, 2),
    }


def regularization(given: Augmentation) -> Ranges:
    """Return the regularisers to search: those that the user's augmentation leaves out."""
    ranges = {"labelSmoothing": Parameter(min=0, max=0.3), "mixup": Parameter(min=0, max=0.6)}
    if not given.policy:
        ranges["colorJitter"] = Parameter(min=0, max=0.6)
        if not given.crop_padding:
            ranges["shift"] = Parameter(min=0, max=0.16)
    return ranges


def split_over(batch_size: Parameter, ranks: int) -> Parameter:
    """Return a default range of batch sizes that leaves batch norm enough on each of the GPUs."""
    least, (low, high) = _LEAST_SHARE * ranks, batch_size.numbers()
    return batch_size.replace(min=least, max=max(high, 2 * least)) if low < least else batch_size


def usual_batch_size(images: int | None) -> int:
    nearest_power: int = 2 ** round(math.log2(2 * math.sqrt(images or _USUAL_IMAGES)))
    return min(max(nearest_power, 16), 128)


def around(middle: float, factor: float) -> Parameter:
    low, high = (float(f"{end:.3g}") for end in (middle / factor, middle * factor))
    return Parameter(min=low, max=high, scale="Log")


def spanning(of_each: list[Ranges]) -> Ranges:
    """Return the ranges that span those of all the searched optimisers."""
    spans = {}
    for name, first in of_each[0].items():
        ends = [end for ranges in of_each for end in ranges[name].numbers()]
        spans[name] = first.replace(min=min(ends), max=max(ends))
    return spans
