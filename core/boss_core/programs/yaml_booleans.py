"""Refuses the names that kubectl has turned into booleans, as YAML 1.1 does with n or on."""

from collections.abc import Iterator
from typing import Any

from boss_core.documents import Rule


def _boolean_names(spec: Any) -> Iterator[str]:
    owners = {"model": spec.model, "dataset": spec.dataset, "training.loss": spec.training.loss}
    maps = {f"{field}.args": owner.args or {} for field, owner in owners.items() if owner}
    for field, names in ({"parameters": spec.parameters} | maps).items():
        yield from (f"{field}.{name}" for name in ("true", "false") if name in names)


# CEL cannot look into args.
NO_BOOLEAN_NAMES = Rule.naming(
    "parameters",
    "kubectl reads a name such as n, y, no or on as true or false: put quotes around it",
    "!('true' in self.parameters || 'false' in self.parameters)",
    _boolean_names,
)
