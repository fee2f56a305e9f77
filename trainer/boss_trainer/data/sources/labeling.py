"""How the text of labels becomes the targets of a network."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boss_core.programs.recipe.model_card import OutputScale
from boss_trainer.data.arrays import Integers, Targets
from boss_trainer.data.problems import Problems, first_few
from boss_trainer.data.sources.index_labels import parse_classes
from boss_trainer.data.sources.source import in_class_order
from boss_trial.errors import MisconfiguredError

_IMBALANCE = 4  # times as many images in the largest class as in the smallest


class Item(NamedTuple):
    key: str
    label: str
    split: str = "train"
    group: str | None = None


class Encoded(NamedTuple):
    names: list[str]
    """The name of each of the network's outputs."""
    labels: Integers
    """What to stratify each item by."""
    targets: Targets | None = None
    """A row for each item, unless `labels` are the targets."""


class Labeling:
    """Gives each image one class. A task with other targets has a subclass."""

    are_classes = True
    may_be_empty = False

    def parse(self, column: str, cells: dict[int, str], problems: Problems) -> dict[int, str]:
        """Return the label on each line of an index, with one spelling for equal labels."""
        return parse_classes(column, cells, problems)

    def merge(self, first: str, second: str) -> str | None:
        """Return the label of an image that has two rows, or None if they disagree."""
        return first if first == second else None

    def encode(self, items: Sequence[Item], where: str, problems: Problems) -> Encoded:
        """Return the items' targets. Raise for `problems` first."""
        classes = in_class_order(item.label for item in items if item.split == "train")
        labels = {name: label for label, name in enumerate(classes)}
        if classes:
            for name, key in {i.label: i.key for i in items if i.label not in labels}.items():
                problems.add(
                    "Classes that the training images lack",
                    f"{name} (as in {key})",
                    "Add training images, or remove these.",
                )
        problems.raise_if_any()
        if len(classes) < 2:
            raise MisconfiguredError(
                f"{where} needs training images of at least two classes, and has "
                f"{first_few(classes) or 'none'}. Check dataset.uri."
            )
        return Encoded(classes, np.array([labels[item.label] for item in items], np.int64))

    def output_scale(self, train: Targets) -> OutputScale | None:
        """Return what makes outputs near 0 a good guess at these training targets."""
        return None

    def is_imbalanced(self, train: Targets) -> bool:
        if not self.are_classes:
            return False
        sizes = np.unique_counts(train[train >= 0]).counts
        return bool(sizes.max() >= _IMBALANCE * sizes.min())

    def occurrences(self, targets: Targets) -> Integers:
        """Return each class once for every image that has it."""
        return targets


CLASSES = Labeling()
