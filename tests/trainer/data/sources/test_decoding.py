import io
import itertools

import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, ImageOps, PngImagePlugin

from boss_core.programs.recipe.model_card import Preprocessing
from boss_trainer.data.sources import image_formats
from boss_trainer.data.sources.decoding import decode, read_image
from boss_trainer.data.sources.image_formats import UnusableImageError
from tests.fuzz.harness import capped
from tests.trainer.data.image_formats import deep_png, saved, tiff
from tests.trainer.data.preparing import fill, images_of

RANDOM = np.random.default_rng(0)
RED = Image.new("RGB", (6, 4), (255, 0, 0))
GREY = np.arange(24, dtype=np.uint8).reshape(4, 6)
TWELVE_BITS = Preprocessing(channels=1, bits=16, white=4095, mean=[0], std=[1], height=4, width=6)


def fill_deep(folder, value):
    for name in ("cat", "dog"):
        (folder / name).mkdir(parents=True, exist_ok=True)
        values = np.full((8, 12, 1), value)
        random = np.random.default_rng([*f"{folder.name}/{name}".encode()])
        values[:2] = random.integers(value, size=(2, 12, 1))  # so that no two are copies
        (folder / name / "deep.png").write_bytes(deep_png(values))


@pytest.mark.parametrize(
    ("data", "colour"),
    [
        (saved(RED.quantize(), "GIF"), [255, 0, 0]),
        (saved(RED.convert("CMYK"), "TIFF"), [255, 0, 0]),
        (saved(RED.convert("RGBA")), [255, 0, 0]),
        (saved(Image.new("1", (6, 4), 1)), [255]),
        (saved(Image.new("RGBA", (6, 4), (9, 9, 9, 0))), [255, 255, 255]),
        (saved(RED.quantize(), transparency=0), [255, 255, 255]),
        (saved(Image.new("I;16B", (6, 4), 3000), "TIFF"), [3000]),
        (deep_png(np.full((4, 6, 2), [3000, 65535])), [3000]),
        (deep_png(np.full((4, 6, 3), [1, 300, 60000])), [1, 300, 60000]),
        (saved(Image.new("I;16", (6, 4), 3000), transparency=3000), [0]),
        (tiff(np.full((4, 6, 3), [2, 300, 60000], "u2"), compression="lzw"), [2, 300, 60000]),
        (tiff(np.full((4, 6), 300, ">i2"), compression="zlib"), [300]),
        (deep_png(np.full((4, 6, 4), [1, 300, 60000, 0])), [0, 0, 0]),
    ],
    ids=lambda value: str(value) if isinstance(value, list) else "",
)
def test_each_mode_gives_the_colour_that_a_viewer_shows(data, colour):
    assert decode(data).tolist() == [[colour] * 6] * 4


@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_image_is_turned_as_its_exif_data_says(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    data = saved(Image.fromarray(GREY), exif=exif)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))))
    deep = Image.fromarray(GREY.astype(np.uint16))
    for file in (
        data,
        saved(deep, exif=exif),
        saved(deep, exif=exif, transparency=999),
        tiff(np.asarray(deep), extratags=[(ExifTags.Base.Orientation, "H", 1, orientation)]),
    ):
        assert np.array_equal(decode(file)[..., 0], upright)


