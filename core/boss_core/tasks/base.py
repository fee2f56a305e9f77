"""The declaration of a task, and the kinds of rule that tasks add to a manifest."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Literal

from pydantic.alias_generators import to_snake

from boss_core.documents import Document, Rule

Goal = Literal["Maximize", "Minimize"]


@dataclass(frozen=True)
class TaskSpec:
    name: str
    """Its value of spec.task."""
    description: str
    """For the reference. It follows the name in a sentence."""
    metrics: Mapping[str, Goal]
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

    @property
    def all_rules(self) -> list[Rule]:
        name, models, metrics = self.name, [*self.models], [*self.metrics]
        model_rules = [
            required_by(
                name,
                "model.name",
                f"needs {either([*models, 'a factory'])}",
                f"!has(self.model.name) || self.model.name in {models}",
                lambda spec: spec.model.name in (None, *models),
            ),
            _unless_own_trainer(
                "model.name",
                f"this network is for task: {name}",
                f"self.task == '{name}' || !has(self.model.name)"
                f" || !(self.model.name in {models})",
                lambda spec: spec.task == name or spec.model.name not in models,
            ),
        ]
        metric_rule = required_by(
            name,
            "metric.name",
            f"needs {either(metrics)}",
            f"self.metric.name in {metrics}",
            lambda spec: spec.metric.name in metrics,
        )
        return [*(model_rules if models else []), metric_rule, *self.rules]


def either(names: Iterable[str]) -> str:
    """Return the names as in "a, b or c"."""
    *others, last = names
    return f"{', '.join(others)} or {last}" if others else last


def required_by(
    task: str, path: str, message: str, cel: str, holds: Callable[[Any], object]
) -> Rule:
    """Return a rule that applies only to this task. The message follows the task's name."""
    return _unless_own_trainer(
        path,
        f"{task} {message}",
        f"self.task != '{task}' || ({cel})",
        lambda spec: spec.task != task or bool(holds(spec)),
    )


def refused_by(task: str, path: str, reason: str) -> Rule:
    """Return a rule that this task does not take a field."""
    return required_by(task, path, reason, f"!has(self.{path})", lambda s: not _has(s, path))


def only_for(task: str, path: str) -> Rule:
    """Return a rule that no other task takes a field."""
    return _unless_own_trainer(
        path,
        f"this field is for task: {task}",
        f"self.task == '{task}' || !has(self.{path})",
        lambda spec: spec.task == task or not _has(spec, path),
    )


def _unless_own_trainer(path: str, message: str, cel: str, holds: Callable[[Any], bool]) -> Rule:
    rule = Rule(path, message, cel, holds)
    return rule.unless("has(self.trainer.command)", lambda spec: spec.trainer.command)


def _has(spec: Any, path: str) -> bool:
    return attrgetter(to_snake(path))(spec) is not None
