"""Reads nuclei from mask files: images, or MATLAB's .mat."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat, whosmat

from boss_trainer.data.arrays import Labels
from boss_trainer.data.pixels import one_channel_if_grey
from boss_trainer.data.sources.image_formats import UnusableImageError, decoding_errors, open_image
from boss_trainer.tasks.segmentation.data.folders import is_mat
from boss_trainer.tasks.segmentation.data.mask_checks import find_problem
from boss_trainer.tasks.segmentation.nuclei import Nuclei, numbered, voted_types
from boss_trial.errors import MisconfiguredError

_MAX_NUCLEI = 2**16 - 1

Size = tuple[int, ...]


def read_labels(key: str, data: bytes, variable: str, size: Size) -> Labels:
    """Return a whole number for each pixel of an image of that size. `variable` is for .mat."""
    with decoding_errors():
        values = _from_mat(data, variable, size) if is_mat(key) else _from_image(data, size)
    if values.dtype.kind not in "buif" or not np.all((values >= 0) & (values < 2**32)):
        raise UnusableImageError("labels must be numbers from 0 to 4,294,967,295")
    labels = values.astype(np.int64)
    if (labels != values).any():
        raise UnusableImageError("labels must be whole numbers")
    return labels


def nuclei_of(labels: Labels) -> Nuclei:
    nuclei = Nuclei.untyped(numbered(labels))
    if nuclei.count > _MAX_NUCLEI:
        raise UnusableImageError(f"more than {_MAX_NUCLEI:,} nuclei")
    if problem := find_problem(labels, nuclei):
        raise UnusableImageError(problem)
    return nuclei


class Types:
    """The classes of dataset.types, and the numbers in the files that make up each."""

    def __init__(self, labels_by_name: Mapping[str, Sequence[int]]) -> None:
        self.classes = ["background", *sorted(labels_by_name)]
        self._class_of = {0: 0}
        for index, name in enumerate(self.classes[1:], 1):
            for label in labels_by_name[name]:
                if (other := self._class_of.setdefault(label, index)) != index:
                    raise MisconfiguredError(
                        f"dataset.types has {label} in both {self.classes[other]} and {name}."
                    )

    def given_to(self, nuclei: Nuclei, type_labels: Labels) -> Nuclei:
        present, inverse = np.unique(type_labels * (nuclei.instances > 0), return_inverse=True)
        if unknown := [label for label in present if label not in self._class_of]:
            raise UnusableImageError(f"type {unknown[0]} is not in dataset.types")
        type_map = np.array([self._class_of[label] for label in present])[inverse]
        types = voted_types(nuclei.instances, type_map)
        if not types[1:].all():
            raise UnusableImageError("a nucleus has no type")
        return Nuclei(nuclei.instances, types)


def _from_image(data: bytes, size: Size) -> NDArray[Any]:
    image = open_image(data)
    if image.is_lossy:
        raise UnusableImageError("JPEG blurs labels: save it as PNG")
    if sorted(image.size) != sorted(size):  # before it is unpacked, and perhaps turned
        _check_size(image.size[::-1], size)
    values = image.values()
    if image.is_inverted and values.itemsize == 1:
        # Pillow gives what a viewer shows, and ImageJ shows a background of 0 as white.
        values = min(values, ~values, key=np.count_nonzero)
    _check_size(values.shape[:2], size)
    without_alpha = values[..., :3] if values.shape[-1] >= 3 else values[..., :1]
    if (values := one_channel_if_grey(without_alpha)).shape[-1] > 1:
        raise UnusableImageError("colours: save it with one number for each pixel")
    return values[..., 0]


def _from_mat(data: bytes, variable: str, size: Size) -> NDArray[Any]:
    file: Any = io.BytesIO(data)  # scipy's stubs allow only paths
    try:
        shapes = {name: shape for name, shape, _ in whosmat(file)}
    except NotImplementedError as error:
        raise UnusableImageError("MATLAB's format 7.3: save it with -v7") from error
    if variable not in shapes:
        raise UnusableImageError(f"no {variable}")
    _check_size(shapes[variable], size)  # before it is unpacked
    return np.asarray(loadmat(file, variable_names=[variable])[variable])


def _check_size(found: Size, size: Size) -> None:
    if found != size:
        own, images = ("x".join(map(str, shape[::-1])) for shape in (found, size))
        raise UnusableImageError(f"{own}, and its image is {images}")
