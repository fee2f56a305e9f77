import os
import shutil
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from boss_trainer.data import changes, samples
from boss_trainer.data.prepare import preparation
from boss_trainer.data.sources import source
from boss_trial.errors import MisconfiguredError
from tests.trainer.data.preparing import Study, fill, images_of, upload

RANDOM = np.random.default_rng(0)


@pytest.fixture(params=["folder", pytest.param("s3", marks=pytest.mark.server)])
def either_study(request, study, monkeypatch):
    monkeypatch.setattr(preparation, "SHARD_BYTES", 2000)
    return study if request.param == "folder" else Study(request.getfixturevalue("bucket"))


def save_noise(folder, count=30, side=8):
    images = RANDOM.integers(4096, size=(count, side, side, 3), dtype=np.uint16)
    labels = np.sort(np.arange(count) % 3)
    held_out = {"val_images": images[:2, ::-1], "val_labels": labels[:2]}
    np.savez(folder / "a.npz", train_images=images, train_labels=labels, **held_out)
    return images


def prepare_noise(study, folder):
    return save_noise(folder), study.prepare(uri=folder / "a.npz")


def test_shards_give_the_images_in_order_and_at_random(either_study, tmp_path):
    images, assignment = prepare_noise(either_study, tmp_path)
    either_study.folder.delete("validation-00000.bin")  # not asked for, so not missed
    data = either_study.open(assignment)
    train, picks = data.train(), RANDOM.integers(30, size=(8, 10))
    assert [chunk.flags.writeable for chunk in train.chunks()] == [True] * 6
    assert np.array_equal(images_of(train), images)
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(train.take, picks)), images[picks])
    assert np.array_equal(images_of(train), images)
    assert train.nbytes == images.nbytes
    assert data.preprocessing.mean == pytest.approx((images / 4095).mean((0, 1, 2)))
    assert data.preprocessing.std == pytest.approx((images / 4095).std((0, 1, 2)))


@pytest.mark.parametrize("name", ["data.json", "train-labels.npy", "train-00003.bin"])
@pytest.mark.parametrize("size", [None, 1920, 5000])
def test_a_missing_or_changed_file_is_named(study, tmp_path, monkeypatch, name, size):
    monkeypatch.setattr(preparation, "SHARD_BYTES", 2000)
    _, assignment = prepare_noise(study, tmp_path)
    study.folder.write(name, bytes(size)) if size else study.folder.delete(name)
    for read in (images_of, lambda split: split.take(np.arange(1))):
        with pytest.raises(MisconfiguredError, match=f"{name}.*Restore it"):
            read(study.open(assignment).train())


def test_memory_stays_far_below_the_size_of_the_data(
    study, tmp_path, tmp_path_factory, monkeypatch
):
    monkeypatch.setattr(preparation, "SHARD_BYTES", 2**19)
    monkeypatch.setattr(source, "BLOCK_BYTES", 2**19)
    images = save_noise(tmp_path, count=400, side=128)
    prepare_noise(study, tmp_path_factory.mktemp("imports"))  # they are not to be counted
    tracemalloc.start()
    try:
        train = study.load(uri=tmp_path / "a.npz").train()
        assert sum(map(len, train.chunks())) + len(train.take(np.arange(8))) == 408
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < images.nbytes / 3


def test_samples_are_small_and_of_differing_classes(study, tmp_path):
    fill(tmp_path)
    large = study.prepare(uri=tmp_path, validation=2, image_size={"height": 200, "width": 400})
    found = samples(large.data, large.dataset, study.store, 3)
    assert (found.shape, found.mean((1, 2, 3)).round().tolist()) == (
        (3, 64, 128, 1),
        [40, 200, 40],
    )
    digits = study.prepare(name="digits").dataset
    assert samples(None, digits, study.store, 8).shape == (8, 8, 8, 1)


def test_changed_removed_and_added_images_are_named(study, tmp_path, bucket):
    fill(tmp_path)
    upload(tmp_path, bucket)
    assignment = study.prepare(uri=bucket.uri, validation=2)
    bucket.write("notes.txt", b"no image")
    assert changes(assignment, study.store) is None
    bucket.write("cat/0.png", bytes(bucket.entry("cat/0.png").size))
    bucket.write("cat/new.png", b"")
    bucket.delete("dog/1.png")
    assert changes(assignment, study.store).endswith(
        "1 changed (cat/0.png); 1 removed (dog/1.png); 1 added (cat/new.png)."
    )


def test_a_store_that_does_not_answer_is_no_change(study, tmp_path, bucket, monkeypatch):
    fill(tmp_path)
    upload(tmp_path, bucket)
    assignment = study.prepare(uri=bucket.uri, validation=2)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    assert changes(assignment, study.store) is None


def test_an_index_and_an_archive_are_watched_too(study, tmp_path):
    fill(folder := tmp_path / "pets")
    rows = [f"{name}/{number}.png,{name}" for name in ("cat", "dog") for number in range(4)]
    (folder / "a.csv").write_text("\n".join(["file,label", *rows]))
    archive = shutil.make_archive(folder, "zip", folder)
    indexed = study.prepare(uri=folder, index={"path": "a.csv"}, validation=2)
    packed = study.prepare(uri=archive, validation=2)
    for path in (archive, folder / "a.csv", folder / "cat/4.png"):
        os.utime(path, (1, 1))
    assert changes(indexed, study.store).endswith(": 1 changed (a.csv).")
    assert changes(packed, study.store).endswith(": 1 changed (pets.zip).")
    shutil.rmtree(folder)
    assert changes(indexed, study.store).endswith("pets is gone.")


def test_a_trial_imports_nothing_that_only_preparation_needs():
    code = "import sys, boss_trainer.data; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"PIL", "scipy", "sklearn", "torch"} & set(modules)
