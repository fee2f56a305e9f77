import functools
import gzip
import hashlib
import http.server
import os
import pickle
import shutil
import struct
import threading

import numpy as np
import pytest
import scipy.io
import torchvision
from PIL import Image

from boss_trainer.data.builtin import download
from boss_trial.errors import MisconfiguredError
from tests.trainer.data.preparing import images_of

RANDOM = np.random.default_rng(0)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The address that serves tmp_path/mirror."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "*")
    handler = functools.partial(
        http.server.SimpleHTTPRequestHandler, directory=tmp_path / "mirror"
    )
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def write_mnist(folder, suffix=".gz"):
    """Returns the test split."""
    folder.mkdir(parents=True, exist_ok=True)
    labels = np.arange(100) % 10
    for prefix in ("train", "t10k"):
        images = RANDOM.integers(256, size=(100, 28, 28), dtype=np.uint8)
        files = {
            "images-idx3": struct.pack(">4I", 2051, 100, 28, 28) + images.tobytes(),
            "labels-idx1": struct.pack(">2I", 2049, 100) + bytes(labels.tolist()),
        }
        for name, data in files.items():
            path = folder / f"{prefix}-{name}-ubyte{suffix}"
            path.write_bytes(gzip.compress(data) if suffix else data)
    return images, labels


def write_cifar(folder, classes):
    reference = getattr(torchvision.datasets, f"CIFAR{classes}")
    folder /= reference.base_folder
    folder.mkdir()
    key = "labels" if classes == 10 else "fine_labels"
    for name, _ in reference.train_list + reference.test_list:
        rows = RANDOM.integers(256, size=(classes * 2, 3072), dtype=np.uint8)
        (folder / name).write_bytes(pickle.dumps({"data": rows, key: list(range(classes)) * 2}, 4))
    names = {reference.meta["key"]: [f"class {n}" for n in range(classes)]}
    (folder / reference.meta["filename"]).write_bytes(pickle.dumps(names))
    return reference


def write_svhn(folder, compressed=True):
    """Returns each split's file and checksum."""
    folder.mkdir(exist_ok=True)
    files = {}
    for split, count in {"train": 30, "test": 20, "extra": 40}.items():
        path = folder / f"{split}_32x32.mat"
        images = RANDOM.integers(256, size=(32, 32, 3, count), dtype=np.uint8)
        labels = RANDOM.permutation(count)[:, None] % 10 + 1.0
        scipy.io.savemat(path, {"X": images, "y": labels}, do_compression=compressed)
        files[split] = path.name, hashlib.md5(path.read_bytes()).hexdigest()
    return files


def publish_svhn(monkeypatch, folder, mirror=""):
    """Has torchvision take generated files for the publisher's."""
    for split, (name, md5) in write_svhn(folder).items():
        entry = [f"{mirror}/{name}", name, md5]
        monkeypatch.setitem(torchvision.datasets.SVHN.split_list, split, entry)


@pytest.mark.parametrize("name", ["mnist", "fashion-mnist"])
@pytest.mark.parametrize(("subfolder", "suffix"), [("", ".gz"), ("MNIST/raw", "")])
def test_mnist_files_are_found_and_read(study, tmp_path, name, subfolder, suffix):
    images, labels = write_mnist(tmp_path / subfolder, suffix)
    data = study.load(name=name, uri=str(tmp_path))
    assert np.array_equal(images_of(data.test())[..., 0], images)
    assert np.array_equal(data.test().labels, labels)
    assert (len(data.train().labels), len(data.validation().labels)) == (90, 10)


@pytest.mark.parametrize("classes", [10, 100])
@pytest.mark.parametrize("packed", [False, True])
def test_cifar_is_read_as_torchvision_reads_it(study, tmp_path, monkeypatch, classes, packed):
    reference = write_cifar(tmp_path, classes)
    monkeypatch.setattr(torchvision.datasets.cifar, "check_integrity", lambda *_: True)
    train, test = reference(tmp_path), reference(tmp_path, train=False)
    if packed:
        archive = str(tmp_path / reference.filename.removesuffix(".tar.gz"))
        shutil.make_archive(archive, "gztar", tmp_path, reference.base_folder)
        shutil.rmtree(tmp_path / reference.base_folder)

    data = study.load(name=f"cifar{classes}", uri=str(tmp_path), select_on="Test")
    assert data.classes == train.classes
    for ours, theirs in ((data.train(), train), (data.test(), test), (data.validation(), test)):
        assert np.array_equal(images_of(ours), theirs.data)
        assert ours.labels.tolist() == theirs.targets


@pytest.mark.parametrize(
    ("name", "training"), [("svhn", ["train"]), ("svhn-extra", ["train", "extra"])]
)
def test_svhn_is_read_as_torchvision_reads_it(study, tmp_path, monkeypatch, name, training):
    publish_svhn(monkeypatch, tmp_path)
    data = study.load(name=name, uri=str(tmp_path), select_on="Test")
    assert data.classes == list("0123456789")
    for ours, splits in ((data.train(), training), (data.test(), ["test"])):
        theirs = [pair for split in splits for pair in torchvision.datasets.SVHN(tmp_path, split)]
        assert np.array_equal(images_of(ours), [np.asarray(image) for image, _ in theirs])
        assert ours.labels.tolist() == [label for _, label in theirs]
        assert images_of(ours).flags.c_contiguous


