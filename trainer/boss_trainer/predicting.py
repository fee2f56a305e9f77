"""Runs a pulled winner over image files, a batch at a time."""

import io
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from boss_core.contract.model_card import Preprocessing
from boss_trainer.data.arrays import Labels
from boss_trainer.data.sources.files import MAX_FILE_BYTES, UNREADABLE_SUFFIXES
from boss_trainer.data.threads import map_ahead
from boss_trainer.exported import Nuclei, Segmenter, Winner
from boss_trainer.runtime import devices, tf32

_BATCH_PIXELS = 2**20  # 20 images of 224x224
_LARGEST_BATCH = 256
_READERS = 4
_MOST_NUCLEI = 2**16 - 1


class Answer(NamedTuple):
    label: int
    probability: float


class Unusable(NamedTuple):
    message: str
    """It names the file."""


def on_the_best_device(model: Winner) -> Winner:
    devices.disable_triton()
    return model.cuda() if torch.cuda.is_available() else model


def classify(
    model: Winner, form: Preprocessing, files: Iterable[Path]
) -> Iterator[Answer | Unusable]:
    """One for each file, in their order."""

    def read(file: Path) -> tuple[Path, Tensor | Unusable]:
        try:
            return file, _objection_to(file) or model.preprocess(file)
        except (OSError, ValueError) as error:
            return file, _unusable(file, error)

    size = min(max(1, _BATCH_PIXELS // (form.height * form.width)), _LARGEST_BATCH)
    decoded = map_ahead(read, files, _READERS)
    while batch := [*islice(decoded, size)]:
        answers = _answers(model, [image for _, image in batch if isinstance(image, Tensor)])
        for file, image in batch:
            if isinstance(image, Unusable):
                yield image
            elif np.isfinite((answer := next(answers)).probability):
                yield answer
            else:
                yield Unusable(f"{file} has no class: the model's outputs are not finite.")


def _answers(model: Winner, images: list[Tensor]) -> Iterator[Answer]:
    if not images:
        return iter(())
    with torch.no_grad(), tf32.disabled():
        logits = model(torch.cat(images).to(next(model.buffers()).device))
    chances = logits.double().softmax(1).amax(1)
    return map(Answer, logits.argmax(1).tolist(), chances.tolist())


def segment(model: Segmenter, file: Path) -> Nuclei | Unusable:
    try:
        nuclei = _objection_to(file) or model.segment(file)
    except (OSError, ValueError) as error:
        return _unusable(file, error)
    if isinstance(nuclei, Nuclei) and nuclei.count > _MOST_NUCLEI:
        return Unusable(f"{file} has more nuclei than a PNG can number. Cut it into parts.")
    return nuclei


def as_png(labels: Labels) -> bytes:
    """Of 16 bits, which a study can read as a mask."""
    Image.fromarray(labels.astype(np.uint16)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _objection_to(file: Path) -> Unusable | None:
    """What is known without reading it, which for a pipe would never end."""
    size, problem = file.stat().st_size, None
    if not file.is_file():
        problem = "it is not a file"
    elif file.name.lower().endswith(UNREADABLE_SUFFIXES):
        problem = "export it as PNG, of 8 or 16 bits"
    elif size > MAX_FILE_BYTES:
        problem = f"it is larger than {MAX_FILE_BYTES // 2**20} MiB"
    return Unusable(f"{file} cannot be used: {problem}.") if problem else None


def _unusable(file: Path, error: OSError | ValueError) -> Unusable:
    if isinstance(error, OSError):
        return Unusable(f"{file} cannot be read: {error.strerror}.")
    return Unusable(str(error) if str(error).startswith(str(file)) else f"{file}: {error}")
