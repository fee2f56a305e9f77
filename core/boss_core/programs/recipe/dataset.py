"""The part of a spec that says where the data is and how it is split."""

from collections.abc import Callable
from typing import Annotated, Literal, Self

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from boss_core.api.fields import URI_IS_S3_OR_A_PATH, Location, Seed, is_s3_or_a_path
from boss_core.documents import Document, Rule
from boss_core.predicates import among, given, require
from boss_core.programs.recipe.factories import Args, FactoryName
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
    """The height in pixels."""
    width: int = Field(ge=4, le=4096)
    """The width in pixels."""


class Index(Document):
    path: Location
    """The path of a CSV file with one row for each image, relative to dataset.uri."""
    image: Column = "file"
    """The column that holds each image's path."""
    label: Column = "label"
    """The column that holds each image's class. For MultiLabel it holds a list, such as a|b, and
    for Regression a number."""
    group: Column | None = None
    """A column that groups images, such as a patient ID. Images with the same value stay in one
    split. If left out, the trainer looks for such a column. Set it to None to use no column."""
    split: Column | None = None
    """A column whose values are train, val or test. If left out, the trainer looks for such a
    column. Set it to None to use no column."""


class LabelNoise(Document):
    type: Literal["Symmetric", "Asymmetric"] = "Symmetric"
    """The kind of noise. Symmetric resamples a label from all classes. Asymmetric flips it to a
    similar class."""
    rate: float = Field(gt=0, le=1)
    """The fraction of training images whose label is resampled or flipped."""
    flips: Annotated[dict[str, Column], Field(min_length=1, max_length=1000)] | None = None
    """The class to which Asymmetric noise flips each class. Defaults to the usual mapping for
    CIFAR-10 and CIFAR-100, and to the next class for other data."""

    rules = (
        require(
            "flips",
            "only Asymmetric noise has flips",
            among("type", "Asymmetric") | ~given("flips"),
        ),
    )


class Dataset(Document):
    name: DatasetName | None = None
    """The name of a built-in data set. All but digits are downloaded, unless `uri` is set."""
    uri: Location | None = None
    """The s3:// URI or the path of the data. It can hold one folder for each class or the files
    that `index` lists, or be a tar or zip archive of either, or an .npz file. With `name`, it
    holds the files of that data set. Some tasks read another layout: see `task`. In a cluster, a
    path must be on one of the pod's volumes."""
    index: Index | None = None
    """A table that lists the images and their labels, to use instead of folder names."""
    factory: FactoryName | None = None
    """Your own function, as MODULE:FUNCTION, that returns a PyTorch Dataset, or one for each
    split."""
    args: Args | None = None
    """Keyword arguments for the factory."""
    validation: SplitSize = 0.1
    """The size of the validation split, as a fraction or a number of images. It is taken from the
    training images if the data has no such split."""
    test: Annotated[float, Field(ge=0, le=1_000_000_000)] | None = None
    """The size of the test split, as a fraction or a number of images. It is taken from the
    training images if the data has no such split. Defaults to 0.1 if there are enough images. With
    0, none is taken, so there is no testScore."""
    default_test: SkipJsonSchema[SplitSize | None] = None
    """Stands in for `test` where the data allows it. Only the built-in trainer fills it in, from
    the study's `SplitSettings`."""
    train_samples: Annotated[int, Field(ge=2, le=1_000_000_000)] | None = None
    """If set, trials train on a stratified subset with this many images."""
    labeled_samples: Annotated[int, Field(ge=2, le=1_000_000_000)] | None = None
    """The number of training images that keep their labels, chosen as a stratified subset. Only
    SemiSupervised takes this field."""
    unlabeled_uri: Location | None = None
    """The s3:// URI or the path of a folder or an archive of unlabelled images. Only
    SemiSupervised takes this field."""
    label_noise: LabelNoise | None = None
    """Corrupts some training labels, in the same way in every trial."""
    image_size: ImageSize | None = None
    """The size to which every image is resized, without cropping or padding. If left out, all
    images must have the same size, except in fine-tuning. Fine-tuning uses the input size of the
    pretrained weights. If the images are small and all of one size, it enlarges them four times
    instead, rounded up to a multiple of 32 and to at least 96 pixels."""
    types: NucleusTypes | None = None
    """The name of each type of nucleus, with the numbers that mark it in the files, as in
    {epithelial: [3, 4]}. If left out, types are neither read nor learnt. Only InstanceSegmentation
    takes this field."""
    split_seed: Seed = 0
    """The seed that decides which images go into which split, and which labels are hidden or
    corrupted."""
    select_on: Literal["Validation", "Test"] = "Validation"
    """The split on which trials are scored and ranked. Test follows the BOSS paper's protocol, and
    makes the result optimistic."""

    rules = (
        require("name", "give name, uri or factory", given("name", "uri", "factory")),
        URI_IS_S3_OR_A_PATH,
        require(
            "uri",
            "digits comes with the trainer and has no files",
            ~(among("name", "digits") & given("uri")),
        ),
        require(
            "index",
            "an index lists images of your own: give uri, and neither name nor factory",
            ~(given("index") & given("name", "factory")),
        ),
        require(
            "factory",
            "a factory reads and sizes its own data: leave out name and imageSize",
            ~(given("factory") & given("name", "imageSize")),
        ),
        require(
            "factory",
            "a factory has its own labels: leave out labelNoise, labeledSamples and unlabeledUri",
            ~(given("factory") & given("labelNoise", "labeledSamples", "unlabeledUri")),
        ),
        is_s3_or_a_path("unlabeledUri"),
        require(
            "unlabeledUri",
            "digits takes no other images: give labeledSamples",
            ~(among("name", "digits") & given("unlabeledUri")),
        ),
        require("args", "only a factory takes args", given("factory") | ~given("args")),
        _share_or_count("validation"),
        _share_or_count("test"),
        Rule("defaultTest", "unknown field", None, lambda dataset: dataset.default_test is None),
    )

    @property
    def has_files_to_decode(self) -> bool:
        return self.factory is None and self.name != "digits"

    @property
    def holds_back(self) -> bool:
        """Whether training is denied images or labels on purpose, as in an experiment."""
        return bool(self.train_samples or self.labeled_samples or self.label_noise)

    def with_default_test(self, size: float | None) -> Self:
        """Return a copy with this default size of the test split, unless the user set a size."""
        is_open = self.test is None and self.select_on == "Validation"
        return self.replace(default_test=size if is_open else None)

    def with_locations(self, locate: Callable[[str], str]) -> Self:
        return self.replace(
            uri=self.uri and locate(self.uri),
            unlabeled_uri=self.unlabeled_uri and locate(self.unlabeled_uri),
        )
