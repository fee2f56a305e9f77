"""What the trainer needs of a library's network."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from torch import nn

from boss_trainer.models.layers import Shape
from boss_trainer.models.weights import Weights
from boss_trial.errors import MisconfiguredError

Args = Mapping[str, Any]


class ExpectedInput(NamedTuple):
    """The input size and normalisation that pretrained weights were trained with."""

    side: int
    is_built_for_a_size: bool
    mean: Sequence[float]
    std: Sequence[float]


class LibraryModel(Protocol):
    def build(self, shape: Shape, classes: int, args: Args) -> nn.Module: ...

    def download(self) -> Weights: ...

    def adapted(self, network: nn.Module, shape: Shape, args: Args, stored: Weights) -> Weights:
        """Return the weights fitted to the image size, or unchanged if that cannot be done."""

    def expected_input(self) -> ExpectedInput | None: ...


def check(name: str, known: list[str], lack: str) -> None:
    if name not in known:
        nearest = difflib.get_close_matches(name, known, cutoff=0)
        raise MisconfiguredError(f"{lack} named {name}. The nearest are {', '.join(nearest)}.")
