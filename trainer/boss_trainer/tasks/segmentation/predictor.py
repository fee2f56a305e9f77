"""`boss predict` for a segmenter: it writes each image's mask, and counts the nuclei."""

import io
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from boss_core.store import FolderStore, StoreError
from boss_trainer.data.arrays import Labels
from boss_trainer.tasks.predictor import Predictor, Request, Row, Skipped, check_file
from boss_trainer.tasks.segmentation.winner import Segmenter
from boss_trainer.tasks.winner import Winner
from boss_trial.errors import MisconfiguredError


class MaskPredictor(Predictor):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        if not request.out:
            raise MisconfiguredError(
                f"{request.folder} finds nuclei. Give --out DIR, for their masks."
            )
        self._out = request.out
        self._suffixes = {"mask": ".png"}
        if request.card.classes:
            self._suffixes["types"] = ".types.png"
        self.columns = "file", "nuclei", *self._suffixes

    def rows(self, model: Winner, files: Sequence[Path], root: Path) -> Iterator[Row | Skipped]:
        assert isinstance(model, Segmenter)
        outputs = {file: self._output_paths(file, root) for file in files}
        _check_for_overwrites(outputs, force=self._request.force)  # before any is written
        return (_segment(model, file, paths) for file, paths in outputs.items())

    def _output_paths(self, file: Path, root: Path) -> list[Path]:
        """Return the paths of an image's masks, which lie in --out as the image does in `root`."""
        path = self._out / os.path.relpath(file, root)
        return [path.with_suffix(suffix) for suffix in self._suffixes.values()]


def _check_for_overwrites(outputs: dict[Path, list[Path]], *, force: bool) -> None:
    inputs = {os.path.realpath(file) for file in outputs}
    sources: dict[Path, Path] = {}
    for file, paths in outputs.items():
        for path in paths:
            if (other := sources.setdefault(path, file)) != file:
                raise MisconfiguredError(
                    f"{other} and {file} would both write {path}. Rename one."
                )
            if os.path.realpath(path) in inputs:
                raise MisconfiguredError(f"{path} is one of the images. Use another --out.")
    if not force and (taken := next(filter(os.path.lexists, sources), None)):
        raise MisconfiguredError(f"{taken} exists. Use another --out, or --force to replace it.")


def _segment(model: Segmenter, file: Path, paths: list[Path]) -> Row | Skipped:
    try:
        check_file(file)
        nuclei = model.segment(file)
    except (OSError, ValueError) as error:
        return Skipped.because_of(file, error)
    if nuclei.count > np.iinfo(np.uint16).max:
        return Skipped(f"{file} has more nuclei than a PNG can number. Cut it into parts.")
    for path, labels in zip(paths, (nuclei.instances, nuclei.type_map()), strict=False):
        _write_png(path, labels)
    return str(file), nuclei.count, *map(str, paths)


def _write_png(path: Path, labels: Labels) -> None:
    """Write a 16-bit PNG, which a study can read as a mask."""
    Image.fromarray(labels.astype(np.uint16)).save(png := io.BytesIO(), "PNG")
    try:
        FolderStore(path.parent).write(path.name, png.getvalue())
    except StoreError as error:
        raise MisconfiguredError(f"Could not write {path}: {error}") from error
