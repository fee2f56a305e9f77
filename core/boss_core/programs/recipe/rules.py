"""The rules of a manifest that has a recipe."""

from typing import Any

from boss_core import tasks
from boss_core.api.distillation import FEATURE_LOSSES
from boss_core.api.known_parameters import (
    KNOWN_PARAMETERS,
    OF_THE_BACKBONE,
    OPTIONAL_PARAMETERS,
    REGULARIZERS,
    bounds_rule,
)
from boss_core.documents import Rule
from boss_core.programs.recipe import KNOWN_MODELS
from boss_core.programs.recipe.training import Augmentation
from boss_core.tasks.base import either

_OPTIMIZERS = ["sgd", "adam", "adamw"]

POLICY_SEARCH_RULE = Rule(
    "task",
    "a policy would move an image and not its targets",
    f"!(self.task in {tasks.TAKE_NO_POLICY})",
    lambda spec: spec.task not in tasks.TAKE_NO_POLICY,
)

RECIPE_RULES = (
    Rule(
        "model.name",
        "must be convnet, alexnet, vgg11, vgg16, resnet20, resnet56, cnn13, wrn-D-K (D is 10, "
        "16, 22 ... 100; K up to 16), shake-26-2xWd (W up to 199), "
        + either([*tasks.TASK_MODELS, "torchvision/NAME", "timm/NAME"]),
        "has(self.trainer.command) || !has(self.model.name)"
        f" || self.model.name.matches('^({KNOWN_MODELS})$')",
        lambda spec: spec.trainer.command or spec.model.is_known,
    ),
    Rule(
        "metric.goal",
        "a task of your own needs a goal, and a built-in one takes none",
        "has(self.metric.goal) == self.task.contains(':') || has(self.trainer.command)",
        lambda spec: bool(spec.metric.goal) == (":" in spec.task) or spec.trainer.command,
    ),
    Rule(
        "training.loss",
        f"only {either(tasks.TAKE_LOSS)} takes a loss: other tasks bring their own",
        f"!has(self.training.loss) || self.task in {tasks.TAKE_LOSS}",
        lambda spec: not spec.training.loss or spec.task in tasks.TAKE_LOSS,
    ),
    Rule(
        "training.augmentation",
        "a data set from a factory augments its own items",
        "!has(self.dataset.factory) || [self.training.augmentation].all(a, "
        "a.cropPadding == 0 && a.cutout == 0 && !a.flip && !has(a.policy))",
        lambda spec: not spec.dataset.factory or spec.training.augmentation == Augmentation(),
    ),
    *(rule for task in tasks.TASKS for rule in task.all_rules),
)


def _offers_known_optimizers(spec: Any) -> bool:
    if (given := spec.parameters.get("optimizer")) is None or spec.trainer.command:
        return True
    if given.choices is None:
        return bool(spec.program.user_code)  # a number that a factory reads
    known = set(given.choices) <= set(_OPTIMIZERS)
    return known and not given.when and spec.training.optimizer.name == "sgd"


_OWN_CODE = (
    "has(self.model.factory) || has(self.dataset.factory) || has(self.training.loss)"
    " || self.task.contains(':') || has(self.trainer.command)"
)
_FINE_TUNES = "has(self.training.fineTuning) && self.training.fineTuning"
_REGULARIZES = (
    f"self.task in {tasks.REGULARIZE} && (has(self.budget) || {_FINE_TUNES}"
    " || !has(self.model.factory))"
    " && !(has(self.dataset.factory) || has(self.training.loss) || has(self.trainer.command))"
)
_IS_SGD = "(!has(self.training.optimizer) || self.training.optimizer.name == 'sgd')"
_OPTIMIZER = "self.parameters['optimizer']"
_ALWAYS_NEEDED = ["learningRate", "batchSize", "alpha"]


def names_rule(*more: str) -> Rule:
    names = [*KNOWN_PARAMETERS, "optimizer", *more]
    return Rule(
        "parameters",
        f"without code of your own, the trainer reads only {', '.join(names)}",
        f"{_OWN_CODE} || self.parameters.all(name, name in {names})",
        lambda spec: spec.program.user_code or spec.parameters.keys() <= set(names),
    )


