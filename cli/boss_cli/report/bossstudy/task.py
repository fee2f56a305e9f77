"""What the page shows of a study's task: the names of its classes, and the task's own section."""

from boss_cli.report.reading import read_optional
from boss_cli.report.study import Study
from boss_core.documents import Document
from boss_core.migrations import DocumentT
from boss_core.programs.recipe.model_card import ModelCard
from boss_core.programs.recipe.program import RecipeProgram
from boss_core.store import Store
from boss_trainer.tasks.registry import definition_of
from boss_trainer.tasks.report import ExportedFiles, Section


class _Data(Document):
    """What the report reads of data.json."""

    classes: list[str]


def class_names(study: Study, store: Store, card: ModelCard | None) -> list[str]:
    """Return the classes from the model card or, before the export, from the prepared data."""
    if card and card.classes:
        return card.classes
    prepared = study.overview.data
    data = read_optional(store, prepared.key, _Data) if prepared else None
    return data.classes if data else []


def section(study: Study, store: Store, card: ModelCard | None) -> Section | None:
    program, export = study.spec.program, study.overview.export
    if not (export and isinstance(program, RecipeProgram)):
        return None

    def read(name: str, kind: type[DocumentT]) -> DocumentT | None:
        return read_optional(store, f"{export.key}/{name}", kind)

    files = ExportedFiles(read, card, study.shows_images, not program.user_command)
    return definition_of(program.task).report_section(files)
