"""Which folders are classes, and what those are called."""

import struct
import tarfile
import zipfile
import zlib

import pytest

from boss_core.programs.recipe.dataset import Dataset
from boss_trainer.data.prepare.layouts import open_files, read_source
from boss_trainer.data.sources.files import Origin
from boss_trial.errors import MisconfiguredError


def make(root, *folders):
    for folder in folders:
        (root / folder).mkdir(parents=True)
        (root / folder / "0.png").write_text("never decoded")
    return root


def read(path):
    dataset = Dataset(uri=str(path))
    with open_files(Origin(str(path)), dataset, lambda: None) as files:
        return read_source(files, dataset, None)


def warnings_of(source):
    return [(warning.reason, warning.examples) for warning in source.warnings]


@pytest.mark.parametrize(
    ("folders", "named"),
    [
        ("train_images test_images", "test_images, train_images"),
        ("TrainSet testset", "TrainSet, testset"),
        ("train2017 val2017", "train2017, val2017"),
        ("seg_train seg_test seg_pred", "seg_pred, seg_test, seg_train"),
        ("train test1", "test1, train"),
        ("train valid extra", "train, valid"),
        ("images test_images", "test_images"),
        ("cat dog test", "test"),
        ("cat dog Validation", "Validation"),
        ("cat dog unlabeled", "unlabeled"),
        ("valid invalid test", "test"),
        ("train/cat train/dog train/test", "test"),
        ("cat dog valid", "valid"),
        ("cat dog validate", "validate"),
        ("cat dog eval", "eval"),
        ("cat cat_test dog", "cat_test"),
        ("fold1 fold2", "fold1, fold2"),
        ("skin_part_1 skin_part_2", "skin_part_1, skin_part_2"),
    ],
)
def test_a_split_does_not_become_a_class(tmp_path, folders, named):
    with pytest.raises(MisconfiguredError, match=f"would become classes: {named}\\. "):
        read(make(tmp_path, *folders.split()))


@pytest.mark.parametrize("folders", ["images masks", "train/img train/GT val/img val/GT"])
def test_images_with_masks_are_sent_to_their_task(tmp_path, folders):
    with pytest.raises(MisconfiguredError, match="Set task: InstanceSegmentation"):
        read(make(tmp_path, *folders.split()))


@pytest.mark.parametrize(
    "classes",
    [
        "invalid valid",
        "forged valid",
        "expired invalid valid",
        "control test",
        "control_images test_images",
        "bus car train",
        "bullet_train contest test_tube",
        "mask no_mask",
        "test1 test2 test3",
        "A B a b",
        "AA Aa aa",
        "A A+ A-",
        "-1 1",
        "می\u200cرود 猫",
    ],
)
def test_classes_that_only_resemble_a_mistake_are_kept_with_no_warning(tmp_path, classes):
    source = read(make(tmp_path, *classes.split()))
    assert (source.classes, source.warnings) == (classes.split(), ())


def test_a_folder_that_is_in_two_splits_is_a_class(tmp_path):
    classes = ["exam", "quiz", "test"]
    source = read(make(tmp_path, *(f"{s}/{name}" for s in ("train", "val") for name in classes)))
    assert (source.classes, source.warnings) == (classes, ())


def test_a_held_out_split_may_lie_beside_the_training_classes(tmp_path):
    source = read(make(tmp_path, "cat", "dog", "valid/dog", "test/cat"))
    labels = {name: part.labels.tolist() for name, part in source.parts.items()}
    assert labels == {"train": [0, 1], "validation": [1], "test": [0]}


@pytest.mark.parametrize("name", ["test", "test_images"])
def test_an_unlabelled_test_folder_beside_train_is_left_out_with_a_warning(tmp_path, name):
    source = read(make(tmp_path, "pets/train/cat", "pets/train/dog", f"pets/{name}"))
    assert (source.classes, source.test, len(source.train.labels)) == (["cat", "dog"], None, 2)
    assert warnings_of(source) == [("ImagesLeftOut", [f"pets/{name}/0.png"])]


def test_a_test_folder_that_is_partly_labelled_is_refused(tmp_path):
    with pytest.raises(MisconfiguredError, match=r"out of place \(1\): test/0.png"):
        read(make(tmp_path, "train/cat", "train/dog", "test", "test/cat"))


