"""Finds the parameters that nothing reads, such as one that a factory spells otherwise."""

import inspect
from collections.abc import Iterator
from typing import Any

from boss_core.api.known_parameters import KNOWN_PARAMETERS
from boss_core.api.parameters import ParameterValues
from boss_core.programs.recipe.assignments import Train
from boss_trainer.runtime import factories


class TrackedParameters(dict[str, Any]):
    """A dict that records which of its values are read. Iterating over it reads them all."""

    def __init__(self, values: ParameterValues) -> None:
        super().__init__(values)
        self.unread = set(values)

    def __getitem__(self, name: str) -> Any:
        self.unread.discard(name)
        return super().__getitem__(name)

    def __iter__(self) -> Iterator[str]:
        # With this override, dict(), ** and | no longer copy the values behind our back.
        self.unread.clear()
        return super().__iter__()

    def __getattribute__(self, attribute: str) -> Any:
        if attribute in ("copy", "items", "pop", "popitem", "setdefault", "values"):
            self.unread.clear()
        return super().__getattribute__(attribute)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


def unused_by(assignment: Train, tracked: TrackedParameters) -> list[str] | None:
    """Return the parameters that neither the trainer nor the user's code has read."""
    applied = {*KNOWN_PARAMETERS}
    for settings in filter(None, (assignment.regularizers, assignment.backbone)):
        applied.update(settings.names)
    if isinstance(assignment.parameters.get("optimizer"), str):
        applied.add("optimizer")
    unused = sorted(tracked.unread - applied)
    return unused if unused and not _may_be_read_by_loaders(assignment) else None


def _may_be_read_by_loaders(assignment: Train) -> bool:
    """Whether a Dataset has the parameters. It may read them in processes that we cannot see."""
    if (name := assignment.dataset.factory) is None:
        return False
    return "parameters" in inspect.signature(factories.find("dataset.factory", name)).parameters
