"""The base of a task's part of `boss predict`: from image files to the rows of a table."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from boss_core.programs.recipe.model_card import ModelCard
from boss_trainer.data.sources.files import MAX_FILE_BYTES, UNREADABLE_SUFFIXES
from boss_trainer.data.threads import map_ahead
from boss_trainer.runtime import tf32
from boss_trainer.tasks.winner import Winner
from boss_trial.errors import MisconfiguredError

_BATCH_PIXELS = 2**20  # 20 images of 224x224
_MAX_BATCH = 256
_READERS = 4
_DIGITS = 6  # later ones depend on which images share a batch

Row = tuple[str | int | float, ...]


class Request(NamedTuple):
    """The winner and the options that `boss predict` was given."""

    folder: Path
    card: ModelCard
    out: Path | None
    force: bool
    all_classes: bool = False


class Skipped(NamedTuple):
    """An image that gets no row. The message names its file."""

    message: str

    @classmethod
    def because_of(cls, file: Path, error: OSError | ValueError) -> "Skipped":
        if isinstance(error, OSError):
            return cls(f"{file} cannot be read: {error.strerror}.")
        return cls(str(error) if str(error).startswith(str(file)) else f"{file}: {error}")


class Predictor(ABC):
    """Turns images into rows. It raises MisconfiguredError for a request that it cannot serve."""

    columns: Sequence[str]
    takes_all_classes = False
    """Whether its rows end with `probability_cells`, for --all."""

    def __init__(self, request: Request) -> None:
        if not request.card.preprocessing:
            raise needs_own_code(request)
        if request.all_classes and not self.takes_all_classes:
            raise MisconfiguredError(
                f"--all is for a winner that gives each class a probability, and {request.folder} "
                f"is of the task {request.card.task}."
            )
        self._request = request

    @property
    def probability_columns(self) -> list[str]:
        """The columns that --all adds. The brackets keep a class named "file" from clashing."""
        request = self._request
        return [f"p({name})" for name in request.card.classes or []] if request.all_classes else []

    def probability_cells(self, probabilities: Tensor) -> list[float]:
        return [*map(rounded, probabilities.tolist())] if self._request.all_classes else []

    @abstractmethod
    def rows(self, model: Winner, files: Sequence[Path], root: Path) -> Iterator[Row | Skipped]:
        """Return one item for each file, in order. `root` is a folder that holds all the files."""


class BatchPredictor(Predictor):
    """A predictor that resizes images, runs them in batches and writes no files."""

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        if request.out or request.force:
            raise MisconfiguredError(
                f"{'--out' if request.out else '--force'} is for a winner that writes files, and "
                f"{request.folder} writes none. To save its table, use -o csv > FILE."
            )

    @abstractmethod
    def row(self, file: Path, outputs: Tensor) -> Row | Skipped:
        """Return the row for the network's outputs on one image."""

    def rows(self, model: Winner, files: Sequence[Path], root: Path) -> Iterator[Row | Skipped]:
        def read(file: Path) -> tuple[Path, Tensor | Skipped]:
            try:
                check_file(file)
                return file, model.preprocess(file)
            except (OSError, ValueError) as error:
                return file, Skipped.because_of(file, error)

        form = self._request.card.preprocessing
        assert form
        size = min(max(1, _BATCH_PIXELS // (form.height * form.width)), _MAX_BATCH)
        decoded = map_ahead(read, files, _READERS)
        while batch := [*islice(decoded, size)]:
            outputs = iter(_outputs(model, [one for _, one in batch if isinstance(one, Tensor)]))
            for file, image in batch:
                yield image if isinstance(image, Skipped) else self.row(file, next(outputs))


def rounded(probability: float) -> float:
    return round(probability, _DIGITS)


def needs_own_code(request: Request) -> MisconfiguredError:
    """Return the error for a card that lacks what a data set factory kept to itself."""
    return MisconfiguredError(
        f"{request.folder} does not say how to read an image, as its data came from your own "
        "code. Load it in Python, with boss_trainer.exported.load."
    )


def check_file(file: Path) -> None:
    """Raise ValueError for a file that should not be opened, such as a pipe, which never ends."""
    size = file.stat().st_size
    if not file.is_file():
        raise ValueError(f"{file} cannot be used: it is not a file.")
    if file.name.lower().endswith(UNREADABLE_SUFFIXES):
        raise ValueError(f"{file} cannot be used: export it as PNG, of 8 or 16 bits.")
    if size > MAX_FILE_BYTES:
        raise ValueError(f"{file} cannot be used: it is larger than {MAX_FILE_BYTES >> 20} MiB.")


@torch.no_grad()
@tf32.disabled()
def _outputs(model: Winner, images: list[Tensor]) -> Iterable[Tensor]:
    return model(torch.cat(images).to(model.input_device)).cpu() if images else []
