"""What the operator writes to a study's folder, so that the command needs no database."""

import re
from collections.abc import Sequence
from functools import reduce
from operator import or_
from types import GenericAlias
from typing import Annotated, Any, Literal, Self

from pydantic import GetPydanticSchema

from boss_core.api.kind import TrialRow, interruption
from boss_core.api.resources import KINDS
from boss_core.api.spec import StudySpec
from boss_core.api.status import (
    BestTrial,
    GpuTime,
    Phase,
    Retention,
    Status,
    StudyWarning,
    TrialCounts,
)
from boss_core.contract import CHECKPOINT_FOLDER, Artifact
from boss_core.documents import Digest, Document

TRIAL_TABLE_KEY = "trials.json"
OVERVIEW_KEY = "study.json"
# A script's exported checkpoint: the export's folder, and the key within it.
EXPORTED_CHECKPOINT = re.compile(rf"(.*/export/\d+-[0-9a-f]+)/({CHECKPOINT_FOLDER}/[^/]+)")

_STATUS_FIELDS = ("phase", "gpu_time", "data_changed", "warnings", "retention")
# The file names no kind, so its rows are read as those of the kind that they fit best.
_ANY_ROWS: Any = reduce(or_, (GenericAlias(list, kind.row) for kind in KINDS.values()))


class ExportedWinner(Document):
    trial: int
    key: str
    """The folder of its files."""
    weights: Digest
    test_score: float | None = None
    checkpoint: str | None = None
    """A script's checkpoint: the file in that folder that `weights` is the digest of."""
    note: str | None = None
    """What the trainer had to add, such as why there is no test score."""
    epochs: int | None = None
    """The epochs of the budget that the export spent on training it further."""


class Ending(Document):
    """The reason and the message of the condition Finished."""

    reason: str
    message: str


def expiry_of(retention: Retention | None) -> str:
    """Return, in one word, when a retained study expires."""
    if retention and retention.expired:
        return "expired"
    due = retention and retention.expires_at
    return f"{due:%Y-%m-%dT%H:%MZ}" if due else "never"


class Overview(Document):
    """study.json: the spec, where the results are, and the status that trials.json lacks.

    Keys are relative to the study's folder. Read the status with `status`, not field by field.
    """

    version: Literal[1] = 1
    kind: str
    spec: dict[str, Any]
    """With its defaults, less what may hold secrets: pod settings, commands and dataset.args."""
    phase: Phase
    problem: str | None = None
    """Why it is blocked or has failed."""
    ending: Ending | None = None
    """Once it has succeeded or failed."""
    gpus: int
    """The GPUs of one trial."""
    gpu_time: GpuTime | None = None
    data: Artifact | None = None
    data_changed: str | None = None
    warnings: list[StudyWarning] | None = None
    export: ExportedWinner | None = None
    policy: Artifact | None = None
    """The result of an AugSearch."""
    retention: Retention | None = None

    @classmethod
    def of(cls, status: Status, **fields: Any) -> Self:
        """Return the overview that stores this status, with the other `fields`."""
        ending = Ending(reason=status.reason, message=status.message)
        return cls(
            **{name: getattr(status, name) for name in _STATUS_FIELDS},
            problem=status.message if status.phase in ("Blocked", "Failed") else None,
            ending=ending if status.finished else None,
            **fields,
        )

    def status(self, spec: StudySpec, rows: Sequence[TrialRow], uri: str) -> Status:
        """Return the status, as far as this file and the trials tell it."""
        ending = self.ending or Ending(reason=self.phase, message=self.problem or "")
        if ending.reason == "Succeeded" and len(rows) < (spec.sampled_trials or 0):
            ending = Ending(reason="EndedEarly", message="No reason was recorded.")
        status = Status.of(
            **{name: getattr(self, name) for name in _STATUS_FIELDS},
            reason=ending.reason,
            message=ending.message,
            trials=TrialCounts.of([row.state for row in rows]),
            planned_trials=spec.planned_trials,
            best=self._best(spec, rows),
            selected_on=spec.program.selected_on,
            uri=uri,
        )
        deleted = f"Its resource has been deleted. {interruption(rows)}".strip()
        return status.stopped(deleted) if self.retention else status

    def _best(self, spec: StudySpec, rows: Sequence[TrialRow]) -> BestTrial | None:
        export = self.export if self.finished else None
        scored = [row for row in rows if row.score is not None and row.stage != "Comparison"]
        exported = [row for row in scored if export and row.trial == export.trial]
        if not scored:
            return None
        row = max(exported or scored, key=lambda row: spec.metric.merit(row.score or 0))
        best = BestTrial(**row.model_dump(include={"trial", "score", "parameters"}))
        return best.replace(test_score=export.test_score) if export and exported else best

    @property
    def finished(self) -> bool:
        return self.phase in ("Succeeded", "Failed")


class TrialTable(Document):
    version: Literal[1] = 1
    trials: Annotated[Sequence[TrialRow], GetPydanticSchema(lambda _, build: build(_ANY_ROWS))]
