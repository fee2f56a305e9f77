"""The report's section on how well a classifier tells its classes apart."""

import math
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from boss_core.tasks.classification import CONFUSION_FILE, ClassTally, Confusion
from boss_trainer.tasks.report import ExportedFiles, Section

_Z = 1.96  # for 95%


def section(export: ExportedFiles) -> Section | None:
    confusion = export.read(CONFUSION_FILE, Confusion)
    if not (confusion or export.expects_report_files):
        return None
    return Section(Path(__file__).with_suffix(".html"), confusion and _ByClass(confusion))


@dataclass(frozen=True)
class _ByClass:
    confusion: Confusion

    @property
    def weakest_first(self) -> list[tuple[ClassTally, tuple[float, float] | None]]:
        """The classes by recall, each with its interval. Those with no items come last."""
        tallies = sorted(
            self.confusion.classes, key=lambda one: math.inf if one.recall is None else one.recall
        )
        return [(one, wilson(one.correct, one.items) if one.items else None) for one in tallies]

    @property
    def is_complete(self) -> bool:
        return len(self.confusion.classes) >= self.confusion.class_count

    @property
    def mean_recall(self) -> float | None:
        recalls = [one.recall for one in self.confusion.classes if one.recall is not None]
        return fmean(recalls) if recalls and self.is_complete else None


def wilson(hits: int, tries: int) -> tuple[float, float]:
    """Return Wilson's interval, which does not call three of three certain."""

    def lowest(hits: int) -> float:
        spread = _Z * math.sqrt(hits * (tries - hits) / tries + _Z**2 / 4)
        return (hits + _Z**2 / 2 - spread) / (tries + _Z**2) if hits else 0

    return lowest(hits), 1 - lowest(tries - hits)