@pytest.mark.parametrize(
    ("reason", "data"),
    [
        ("DICOM", bytes(128) + b"DICM"),
        ("floating-point", saved(Image.new("F", (4, 4)), "TIFF")),
        ("above 65,535", saved(Image.new("I", (4, 4), 70000), "TIFF")),
        ("stack of pages", saved(RED, "TIFF", save_all=True, append_images=[RED])),
        ("stack of pages", tiff(np.stack([GREY] * 5), imagej=True, truncate=True)),
        ("2 grey channels", tiff(np.dstack([GREY] * 2), planarconfig="contig", extrasamples=[0])),
        ("negative pixels", tiff(GREY.astype(np.int8) - 1)),
        ("unusual TIFF", tiff(np.zeros((4, 6, 4), "u2"), photometric="separated")),
        ("damaged", tiff(GREY.astype("u2"))[:-2]),
        ("damaged", tiff(GREY.astype("u2"), compression="lzw")[:-8]),
        ("damaged", deep_png(RANDOM.integers(999, size=(9, 9, 3)))[:-40]),
        ("PPM of more than 8 bits", b"P6 1 1 4095 " + bytes(6)),
        ("PPM of more than 8 bits", b"P3 1 1 65535 1 2 3"),
        ("80,000,000 pixels", deep_png(np.zeros((1, 1, 1)), size=(9000, 9000))),
        ("80,000,000 pixels", deep_png(np.zeros((1, 1, 1)), size=(90000, 90000))),
        ("damaged", saved(RED.resize((64, 64)), "JPEG")[:-20]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_used_says_why(reason, data):
    with pytest.raises(UnusableImageError, match=reason):
        decode(data)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize(
    ("photometric", "channels", "extra"),
    [
        ("minisblack", 1, None),
        ("miniswhite", 1, None),
        ("minisblack", 2, ["unassalpha"]),
        ("minisblack", 3, ["unspecified"] * 2),
        ("rgb", 3, None),
        ("rgb", 4, ["unassalpha"]),
    ],
)
def test_a_tiff_is_read_exactly_or_refused(dtype, photometric, channels, extra):
    white = np.iinfo(dtype).max
    shown = RANDOM.integers(white, size=(20, 24, channels), dtype=dtype)
    stored = white - shown if photometric == "miniswhite" else shown.copy()
    if extra == ["unassalpha"]:
        stored[..., -1], shown = white, shown[..., :-1]
    is_ordinary = photometric == "rgb" or channels == 1
    layouts = ["contig", "separate"], [None, "zlib"], "<>", [None, (16, 16)]
    for planes, compression, order, tile in itertools.product(*layouts):
        data = tiff(
            (np.moveaxis(stored, 2, 0) if planes == "separate" else stored).squeeze(),
            photometric=photometric,
            extrasamples=extra,
            planarconfig=planes if channels > 1 else None,
            compression=compression,
            byteorder=order,
            tile=tile,
        )
        try:
            pixels = decode(data)
        except UnusableImageError:
            assert not is_ordinary
        else:
            assert (pixels == shown).all()


@pytest.mark.parametrize("mode", ["L", "P", "RGBA"])
def test_an_image_that_is_converted_in_strips_has_the_same_pixels(monkeypatch, mode):
    image = Image.fromarray(RANDOM.integers(256, size=(7, 6, 4), dtype=np.uint8)).convert(mode)
    whole = decode(saved(image))
    monkeypatch.setattr(image_formats, "_STRIP_PIXELS", 12)
    assert np.array_equal(decode(saved(image)), whole)


def test_an_image_that_does_not_fit_in_memory_is_named(study, tmp_path, monkeypatch):
    def load(image, real=PngImagePlugin.PngImageFile.load):
        if image.width == 5:
            raise MemoryError
        return real(image)

    fill(tmp_path)
    Image.new("L", (5, 3)).save(tmp_path / "dog/big.png")
    monkeypatch.setattr(PngImagePlugin.PngImageFile, "load", load)
    complaint = study.complaint(uri=tmp_path, validation=2)
    assert "dog/big.png (5x3 does not fit in memory" in complaint


def test_a_large_image_is_not_held_in_memory_many_times():
    data = saved(Image.new("RGBA", (4000, 2500)), compress_level=1)
    with capped(seconds=60, megabytes=110):  # 38 as RGBA, and 29 as RGB
        assert decode(data).shape == (2500, 4000, 3)


def test_read_image_refuses_what_is_far_above_the_models_white():
    assert read_image(Image.new("I;16", (6, 4), 8191), TWELVE_BITS).max() == 8191
    with pytest.raises(ValueError, match="reaches 8,192, and white is 4,095"):
        read_image(Image.new("I;16", (6, 4), 8192), TWELVE_BITS)


def test_read_image_keeps_the_bits_of_an_image_that_was_opened_from_memory():
    image = Image.open(io.BytesIO(deep_png(np.full((4, 6, 3), 3001))))
    assert read_image(image, TWELVE_BITS).tolist() == [[[3001]] * 6] * 4


def test_read_image_takes_the_frame_that_was_chosen(tmp_path):
    tifffile.imwrite(tmp_path / "stack.tif", np.stack([GREY, GREY + 300 * np.ones(1, np.uint16)]))
    with Image.open(tmp_path / "stack.tif") as image:
        image.seek(1)
        assert read_image(image, TWELVE_BITS).min() == 300


def test_12_bits_in_16_bit_files_set_white_and_survive_resizing(study, tmp_path):
    fill_deep(tmp_path / "train", 3001)
    fill_deep(tmp_path / "val", 1001)
    data = study.load(uri=tmp_path, image_size={"height": 4, "width": 6})
    form = data.preprocessing
    assert (form.channels, form.bits, form.white) == (1, 16, 4095)
    assert form.mean == pytest.approx([images_of(data.train()).mean() / 4095])
    assert np.unique(images_of(data.validation())[:, 2:]).tolist() == [1001]
    assert read_image(Image.new("RGB", (9, 9), "white"), form).tolist() == [[[4095]] * 6] * 4


def test_images_on_different_scales_are_refused(study, tmp_path):
    fields = {"uri": tmp_path, "image_size": {"height": 4, "width": 6}}
    fill_deep(tmp_path / "train", 3001)
    fill_deep(tmp_path / "val", 60000)
    assert "deep.png reaches 60,000, and no training image" in study.complaint(**fields)
    fill_deep(tmp_path / "val", 3001)
    fill(tmp_path / "test")
    assert "mixes 8-bit images, such as test/cat/0.png" in study.complaint(**fields)


def test_a_mixed_set_has_one_form_and_read_image_gives_its_pixels(study, tmp_path):
    fill(tmp_path / "train")
    fill_deep(tmp_path / "val", 60000)
    (tmp_path / "val/cat/e.png").write_bytes(deep_png(RANDOM.integers(65536, size=(9, 7, 3))))
    Image.fromarray(RANDOM.integers(256, size=(9, 7, 3), dtype=np.uint8)).save(
        tmp_path / "val/dog/f.jpg"
    )
    data = study.load(uri=tmp_path, image_size={"height": 4, "width": 6})
    assert images_of(data.train()).mean((1, 2, 3)).tolist() == [40 * 257] * 5 + [200 * 257] * 5
    paths = sorted(tmp_path.glob("val/*/*"))
    for path, stored in zip(paths, images_of(data.validation()), strict=True):
        with Image.open(path) as image:
            assert np.array_equal(read_image(image, data.preprocessing), stored)
        assert np.array_equal(read_image(path, data.preprocessing), stored)
    with pytest.raises(ValueError, match="has 16 bits, and the model was trained on 8"):
        read_image(paths[0], data.preprocessing.replace(bits=8, white=255))