def test_a_class_of_unknown_files_does_not_vanish(tmp_path):
    make(tmp_path, "cat", "dog", "bird", "docs")
    (tmp_path / "bird/0.png").rename(tmp_path / "bird/0.raw")
    (tmp_path / "docs/0.png").rename(tmp_path / "docs/about.txt")
    with pytest.raises(MisconfiguredError, match=r"extension of an image \(1\): bird/0.raw"):
        read(tmp_path)
    for name in ("cat", "dog"):
        (tmp_path / name / "1.png").write_text("never decoded")
    assert read(tmp_path).classes == ["cat", "dog"]  # a stray file is no class


@pytest.mark.parametrize("link", ["test", "train/bird", "train/E.coli"])
def test_a_broken_link_cannot_drop_a_class_or_a_split(tmp_path, link):
    (make(tmp_path, "train/cat", "train/dog") / link).symlink_to("unmounted")
    with pytest.raises(MisconfiguredError, match=rf"Broken links \(1\): {link}\. "):
        read(tmp_path)


def test_a_broken_link_that_cannot_have_held_a_class_is_passed_over(tmp_path):
    make(tmp_path, "cat", "dog")
    for link in ("README", "notes.txt", "pets.zip", ".cache", "cat/old"):
        (tmp_path / link).symlink_to("unmounted")
    assert read(tmp_path).classes == ["cat", "dog"]


@pytest.mark.parametrize(
    "folders",
    [("Cat", "cat"), ("sea lion", "sea_lion"), ("01", "1"), ("train/cat", "val/CAT")],
)
def test_a_class_with_two_spellings_is_refused(tmp_path, folders):
    with pytest.raises(MisconfiguredError, match=rf"spellings \(1\): {' and '.join(folders)}"):
        read(make(tmp_path, *folders))


@pytest.mark.parametrize("name", ["café noir ", "café\xa0noir", "cafe\u0301 noir\u200b"])
def test_names_that_look_the_same_are_one_class(tmp_path, name):
    source = read(make(tmp_path, f"train/{name}", "train/tea", "val/café noir"))
    assert (source.classes, source.validation.labels.tolist()) == (["café noir", "tea"], [0])


def zip_of(path, stored_names, extra=b""):
    """Make a zip file without the UTF-8 flag, which zipfile would set."""
    stand_ins = [bytes([letter]) * len(name) for letter, name in enumerate(stored_names, 88)]
    with zipfile.ZipFile(path, "w") as archive:
        for stand_in in stand_ins:
            member = zipfile.ZipInfo(f"{stand_in.decode()}/0.png")
            member.extra = extra
            archive.writestr(member, "never decoded")
    for stand_in, name in zip(stand_ins, stored_names, strict=True):
        path.write_bytes(path.read_bytes().replace(stand_in + b"/", name + b"/"))
    return path


@pytest.mark.parametrize(
    ("name", "encoding"), [("猫", "utf-8"), ("café", "utf-8"), ("café", "cp437")]
)
def test_a_zip_need_not_say_how_its_names_are_encoded(tmp_path, name, encoding):
    source = read(zip_of(tmp_path / "a.zip", [b"bird", name.encode(encoding)]))
    assert (source.classes, source.warnings) == (["bird", name], ())


def test_a_zip_may_give_a_name_in_unicode_beside_a_local_one(tmp_path):
    local = "кот".encode("cp866")
    field = struct.pack("<BI", 1, zlib.crc32(local + b"/0.png")) + "кот/0.png".encode()
    extra = struct.pack("<2H", 0x7075, len(field)) + field
    source = read(zip_of(tmp_path / "a.zip", [b"bird", local], extra))
    assert (source.classes, source.warnings) == (["bird", "кот"], ())


def test_names_in_an_unknown_encoding_stay_apart_and_get_a_warning(tmp_path):
    source = read(zip_of(tmp_path / "a.zip", [b"bird", "狗".encode("gbk")]))
    assert warnings_of(source) == [("GarbledClassNames", ["╣╖"])]
    with tarfile.open(
        tmp_path / "a.tar", "w", format=tarfile.GNU_FORMAT, encoding="latin-1"
    ) as archive:
        archive.add(make(tmp_path / "files", "é", "ü"), ".")
    source = read(tmp_path / "a.tar")
    assert source.classes == ["\\xe9", "\\xfc"]
    assert warnings_of(source) == [("GarbledClassNames", source.classes)]
