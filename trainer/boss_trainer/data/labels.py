"""The labels that trials train on: some hidden and some wrong, if the spec says so."""

from collections.abc import Sequence

import numpy as np

from boss_core.programs.recipe.dataset import Dataset, LabelNoise
from boss_trainer.data.arrays import Integers
from boss_trainer.data.problems import first_few
from boss_trial.errors import MisconfiguredError

UNLABELED = -1

_CIFAR10 = "airplane automobile bird cat deer dog frog horse ship truck"
_CIFAR10_FLIPS = {
    "truck": "automobile",
    "bird": "airplane",
    "deer": "horse",
    "cat": "dog",
    "dog": "cat",
}
_CIFAR100_SUPERCLASSES = """
    beaver dolphin otter seal whale
    aquarium_fish flatfish ray shark trout
    orchid poppy rose sunflower tulip
    bottle bowl can cup plate
    apple mushroom orange pear sweet_pepper
    clock keyboard lamp telephone television
    bed chair couch table wardrobe
    bee beetle butterfly caterpillar cockroach
    bear leopard lion tiger wolf
    bridge castle house road skyscraper
    cloud forest mountain plain sea
    camel cattle chimpanzee elephant kangaroo
    fox porcupine possum raccoon skunk
    crab lobster snail spider worm
    baby boy girl man woman
    crocodile dinosaur lizard snake turtle
    hamster mouse rabbit shrew squirrel
    maple_tree oak_tree palm_tree pine_tree willow_tree
    bicycle bus motorcycle pickup_truck train
    lawn_mower rocket streetcar tank tractor
"""


def training_labels(labels: Integers, dataset: Dataset, classes: Sequence[str]) -> Integers:
    """Return the labels with some hidden and some flipped, as drawn from `splitSeed`."""
    random = np.random.RandomState(dataset.split_seed)  # NumPy never changes its stream
    labels = labels.copy()
    known = np.flatnonzero(labels != UNLABELED)
    if wanted := dataset.labeled_samples:
        most = len(known) - (dataset.unlabeled_uri is None)
        if not len(classes) <= wanted <= most:
            raise MisconfiguredError(
                f"dataset.labeledSamples must be from {len(classes)}, one for each class, to "
                f"{most:,}: there are {len(known):,} training images with labels."
            )
        ranked = known[_stratified_order(labels[known], random)]
        labels[ranked[wanted:]] = UNLABELED
        known = ranked[:wanted]
    if noise := dataset.label_noise:
        ranked = known[_stratified_order(labels[known], random)]
        chosen = ranked[len(ranked) - round(noise.rate * len(ranked)) :]
        if noise.type == "Symmetric":
            labels[chosen] = random.randint(len(classes), size=len(chosen))
        else:
            labels[chosen] = _flip_targets(noise, classes)[labels[chosen]]
    return labels


def _stratified_order(labels: Integers, random: np.random.RandomState) -> Integers:
    """Return an order that starts with one of each class, then keeps them in proportion."""
    shuffled = random.permutation(len(labels))
    by_class = shuffled[labels[shuffled].argsort(kind="stable")]
    sizes = np.unique(labels, return_counts=True)[1]
    progress = np.concatenate([np.arange(size) / size for size in sizes])
    return by_class[progress.argsort(kind="stable")]


def _flip_targets(noise: LabelNoise, classes: Sequence[str]) -> Integers:
    flips = noise.flips or _default_flips(classes)
    if unknown := sorted({*flips, *flips.values()} - {*classes}):
        raise MisconfiguredError(
            f"dataset.labelNoise.flips names {first_few(unknown)}. The data's classes are "
            f"{first_few(classes, 10)}."
        )
    labels = {name: label for label, name in enumerate(classes)}
    return np.array([labels[flips.get(name, name)] for name in classes])


def _default_flips(classes: Sequence[str]) -> dict[str, str]:
    if {*classes} == {*_CIFAR10.split()}:
        return _CIFAR10_FLIPS
    circles = [[*classes]]
    if {*classes} == {*_CIFAR100_SUPERCLASSES.split()}:
        circles = [line.split() for line in _CIFAR100_SUPERCLASSES.strip().splitlines()]
    return {name: ring[(at + 1) % len(ring)] for ring in circles for at, name in enumerate(ring)}
