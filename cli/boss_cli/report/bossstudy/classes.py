"""The classes of a study's data, and how well its winner tells them apart."""

import math
from dataclasses import dataclass
from statistics import fmean

from boss_cli.report.reading import read_if_sound
from boss_cli.report.study import Study
from boss_core.contract.confusion import CONFUSION_FILE, ClassTally, Confusion
from boss_core.contract.model_card import ModelCard
from boss_core.documents import Document
from boss_core.store import Store

_Z = 1.96  # for 95%


class _Data(Document):
    """What the report reads of data.json."""

    classes: list[str]


@dataclass(frozen=True)
class Quality:
    confusion: Confusion

    @property
    def weakest_first(self) -> list[tuple[ClassTally, tuple[float, float] | None]]:
        """Each with the interval of its recall. Those with no items come last."""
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


def names(study: Study, store: Store, card: ModelCard | None) -> list[str]:
    """Until the export, only prepared data tells them."""
    if card and card.classes:
        return card.classes
    data = study.overview.data and read_if_sound(store, study.overview.data.key, _Data)
    return data.classes if data else []


def quality(store: Store, export_key: str) -> Quality | None:
    confusion = read_if_sound(store, f"{export_key}/{CONFUSION_FILE}", Confusion)
    return Quality(confusion) if confusion else None


def wilson(hits: int, tries: int) -> tuple[float, float]:
    """Unlike a standard error, Wilson's interval does not call three of three certain."""

    def lowest(hits: int) -> float:
        spread = _Z * math.sqrt(hits * (tries - hits) / tries + _Z**2 / 4)
        return (hits + _Z**2 / 2 - spread) / (tries + _Z**2) if hits else 0

    return lowest(hits), 1 - lowest(tries - hits)