def test_svhn_can_be_resized(study, tmp_path):
    write_svhn(tmp_path)
    size = {"height": 8, "width": 12}
    data = study.load(name="svhn-extra", uri=str(tmp_path), validation=10, image_size=size)
    assert images_of(data.train()).shape == (60, 8, 12, 3)
    assert images_of(data.validation()).shape == (10, 8, 12, 3)


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("length", [0, 10, 100, 128, 132, 150, 5000])
def test_a_cut_off_svhn_file_is_named(study, tmp_path, compressed, length):
    write_svhn(tmp_path, compressed)
    os.truncate(tmp_path / "extra_32x32.mat", length)
    with pytest.raises(MisconfiguredError, match=r"extra_32x32\.mat is damaged"):
        study.load(name="svhn-extra", uri=str(tmp_path))


@pytest.mark.parametrize(
    "change",
    [{"y": [1, 2, 3]}, {"y": [1, 11]}, {"y": [1, 2.5]}, {"X": np.zeros((32, 32, 3, 2))}],
    ids=["more labels", "label 11", "label 2.5", "floats"],
)
def test_an_svhn_file_that_holds_something_else_is_named(study, tmp_path, change):
    variables = {"X": np.zeros((32, 32, 3, 2), np.uint8), "y": [1, 2]}
    scipy.io.savemat(tmp_path / "train_32x32.mat", variables | change)
    with pytest.raises(MisconfiguredError, match=r"train_32x32\.mat is damaged"):
        study.load(name="svhn", uri=str(tmp_path))


@pytest.mark.parametrize(
    ("name", "splits"), [("svhn", {"train", "test"}), ("svhn-extra", {"train", "test", "extra"})]
)
def test_only_the_svhn_files_that_are_needed_are_downloaded(
    study, tmp_path, monkeypatch, mirror, name, splits
):
    publish_svhn(monkeypatch, tmp_path / "mirror", mirror)
    data = study.load(name=name, validation=10)
    assert len(data.test().labels) == 20
    assert {file.name.split("_")[0] for file in (tmp_path / "cache").rglob("*.mat")} == splits


def test_a_pickle_that_would_run_code_is_refused(study, tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "batches.meta").write_bytes(pickle.dumps(Payload()))
    with pytest.raises(MisconfiguredError, match=r"it would run \w+\.mkdir"):
        study.load(name="cifar10", uri=str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_a_missing_doubled_or_cut_off_file_is_named(study, tmp_path):
    def complaint():
        with pytest.raises(MisconfiguredError, match=r"train-images-idx3-ubyte\.gz") as raised:
            study.load(name="mnist", uri=str(tmp_path))
        return str(raised.value)

    (tmp_path / "README").touch()
    assert "has none" in complaint()
    write_mnist(tmp_path)
    os.truncate(tmp_path / "train-images-idx3-ubyte.gz", 500)
    assert "damaged" in complaint()
    write_mnist(tmp_path / "other")
    assert "several" in complaint()


def test_a_data_set_is_downloaded_once_and_a_failed_download_says_what_to_do(
    study, tmp_path, monkeypatch, mirror
):
    mnist, served = torchvision.datasets.MNIST, tmp_path / "mirror"
    monkeypatch.setattr(mnist, "mirrors", [f"{mirror}/"])
    assert "Could not download mnist. Point dataset.uri" in study.complaint(name="mnist")

    images, _ = write_mnist(served)
    sums = [(file.name, hashlib.md5(file.read_bytes()).hexdigest()) for file in served.iterdir()]
    monkeypatch.setattr(mnist, "resources", sums)
    study.prepare(name="mnist")
    shutil.rmtree(served)
    assert np.array_equal(images_of(study.load(name="mnist").test())[..., 0], images)


def test_digits_can_be_resized(study):
    split = study.load(name="digits", image_size={"height": 12, "width": 16}).train()
    assert images_of(split).shape == (1617, 12, 16, 1)
    assert images_of(split).max() == 255


@pytest.mark.parametrize("given", ["folder", "zip", "folder with the zip", "download"])
def test_tiny_imagenet_is_tested_on_its_val_images(study, tmp_path, monkeypatch, mirror, given):
    root, shades = tmp_path / "unpacked/tiny-imagenet-200", {"n01": 10, "n02": 20}
    paths = {f"train/{c}/images/{c}_{n}.JPEG": shades[c] + 2 * n for c in shades for n in range(3)}
    paths |= {"val/images/val_0.JPEG": 21, "val/images/val_1.JPEG": 11, "test/images/0.JPEG": 0}
    for path, shade in paths.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (8, 8), shade).save(root / path, quality=100)
    annotations = "val_0.JPEG\tn02\t0\t0\t7\t7\nval_1.JPEG\tn01\t0\t0\t7\t7\n"
    (root / "val/val_annotations.txt").write_text(annotations)
    shutil.make_archive(tmp_path / "mirror" / root.name, "zip", root.parent)
    archive = tmp_path / "mirror/tiny-imagenet-200.zip"
    monkeypatch.setattr(download, "TINY_IMAGENET_URL", f"{mirror}/{archive.name}")
    monkeypatch.setattr(
        download, "TINY_IMAGENET_MD5", hashlib.md5(archive.read_bytes()).hexdigest()
    )
    uri = {"folder": root, "zip": archive, "folder with the zip": archive.parent}.get(given)

    data = study.load(name="tiny-imagenet", validation=2, **({"uri": uri} if uri else {}))
    assert (data.classes, len(data.train().labels)) == (["n01", "n02"], 4)
    assert data.test().labels.tolist() == [1, 0]
    assert images_of(data.test()).mean((1, 2, 3)).tolist() == [21, 11]
