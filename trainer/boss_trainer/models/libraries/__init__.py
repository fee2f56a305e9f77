"""The networks of torchvision and timm: LIBRARY/NAME, and LIBRARY/NAME.TAG for a hub's weights."""

from torch import nn

from boss_core.programs.recipe import Model
from boss_core.proxies import with_the_proxy
from boss_trainer.models import matching
from boss_trainer.models.layers import Shape, grey_as_colour
from boss_trainer.models.libraries.base import ExpectedInput, LibraryModel
from boss_trainer.models.weights import Weights
from boss_trial.errors import MisconfiguredError


def build(model: Model, shape: Shape, classes: int) -> nn.Module:
    """Build a library's network with random weights."""
    args = model.args or {}
    if refused := model.reserved_args:  # a winner's model.json was never admitted
        raise MisconfiguredError(f"model.args: the study sets {refused[0]} itself. Leave it out.")
    try:
        network = _library_model(str(model.name)).build(shape, classes, args)
    except (TypeError, ValueError, AssertionError) as error:
        given = " with these model.args" if args else ""
        raise MisconfiguredError(
            f"{model.name} cannot be built for images of {shape[1]}x{shape[0]}{given}: {error}"
        ) from error
    if shape[-1] == 1:
        network.register_forward_pre_hook(grey_as_colour)
    return network


def download(name: str) -> Weights:
    published = _library_model(name)
    try:
        return published.download()
    except Exception as error:  # of whichever HTTP library this version of the hub's client uses
        raise MisconfiguredError(
            f"Could not download {name}. Without internet, give model.weights. "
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
    try:
        from boss_trainer.models.libraries.timm_model import TimmModel
    except ImportError as error:
        raise MisconfiguredError('timm is not installed. Run pip install ".[timm]".') from error
    return TimmModel(tagged)
