"""A network's head: its last layer, which is made for one set of classes."""

from collections.abc import Sequence

import torch
from torch import nn

from boss_trainer.models.weights import Weights


def heads_of(model: nn.Module) -> tuple[str, ...]:
    """Return the prefixes of the head's tensor names. A timm network may have two heads."""
    if named := getattr(model, "pretrained_cfg", {}).get("classifier"):
        return tuple(f"{name}." for name in ([named] if isinstance(named, str) else named))
    *_, last = dict(model.named_parameters())
    owner = last.partition(".parametrizations.")[0] if ".parametrizations." in last else None
    owner = owner or last.rpartition(".")[0]
    return (f"{owner}." if owner else "",)


@torch.no_grad()
def scale_down(model: nn.Module, fresh: Sequence[str]) -> None:
    """Shrink a new head's weights: large ones disturb the backbone, and zeros may stay zero."""
    for name, weight in model.named_parameters():
        is_plain = name.rpartition(".")[2] in ("weight", "bias")
        if name in fresh and is_plain and not nn.parameter.is_lazy(weight):
            weight.mul_(0.01)


def for_classes(
    model: nn.Module, stored: Weights, theirs: Sequence[str], ours: Sequence[str]
) -> Weights:
    """Return the weights with the head's rows reordered for `ours`. New classes start fresh."""
    own, heads, moved = model.state_dict(), heads_of(model), {}
    rows = {name: row for row, name in enumerate(theirs)}
    kept = [row for row, name in enumerate(ours) if name in rows]
    for name, old in stored.items():
        if not (name.startswith(heads) and name in own) or nn.parameter.is_lazy(own[name]):
            continue
        if (old.shape, len(ours)) == ((len(theirs), *own[name].shape[1:]), *own[name].shape[:1]):
            moved[name] = own[name].clone()
            moved[name][kept] = old[[rows[ours[row]] for row in kept]].to(own[name])
    return stored | moved
