"""The interface through which the jobs, `boss predict` and `boss report` reach a task.

All definitions are imported together, so each method imports what it needs when it is called. That
way the preparation and the report run without torch, and only a task that uses MONAI waits for it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from boss_core.contract.earlier_study import SplitSettings

if TYPE_CHECKING:
    import torch
    from torch import nn

    from boss_core.programs.recipe import Recipe
    from boss_core.programs.recipe.assignments import Export, Prepare, Train
    from boss_core.programs.recipe.dataset import Dataset
    from boss_core.programs.recipe.model_card import ModelCard
    from boss_core.store import Store
    from boss_trainer.data.prepare.history import Predecessors
    from boss_trainer.data.prepared.copy import Write
    from boss_trainer.data.sources.labeling import Labeling
    from boss_trainer.feeds import Feed, Feeds
    from boss_trainer.models import Families
    from boss_trainer.models.libraries.base import ExpectedInput
    from boss_trainer.tasks.base import Task
    from boss_trainer.tasks.predictor import Predictor, Request
    from boss_trainer.tasks.report import ExportedFiles, Section
    from boss_trainer.tasks.winner import Winner

_DIGITS_SIDE = 8  # no preparation measures them


class TaskDefinition(ABC):
    """A task's data, networks, loss, export and predictions. The defaults suit labelled images."""

    targets_are_classes = True
    """Whether the targets of a factory's Dataset are class labels."""

    def labeling(self, dataset: Dataset) -> Labeling:
        """Return how `prepare` turns labels into targets."""
        from boss_trainer.data.sources.labeling import CLASSES

        return CLASSES

    def prepare(
        self,
        assignment: Prepare,
        predecessors: Predecessors,
        write: Write,
        on_progress: Callable[[], None],
    ) -> str:
        """Write the copy of the data that `feeds` reads, and return the digest of data.json."""
        from boss_trainer.data.input_size import PretrainedSize, StoredSize
        from boss_trainer.data.prepare.labeled import prepare

        size: PretrainedSize | StoredSize | None = None
        if assignment.model.is_open or assignment.model.input_size:
            size = StoredSize()
        elif expected := _expected_input(assignment):
            size = PretrainedSize(expected.side, expected.is_built_for_a_size)
        labeling = self.labeling(assignment.dataset)
        return prepare(assignment.dataset, write, on_progress, size, predecessors, labeling)

    def feeds(
        self,
        assignment: Train | Export,
        store: Store,
        device: torch.device,
        on_progress: Callable[[], None],
    ) -> Feeds:
        """Open the splits."""
        from boss_trainer.data.input_size import PretrainedSize
        from boss_trainer.feeds.datasets import open_datasets
        from boss_trainer.feeds.images import open_images

        if not assignment.dataset.has_files_to_decode:  # so each attempt draws the splits
            default = SplitSettings.read(store).default_test
            assignment = assignment.replace(dataset=assignment.dataset.with_default_test(default))
        if assignment.dataset.factory:
            return open_datasets(
                assignment, store, device, on_progress, has_classes=self.targets_are_classes
            )
        if not (expected := _expected_input(assignment)):
            return open_images(assignment, store, device, on_progress)
        dataset = assignment.dataset
        if dataset.name == "digits" and not (dataset.image_size or assignment.model.input_size):
            size = PretrainedSize(expected.side, expected.is_built_for_a_size).for_images(
                _DIGITS_SIDE
            )
            assignment = assignment.replace(dataset=dataset.replace(image_size=size))
        return open_images(assignment, store, device, on_progress, (expected.mean, expected.std))

    def networks(self) -> Families:
        """Return the built-in networks that model.name may name."""
        from boss_trainer.models import CLASSIFIERS

        return CLASSIFIERS

    @abstractmethod
    def task(self, assignment: Train | Export, feeds: Feeds, device: torch.device) -> Task:
        """Return the loss and the metric."""

    def score_error(self, metric: str, score: float, feed: Feed) -> float | None:
        """Return the standard error of a score on this feed, if the task knows it."""
        return None

    def baseline_score(self, metric: str, feed: Feed) -> float | None:
        """Return the best score that a constant output gets, if the task knows it."""
        return None

    def winner(self, network: nn.Module, card: ModelCard) -> Winner:
        """Wrap the network as `exported.load` returns it, and as it is written to ONNX."""
        from boss_trainer.tasks.winner import Winner

        return Winner(network, card)

    def report_files(
        self, network: Callable[[Any], Any], feeds: Feeds, batch_size: int
    ) -> dict[str, bytes]:
        """Return the files for `report_section`. They may show data, so export.uri gets none."""
        return {}

    def report_section(self, export: ExportedFiles) -> Section | None:
        """Return the task's section of `boss report`. It may import neither torch nor Pillow."""
        return None

    @abstractmethod
    def predictor(self, request: Request) -> Predictor:
        """Return what `boss predict` runs. Raise MisconfiguredError if the options do not fit."""

    def slow_imports(self, assignment: Train | Export) -> list[str]:
        """Return the modules that a worker should import once, before it forks trials."""
        return ["boss_trainer.feeds.datasets", "boss_trainer.feeds.images"]


def _expected_input(recipe: Recipe) -> ExpectedInput | None:
    if not recipe.training.fine_tuning:
        return None
    from boss_trainer.models import libraries

    return libraries.expected_input(recipe.model)
