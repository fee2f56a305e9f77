"""Finds and calls the user's own code."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping
from typing import Any

import torch

from boss_trial.errors import MisconfiguredError

_NO_CLASSES = " For num_classes, a Dataset needs `classes` or `targets`."


def find(field: str, name: str) -> Callable[..., Any]:
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError) as error:
        raise MisconfiguredError(
            f"{field}: cannot import {name} ({error}). For boss run, put the module beside the "
            "manifest. In a cluster, it must be in trainer.image."
        ) from error
    if not callable(found):
        raise MisconfiguredError(f"{field}: {name} is not a function or a class.")
    return found  # type: ignore[no-any-return]


def call(
    field: str, factory: Callable[..., Any], args: Mapping[str, Any] | None, **offered: Any
) -> Any:
    """Call a factory with all of `args`, and with those of `offered` that its signature names."""
    signature = inspect.signature(factory)
    named = {n: v for n, v in offered.items() if n in signature.parameters and v is not None}
    arguments = named | dict(args or {})
    try:
        signature.bind(**arguments)
    except TypeError as error:
        raise MisconfiguredError(
            f"{field}: {error}. It is called with its args, and with any of these that its "
            "signature names: "
            f"{', '.join(offered)}.{_NO_CLASSES if 'num_classes' in str(error) else ''}"
        ) from error
    return factory(**arguments)


def make_without_weights(
    field: str, name: str, args: Mapping[str, Any] | None, device: torch.device, **offered: Any
) -> Any:
    """Call the factory of a loss or a task, and move a module that it returns to the device."""
    made = call(field, find(field, name), args, device=device, **offered)
    if not isinstance(made, torch.nn.Module):
        return made
    if any(weight.requires_grad for weight in made.parameters()):
        raise MisconfiguredError(f"{field} has trainable weights, which only the model may have.")
    return made.to(device)
