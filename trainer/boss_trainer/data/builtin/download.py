"""Downloads a built-in data set into the user's cache, once."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path

import filelock

from boss_core.proxies import with_the_proxy
from boss_trainer.data.builtin.readers import SVHN_TRAINING_SPLITS
from boss_trial.errors import MisconfiguredError

TINY_IMAGENET_URL = "http://cs231n.stanford.edu/tiny-imagenet-200.zip"
TINY_IMAGENET_MD5 = "90528d7ca1a48142e341f4ef8d21d0de"

_CLASSES = {
    "mnist": "MNIST",
    "fashion-mnist": "FashionMNIST",
    "cifar10": "CIFAR10",
    "cifar100": "CIFAR100",
}


def downloaded(name: str, on_progress: Callable[[], None]) -> str:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / "boss-operator" / name
    # torchvision reports no progress, so a slow download is told from a stalled one by its files.
    with ThreadPoolExecutor(1) as pool:
        download, size = pool.submit(_download_once, name, folder), 0
        while wait([download], timeout=1).not_done:
            if size != (size := _bytes_in(folder)):
                on_progress()
        download.result()
    return str(folder)


def _bytes_in(folder: Path) -> int:
    with suppress(OSError):
        return sum(path.stat().st_size for path in folder.rglob("*"))
    return 0


def _download_once(name: str, folder: Path) -> None:
    complete = folder / ".complete"
    try:
        with filelock.FileLock(folder.with_suffix(".lock")):
            if not complete.exists():
                _download(name, folder)
                complete.touch()
    except (HTTPException, OSError, RuntimeError) as error:
        cause = with_the_proxy(error)
        raise MisconfiguredError(
            f"Could not download {name}. Point dataset.uri at a copy of its files. {cause}"
        ) from error


def _download(name: str, folder: Path) -> None:
    from torchvision import datasets  # knows the mirrors and checksums, but is slow to import

    if name == "tiny-imagenet":
        datasets.utils.download_url(TINY_IMAGENET_URL, folder, md5=TINY_IMAGENET_MD5)
    elif name in SVHN_TRAINING_SPLITS:
        # Making a datasets.SVHN would also load each file, only for it to be thrown away.
        for split in [*SVHN_TRAINING_SPLITS[name], "test"]:
            url, filename, md5 = datasets.SVHN.split_list[split]
            datasets.utils.download_url(url, folder, filename, md5)
    else:
        getattr(datasets, _CLASSES[name])(folder, download=True)
