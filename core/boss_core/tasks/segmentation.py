"""Declares InstanceSegmentation, with the types of its fields dataset.types and model.patch."""

from typing import Annotated

from pydantic import Field

from boss_core.documents import Document, Rule
from boss_core.predicates import among, given, is_positive
from boss_core.tasks.base import CROPS_OR_HAS_A_POLICY, TaskSpec, only_for, refused_by, required_by

_NAME = "InstanceSegmentation"

TypeLabels = Annotated[
    list[Annotated[int, Field(ge=1, le=65535)]], Field(min_length=1, max_length=32)
]
NucleusTypes = Annotated[dict[str, TypeLabels], Field(min_length=1, max_length=64)]


class Patch(Document):
    size: int = Field(default=128, ge=32, le=2048)
    """The side, in pixels, of the square patches that the network takes."""
    margin: int = Field(default=0, ge=0, le=1024)
    """The number of pixels by which the output maps of a factory's network are smaller than its
    input, on each side."""

    rules = (
        Rule(
            "margin",
            "must leave maps of at least 16 pixels",
            "self.size - 2 * self.margin >= 16",
            lambda patch: patch.map_size >= 16,
        ),
    )

    @property
    def map_size(self) -> int:
        return self.size - 2 * self.margin


FIXED_PATCHES = {
    "hovernet": Patch(size=270, margin=95),
    "hovernet-fast": Patch(size=256, margin=46),
}

TASK = TaskSpec(
    name=_NAME,
    description="finds each nucleus. It reads folders of images and masks from dataset.uri, and "
    "flip also turns each patch by a random number of right angles. Its networks are hovernet, "
    "hovernet-fast and, for a CPU, hovernet-small",
    metrics={"pq": "Maximize", "mpq": "Maximize"},
    models=[*FIXED_PATCHES, "hovernet-small"],
    takes_policy=False,
    reads_masks=True,
    rules=(
        only_for(_NAME, "dataset.types"),
        only_for(_NAME, "model.patch"),
        required_by(
            _NAME,
            "metric.name",
            "needs dataset.types for mpq",
            ~among("metric.name", "mpq") | given("dataset.types"),
        ),
        required_by(
            _NAME,
            "model.patch",
            "has a fixed patch with hovernet and hovernet-fast, and no margin with hovernet-small",
            ~(given("model.patch") & given("model.name"))
            | (among("model.name", "hovernet-small") & ~is_positive("model.patch.margin")),
        ),
        required_by(
            _NAME,
            "training.augmentation",
            "cuts patches at random, and takes only flip",
            ~CROPS_OR_HAS_A_POLICY,
        ),
        *(
            refused_by(_NAME, f"dataset.{source}", "reads images and masks from dataset.uri")
            for source in ("name", "index", "factory")
        ),
        refused_by(_NAME, "dataset.imageSize", "resizes nothing"),
        refused_by(_NAME, "dataset.labelNoise", "has no class for an image"),
        refused_by(_NAME, "training.balanceClasses", "has no class for an image"),
    ),
)
