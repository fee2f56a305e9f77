"""Images with masks, from the user's files to what a trial reads."""

import shutil

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from boss_core.programs.recipe.assignments import Train
from boss_core.store import FolderStore
from boss_trainer.data import changes
from boss_trainer.data.prepare import preparation
from boss_trainer.tasks.segmentation.data.prepared import open_masked
from boss_trial.errors import MisconfiguredError
from tests.trainer.tasks.segmentation.slides import (
    CLASS_OF_LABEL,
    TYPES,
    fill,
    fill_like_consep,
    save,
    slide,
)

SIZES = [(48, 48), (48, 72), (75, 50)]
PIXELS, LABELS, _ = slide(0)


@pytest.fixture
def assign(prepare):
    return lambda uri, **dataset: Train(**prepare(uri, **dataset), trial=0, seed=0, parameters={})


@pytest.fixture
def load(assign, store):
    return lambda uri, **dataset: open_masked(assign(uri, **dataset), store, lambda: None)


@pytest.fixture
def folder(tmp_path):
    fill(tmp_path / "data/train", SIZES)
    fill(tmp_path / "data/val", SIZES[:1], first=3)
    return tmp_path / "data"


def assert_holds(split, sizes, first=0, typed=False):
    assert split.sizes.tolist() == [list(size) for size in sizes]
    for image, size in enumerate(sizes):
        pixels, labels, types = slide(first + image, size)
        assert (split.pixels(image)[..., 0] == pixels).all()
        assert (split.pixels(image, range(5, 20))[..., 0] == pixels[5:20]).all()
        assert (split.nuclei(image).instances == labels).all()
        assert (split.nuclei(image).type_map() == CLASS_OF_LABEL[types] * typed).all()


def test_images_keep_their_sizes_and_may_straddle_shards(load, folder, monkeypatch):
    monkeypatch.setattr(preparation, "SHARD_BYTES", 1000)
    data = load(folder)
    assert (data.classes, data.test()) == ([], None)
    assert_holds(data.train(), SIZES)
    assert_holds(data.validation(), SIZES[:1], first=3)
    pixels = np.concatenate([slide(n, size)[0].ravel() for n, size in enumerate(SIZES)]) / 255
    assert data.preprocessing.mean + data.preprocessing.std == pytest.approx(
        [pixels.mean(), pixels.std()]
    )


def test_a_store_that_is_no_local_folder_gives_the_same(load, folder, monkeypatch):
    monkeypatch.setattr(preparation, "SHARD_BYTES", 1000)
    data = load(folder, types=TYPES)
    monkeypatch.setattr(FolderStore, "path_of", lambda *_: None)
    assert_holds(data.train(), SIZES, typed=True)


def test_an_archive_of_conseps_layout_is_read_and_its_types_are_merged(load, tmp_path):
    fill_like_consep(tmp_path / "consep/CoNSeP/Train", SIZES)
    fill_like_consep(tmp_path / "consep/CoNSeP/Test", SIZES[1:], first=3)
    archive = shutil.make_archive(tmp_path / "consep", "zip", tmp_path / "consep")
    data = load(archive, types=TYPES, selectOn="Test")
    assert data.classes == ["background", "bright", "dim"]
    assert data.validation() is data.test()
    assert_holds(data.train(), SIZES, typed=True)
    assert_holds(data.test(), SIZES[1:], first=3, typed=True)


def test_data_with_no_splits_is_split_by_whole_images(load, tmp_path):
    fill(tmp_path / "data", [(48, 48 + extra) for extra in range(10)])
    data = load(tmp_path / "data", validation=2, test=0.3, trainSamples=4)
    widths = [
        split.sizes[:, 1].tolist() for split in (data.train(), data.validation(), data.test())
    ]
    assert [len(own) for own in widths] == [4, 2, 3]
    assert len({width for own in widths for width in own}) == 9


