"""The interface between `boss report` and a task's section of the page. It needs no torch."""

from pathlib import Path
from typing import Any, NamedTuple, Protocol

from boss_core.migrations import DocumentT
from boss_core.programs.recipe.model_card import ModelCard


class Reader(Protocol):
    def __call__(self, name: str, kind: type[DocumentT], /) -> DocumentT | None:
        """Return a file of the export, or None if it is missing or damaged."""


class ExportedFiles(NamedTuple):
    read: Reader
    card: ModelCard | None
    shows_images: bool
    """Whether the page may hold the user's images."""
    expects_report_files: bool
    """Whether the task's own `report_files` made this export, so that a missing one is news."""


class Section(NamedTuple):
    template: Path
    """A Jinja template, with a style sheet of the same name beside it.

    It gets `content` as `section`, and also the page's variables and filters.
    """
    content: Any
