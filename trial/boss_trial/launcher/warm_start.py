"""Notices a warm start that has trained nothing, as when its student had reached {epochs}."""

import contextlib
from pathlib import PurePosixPath

from pydantic import ValidationError

from boss_core import contract
from boss_core.contract import Checkpoint
from boss_core.programs.script.assignments import ScriptResult
from boss_core.store import MissingError, Store
from boss_trial.launcher.scores.selection import Scores

TRAINED_NOTHING = (
    "The warm start trained nothing: the script only scored its student again, if at all. If it "
    "resumes the student's count of epochs, set script.warmStart.length to Total, or have it load "
    "the weights alone."
)
NEVER_IMPROVED = "It saved nothing better than its student, so it has the student's score."


def trained_nothing(
    scores: Scores, epochs: int | None, student: Checkpoint, store: Store, *, has_its_weights: bool
) -> bool:
    """Whether the script only scored its student again."""
    if len(scores.epochs) > 1:
        return False
    has_its_score = all(abs(r.value - student.score) <= r.rounding for r in scores.all)
    if has_its_score and has_its_weights:
        return True
    # One score is all that some scripts give, but then their students gave no more.
    theirs = _epochs_scored(student, store)
    return theirs > 1 and epochs != 1 and (has_its_score or (epochs or theirs) == theirs)


def _epochs_scored(student: Checkpoint, store: Store) -> int:
    key = PurePosixPath(student.key).parents[1] / contract.RESULT_FILE
    with contextlib.suppress(MissingError, ValidationError):
        text = store.read(str(key), limit=contract.MAX_DOCUMENT_BYTES)
        return len(ScriptResult.model_validate_json(text).epochs)
    return 0