def test_grey_and_colour_images_of_8_and_16_bits_come_to_one_form(load, folder):
    colours = np.dstack([PIXELS, PIXELS // 2, 255 - PIXELS])
    save(folder / "train/images/0.png", colours)
    save(folder / "val/images/3.png", deep := 257 * PIXELS[::-1].astype(np.uint16) + 1)
    data = load(folder)
    assert (data.preprocessing.channels, data.preprocessing.bits, data.preprocessing.white) == (
        3,
        16,
        65535,
    )
    assert (data.train().pixels(0) == 257 * colours.astype(int)).all()
    assert (data.validation().pixels(0, range(7, 9)) == deep[7:9, :, None]).all()


def in_one_colour(labels):
    image = Image.fromarray(labels.astype(np.uint8))
    image.putpalette([255, 0, 0] * 256)
    return image


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("0.png", in_one_colour(LABELS)),
        ("0.png", Image.fromarray(LABELS.astype(np.uint8)).convert("RGBA")),
        ("0.tif", Image.fromarray(100_000 * LABELS.astype(np.int32))),
        ("0.tif", Image.fromarray(LABELS.astype(np.float32))),
    ],
    ids=["palette", "grey as RGBA", "32 bits", "floating point"],
)
def test_masks_are_read_by_their_numbers(load, folder, name, image):
    (folder / "train/masks/0.png").unlink()
    image.save(folder / "train/masks" / name)
    assert_holds(load(folder).train(), SIZES)


def test_a_changed_mask_is_noticed(assign, folder, store):
    assignment = assign(folder)
    assert changes(assignment, store) is None
    save(folder / "train/masks/0.png", LABELS.astype(np.uint8))
    assert "1 changed (train/masks/0.png)" in changes(assignment, store)


def writing(name, values):
    return lambda folder: save(folder / "train" / name, np.asarray(values, np.uint8))


def replacing_the_mask(name, write):
    def damage(folder):
        (folder / "train/masks/0.png").unlink()
        write(folder / "train/masks" / name)

    return damage


def with_mat(**maps):
    return replacing_the_mask("0.mat", lambda path: savemat(path, maps))


def removing(name):
    return lambda folder: (folder / name).unlink()


MISTAKES = {
    "masks/0.png (a binary mask": writing("masks/0.png", 255 * (LABELS > 0)),
    "masks/0.png (48x40, and its image is 48x48)": writing("masks/0.png", LABELS[:40]),
    "masks/0.png (colours": writing("masks/0.png", LABELS[..., None] * [1, 2, 3]),
    "images/0.png (a side of under 16": writing("images/0.png", PIXELS[:15]),
    "Files of one name (1): train/masks/0.png and": writing("masks/0.tif", LABELS),
    "types/0.png (type 4 is not in dataset.types)": writing("types/0.png", LABELS),
    "types/0.png (a nucleus has no type)": writing("types/0.png", LABELS == 1),
    "0.jpg (JPEG blurs": replacing_the_mask("0.jpg", lambda path: save(path, PIXELS)),
    "0.mat (damaged": replacing_the_mask("0.mat", lambda path: path.write_text("text")),
    "0.mat (MATLAB's format 7.3": replacing_the_mask(
        "0.mat", lambda path: path.write_bytes(b"MATLAB 7.3".ljust(124) + b"\x00\x02IM")
    ),
    "0.mat (no inst_map)": with_mat(labels=LABELS),
    "0.mat (labels must be whole": with_mat(inst_map=LABELS / 2),
    "0.mat (labels must be numbers from 0": with_mat(inst_map=LABELS - 1),
    "Images with no mask (1): train/images/1.png": removing("train/masks/1.png"),
    "Masks with no image (1): train/masks/1.png": removing("train/images/1.png"),
    "Images with no types (1): val/images/3.png": removing("val/types/3.png"),
    "validation split show no nucleus": writing("../val/masks/3.png", 0 * LABELS),
    "has its data in more/, train/": lambda folder: (folder / "val").rename(folder / "more"),
    "has no folder of images": lambda folder: [
        shutil.rmtree(images) for images in folder.glob("*/images")
    ],
}


@pytest.mark.parametrize("named", MISTAKES)
def test_a_mistake_is_named_and_nothing_is_written(prepare, folder, store, named):
    MISTAKES[named](folder)
    with pytest.raises(MisconfiguredError) as raised:
        prepare(folder, types=TYPES)
    assert named in str(raised.value)
    assert "\n" not in str(raised.value)
    assert store.keys() == []


@pytest.mark.parametrize(
    ("more", "named"),
    [({"odd": [3]}, "3 in both bright and odd"), ({"odd": [9]}, "no training nucleus is .* odd")],
)
def test_types_that_do_not_fit_are_named(prepare, folder, more, named):
    with pytest.raises(MisconfiguredError, match=named):
        prepare(folder, types=TYPES | more)
