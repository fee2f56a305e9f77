import numpy as np
import pytest
import torch
from PIL import Image, ImageEnhance, ImageOps

from boss_core.api.policy import OPERATIONS
from boss_trainer.augment import operations

FILL = (125, 60, 201)
SHEARS = [*np.linspace(-0.99, 0.99, 23).tolist(), -0.3, 0.0123, 0.25]
PIXELS = [-40, -32, -10, -3, -1, 0, 1, 2, 9, 31, 32]
FACTORS = [*np.linspace(0.01, 1.99, 23).tolist(), 0.1, 1, 1.9]
VALUES = {
    "ShearX": SHEARS,
    "ShearY": SHEARS,
    "TranslateX": PIXELS,
    "TranslateY": PIXELS,
    "Rotate": [*range(-30, 31, 3), -135, -90, -1, 3.33, 45, 90, 135],
    "Solarize": [0, 1, 26, 100, 101, 127.5, 128, 254, 255, 256],
    "Posterize": range(1, 9),
    "Contrast": FACTORS,
    "Color": FACTORS,
    "Brightness": FACTORS,
    "Sharpness": FACTORS,
    "AutoContrast": [0] * 8,
    "Invert": [0],
    "Equalize": [0] * 8,
}


def with_pillow(operation, pixels, value):
    image = Image.fromarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels)
    fill = FILL if image.mode == "RGB" else FILL[0]

    def affine(*matrix):
        return image.transform(image.size, Image.Transform.AFFINE, matrix, fillcolor=fill)

    result = {
        "ShearX": lambda: affine(1, value, 0, 0, 1, 0),
        "ShearY": lambda: affine(1, 0, 0, value, 1, 0),
        "TranslateX": lambda: affine(1, 0, value, 0, 1, 0),
        "TranslateY": lambda: affine(1, 0, 0, 0, 1, value),
        "Rotate": lambda: image.rotate(value, fillcolor=fill),
        "Solarize": lambda: ImageOps.solarize(image, value),
        "Posterize": lambda: ImageOps.posterize(image, value),
        "AutoContrast": lambda: ImageOps.autocontrast(image),
        "Invert": lambda: ImageOps.invert(image),
        "Equalize": lambda: ImageOps.equalize(image),
    }.get(operation, lambda: getattr(ImageEnhance, operation)(image).enhance(value))()
    return np.atleast_3d(result)


def with_torch(operation, images, values, device="cpu"):
    fill = torch.tensor(FILL[: images.shape[-1]], dtype=torch.uint8, device=device)
    values = torch.tensor(values, dtype=torch.float64)
    return operations.apply(operation, torch.from_numpy(images).to(device), values, fill)


def examples(operation, shape):
    """Every value on noise, on a narrow range, on a flat image and on a nearly white one."""
    random = np.random.default_rng(0)
    images, values = [], []
    for value in VALUES[operation]:
        low = random.integers(200)
        images += [
            random.integers(256, size=shape),
            random.integers(low, low + random.integers(2, 56), size=shape),
            np.broadcast_to(random.choice([0, 100, 255], shape[-1]), shape),
            np.where(random.random(shape) < 0.3, random.integers(256, size=shape), 255),
        ]
        values += [value] * 4
    return np.array(images, np.uint8), values


def assert_same_as_pillow(operation, images, values):
    before = images.copy()
    results = with_torch(operation, images, values).numpy()
    assert results.dtype == np.uint8
    assert np.array_equal(images, before)
    for image, value, result in zip(images, values, results, strict=True):
        assert np.array_equal(result, with_pillow(operation, image, value)), value


@pytest.mark.parametrize("channels", [1, 3], ids=["grey", "colour"])
@pytest.mark.parametrize("operation", OPERATIONS)
def test_an_operation_gives_the_same_bytes_as_pillow(operation, channels):
    for size in [(1, 1), (2, 5), (4, 4), (32, 32), (21, 46)]:
        assert_same_as_pillow(operation, *examples(operation, (*size, channels)))


@pytest.mark.parametrize("operation", OPERATIONS)
def test_nothing_overflows_on_a_large_image(operation):
    image = np.random.default_rng(0).integers(200, 256, (1, 768, 1024, 3), np.uint8)
    assert_same_as_pillow(operation, image, [list(VALUES[operation])[len(VALUES[operation]) // 3]])


def test_posterize_to_no_bits_which_pillow_refuses_gives_black():
    assert not with_torch("Posterize", np.full((1, 4, 4, 3), 255, np.uint8), [0]).any()


def test_coordinates_do_not_overflow_on_a_very_wide_image():
    image = np.random.default_rng(0).integers(256, size=(1, 2, 40_000, 1), dtype=np.uint8)
    assert_same_as_pillow("TranslateX", image, [-7])


@pytest.mark.parametrize("operation", OPERATIONS)
def test_an_operation_reads_nothing_back_from_the_device(operation):
    images, values = examples(operation, (4, 6, 3))
    result = with_torch(operation, images, values, "meta")
    assert (result.is_meta, result.shape, result.dtype) == (True, images.shape, torch.uint8)


@pytest.mark.gpu
@pytest.mark.parametrize("channels", [1, 3], ids=["grey", "colour"])
@pytest.mark.parametrize("operation", OPERATIONS)
def test_on_a_gpu_an_operation_gives_the_same_bytes_as_on_a_cpu(operation, channels):
    images, values = examples(operation, (21, 46, channels))
    on_gpu = with_torch(operation, images, values, "cuda")
    assert torch.equal(on_gpu.cpu(), with_torch(operation, images, values))
