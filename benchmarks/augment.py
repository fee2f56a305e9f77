"""Compares the trainer's batched augmentation with a stock per-image pipeline, on one core.

Both shuffle 32x32 colour images, apply the same policy, crop, flip, normalise, apply Cutout and
make batches of 128. They take turns, an epoch each, and the clock is the process's CPU time.
"""

import argparse
import random
import statistics
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageEnhance, ImageOps
from torch import Tensor
from torch.utils.data import DataLoader, Dataset
from torchvision import transforms

from boss_core.api.policy import OPERATIONS, Operation, Policy, PolicySource, Step
from boss_core.programs.recipe.model_card import Preprocessing
from boss_core.programs.recipe.training import Augmentation
from boss_trainer.augment import magnitudes
from boss_trainer.data import SplitInMemory
from boss_trainer.data.arrays import Images, Integers
from boss_trainer.feeds import Batch
from boss_trainer.feeds.images import ImageFeed

SIDE = 32
BATCH_SIZE = 128
PADDING = 4
CUTOUT = 16
FORM = Preprocessing(
    height=SIDE, width=SIDE, channels=3, bits=8, white=255, mean=[0.5] * 3, std=[0.29] * 3
)


class PillowPolicy:
    def __init__(self, source: PolicySource, fill: tuple[int, ...]) -> None:
        self.sub_policies = magnitudes.sub_policies_of(source, SIDE, SIDE)
        self.fill = fill

    def __call__(self, image: Image.Image) -> Image.Image:
        for operation, probability, values in random.choice(self.sub_policies):
            if random.random() < probability:
                image = self.apply(operation, image, random.choice(values))
        return image

    def apply(self, operation: Operation, image: Image.Image, value: float) -> Image.Image:
        match operation:
            case "ShearX":
                return self.affine(image, 1, value, 0, 0, 1, 0)
            case "ShearY":
                return self.affine(image, 1, 0, 0, value, 1, 0)
            case "TranslateX":
                return self.affine(image, 1, 0, value, 0, 1, 0)
            case "TranslateY":
                return self.affine(image, 1, 0, 0, 0, 1, value)
            case "Rotate":
                return image.rotate(value, fillcolor=self.fill)
            case "Solarize":
                return ImageOps.solarize(image, int(value))
            case "Posterize":
                return ImageOps.posterize(image, max(int(value), 1))  # Pillow refuses 0
            case "Contrast":
                return ImageEnhance.Contrast(image).enhance(value)
            case "Color":
                return ImageEnhance.Color(image).enhance(value)
            case "Brightness":
                return ImageEnhance.Brightness(image).enhance(value)
            case "Sharpness":
                return ImageEnhance.Sharpness(image).enhance(value)
            case "AutoContrast":
                return ImageOps.autocontrast(image)
            case "Invert":
                return ImageOps.invert(image)
            case "Equalize":
                return ImageOps.equalize(image)

    def affine(self, image: Image.Image, *matrix: float) -> Image.Image:
        return image.transform(image.size, Image.Transform.AFFINE, matrix, fillcolor=self.fill)


def cutout(image: Tensor) -> Tensor:
    top, left = (random.randrange(SIDE) - CUTOUT // 2 for _ in range(2))
    image[:, max(top, 0) : top + CUTOUT, max(left, 0) : left + CUTOUT] = 0
    return image


class StockDataset(Dataset[tuple[Tensor, int]]):
    """Holds an array and makes a PIL image of each item, as torchvision's CIFAR10 does."""

    def __init__(self, images: Images, labels: Integers, source: PolicySource) -> None:
        self.images, self.labels = images, labels.tolist()
        self.transform = transforms.Compose(
            [
                PillowPolicy(source, tuple(round(255 * mean) for mean in FORM.mean)),
                transforms.RandomCrop(SIDE, padding=PADDING),
                transforms.RandomHorizontalFlip(),
                transforms.ToTensor(),
                transforms.Normalize(FORM.mean, FORM.std, inplace=True),
                cutout,
            ]
        )

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        return self.transform(Image.fromarray(self.images[index])), self.labels[index]


def random_policy() -> Policy:
    """24 sub-policies from the space that BO-Aug searches."""

    def step() -> Step:
        operation = random.choice(OPERATIONS)
        return Step(op=operation, probability=random.random(), magnitude=random.uniform(0, 9))

    return Policy(sub_policies=[[step(), step()] for _ in range(24)])


def microseconds_per_image(epoch: Iterable[Batch]) -> float:
    start = time.process_time()
    count = sum(len(labels) for _, labels in epoch)
    return (time.process_time() - start) / count * 1e6


def summary(values: list[float]) -> str:
    return f"{statistics.median(values):6.1f}  ({min(values):.1f} to {max(values):.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", type=Path, metavar="FILE", help="default: a random policy")
    parser.add_argument("--images", type=int, default=4000, help="default: %(default)s")
    parser.add_argument("--rounds", type=int, default=7, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    options = parser.parse_args()
    if options.images < 2 or options.rounds < 1:
        parser.error("give at least 2 images and 1 round")

    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    random.seed(options.seed)
    if options.policy:
        policy = Policy.model_validate_json(options.policy.read_text("utf-8-sig"), extra="forbid")
    else:
        policy = random_policy()
    source = PolicySource(sub_policies=policy.sub_policies)
    images = torch.randint(256, (options.images, SIDE, SIDE, 3), dtype=torch.uint8).numpy()
    labels = np.arange(options.images) % 10

    augmentation = Augmentation(policy=source, crop_padding=PADDING, flip=True, cutout=CUTOUT)
    feed = ImageFeed(SplitInMemory(images, labels), FORM, torch.device("cpu"), augmentation)
    loader = DataLoader(StockDataset(images, labels, source), BATCH_SIZE, shuffle=True)
    _warm_up, *rounds = [
        (
            microseconds_per_image(loader),
            microseconds_per_image(feed.batches(torch.randperm(len(feed)).split(BATCH_SIZE))),
        )
        for _ in range(1 + options.rounds)
    ]
    print(f"Median and range of {options.rounds} epochs of {options.images} images, one thread")
    print("stock, microseconds an image  ", summary([stock for stock, _ in rounds]))
    print("batched, microseconds an image", summary([batched for _, batched in rounds]))
    print(
        "times as fast                 ", summary([stock / batched for stock, batched in rounds])
    )


if __name__ == "__main__":
    main()
