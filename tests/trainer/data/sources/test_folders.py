import errno
import os
from pathlib import Path

import pytest
from PIL import Image

from boss_core.store import StoreRefusedError
from tests.trainer.data.preparing import assert_labels_match, fill, upload


def test_plain_class_folders_are_split_and_stray_files_passed_over(study, tmp_path):
    fill(tmp_path)
    (tmp_path / "cat/0.png").rename(tmp_path / "cat/0.PNG")
    (tmp_path / "__MACOSX").mkdir()
    for stray in ("cat/._0.png", ".DS_Store", "dog/Thumbs.db", "README.txt", "__MACOSX/0.png"):
        (tmp_path / stray).write_text("no image")
    data = study.load(uri=tmp_path, validation=2)
    assert_labels_match(data, data.train(), 8)
    assert_labels_match(data, data.validation(), 2)
    assert data.test() is None


@pytest.mark.parametrize(
    ("folders", "counts"),
    [
        ({"train": 5, "val": 3, "test": 2}, (10, 6, 4)),
        ({"Training": 5, "validation": 3, "TEST": 2}, (10, 6, 4)),
        ({"train": 5, "val": 3}, (8, 6, 2)),
        ({"train": 5, "test": 2}, (8, 2, 4)),
    ],
)
def test_given_splits_are_kept_and_the_others_taken(study, tmp_path, folders, counts):
    for name, count in folders.items():
        fill(tmp_path / name, count)
    data = study.load(uri=tmp_path, validation=2, test=2)
    for split, count in zip((data.train(), data.validation(), data.test()), counts, strict=True):
        assert_labels_match(data, split, count)


def test_folders_in_s3_give_the_same_shards(study, tmp_path, bucket):
    fill(tmp_path)
    upload(tmp_path, bucket.within("pets"))
    digests = set()
    for uri in (tmp_path, bucket.uri_of("pets/"), bucket.uri):
        study.prepare(uri=uri, validation=2)
        digests.add(study.folder.digest("train-00000.bin", limit=1000))
    assert len(digests) == 1


def test_numbers_sort_by_their_value(study, tmp_path):
    fill(tmp_path)
    (tmp_path / "cat").rename(tmp_path / "10")
    (tmp_path / "dog").rename(tmp_path / "9")
    assert study.load(uri=tmp_path, validation=2).classes == ["9", "10"]


def test_mixed_sizes_and_large_images_need_an_image_size(study, tmp_path):
    fill(tmp_path / "train")
    fill(tmp_path / "val")
    Image.new("L", (1025, 1024), 200).save(tmp_path / "train/dog/large.png")
    assert "large.png is 1025x1024 and train/cat/0.png is 6x4" in study.complaint(uri=tmp_path)
    data = study.load(uri=tmp_path, image_size={"height": 4, "width": 6})
    assert_labels_match(data, data.train(), 11)
    (tmp_path / "train/dog/large.png").replace(tmp_path / "train/cat/0.png")
    assert "larger than 1024x1024. Set dataset.imageSize" in study.complaint(uri=tmp_path)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("train/cat/broken.jpg", "Unreadable images (1): "),
        ("train/cat/scan.dcm", "DICOM files (1): "),
        ("train/loose.png", "out of place (1): "),
        ("extra/cat/0.png", "out of place (1): "),
        ("val/bird/0.png", "training images lack (1): bird (as in "),
    ],
)
def test_a_file_that_cannot_be_used_is_named(study, tmp_path, path, message):
    fill(tmp_path / "train")
    fill(tmp_path / "val")
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_text("no image")
    assert message + path in study.complaint(uri=tmp_path)


def test_broken_images_of_all_splits_are_counted_after_the_cheap_checks(study, tmp_path):
    for split in ("train", "val", "test"):
        fill(tmp_path / split)
        for name in ("cat", "dog"):
            os.truncate(tmp_path / split / name / "0.png", 45)
    (tmp_path / "val/cat/link.png").symlink_to("nowhere")
    assert "Unreadable" not in (complaint := study.complaint(uri=tmp_path))
    assert "broken links (1): val/cat/link.png" in complaint
    (tmp_path / "val/cat/link.png").unlink()
    assert "Unreadable images (6): train/cat/0.png (damaged" in study.complaint(uri=tmp_path)


@pytest.mark.parametrize(
    ("folders", "message"),
    [
        (["seg_train", "seg_test"], "like a split or a fold (4): seg_test/cat/0.png"),
        (["val", "test"], "needs training images of at least two classes"),
        ([], "does not exist"),
    ],
)
def test_a_layout_with_no_training_images_is_explained(study, tmp_path, folders, message):
    for folder in folders:
        fill(tmp_path / folder)
    assert message in study.complaint(uri=tmp_path)


def test_a_class_that_may_not_be_read_is_not_passed_over(study, tmp_path, monkeypatch):
    def scandir(path, real=os.scandir):  # permissions would not stop root
        if Path(path).name in ("dog", "lost+found"):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return real(path)

    fill(tmp_path)
    (tmp_path / "cat/lost+found").mkdir()
    monkeypatch.setattr(os, "scandir", scandir)
    with pytest.raises(StoreRefusedError, match="dog'"):
        study.load(uri=tmp_path)
