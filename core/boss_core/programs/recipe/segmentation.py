"""The parts of a spec that are particular to InstanceSegmentation, and what it does not take."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from boss_core.documents import Document, Rule

SEGMENTATION = "InstanceSegmentation"
SEGMENTATION_METRICS = ["pq", "mpq"]

TypeLabels = Annotated[
    list[Annotated[int, Field(ge=1, le=65535)]], Field(min_length=1, max_length=32)
]
NucleusTypes = Annotated[dict[str, TypeLabels], Field(min_length=1, max_length=64)]


class Patch(Document):
    size: int = Field(default=128, ge=32, le=2048)
    """The side of the squares that the network takes, in pixels."""
    margin: int = Field(default=0, ge=0, le=1024)
    """For a factory's network: the pixels that its maps lack on each side."""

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
SEGMENTATION_MODELS = [*FIXED_PATCHES, "hovernet-small"]

_SEGMENTS = f"self.task == '{SEGMENTATION}'"


def _if_it_segments(field: str, message: str, cel: str, holds: Callable[[Any], object]) -> Rule:
    """A trainer of the user's own reads the spec as it likes."""
    return Rule(
        field,
        message,
        f"!({_SEGMENTS}) || has(self.trainer.command) || ({cel})",
        lambda spec: bool(not spec.segments or spec.trainer.command or holds(spec)),
    )


def _otherwise(field: str, message: str, cel: str, holds: Callable[[Any], object]) -> Rule:
    return Rule(
        field,
        f"{message} for task: {SEGMENTATION}",
        f"{_SEGMENTS} || has(self.trainer.command) || ({cel})",
        lambda spec: bool(spec.segments or spec.trainer.command or holds(spec)),
    )


def _refused(field: str, reason: str, given: Callable[[Any], object]) -> Rule:
    return _if_it_segments(
        field, f"{SEGMENTATION} {reason}", f"!has(self.{field})", lambda s: given(s) is None
    )


_READS_FOLDERS = "reads images and masks from dataset.uri"

SEGMENTATION_RULES = (
    _if_it_segments(
        "model.name",
        f"{SEGMENTATION} needs {', '.join(SEGMENTATION_MODELS)} or a factory",
        f"!has(self.model.name) || self.model.name in {SEGMENTATION_MODELS}",
        lambda spec: spec.model.name in (None, *SEGMENTATION_MODELS),
    ),
    _otherwise(
        "model.name",
        "HoVer-Net is",
        f"!has(self.model.name) || !(self.model.name in {SEGMENTATION_MODELS})",
        lambda spec: spec.model.name not in SEGMENTATION_MODELS,
    ),
    _if_it_segments(
        "metric.name",
        f"{SEGMENTATION} needs pq, or mpq and dataset.types",
        "self.metric.name == 'pq' || self.metric.name == 'mpq' && has(self.dataset.types)",
        lambda s: s.metric.name == "pq" or (s.metric.name == "mpq" and s.dataset.types),
    ),
    _otherwise(
        "metric.name",
        "pq and mpq are",
        f"has(self.metric.goal) || !(self.metric.name in {SEGMENTATION_METRICS})",
        lambda spec: spec.metric.goal or spec.metric.name not in SEGMENTATION_METRICS,
    ),
    _otherwise(
        "dataset.types", "types are", "!has(self.dataset.types)", lambda s: not s.dataset.types
    ),
    _otherwise("model.patch", "a patch is", "!has(self.model.patch)", lambda s: not s.model.patch),
    _if_it_segments(
        "model.patch",
        "hovernet and hovernet-fast have a fixed patch, and hovernet-small has no margin",
        "!has(self.model.patch) || !has(self.model.name)"
        " || self.model.name == 'hovernet-small' && self.model.patch.margin == 0",
        lambda spec: (
            not (spec.model.patch and spec.model.name)
            or (spec.model.name == "hovernet-small" and spec.model.patch.margin == 0)
        ),
    ),
    _if_it_segments(
        "training.augmentation",
        f"{SEGMENTATION} cuts patches at random, and takes only flip",
        "[self.training.augmentation].all(a, a.cropPadding == 0 && a.cutout == 0"
        " && !has(a.policy))",
        lambda s: not ((a := s.training.augmentation).crop_padding or a.cutout or a.policy),
    ),
    _refused("dataset.name", _READS_FOLDERS, lambda spec: spec.dataset.name),
    _refused("dataset.index", _READS_FOLDERS, lambda spec: spec.dataset.index),
    _refused("dataset.factory", _READS_FOLDERS, lambda spec: spec.dataset.factory),
    _refused("dataset.imageSize", "resizes nothing", lambda spec: spec.dataset.image_size),
    _refused("dataset.labelNoise", "has no class for an image", lambda s: s.dataset.label_noise),
    _refused(
        "training.balanceClasses",
        "has no class for an image",
        lambda spec: spec.training.balance_classes,
    ),
)