# For a spec that has a `parameters` map.
PARAMETER_RULES = (
    Rule(
        "parameters.optimizer",
        "needs choices among sgd, adam and adamw, and replaces training.optimizer.name",
        "!('optimizer' in self.parameters) || has(self.trainer.command)"
        f" || (has({_OPTIMIZER}.choices)"
        f" ? {_OPTIMIZER}.choices.all(c, c in {_OPTIMIZERS}) && !has({_OPTIMIZER}.when)"
        f" && {_IS_SGD} : {_OWN_CODE})",
        _offers_known_optimizers,
    ),
    Rule(
        "parameters.momentum",
        "only sgd has momentum",
        f"!('momentum' in self.parameters) || {_IS_SGD}"
        " && (has(self.trainer.command) || !('optimizer' in self.parameters)"
        f" || !has({_OPTIMIZER}.choices) || 'sgd' in {_OPTIMIZER}.choices)",
        lambda spec: "sgd" in spec.program.optimizers or "momentum" not in spec.parameters,
    ),
    Rule(
        "parameters",
        "the trainer always needs learningRate, batchSize and alpha, so they cannot have a "
        "`when` condition",
        f"has(self.trainer.command) || self.parameters.all(name, !(name in {_ALWAYS_NEEDED})"
        " || !has(self.parameters[name].when))",
        lambda spec: bool(
            spec.trainer.command
            or not any(p.when for name, p in spec.parameters.items() if name in _ALWAYS_NEEDED)
        ),
    ),
    *map(bounds_rule, KNOWN_PARAMETERS),
)

# For a spec that may search the optional parameters.
_OPTIONAL_PARAMETER_RULES = (
    names_rule(*OPTIONAL_PARAMETERS),
    Rule(
        "parameters",
        f"only {either(tasks.REGULARIZE)} takes {', '.join(OPTIONAL_PARAMETERS)}",
        f"{_OWN_CODE} || self.task in {tasks.REGULARIZE}"
        f" || self.parameters.all(name, !(name in {OPTIONAL_PARAMETERS}))",
        lambda spec: (
            spec.program.user_code
            or spec.task in tasks.REGULARIZE
            or spec.parameters.keys().isdisjoint(OPTIONAL_PARAMETERS)
        ),
    ),
    *(
        bounds_rule(name).unless(
            f"!({_REGULARIZES})", lambda spec: spec.trainer.command or not spec.program.regularizes
        )
        for name in REGULARIZERS
    ),
    *(
        bounds_rule(name).unless(
            f"!({_REGULARIZES} || {_FINE_TUNES})",
            lambda spec: spec.trainer.command or not spec.program.tunes_backbone,
        )
        for name in OF_THE_BACKBONE
    ),
)

_FINE_TUNING_RULE = Rule(
    "training.fineTuning",
    f"needs pretrained weights, the task {either(tasks.FINE_TUNE)} and the built-in trainer",
    f"!({_FINE_TUNES}) || self.task in {tasks.FINE_TUNE} && !has(self.trainer.command)"
    " && (has(self.model.weights) || has(self.model.name) && self.model.name.matches('/.*[.]'))",
    lambda spec: (
        not spec.training.fine_tuning or (not spec.trainer.command and spec.program.can_fine_tune)
    ),
)

_DISTILLATION_RULES = (
    Rule(
        "distillation.loss.taps",
        "only the built-in models have default taps: name the modules to compare",
        f"!has(self.distillation.loss) || !(self.distillation.loss.name in {FEATURE_LOSSES})"
        " || has(self.distillation.loss.taps)"
        " || has(self.trainer.command) || has(self.model.name) && !self.model.name.contains('/')",
        lambda spec: (
            not spec.distillation.loss.compares_features
            or spec.distillation.loss.taps
            or spec.trainer.command
            or (spec.model.name and not spec.model.library)
        ),
    ),
    Rule(
        "distillation.loss.name",
        "kl compares class probabilities, so the task must be "
        + either(tasks.OUTPUT_CLASS_LOGITS),
        "!has(self.distillation.loss) || self.distillation.loss.name != 'kl'"
        f" || self.task in {tasks.OUTPUT_CLASS_LOGITS}",
        lambda spec: spec.distillation.loss.name != "kl" or spec.task in tasks.OUTPUT_CLASS_LOGITS,
    ),
)

# A BossStudy with a script has no recipe.
BOSS_STUDY_RULES = tuple(
    rule.unless("has(self.script) || !has(self.dataset) || !has(self.model)", lambda s: s.script)
    for rule in (
        *RECIPE_RULES,
        _FINE_TUNING_RULE,
        *_OPTIONAL_PARAMETER_RULES,
        *PARAMETER_RULES,
        *_DISTILLATION_RULES,
    )
)
