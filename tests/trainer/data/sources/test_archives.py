import io
import os
import shutil
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

from boss_trainer.data.sources import archives
from tests.trainer.data.preparing import assert_labels_match, fill, images_of, upload

IMAGES = np.random.default_rng(0).integers(256, size=(6, 5, 4, 3), dtype=np.uint8)
LABELS = np.array([[10], [2]] * 3)


def pack(tmp_path, kind, top="."):
    fill(tmp_path / "files" / top / "train")
    fill(tmp_path / "files" / top / "val", 1)
    return Path(shutil.make_archive(tmp_path / "packed/pets", kind, tmp_path / "files"))


def save_npz(tmp_path, **changes):
    arrays = {"train_images": IMAGES, "train_labels": LABELS}
    arrays |= {"val_images": ~IMAGES[:2], "val_labels": LABELS[:2]} | changes
    np.savez_compressed(tmp_path / "a.npz", **{k: v for k, v in arrays.items() if v is not None})
    return tmp_path / "a.npz"


@pytest.mark.parametrize(
    ("kind", "top"),
    [("tar", "."), ("gztar", "pets"), ("bztar", "."), ("xztar", "."), ("zip", "pets")],
)
def test_an_archive_reads_like_its_folder(study, tmp_path, kind, top):
    data = study.load(uri=pack(tmp_path, kind, top))
    assert_labels_match(data, data.train(), 10)
    assert_labels_match(data, data.validation(), 2)


def test_an_archive_is_read_from_s3_and_its_folder_gets_advice(study, tmp_path, bucket):
    upload(pack(tmp_path, "gztar").parent, bucket)
    data = study.load(uri=bucket.uri_of("pets.tar.gz"))
    assert_labels_match(data, data.train(), 10)
    assert "To read pets.tar.gz, point dataset.uri at" in study.complaint(uri=bucket.uri)
    assert "does not exist" in study.complaint(uri=bucket.uri_of("pets.tar"))


@pytest.mark.parametrize(("kind", "length"), [("tar", 9216), ("gztar", -4), ("zip", -30)])
def test_a_cut_off_archive_is_not_taken_for_a_smaller_one(study, tmp_path, kind, length):
    path = pack(tmp_path, kind)
    os.truncate(path, length % path.stat().st_size)
    assert "is damaged" in study.complaint(uri=path)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": "cat/../../0.png"}, "leads outside"),
        ({"name": "/cat/0.png"}, "leads outside"),
        ({"type": tarfile.SYMTYPE, "linkname": "../elsewhere"}, "is a link"),
        ({"type": tarfile.LNKTYPE, "linkname": "../elsewhere"}, "is a link"),
        ({"type": tarfile.CHRTYPE}, "or a device"),
        ({"size": 2**30}, "200 times its size"),
        ({"size": 2**40}, "512 GiB"),
        ({"size": 2**30, "type": tarfile.XHDTYPE}, "is not a zip"),
    ],
)
def test_a_tar_member_is_refused_by_its_header(study, tmp_path, fields, message):
    member = tarfile.TarInfo("cat/0.png")
    for field, value in fields.items():
        setattr(member, field, value)
    (tmp_path / "a.tar").write_bytes(member.tobuf(tarfile.GNU_FORMAT) + bytes(1024))
    assert message in study.complaint(uri=tmp_path / "a.tar")


@pytest.mark.parametrize(("length", "is_read"), [(2**20 - 99, True), (2**20 + 9999, False)])
def test_the_headers_of_each_tar_member_may_take_a_mebibyte(study, tmp_path, length, is_read):
    def with_comment(member):
        member.pax_headers = {"comment": "x" * length} if member.name.endswith("1.png") else {}
        return member

    fill(tmp_path / "files")
    with tarfile.open(path := tmp_path / "a.tar", "w") as archive:
        archive.add(tmp_path / "files", ".", filter=with_comment)
    if is_read:
        assert study.load(uri=path, validation=2).classes == ["cat", "dog"]
    else:
        assert "a header takes more than 1,048,576 bytes" in study.complaint(uri=path)


def test_a_zip_may_neither_lead_outside_nor_have_too_many_files(study, tmp_path, monkeypatch):
    path = pack(tmp_path, "zip")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("..\\0.png", b"")
    assert "leads outside" in study.complaint(uri=path)
    monkeypatch.setattr(archives, "MAX_MEMBERS", 5)
    assert "more than 5 files" in study.complaint(uri=path)


@pytest.mark.parametrize(
    "images",
    [IMAGES, IMAGES[..., 0], np.asfortranarray(IMAGES), (IMAGES * np.uint16(16)).astype(">u2")],
)
def test_an_npz_file_is_read_as_numpy_reads_it(study, tmp_path, images):
    data = study.load(uri=save_npz(tmp_path, train_images=images, val_images=images[:2, ::-1]))
    assert np.array_equal(images_of(data.train()).squeeze(), images)
    assert (data.classes, data.train().labels.tolist()) == (["2", "10"], [1, 0] * 3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"train_labels": np.eye(6)}, "Multi-label"),
        ({"train_images": np.zeros((6, 4, 4, 4), np.uint8)}, "3D volumes"),
        ({"train_images": IMAGES / 255}, "holds float64"),
        ({"train_labels": LABELS.astype(object)}, "pickled objects"),
        ({"train_labels": LABELS / 3}, "whole numbers"),
        ({"train_labels": LABELS[:5]}, "for 6 images"),
        ({"val_labels": np.array([2, 7])}, "training images lack: 7"),
        ({"train_labels": LABELS * 1e30}, "that fit in int64"),
        ({"valid_images": IMAGES, "valid_labels": LABELS}, "both val and valid"),
        ({"val_labels": None}, "has no val_labels"),
        ({"val_images": IMAGES[:2, :4]}, "Set dataset.imageSize"),
    ],
)
def test_an_npz_file_that_holds_something_else_is_explained(study, tmp_path, changes, message):
    assert message in study.complaint(uri=save_npz(tmp_path, **changes))


def test_an_npz_header_cannot_claim_more_than_is_there(study, tmp_path):
    path = save_npz(tmp_path, train_images=None)
    fields = {"descr": "|u1", "fortran_order": False, "shape": (10**9, 28, 28)}
    np.lib.format.write_array_header_1_0(header := io.BytesIO(), fields)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("train_images.npy", header.getvalue())
    assert "not of the size that its header says" in study.complaint(uri=path)
