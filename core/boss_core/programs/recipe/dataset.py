"""The part of a spec that says where the data is and how it is split."""

from collections.abc import Callable
from typing import Annotated, Literal, Self

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from boss_core.api.fields import URI_IS_S3_OR_A_PATH, Location, Seed, is_s3_or_a_path
from boss_core.documents import Document, Rule
from boss_core.programs.recipe.factories import ARGS_NEED_A_FACTORY, Args, FactoryName
from boss_core.tasks.segmentation import NucleusTypes

DatasetName = Literal[
    "digits",
    "mnist",
    "fashion-mnist",
    "cifar10",
    "cifar100",
    "svhn",
    "svhn-extra",
    "tiny-imagenet",
]
SplitSize = Annotated[float, Field(gt=0, le=1_000_000_000)]
Column = Annotated[str, Field(min_length=1, max_length=256)]

DEFAULT_TEST_SHARE = 0.1


def count_of(size: float, total: int) -> int:
    """Return how many of `total` images a share or a count stands for."""
    return int(size) if size >= 1 else round(size * total)


def _share_or_count(field: str) -> Rule:
    size = f"self.{field}"
    return Rule(
        field,
        "must be a share below 1 or a whole number of images",
        f"!has({size}) || {size} < 1.0 || {size} == double(int({size}))",
        lambda dataset: (value := getattr(dataset, field)) is None or value < 1 or value % 1 == 0,
    )


class ImageSize(Document):
    height: int = Field(ge=4, le=4096)
    """In pixels."""
    width: int = Field(ge=4, le=4096)
    """In pixels."""


class Index(Document):
    path: Location
    """A CSV file with a row for each image, relative to dataset.uri."""
    image: Column = "file"
    """The column of the images' paths."""
    label: Column = "label"
    """The column of their classes."""
    group: Column | None = None
    """A column such as a patient's id. Images that share a value stay in one split. If left
    out, a column that evidently is one. None uses no column."""
    split: Column | None = None
    """A column that says train, val or test. If left out, a column that evidently does. None uses
    no column."""


class LabelNoise(Document):
    type: Literal["Symmetric", "Asymmetric"] = "Symmetric"
    """Symmetric draws the label anew from all classes. Asymmetric flips it to a similar one."""
    rate: float = Field(gt=0, le=1)
    """The share of the training images whose label is drawn anew, or flipped."""
    flips: Annotated[dict[str, Column], Field(min_length=1, max_length=1000)] | None = None
    """For Asymmetric: the class that each class is mistaken for. If left out, the usual ones of
    CIFAR-10 and CIFAR-100, and elsewhere the next class."""

    rules = (
        Rule(
            "flips",
            "only Asymmetric noise has flips",
            "self.type == 'Asymmetric' || !has(self.flips)",
            lambda noise: noise.type == "Asymmetric" or noise.flips is None,
        ),
    )


