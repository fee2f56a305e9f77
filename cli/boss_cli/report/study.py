"""What the operator has published about a study, and what follows from it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from boss_core.api.kind import TrialRow
from boss_core.api.spec import StudySpec
from boss_core.api.status import Status
from boss_core.published import Overview

_UNITS = {"hours": 3600, "minutes": 60, "seconds": 1}
_NAMES_A_SPLIT = re.compile(r"(?<![A-Za-z])(?i:e?val(id(ation)?)?|dev|test|train)(?![a-z])")
_PLANNED_ENDINGS = ("Succeeded", "Exported", "Searched", "PolicyFound")


@dataclass(frozen=True)
class Cost:
    """The unit in which the page gives trials' time, multiplied by their nodes and GPUs."""

    gpus: int
    """Those of one node."""
    unit: str

    @property
    def label(self) -> str:
        return f"{'GPU' if self.gpus else 'Trial'} {self.unit}"

    def of(self, rows: Iterable[TrialRow]) -> float:
        seconds = sum((row.seconds or 0) * (row.nodes or 1) for row in rows)
        return self.convert(seconds) * (self.gpus or 1)

    def convert(self, seconds: float) -> float:
        return seconds / _UNITS[self.unit]


@dataclass(frozen=True)
class Study:
    overview: Overview
    spec: StudySpec
    trials: Sequence[TrialRow]
    status: Status
    ahead: Mapping[int, float]
    """The epochs that each trial that has not ended has yet to spend."""
    shows_images: bool = False
    """Whether the page may hold the user's images and the names of their files."""

    def spent(self, row: TrialRow) -> float:
        """Return the epochs that the trial has cost so far."""
        return row.cost - self.ahead.get(row.trial, 0)

    @cached_property
    def by_number(self) -> dict[int, TrialRow]:
        return {row.trial: row for row in self.trials}

    @cached_property
    def ranking(self) -> list[TrialRow]:
        """The trials that have a score, best first. Of two equal scores the earlier leads."""
        merit = self.spec.metric.merit
        merits = {row.trial: merit(row.score) for row in self.trials if row.score is not None}
        return [self.by_number[trial] for trial in sorted(merits, key=lambda n: -merits[n])]

    @property
    def scores(self) -> list[float]:
        return [row.score for row in self.trials if row.score is not None]

    @cached_property
    def winner(self) -> TrialRow | None:
        """The exported trial, which is not the best if that one has lost its checkpoint."""
        export = self.overview.export
        exported = (row for row in self.ranking if export and row.trial == export.trial)
        return next(exported, self.ranking[0] if self.ranking else None)

    @cached_property
    def ancestry(self) -> set[int]:
        """The winner, and every trial that it has learnt from through any number of parents."""
        found = {self.winner.trial} if self.winner else set()
        for row in reversed(self.trials):
            if row.trial in found:
                found.update(parents_of(row))
        return found

    @cached_property
    def student_line(self) -> set[int]:
        """The winner, the trial whose weights it started from, and so on."""
        found = {self.winner.trial} if self.winner else set()
        for row in reversed(self.trials):
            if row.trial in found and row.student is not None:
                found.add(row.student)
        return found

    @cached_property
    def cost(self) -> Cost:
        gpus, bill = self.overview.gpus // self.spec.nodes, self.status.gpu_time
        seconds = Cost(gpus, "seconds").of(self.trials) or (bill.held_seconds if bill else 0)
        fitting = (unit for unit, length in _UNITS.items() if seconds >= length)
        return Cost(gpus, next(fitting, "seconds" if seconds else "hours"))

    @cached_property
    def devices(self) -> list[tuple[tuple[str | None, str | None], int]]:
        """How many trials ran on each device and node, the busiest first."""
        known = ((row.device, row.node) for row in self.trials if row.device or row.node)
        return Counter(known).most_common()

    @property
    def finished(self) -> bool:
        return self.status.phase == "Succeeded"

    @property
    def failed(self) -> bool:
        return self.status.phase == "Failed"

    @property
    def ended_early(self) -> bool:
        return self.finished and self.status.reason not in _PLANNED_ENDINGS

    @property
    def has_teachers(self) -> bool:
        return any(row.teachers for row in self.trials)

    @property
    def score_name(self) -> str:
        return self.score_on(self.spec.program.selected_on.lower())

    @property
    def score_title(self) -> str:
        return self.score_on(self.spec.program.selected_on)

    def score_on(self, split: str) -> str:
        """Return the name of the score on a split. A metric such as val_loss names its own."""
        name = self.spec.metric.name
        if not _NAMES_A_SPLIT.search(name):
            return f"{split} {name}"
        return name if split.title() == self.spec.program.selected_on else f"{split} score"


def parents_of(row: TrialRow) -> list[int]:
    return [parent for parent in (row.student, *row.teachers) if parent is not None]
