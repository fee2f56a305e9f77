"""A network's tensors: copied, stored as safetensors and loaded again."""

import safetensors.torch
import torch
from torch import Tensor, nn

Weights = dict[str, Tensor]


def copy_of(model: nn.Module) -> Weights:
    return copied(model.state_dict())


def copied(weights: Weights) -> Weights:
    """Return a copy on the same device, contiguous as safetensors requires."""
    return {name: t.clone(memory_format=torch.contiguous_format) for name, t in weights.items()}


def to_bytes(weights: Weights) -> bytes:
    return safetensors.torch.save({name: tensor.cpu() for name, tensor in weights.items()})


def from_bytes(stored: bytes) -> Weights:
    return safetensors.torch.load(stored)


def load(model: nn.Module, stored: Weights, *, strict: bool = True) -> None:
    """Load weights with the modules' versions, which safetensors drops and MNASNet needs."""
    versioned = model.state_dict()
    versioned.clear()
    versioned.update(stored)
    model.load_state_dict(versioned, strict=strict)


def load_what_fits(model: nn.Module, stored: Weights) -> list[str]:
    """Load the tensors that match by name and shape, and return the names of the others."""
    own = model.state_dict()
    fitting = {name: t for name, t in stored.items() if name in own and fits(own[name], t)}
    load(model, fitting, strict=False)
    return [name for name in own if name not in fitting]


def fits(own: Tensor, stored: Tensor) -> bool:
    return nn.parameter.is_lazy(own) or own.shape == stored.shape
