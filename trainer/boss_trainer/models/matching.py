"""Fits tensors that were saved elsewhere to a network, and refuses those of another network."""

import re
from collections.abc import Collection, Iterator

from torch import nn

from boss_trainer.models.heads import heads_of
from boss_trainer.models.weights import Weights, fits, load_what_fits
from boss_trial.errors import MisconfiguredError

# What DataParallel, torch.compile and activation checkpointing add, at any depth.
_WRAPPERS = re.compile(r"(?<![^.])(module|_orig_mod|_checkpoint_wrapped_module)\.")
# The files of torchvision's DenseNets and ViTs have names that their layers no longer have.
_RENAMED = {
    r"(denselayer\d+\.[a-z]+)\.([12])": r"\1\2",
    r"\.mlp\.linear_1\.": ".mlp.0.",
    r"\.mlp\.linear_2\.": ".mlp.3.",
}
_USUAL_HEADS = (
    *("fc.", "_fc.", "classifier.", "last_linear.", "head.", "heads.", "head_dist."),
    *("aux1.", "aux2.", "AuxLogits."),
)


def load_pretrained(model: nn.Module, stored: Weights, origin: str) -> list[str]:
    """Load weights of which only the head may differ. Return the names of those not loaded."""
    if mismatch := next(mismatches(model, stored), None):
        raise MisconfiguredError(f"{origin} is not of this architecture: {mismatch}.")
    heads = heads_of(model)
    return [name for name in load_what_fits(model, stored) if name.startswith(heads)]


def mismatches(model: nn.Module, stored: Weights) -> Iterator[str]:
    """Yield a description of each way in which the weights do not fit, apart from the head."""
    own, heads = model.state_dict(), heads_of(model)
    needed = [name for name in own if not (name.startswith(heads) or _is_a_counter(name))]
    if missing := [name for name in needed if name not in stored]:
        first = next(iter(stored), "nothing")
        yield f"it lacks {counted(missing)}, and starts with {first}"
    spare = [name for name in stored if name not in own and not _is_a_counter(name)]
    if spare := [name for name in spare if not name.startswith(heads + _USUAL_HEADS)]:
        yield f"the network has no match for {counted(spare)}"
    if other := [name for name in needed if name in stored and not fits(own[name], stored[name])]:
        shapes = f"{list(stored[other[0]].shape)} and not {list(own[other[0]].shape)}"
        yield f"it has other shapes in {counted(other)}, which is {shapes}"


def counted(names: Collection[str]) -> str:
    first, *others = names
    return f"{len(names)} tensors, such as {first}" if others else first


def without_wrappers(model: nn.Module, stored: Weights, origin: str) -> Weights:
    """Return the weights without the prefixes of the wrappers that they were saved through."""
    own = {_plain(name): name for name in model.state_dict()}
    stored = {_plain(name): tensor for name, tensor in stored.items()}
    prefix = _prefix_of(own.keys(), stored.keys(), origin)
    inner = {name.removeprefix(prefix): t for name, t in stored.items() if name.startswith(prefix)}
    return {own.get(name, name): tensor for name, tensor in inner.items()}


def _prefix_of(own: Collection[str], stored: Collection[str], origin: str) -> str:
    """Return the prefix that the network was saved under, such as Lightning's attribute name."""
    first = next(iter(own))
    ending_alike = (name for name in stored if name.endswith(f".{first}"))
    candidates = ["", *(name.removesuffix(first) for name in ending_alike)]
    matches = {prefix: sum(prefix + name in stored for name in own) for prefix in candidates}
    best, *rivals = (prefix for prefix in matches if matches[prefix] == max(matches.values()))
    if best and rivals:
        raise MisconfiguredError(
            f"{origin} holds the network more than once, under the prefixes {best} and "
            f"{rivals[0]} Save the state_dict of the one that you want."
        )
    return best


def _plain(name: str) -> str:
    name = _WRAPPERS.sub("", name)
    for old, new in _RENAMED.items():
        name = re.sub(old, new, name)
    return name


def _is_a_counter(name: str) -> bool:
    return name.endswith(("num_batches_tracked", "n_averaged"))
