"""Builds the network that a spec names: a built-in one, a library's or the user's own."""

from collections.abc import Callable, Sequence
from typing import Any

from torch import nn

from boss_core.api.parameters import ParameterValues
from boss_core.programs.recipe import Model
from boss_trainer.models import CLASSIFIERS, Families, build_model, family_of, libraries
from boss_trainer.runtime import factories
from boss_trial.errors import MisconfiguredError

_FIELD = "model.factory"


def build(
    model: Model,
    *,
    input_shape: Sequence[int] | None,
    classes: Sequence[str] | None,
    parameters: ParameterValues,
    families: Families = CLASSIFIERS,
    factory: Callable[..., Any] | None = None,
) -> nn.Module:
    if model.factory:
        network = factories.call(
            _FIELD,
            factory or factories.find(_FIELD, model.factory),
            model.args,
            parameters=parameters,
            num_classes=classes and len(classes),
            input_shape=input_shape and tuple(input_shape),
        )
        if not isinstance(network, nn.Module):
            raise MisconfiguredError(f"{_FIELD} must return a torch.nn.Module.")
        return network

    assert model.name
    classes = classes or []
    family = family_of(model.name, families)
    needs_classes = family is None or family.needs_classes
    if (needs_classes and not classes) or not input_shape or len(input_shape) != 3:
        raise MisconfiguredError(
            f"{model.name} classifies images shaped (C, H, W), from a Dataset that has `classes` "
            "or `targets`. For anything else, give model.factory."
        )
    channels, height, width = input_shape
    shape = height, width, channels
    if model.library:
        return libraries.build(model, shape, len(classes))
    return build_model(model.name, shape, len(classes), families)
