"""The networks of torchvision and timm: LIBRARY/NAME, and LIBRARY/NAME.TAG for a hub's weights."""

import torch
from torch import nn

from boss_core.programs.recipe import Model
from boss_core.proxies import with_the_proxy
from boss_trainer.models import matching
from boss_trainer.models.layers import Shape, grey_as_colour
from boss_trainer.models.libraries.base import ExpectedInput, LibraryModel
from boss_trainer.models.readout import Branch, Readout
from boss_trainer.models.weights import Weights
from boss_trial.errors import MisconfiguredError


def build(model: Model, shape: Shape, classes: int) -> nn.Module:
    """Build a library's network with random weights."""
    args = model.args or {}
    if refused := model.reserved_args:  # a winner's model.json was never admitted
        raise MisconfiguredError(f"model.args: the study sets {refused[0]} itself. Leave it out.")
    try:
        if model.input_size:
            size = model.input_size.height, model.input_size.width
            backbones = (_library_model(name).build((*size, 3), 0, args) for name in model.names)
            return Readout([Branch(backbone, size) for backbone in backbones], size, classes)
        network = _library_model(str(model.name)).build(shape, classes, args)
    except (TypeError, ValueError, AssertionError, RuntimeError) as error:
        given = " with these model.args" if args else ""
        raise MisconfiguredError(
            f"{model.name} cannot be built for images of {shape[1]}x{shape[0]}{given}: {error}"
        ) from error
    if shape[-1] == 1:
        network.register_forward_pre_hook(grey_as_colour)
    return network


def weight_count(name: str) -> int:
    """Return the size of a network's backbone, by building it without its tensors."""
    published, shape = _library_model(name), (224, 224, 3)
    try:
        with torch.device("meta"):
            network = published.build(shape, 0, {})
    except (RuntimeError, NotImplementedError):  # its constructor reads a tensor
        network = published.build(shape, 0, {})
    return sum(weight.numel() for weight in network.parameters())


def download(name: str) -> Weights:
    published = _library_model(name)
    try:
        return published.download()
    except Exception as error:  # of whichever HTTP library this version of the hub's client uses
        raise MisconfiguredError(
            f"Could not download {name}. Without internet, give model.name with model.weights, "
            "or list model.candidates whose weights are in a cache that HF_HOME names. "
            f"{with_the_proxy(error)}"
        ) from error


def adapted(network: nn.Module, model: Model, shape: Shape, stored: Weights) -> Weights:
    """Return the weights fitted to another image size, in the library's own way."""
    if not model.library or not any(matching.mismatches(network, stored)):
        return stored
    return _library_model(str(model.name)).adapted(network, shape, model.args or {}, stored)


def expected_input(model: Model) -> ExpectedInput | None:
    return _library_model(str(model.name)).expected_input() if model.library else None


def _library_model(name: str) -> LibraryModel:
    library, _, tagged = name.partition("/")
    if library == "torchvision":
        from boss_trainer.models.libraries.torchvision_model import TorchvisionModel

        return TorchvisionModel(tagged)
    from boss_trainer.models.libraries.timm_model import TimmModel

    return TimmModel(tagged)
