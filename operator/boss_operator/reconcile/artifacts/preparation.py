"""The Job that checks and decodes a study's data once, before any trial holds a GPU."""

from boss_core.api.spec import StudySpec
from boss_core.contract import DATA_FILE, Artifact
from boss_operator.ledger.records import Preparation


def prepared(spec: StudySpec, latest: Preparation | None) -> Artifact | None:
    """Return the decoded copy of the spec's data, if there is one."""
    wanted = spec.program.preparation
    if not (latest and wanted and latest.assignment.dataset == wanted.dataset):
        return None
    digest = latest.outcome and latest.outcome.data
    return Artifact(key=f"{latest.attempt.key}/{DATA_FILE}", digest=digest) if digest else None


def training_images(spec: StudySpec, latest: Preparation | None) -> int | None:
    """Return the size of the training split, if it is known yet."""
    if prepared(spec, latest) and latest and latest.outcome and latest.outcome.training_images:
        return latest.outcome.training_images
    return spec.program.training_images


def is_imbalanced(spec: StudySpec, latest: Preparation | None) -> bool:
    return bool(prepared(spec, latest) and latest and latest.outcome and latest.outcome.imbalanced)


def is_due(spec: StudySpec, latest: Preparation | None) -> bool:
    return bool(spec.program.preparation) and prepared(spec, latest) is None


def next_try(spec: StudySpec, latest: Preparation | None) -> Preparation | None:
    """Return the preparation to attempt next, unless one is running."""
    assignment = spec.program.preparation
    if assignment is None or (latest and latest.attempt.ended_at is None):
        return None
    # The attempts at earlier data stay on record, so that clean-up knows of their files.
    attempts = latest.attempts if latest else []
    return Preparation(assignment=assignment, attempts=attempts)
