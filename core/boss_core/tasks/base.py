"""The declaration of a task, and the kinds of rule that tasks add to a manifest."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from boss_core.documents import Document, Rule
from boss_core.predicates import Predicate, among, given, has_key, is_positive, require, written

Goal = Literal["Maximize", "Minimize"]

OWN_TRAINER = given("trainer.command")
CROPS_OR_HAS_A_POLICY = (
    is_positive("training.augmentation.cropPadding")
    | is_positive("training.augmentation.cutout")
    | given("training.augmentation.policy")
)


@dataclass(frozen=True)
class TaskSpec:
    name: str
    """Its value of spec.task."""
    description: str
    """For the reference. It follows the name in a sentence."""
    metrics: Mapping[str, Goal]
    """The first is the default."""
    balanced_metrics: Sequence[str] = ()
    """Those that weigh all classes alike. The first is the default for imbalanced classes."""
    models: Sequence[str] = ()
    """The networks that it alone has. With none, it takes the classifiers."""
    rules: Sequence[Rule] = ()
    """Besides those that follow from `metrics` and `models`."""
    documents: Mapping[str, tuple[type[Document], str]] = field(default_factory=dict)
    """The files that it adds to the trial contract, each with a title for its schema."""
    outputs_class_logits: bool = False
    """Whether a softmax of its outputs gives class probabilities, which the kl loss compares."""
    takes_loss: bool = False
    """Whether training.loss may replace its loss."""
    takes_policy: bool = True
    """Whether its targets stay right under an augmentation policy, as an AugSearch needs."""
    reads_masks: bool = False
    """Whether its data is folders of images and of their masks."""
    fine_tunes: bool = False
    """Whether pretrained weights bring the defaults of fine-tuning."""
    regularizes: bool = False
    """Whether it takes mixup, layerDecay and the other optional parameters."""
    unsuited_regularizers: Sequence[str] = ()
    """Those that could make a target wrong, and are searched only if the manifest says so."""

    @property
    def all_rules(self) -> list[Rule]:
        name, models, metrics = self.name, [*self.models], [*self.metrics]
        is_own, wanted = among("model.name", *models), either([*models, "a factory"])
        model_rules = [
            required_by(name, "model.name", f"needs {wanted}", is_own | ~given("model.name")),
            require(
                "model.name",
                f"this network is for task: {name}",
                OWN_TRAINER | among("task", name) | ~is_own,
            ),
        ]
        has_metric = among("metric.name", *metrics) | ~written("metric.name")
        metric_rule = required_by(name, "metric.name", f"needs {either(metrics)}", has_metric)
        return [*(model_rules if models else []), metric_rule, *self.rules]


def either(names: Iterable[str]) -> str:
    """Return the names as in "a, b or c"."""
    *others, last = names
    return f"{', '.join(others)} or {last}" if others else last


def required_by(task: str, path: str, message: str, predicate: Predicate) -> Rule:
    """Return a rule that applies only to this task. The message follows the task's name."""
    return require(path, f"{task} {message}", OWN_TRAINER | ~among("task", task) | predicate)


def refused_by(task: str, path: str, reason: str) -> Rule:
    """Return a rule that this task does not take a field."""
    return required_by(task, path, reason, ~given(path))


def without_classes(task: str) -> tuple[Rule, ...]:
    """Return the rules of a task whose targets come from an index, and are not classes."""
    needs_one = "has no single class for an image"
    return (
        required_by(
            task, "dataset.index", "reads its labels from an index", given("dataset.index")
        ),
        refused_by(task, "dataset.labelNoise", needs_one),
        refused_by(task, "training.balanceClasses", needs_one),
        required_by(
            task, "parameters", "takes no labelSmoothing", ~has_key("parameters", "labelSmoothing")
        ),
    )


def only_for(task: str, path: str) -> Rule:
    """Return a rule that no other task takes a field."""
    message = f"this field is for task: {task}"
    return require(path, message, OWN_TRAINER | among("task", task) | ~given(path))
