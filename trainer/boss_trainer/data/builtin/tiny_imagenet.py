"""Tiny ImageNet, as Stanford's CS231n publishes it."""

import posixpath

from boss_core.programs.recipe.dataset import ImageSize
from boss_trainer.data.builtin.published import PublishedFiles
from boss_trainer.data.problems import Problems
from boss_trainer.data.sources.files import is_image
from boss_trainer.data.sources.image_files import Item, source_of
from boss_trainer.data.sources.source import Source


def read_tiny_imagenet(published: PublishedFiles, size: ImageSize | None) -> Source:
    """Read it with val as the test split, because its test images have no labels."""
    files = published.files
    with published.open("val_annotations.txt") as (key, data):
        rows = [line.split() for line in data.decode().splitlines() if line.strip()]
        labels = {name: label for name, label, *_ in rows}
    val = posixpath.dirname(key)
    train = posixpath.join(posixpath.dirname(val), "train/")
    items = [
        Item(key, key.removeprefix(train).partition("/")[0])
        for key in files.sizes
        if key.startswith(train) and is_image(key)
    ]
    problems = Problems(files.uri)
    for name, label in labels.items():
        if (key := f"{val}/images/{name}") in files.sizes:
            items.append(Item(key, label, "test"))
        else:
            problems.add("Missing files", key, "Use the files as they were published.")
    return source_of(items, files, size, problems)
