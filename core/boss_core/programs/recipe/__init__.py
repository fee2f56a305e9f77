"""The recipe: how a trainer, the built-in one or the user's own, is to train one network."""

import re
from typing import Annotated

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from boss_core.api.fields import URI_IS_S3_OR_A_PATH, Location
from boss_core.api.metric import Metric
from boss_core.contract import Artifact
from boss_core.documents import Digest, Document, Rule
from boss_core.predicates import exactly_one, given, matches, require
from boss_core.programs.recipe.dataset import Dataset, ImageSize
from boss_core.programs.recipe.factories import CALLABLE, Args, FactoryName
from boss_core.programs.recipe.hub_names import with_advice
from boss_core.programs.recipe.training import Training
from boss_core.tasks import DEFAULT_TASK, TASK_MODELS, TASKS
from boss_core.tasks.segmentation import Patch

_WRN_DEPTHS = "|".join(str(depth) for depth in range(10, 101, 6))
KNOWN_MODELS = (
    "convnet|alexnet|vgg11|vgg16|resnet20|resnet56|cnn13"
    f"|wrn-({_WRN_DEPTHS})-([1-9]|1[0-6])"
    "|shake-26-2x([1-9][0-9]?|1[0-9][0-9])d"
    f"|{'|'.join(TASK_MODELS)}"
    "|(torchvision|timm)/[A-Za-z0-9_]+([.][-A-Za-z0-9_]+)?"
)
_PRETRAINED_IN_TIMM = "timm/[A-Za-z0-9_]+[.][-A-Za-z0-9_]+"
Candidate = Annotated[str, Field(max_length=128)]
TaskName = Annotated[
    str,
    Field(
        pattern=f"^({'|'.join(task.name for task in TASKS)}|{CALLABLE})$",
        max_length=256,
        description="What the network learns. "
        + "".join(f"{task.name} {task.description}. " for task in TASKS)
        + "MODULE:CLASS names a Task of your own.",
    ),
]
# With these, timm or torchvision would load other weights, or undo what the study has set.
_RESERVED_ARGS = {
    *("checkpoint_path", "pretrained", "pretrained_cfg", "pretrained_cfg_overlay", "weights"),
    *("aux_logits", "features_only", "in_chans", "num_classes", "img_size", "image_size"),
}


class WeightsFile(Document):
    uri: Location
    """The s3:// URI or the path of a .safetensors file, or of a checkpoint from torch.save."""
    digest: Digest
    """The file's expected digest: sha256: followed by what sha256sum prints. If you leave it out,
    `boss validate` tells you its value."""

    rules = (URI_IS_S3_OR_A_PATH,)


class Model(Document):
    name: str | None = Field(default=None, min_length=1, max_length=128)
    """The architecture. Choose convnet, which is small enough for a CPU; alexnet; vgg11; vgg16;
    resnet20; resnet56; cnn13; a wide residual network such as wrn-40-2; a Shake-Shake network such
    as shake-26-2x96d; torchvision/NAME or timm/NAME. A tag, as in timm/resnet18.a1_in1k, selects
    pretrained weights from the hub. Some tasks have their own networks: see `task`."""
    factory: FactoryName | None = None
    """Your own function, as MODULE:FUNCTION, that returns a torch.nn.Module."""
    candidates: Annotated[list[Candidate], Field(min_length=1, max_length=16)] | None = None
    """Pretrained networks, as timm/NAME.TAG, among which a study with a budget chooses. It also
    chooses the input size, unless dataset.imageSize is set. Without internet, put their weights
    in the hub's cache, and name that in HF_HOME."""
    args: Args | None = None
    """Fixed keyword arguments for the factory, for timm's create_model or for torchvision's
    get_model. Spell them as that library does, because some torchvision networks ignore unknown
    ones. Pretrained GoogLeNet and Inception need transform_input: true, which a BossStudy adds and
    an AugSearch does not."""
    weights: WeightsFile | None = None
    """A file of pretrained weights, to use instead of a download from a hub."""
    patch: Patch | None = None
    """The square patches on which the network is trained and applied. Defaults to 128 pixels. Only
    InstanceSegmentation with hovernet-small or a factory takes this field."""
    input_size: SkipJsonSchema[ImageSize | None] = None
    """Set if the study chose the network, which then resizes its input to this size, and has a
    head on several layers."""
    beside: SkipJsonSchema[list[Candidate] | None] = None
    """Set if the study chose more networks, whose features the head reads too."""
    heads: SkipJsonSchema[Artifact | None] = None
    """The file of the heads that the study's probe has fitted."""

    rules = (
        require(
            "name",
            "give either name, factory or candidates",
            exactly_one(given("name"), given("factory"), given("candidates")),
        ),
        Rule.naming(
            "candidates",
            "each must be timm/NAME.TAG, such as timm/resnet18.a1_in1k",
            "!has(self.candidates)"
            f" || self.candidates.all(c, c.matches('^{_PRETRAINED_IN_TIMM}$'))",
            lambda model: (
                with_advice(name)
                for name in model.candidates or []
                if not re.fullmatch(_PRETRAINED_IN_TIMM, name)
            ),
        ),
        require(
            "candidates",
            "args, weights and patch belong to one network: give its name",
            ~(given("candidates") & given("args", "weights", "patch")),
        ),
        Rule("inputSize", "unknown field", None, lambda model: model.input_size is None),
        Rule("beside", "unknown field", None, lambda model: model.beside is None),
        Rule("heads", "unknown field", None, lambda model: model.heads is None),
        require(
            "args",
            "only a factory, or a network from timm or torchvision, takes args",
            ~given("args") | ~given("name") | matches("name", "/"),
        ),
        Rule.naming("args", "the study sets this itself", None, lambda model: model.reserved_args),
    )

    @property
    def reserved_args(self) -> list[str]:
        return sorted(_RESERVED_ARGS.intersection(self.args or {})) if self.library else []

    @property
    def names(self) -> list[str]:
        return [str(self.name), *(self.beside or [])]

    @property
    def title(self) -> str:
        return " + ".join(self.names)

    def apart(self) -> list["Model"]:
        """Return a model for each of its networks."""
        return [self.replace(beside=None), *(Model(name=name) for name in self.beside or [])]

    @property
    def library(self) -> str | None:
        library, slash, _ = (self.name or "").partition("/")
        return library if slash else None

    @property
    def is_open(self) -> bool:
        """Whether the study is yet to choose the network."""
        return not (self.name or self.factory)

    @property
    def is_pretrained(self) -> bool:
        return bool(self.is_open or self.weights or (self.library and "." in str(self.name)))

    @property
    def is_known(self) -> bool:
        return self.name is None or bool(re.fullmatch(KNOWN_MODELS, self.name))


class Recipe(Document):
    task: TaskName = DEFAULT_TASK
    dataset: Dataset
    """The data set, and how it is split."""
    model: Model
    """The network to train."""
    metric: Metric = Metric()
    """The metric by which epochs and trials are ranked."""
    training: Training = Training()
    """How each trial trains."""
