"""The built-in data sets, read from the files that their makers publish."""

from boss_core.programs.recipe.dataset import ImageSize
from boss_trainer.data.builtin.cifar import read_cifar
from boss_trainer.data.builtin.mnist import read_mnist
from boss_trainer.data.builtin.published import PublishedFiles
from boss_trainer.data.builtin.svhn import SVHN_TRAINING_SPLITS, read_svhn
from boss_trainer.data.builtin.tiny_imagenet import read_tiny_imagenet
from boss_trainer.data.sources.files import Files
from boss_trainer.data.sources.source import Source, joined

_DIGITS = list("0123456789")
_FASHION = [
    "T-shirt/top",
    "Trouser",
    "Pullover",
    "Dress",
    "Coat",
    "Sandal",
    "Shirt",
    "Sneaker",
    "Bag",
    "Ankle boot",
]


def read_builtin(name: str, files: Files, size: ImageSize | None) -> Source:
    published = PublishedFiles(files, name)
    if name in ("mnist", "fashion-mnist"):
        classes = _DIGITS if name == "mnist" else _FASHION
        train = read_mnist(published, "train", size)
        return Source(classes, train, test=read_mnist(published, "t10k", size))
    if name in SVHN_TRAINING_SPLITS:
        train = joined([read_svhn(published, split, size) for split in SVHN_TRAINING_SPLITS[name]])
        return Source(_DIGITS, train, test=read_svhn(published, "test", size))
    if name == "tiny-imagenet":
        return read_tiny_imagenet(published, size)
    return read_cifar(published, 10 if name == "cifar10" else 100, size)
