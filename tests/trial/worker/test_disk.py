"""The store as an attempt sees it in a worker."""

import os

import pytest

from boss_core.store import FolderStore, MissingError
from boss_trial.worker.disk import CachedStore, Disk

SHARD = "data/1-a/train-0.bin"


def weights(trial):
    return f"trial-{trial}/1-a/model.safetensors"


@pytest.fixture
def remote(tmp_path):
    return FolderStore(tmp_path / "store")


@pytest.fixture
def disk(tmp_path, monkeypatch):
    monkeypatch.setenv("BOSS_CACHE_GIB", str(300 / 2**30))
    return Disk(tmp_path / "disk")


@pytest.fixture
def store(remote, disk):
    return CachedStore(remote, disk)


def read(store, key):
    """Read as a trainer does, which opens the prepared copy as a store of its own."""
    folder, _, name = key.rpartition("/")
    return store.within(folder).read(name, limit=1000)


def still_there_after_one_read(remote, store, keys, size=100):
    for age, key in enumerate(keys):
        remote.write(key, b"x" * size)
        assert read(store, key) == b"x" * size
        for copy in store._disk.folder.rglob(key):
            os.utime(copy, (age, age))
        remote.delete(key)

    def is_there(key):
        try:
            return read(store, key) == b"x" * size
        except MissingError:
            return False

    return [key for key in keys if is_there(key)]


def test_only_what_never_changes_is_kept(remote, store):
    lasting = [SHARD, "trial-0/1-a/checkpoint/best.zip", "pretrained/ab.safetensors"]
    others = [
        "trial-0/1-a/snapshot.safetensors",
        "trial-0/1-a/assignment.json",
        "pretrained/a.json",
    ]
    assert still_there_after_one_read(remote, store, [*lasting, *others], size=10) == lasting
    assert store.within("data/1-a").path_of("train-0.bin").read_bytes() == b"x" * 10


def test_the_oldest_checkpoints_make_room_and_the_data_stays(remote, store):
    keys = [SHARD, *map(weights, range(4))]
    assert still_there_after_one_read(remote, store, keys) == [SHARD, weights(2), weights(3)]


def test_data_beyond_the_bound_is_read_from_the_store_each_time(remote, store, disk):
    shards = [f"data/1-a/train-{number}.bin" for number in range(5)]
    for key in shards:
        remote.write(key, b"x" * 100)
    assert [read(store, key) for key in shards] == [b"x" * 100] * 5
    assert still_there_after_one_read(remote, store, [weights(0)], size=301) == []
    assert sum(f.stat().st_size for f in disk.folder.rglob("*") if f.is_file()) == 0


def test_a_file_that_was_read_in_part_is_not_kept(remote, store):
    remote.write(SHARD, b"x")
    chunks = store.within("data/1-a").stream("train-0.bin", limit=1)
    next(chunks)
    chunks.close()
    assert store.path_of(SHARD) is None


def test_a_result_waits_in_the_outbox_behind_its_checkpoint(remote, store, disk):
    key = "trial-0/1-a"
    for name in ("progress.json", "snapshot.safetensors", "checkpoint/z.pt"):
        store.write(f"{key}/{name}", b"x")
    assert disk.unsent(key) == []
    store.write(f"{key}/result.json", b"x")
    assert disk.unsent(key) == [f"{key}/checkpoint/z.pt", f"{key}/result.json"]
    assert remote.keys() == [f"{key}/progress.json", f"{key}/snapshot.safetensors"]
