"""Applies a pulled winner to image files. The winner's task decides what a prediction is."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from boss_client.errors import BadInputError
from boss_client.installation import require_trainer
from boss_client.predict import winner
from boss_trainer.tasks.registry import definition_of
from boss_trial.errors import MisconfiguredError

if TYPE_CHECKING:
    from boss_trainer.tasks.predictor import Row


class Predictions(NamedTuple):
    columns: Sequence[str]
    rows: Iterator[Row]
    """Computed as they are read."""


def predict(
    folder: Path,
    paths: Sequence[Path],
    *,
    factory: str | None,
    args: Mapping[str, str],
    out: Path | None,
    force: bool,
    all_classes: bool,
    on_unusable: Callable[[str], None],
) -> Predictions:
    card = winner.read_card(folder)
    require_trainer("boss predict")
    from boss_client.predict import inputs  # a light install lacks what these import
    from boss_trainer.tasks.predictor import Request, Skipped

    def usable(results: Iterable[Row | Skipped]) -> Iterator[Row]:
        with _as_bad_input():
            for result in results:
                if isinstance(result, Skipped):
                    on_unusable(result.message)
                else:
                    yield result

    with _as_bad_input():
        request = Request(folder, card, out, force, all_classes)
        predictor = definition_of(card.task).predictor(request)
        files = inputs.find_images(paths, on_unusable)
        model = winner.load(folder, card, factory, args)
        results = predictor.rows(model, files, inputs.common_folder(paths))
    return Predictions(predictor.columns, usable(results))


@contextmanager
def _as_bad_input() -> Iterator[None]:
    try:
        yield
    except MisconfiguredError as error:
        raise BadInputError(str(error)) from error
