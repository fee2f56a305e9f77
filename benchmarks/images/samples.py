"""Draws small samples from the checkouts of public data sets, as images and a labels.csv."""

import csv
import random
import shutil
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

SPLITS = ("train", "test")
IMAGES = 100  # in each split

# The defaults were chosen on these products, so no sample has them.
TUNING_PRODUCTS = {
    "Arla-Ecological-Medium-Fat-Milk",
    "Arla-Ecological-Sour-Cream",
    "Arla-Sour-Cream",
    "God-Morgon-Orange-Red-Grapefruit-Juice",
    "Oatly-Natural-Oatghurt",
}
TAGS = ("Alpro", "Apple", "Arla", "Juice", "Milk", "Orange", "Tropicana", "Vanilla", "Yoghurt")


class Row(NamedTuple):
    file: Path
    label: str
    split: str


Draw = Callable[[Path, random.Random], list[Row]]


def products(checkout: Path, rng: random.Random) -> list[Row]:
    """Ten kinds of carton, with ten photographs of each from both of the authors' splits."""
    train, test = (_cartons(checkout, split) for split in SPLITS)
    chosen = rng.sample(sorted(train), 10)
    return [
        Row(file, product, split)
        for split, photographs in zip(SPLITS, (train, test), strict=True)
        for product in chosen
        for file in rng.sample(photographs[product], IMAGES // len(chosen))
    ]


def tags(checkout: Path, rng: random.Random) -> list[Row]:
    """Cartons, each tagged with the words of its product's name that are in TAGS."""
    rows = []
    for split in SPLITS:
        cartons = [
            Row(file, "|".join(tag for tag in TAGS if tag in product.split("-")), split)
            for product, files in _cartons(checkout, split).items()
            for file in files
        ]
        rows += rng.sample([row for row in cartons if row.label], IMAGES)
    return rows


def tiles(checkout: Path, rng: random.Random) -> list[Row]:
    """Five defects and sound tiles. Half of a class's tiles are in each split."""
    rows = []
    for folder in sorted(checkout.glob("MT_*")):
        series = _exposures(folder)
        rng.shuffle(series)
        for half, split in enumerate(SPLITS):
            files = [file for tile in series[half::2] for file in tile]
            chosen = rng.sample(files, min(len(files), IMAGES // 5))
            rows += [Row(file, folder.name.removeprefix("MT_"), split) for file in chosen]
    return rows


def solar_cells(checkout: Path, rng: random.Random) -> list[Row]:
    """Electroluminescence images, each with the probability that the cell is defective."""
    folder = checkout / "src/elpv_dataset/data"
    lines = rng.sample((folder / "labels.csv").read_text().splitlines(), 2 * IMAGES)
    return [
        Row(folder / file, probability, SPLITS[number % 2])
        for number, (file, probability, _) in enumerate(map(str.split, lines))
    ]


def write(rows: list[Row], folder: Path) -> None:
    """Copy the images under names that give no label away, and write their index last."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    index = [Row._fields]
    for number, row in enumerate(rows):
        name = f"images/{number:04}{row.file.suffix}"
        shutil.copyfile(row.file, folder / name)
        index.append((name, row.label, row.split))
    with (folder / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows(index)


def _cartons(checkout: Path, split: str) -> dict[str, list[Path]]:
    by_product = defaultdict(list)
    for file in sorted((checkout / "dataset" / split / "Packages").rglob("*.jpg")):
        if file.parent.name not in TUNING_PRODUCTS:
            by_product[file.parent.name].append(file)
    return dict(by_product)


def _exposures(folder: Path) -> list[list[Path]]:
    """Group files such as exp2_num_135572.jpg by tile, which was shot at rising exposures."""
    series: list[list[Path]] = []
    for file in sorted(folder.rglob("*.jpg"), key=lambda file: int(file.stem.split("_")[-1])):
        if not series or file.name[:4] <= series[-1][-1].name[:4]:
            series.append([])
        series[-1].append(file)
    return series
