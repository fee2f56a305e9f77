"""The Job that checks and decodes a study's data once, before any trial holds a GPU."""

from boss_core.api.spec import StudySpec
from boss_core.contract import DATA_FILE, Artifact, Prepare
from boss_operator.ledger.records import Preparation

_DIGITS = 1500  # about as many as their usual splits leave for training


def prepared(spec: StudySpec, latest: Preparation | None) -> Artifact | None:
    """The decoded copy of the spec's data, if there is one."""
    if not (spec.prepares_data and latest and latest.assignment.dataset == spec.dataset):
        return None
    digest = latest.outcome and latest.outcome.data
    return Artifact(key=f"{latest.attempt.key}/{DATA_FILE}", digest=digest) if digest else None


def training_images(spec: StudySpec, latest: Preparation | None) -> int | None:
    """None if that is not known, or not yet."""
    if prepared(spec, latest) and latest and latest.outcome and latest.outcome.training_images:
        return latest.outcome.training_images
    if not spec.dataset:
        return None
    return spec.dataset.train_samples or (_DIGITS if spec.dataset.name == "digits" else None)


def is_due(spec: StudySpec, latest: Preparation | None) -> bool:
    return spec.prepares_data and prepared(spec, latest) is None


def next_try(spec: StudySpec, latest: Preparation | None) -> Preparation | None:
    """Keeps the attempts at earlier data too, so that clean-up knows of their files."""
    if latest and latest.under_way:
        return None
    continues = True if spec.continues else None
    assignment = Prepare(
        **spec.recipe_fields(), trial=0, seed=0, parameters={}, continues=continues
    )
    attempts = latest.attempts if latest else []
    return Preparation(assignment=assignment, attempts=attempts)
