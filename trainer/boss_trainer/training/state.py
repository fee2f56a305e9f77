"""The training state that a trial carries from one epoch to the next, and its snapshot."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, Self

import safetensors.torch
import torch
from torch import Tensor, nn

from boss_core.contract import Epoch
from boss_core.documents import Digest, Document, digest_of_stream
from boss_trainer.models import weights
from boss_trainer.models.weights import Weights
from boss_trainer.training.optimization import Optimizer

_HEADER = "header"
_STUDENT = "student."  # the network, within the `Learner`
_PARTS = ("model", "optimizer", "best")


class _Header(Document):
    version: Literal[1] = 1
    assignment: Digest
    epochs: list[Epoch]
    tensors: Digest


@dataclass(frozen=True)
class State:
    """A trial after an epoch. The learning rate and the data order follow from the seed."""

    epochs: list[Epoch]
    model: Weights
    optimizer: dict[str, Tensor]
    best: Weights

    @classmethod
    def of(
        cls, model: nn.Module, optimizer: Optimizer, epochs: list[Epoch], best: Weights
    ) -> Self:
        """Copy the state on the device, so that training can go on while it is saved."""
        buffers = {
            name: tensor.clone(memory_format=torch.contiguous_format)
            for name, tensor in optimizer.state.items()
        }
        return cls([*epochs], weights.copy_of(model), buffers, best)

    @property
    def chosen(self) -> Weights:
        """The network's weights at its best epoch or, if that is not kept, at its last."""
        own = (name for name in self.model if name.startswith(_STUDENT))
        return self.best or {name.removeprefix(_STUDENT): self.model[name] for name in own}

    def restore(self, model: nn.Module, optimizer: Optimizer) -> None:
        weights.load(model, self.model)
        places = optimizer.state
        for name, tensor in self.optimizer.items():
            places[name].copy_(tensor)

    def to_bytes(self, assignment: str) -> bytes:
        tensors = {
            f"{part}/{name}": tensor.cpu()
            for part in _PARTS
            for name, tensor in getattr(self, part).items()
        }
        header = _Header(assignment=assignment, epochs=self.epochs, tensors=_digest(tensors))
        # As a tensor, because safetensors gives no metadata back from bytes.
        tensors[_HEADER] = torch.frombuffer(bytearray(header.to_bytes()), dtype=torch.uint8)
        return safetensors.torch.save(tensors)

    @classmethod
    def from_bytes(cls, data: bytes, assignment: str) -> Self:
        """Read a snapshot. Raise ValueError unless it is whole and of this assignment."""
        try:
            tensors = safetensors.torch.load(data)
            header = _Header.model_validate_json(tensors.pop(_HEADER).numpy().tobytes())
        except (safetensors.SafetensorError, KeyError) as error:
            raise ValueError(f"it is not a snapshot: {error}") from error
        if header.assignment != assignment:
            raise ValueError("it belongs to another assignment")
        if header.tensors != _digest(tensors):
            raise ValueError("it is corrupt")
        parts: defaultdict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in tensors.items():
            part, _, name = key.partition("/")
            parts[part][name] = tensor
        return cls(header.epochs, *(parts[part] for part in _PARTS))


def _digest(tensors: dict[str, Tensor]) -> str:
    # As bytes, since NumPy has no bfloat16.
    raw = (tensors[name].flatten().view(torch.uint8) for name in sorted(tensors))
    return digest_of_stream(tensor.numpy().tobytes() for tensor in raw)
