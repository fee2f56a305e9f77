"""What a trial of a script has scored, over all of its attempts."""

import itertools
import math
from collections.abc import Sequence
from typing import Literal, Self

from boss_core.contract import Checkpoint, Epoch, Position
from boss_core.contract.results import MAX_METRICS
from boss_core.documents import Document
from boss_trial.launcher.scores.parsing import Reading

MAX_EPOCHS = 10_000  # later scores still count, but are left out of the curve


class Report(Document):
    """A score with its other metrics."""

    score: float
    metrics: dict[str, float] = {}
    file: str | None = None
    """The file of the checkpoint that has this score."""
    position: Position | None = None
    is_the_students: bool | None = None
    """The checkpoint still has the student's weights, and so its score."""

    @classmethod
    def of(cls, reading: Reading, file: str | None = None) -> Self:
        return cls(score=reading.value, metrics=_metrics_of(reading), file=file)

    @classmethod
    def of_student(cls, student: Checkpoint) -> Self:
        return cls(score=student.score, position=student.position, is_the_students=True)


class History(Document):
    """What a snapshot keeps beside the script's files."""

    version: Literal[1] = 1
    curve: list[Epoch] = []
    chosen: Report | None = None
    epochs: int | None = None
    """How many of its own epochs the trial had trained at its last score."""

    def continued(self, epochs: Sequence[Reading], planned: int) -> list[Epoch]:
        """Return the curve with a later attempt's epochs added.

        Nothing says whether the script resumed or restarted, so earlier epochs only fill the
        curve up to its planned length. A script that restarted reaches that by itself.
        """
        curve = curve_of(epochs)
        return [*self.curve[: max(0, min(planned, MAX_EPOCHS) - len(curve))], *curve]


def curve_of(epochs: Sequence[Reading]) -> list[Epoch]:
    finite = (reading for reading in epochs if math.isfinite(reading.value))
    return [
        Epoch(score=reading.value, loss=_metrics_of(reading).get("loss"))
        for reading in itertools.islice(finite, MAX_EPOCHS)
    ]


def _metrics_of(reading: Reading) -> dict[str, float]:
    finite = ((n[:64], value) for n, value in reading.metrics.items() if math.isfinite(value))
    return dict(itertools.islice(finite, MAX_METRICS))
