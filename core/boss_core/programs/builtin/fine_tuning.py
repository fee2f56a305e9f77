"""The defaults for fine-tuning pretrained weights."""

import re

from boss_core.api.known_parameters import Ranges
from boss_core.api.parameters import Parameter
from boss_core.programs.builtin.ranges import around, spanning, usual_batch_size
from boss_core.programs.recipe import Model
from boss_core.programs.recipe.training import Augmentation, Optimizer, Schedule, Training

_EPOCHS = 20
_RAMP_UP = 0.1
# Batch norm lets a network take larger steps. One that is not known to have it gets small ones.
_WITH_BATCH_NORM = (
    "res(2?ne|nest)|efficientnet|mobilenet|mnasnet|regnet|densenet|shufflenet|ghostnet|lcnet"
    "|inception|googlenet|xception|hrnet|repvgg|vgg.*_bn"
)
# Adam's steps do not grow with the weights, and timm's recipes A1 to A3 leave large ones.
_WITH_LARGE_WEIGHTS = "[.]a[123]h?_in1k"
_TRANSFORM_THEIR_INPUT = ("torchvision/googlenet", "torchvision/inception_v3")


def training(given: Training, *, keeps_optimizer: bool) -> Training:
    """Return the training with these defaults for whatever the manifest leaves out."""
    given = given.unless_given(epochs=_EPOCHS, schedule=Schedule(interval="Step"))
    if not keeps_optimizer:
        given = given.unless_given(optimizer=Optimizer(name="adamw"))
    return given.replace(fine_tuning=True, schedule=given.schedule.unless_given(ramp_up=_RAMP_UP))


def model(given: Model, frozen: Model | None) -> Model:
    """Return the model with the argument that its pretrained weights expect.

    It goes into the spec, as a winner that was trained without it must load without it.
    """
    name = str(given.name).partition(".")[0]
    is_wanted = not frozen or "transform_input" in (frozen.args or {})
    if not (is_wanted and given.is_pretrained and name in _TRANSFORM_THEIR_INPUT):
        return given
    return given.replace(args={"transform_input": True} | (given.args or {}))


def optimization(optimizers: list[str], model: Model, images: int | None) -> Ranges:
    name, batch_size = str(model.name), usual_batch_size(images)
    has_batch_norm = re.search(_WITH_BATCH_NORM, name) and not model.beside  # or it is frozen
    if has_batch_norm or not (model.library or model.factory):
        rate = 1e-2 if re.search(_WITH_LARGE_WEIGHTS, name) else 2e-3
    else:
        # A head that fits already leaves the backbone only small changes to make.
        rate, batch_size = 5e-5 if model.heads else 8e-4, max(16, batch_size // 2)
    ranges = {
        "sgd": {"learningRate": around(0.02, 4), "weightDecay": around(1e-4, 10)},
        "adam": {"learningRate": around(rate, 4), "weightDecay": around(1e-5, 10)},
        "adamw": {"learningRate": around(rate, 4), "weightDecay": around(0.02, 5)},
    }
    return spanning([ranges[one] for one in optimizers]) | {
        "momentum": Parameter(value=0.9),
        "batchSize": around(batch_size, 2),
    }


def optional(given: Augmentation, *, regularizes: bool) -> Ranges:
    """Return the ranges of the optional parameters. No crop is added to the user's own."""
    ranges = {"layerDecay": Parameter(min=0.7, max=0.9)}
    if regularizes:
        ranges["labelSmoothing"] = Parameter(min=0, max=0.2)
        if not given.crop_padding:
            ranges["resizedCrop"] = Parameter(min=0.1, max=0.9)
    return ranges