class Dataset(Document):
    name: DatasetName | None = None
    """A built-in data set. All but digits are downloaded, unless `uri` is given."""
    uri: Location | None = None
    """On S3 or a path: class folders, the files that `index` lists, a tar or zip archive of
    either, or an .npz file. With `name`, the files of that data set. A task may read another
    layout: see `task`. In a cluster, a path must be on a volume of the pod."""
    index: Index | None = None
    """Takes images and labels from a table, and not from the names of folders."""
    factory: FactoryName | None = None
    """MODULE:FUNCTION, which returns a PyTorch Dataset, or one for each split."""
    args: Args | None = None
    """Keyword arguments of the factory."""
    validation: SplitSize = 0.1
    """A share or a count, taken from the training images where the data has no such split."""
    test: Annotated[float, Field(ge=0, le=1_000_000_000)] | None = None
    """A share or a count, taken from the training images where the data has no such split. If
    left out, 0.1 where there are enough images. 0 draws none, which leaves no testScore."""
    default_test: SkipJsonSchema[SplitSize | None] = None
    """Stands in for `test` where the data allows it. Only the built-in trainer fills it in, from
    the study's `SplitSettings`."""
    train_samples: Annotated[int, Field(ge=2, le=1_000_000_000)] | None = None
    """Train on a stratified subset of this size."""
    labeled_samples: Annotated[int, Field(ge=2, le=1_000_000_000)] | None = None
    """For SemiSupervised: only a stratified subset of this size keeps its labels."""
    unlabeled_uri: Location | None = None
    """For SemiSupervised: a folder or an archive of more images, on S3 or a path."""
    label_noise: LabelNoise | None = None
    """Corrupts training labels, alike in every trial."""
    image_size: ImageSize | None = None
    """Resize every image to this size, without cropping or padding. If left out, all images must
    have one size, except in fine-tuning. That uses the size of the weights, or enlarges small
    images of one size four times, rounded up to a multiple of 32 and at least 96."""
    types: NucleusTypes | None = None
    """For InstanceSegmentation: the name of each type of nucleus, and its numbers in the files,
    as in {epithelial: [3, 4]}. If left out, types are neither read nor learnt."""
    split_seed: Seed = 0
    """Decides which images fall in which split, and which labels are hidden or corrupted."""
    select_on: Literal["Validation", "Test"] = "Validation"
    """The split that scores trials. Test is the BOSS paper's protocol and flatters the result."""

    rules = (
        Rule(
            "name",
            "give name, uri or factory",
            "has(self.name) || has(self.uri) || has(self.factory)",
            lambda dataset: bool(dataset.name or dataset.uri or dataset.factory),
        ),
        URI_IS_S3_OR_A_PATH,
        Rule(
            "uri",
            "digits comes with the trainer and has no files",
            "!has(self.name) || self.name != 'digits' || !has(self.uri)",
            lambda dataset: dataset.name != "digits" or dataset.uri is None,
        ),
        Rule(
            "index",
            "an index lists images of your own: give uri, and neither name nor factory",
            "!has(self.index) || !(has(self.name) || has(self.factory))",
            lambda dataset: dataset.index is None or not (dataset.name or dataset.factory),
        ),
        Rule(
            "factory",
            "a factory reads and sizes its own data: leave out name and imageSize",
            "!has(self.factory) || !(has(self.name) || has(self.imageSize))",
            lambda dataset: dataset.factory is None or not (dataset.name or dataset.image_size),
        ),
        Rule(
            "factory",
            "a factory has its own labels: leave out labelNoise, labeledSamples and unlabeledUri",
            "!has(self.factory)"
            " || !(has(self.labelNoise) || has(self.labeledSamples) || has(self.unlabeledUri))",
            lambda dataset: (
                not dataset.factory or not (dataset.label_noise or dataset.lacks_labels)
            ),
        ),
        is_s3_or_a_path("unlabeledUri"),
        Rule(
            "unlabeledUri",
            "digits takes no other images: give labeledSamples",
            "!has(self.name) || self.name != 'digits' || !has(self.unlabeledUri)",
            lambda dataset: dataset.name != "digits" or dataset.unlabeled_uri is None,
        ),
        ARGS_NEED_A_FACTORY,
        _share_or_count("validation"),
        _share_or_count("test"),
        Rule("defaultTest", "unknown field", None, lambda dataset: dataset.default_test is None),
    )

    @property
    def lacks_labels(self) -> bool:
        return bool(self.labeled_samples or self.unlabeled_uri)

    @property
    def has_files_to_decode(self) -> bool:
        return self.factory is None and self.name != "digits"

    def with_default_test(self, size: float | None) -> Self:
        """Return it with the size of the test split to draw, unless the user has decided."""
        is_open = self.test is None and self.select_on == "Validation"
        return self.replace(default_test=size if is_open else None)

    def with_locations(self, locate: Callable[[str], str]) -> Self:
        return self.replace(
            uri=self.uri and locate(self.uri),
            unlabeled_uri=self.unlabeled_uri and locate(self.unlabeled_uri),
        )
