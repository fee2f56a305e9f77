"""InstanceSegmentation: HoVer-Net's way to find each nucleus in an image."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from boss_trainer.tasks.definition import TaskDefinition
from boss_trainer.tasks.segmentation import report
from boss_trainer.tasks.segmentation.extras import require_monai
from boss_trainer.tasks.segmentation.outlines import OUTLINES_FILE

if TYPE_CHECKING:
    import torch
    from torch import nn

    from boss_core.programs.recipe.assignments import Export, Prepare, Train
    from boss_core.programs.recipe.model_card import ModelCard
    from boss_core.store import Store
    from boss_trainer.data.prepare.history import Predecessors
    from boss_trainer.data.prepared.copy import Write
    from boss_trainer.feeds import Feeds
    from boss_trainer.models import Families
    from boss_trainer.tasks.base import Task
    from boss_trainer.tasks.predictor import Predictor, Request
    from boss_trainer.tasks.report import ExportedFiles, Section
    from boss_trainer.tasks.winner import Winner


class SegmentationDefinition(TaskDefinition):
    def prepare(
        self,
        assignment: Prepare,
        predecessors: Predecessors,
        write: Write,
        on_progress: Callable[[], None],
    ) -> str:
        from boss_trainer.tasks.segmentation.data.preparation import prepare_masked

        return prepare_masked(assignment.dataset, write, on_progress, predecessors)

    def feeds(
        self,
        assignment: Train | Export,
        store: Store,
        device: torch.device,
        on_progress: Callable[[], None],
    ) -> Feeds:
        require_monai()  # a job opens its feeds first, so this one check covers the rest
        from boss_trainer.tasks.segmentation.feed import open_patches

        return open_patches(assignment, store, device, on_progress)

    def networks(self) -> Families:
        from boss_trainer.tasks.segmentation.models import HOVERNETS

        return HOVERNETS

    def task(self, assignment: Train | Export, feeds: Feeds, device: torch.device) -> Task:
        from boss_trainer.tasks.segmentation.task import InstanceSegmentation

        return InstanceSegmentation(assignment.metric.name)

    def winner(self, network: nn.Module, card: ModelCard) -> Winner:
        from boss_trainer.tasks.segmentation.winner import Segmenter

        return Segmenter(network, card)

    def report_files(
        self, network: Callable[[Any], Any], feeds: Feeds, batch_size: int
    ) -> dict[str, bytes]:
        from boss_trainer.tasks.segmentation.tracing import outlines

        return {OUTLINES_FILE: outlines(network, feeds, batch_size).to_bytes()}

    def report_section(self, export: ExportedFiles) -> Section | None:
        return report.section(export)

    def predictor(self, request: Request) -> Predictor:
        from boss_trainer.tasks.segmentation.predictor import MaskPredictor

        return MaskPredictor(request)

    def slow_imports(self, assignment: Train | Export) -> list[str]:
        return [f"{__name__}.{module}" for module in ("feed", "models", "task")]
