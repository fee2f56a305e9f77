"""A classifier's row for each image."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from boss_core.contract.model_card import ModelCard
from boss_trainer import predicting
from boss_trainer.exported import Winner

COLUMNS = "file", "class", "probability"

_DIGITS = 6  # later ones depend on which images share a batch


def rows(
    model: Winner, card: ModelCard, files: Sequence[Path], on_unusable: Callable[[str], None]
) -> Iterator[tuple[str, str, float]]:
    assert card.classes
    assert card.preprocessing
    answers = predicting.classify(model, card.preprocessing, files)
    for file, answer in zip(files, answers, strict=True):
        if isinstance(answer, predicting.Unusable):
            on_unusable(answer.message)
        else:
            yield str(file), card.classes[answer.label], round(answer.probability, _DIGITS)
