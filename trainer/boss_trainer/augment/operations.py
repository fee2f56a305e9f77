"""The 14 operations by name, on uint8 images shaped (N, H, W, C) with one or three channels."""

from collections.abc import Callable

from torch import Tensor

from boss_core.api.policy import Operation
from boss_trainer.augment import colour, geometry

_GEOMETRIC: dict[Operation, Callable[[Tensor, Tensor, Tensor], Tensor]] = {
    "ShearX": geometry.shear_x,
    "ShearY": geometry.shear_y,
    "TranslateX": geometry.translate_x,
    "TranslateY": geometry.translate_y,
    "Rotate": geometry.rotate,
}
_GRADED: dict[Operation, Callable[[Tensor, Tensor], Tensor]] = {
    "Solarize": colour.solarize,
    "Posterize": colour.posterize,
    "Contrast": colour.contrast,
    "Color": colour.color,
    "Brightness": colour.brightness,
    "Sharpness": colour.sharpness,
}
_FIXED: dict[Operation, Callable[[Tensor], Tensor]] = {
    "AutoContrast": colour.auto_contrast,
    "Invert": colour.invert,
    "Equalize": colour.equalize,
}


def apply(operation: Operation, images: Tensor, values: Tensor, fill: Tensor) -> Tensor:
    """Apply one operation, and return new images.

    `values` is float64, on the host, and gives each image its shear, pixels, degrees, threshold,
    bits or factor. `fill` is the colour of uncovered pixels: uint8, on the images' device.
    """
    if operation in _GEOMETRIC:
        return _GEOMETRIC[operation](images, values, fill)
    if operation in _GRADED:
        return _GRADED[operation](images, values)
    return _FIXED[operation](images)
