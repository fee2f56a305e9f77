"""The rules of a manifest that has a recipe."""

from collections.abc import Iterator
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
from boss_core.predicates import (
    among,
    exactly_one,
    given,
    has_key,
    is_true,
    keys_among,
    matches,
    require,
)
from boss_core.programs.recipe import KNOWN_MODELS
from boss_core.programs.recipe.hub_names import with_advice
from boss_core.tasks.base import CROPS_OR_HAS_A_POLICY, OWN_TRAINER, either

_OPTIMIZERS = ["sgd", "adam", "adamw"]

_OWN_TASK = matches("task", ":")
_OWN_CODE = given("model.factory", "dataset.factory", "training.loss") | _OWN_TASK | OWN_TRAINER
_IS_OPEN = ~given("model.name", "model.factory")
_FINE_TUNES = is_true("training.fineTuning")
_REGULARIZES = (
    among("task", *tasks.REGULARIZE)
    & (given("budget") | _FINE_TUNES | ~given("model.factory"))
    & ~(given("dataset.factory", "training.loss") | OWN_TRAINER)
)

POLICY_SEARCH_RULE = require(
    "task",
    "a policy would move an image and not its targets",
    ~among("task", *tasks.TAKE_NO_POLICY),
)

RECIPE_RULES = (
    Rule(
        "model.name",
        "must be convnet, alexnet, vgg11, vgg16, resnet20, resnet56, cnn13, wrn-D-K (D is 10, "
        "16, 22 ... 100; K up to 16), shake-26-2xWd (W up to 199), "
        + either([*tasks.TASK_MODELS, "torchvision/NAME", "timm/NAME"]),
        f"has(self.trainer.command) || {(~given('model.name')).cel}"
        f" || self.model.name.matches('^({KNOWN_MODELS})$')",
        lambda spec: spec.trainer.command or not spec.model or spec.model.is_known,
        lambda spec: with_advice(spec.model.name),
    ),
    require(
        "metric.goal",
        "a task of your own needs a goal, and a built-in one takes none",
        OWN_TRAINER | exactly_one(given("metric.goal"), ~_OWN_TASK),
    ),
    require(
        "training.loss",
        f"only {either(tasks.TAKE_LOSS)} takes a loss: other tasks bring their own",
        among("task", *tasks.TAKE_LOSS) | ~given("training.loss"),
    ),
    require(
        "training.augmentation",
        "a data set from a factory augments its own items",
        ~given("dataset.factory")
        | ~(CROPS_OR_HAS_A_POLICY | is_true("training.augmentation.flip")),
    ),
    *(rule for task in tasks.TASKS for rule in task.all_rules),
)


def _offers_known_optimizers(spec: Any) -> bool:
    if (given := spec.parameters.get("optimizer")) is None or spec.trainer.command:
        return True
    if given.choices is None:
        return bool(spec.program.has_user_code)  # a number that a factory reads
    known = set(given.choices) <= set(_OPTIMIZERS)
    return known and not given.when and spec.training.optimizer.name == "sgd"


_IS_SGD = "(!has(self.training.optimizer) || self.training.optimizer.name == 'sgd')"
_OPTIMIZER = "self.parameters['optimizer']"
_ALWAYS_NEEDED = ["learningRate", "batchSize", "alpha"]


def names_rule(*more: str) -> Rule:
    names = [*KNOWN_PARAMETERS, "optimizer", *more]
    return require(
        "parameters",
        f"without code of your own, the trainer reads only {', '.join(names)}",
        _OWN_CODE | keys_among("parameters", *names),
    )


def ranks_of(spec: Any) -> int:
    """Return over how many GPUs a trial on several nodes splits its batch, or 1 on one node."""
    limits = (spec.resources and spec.resources.limits) or {}
    gpus = sum(
        int(n) for name, n in limits.items() if name.endswith("/gpu") and str(n).isdecimal()
    )
    return int(spec.nodes * max(1, gpus)) if spec.nodes > 1 else 1


def _batches_too_small(spec: Any) -> Iterator[str]:
    given, ranks = spec.parameters.get("batchSize"), ranks_of(spec)
    sizes = [*(given.numbers() if given else []), *(p.get("batchSize") for p in spec.first_points)]
    for size in sizes if ranks > 1 and not spec.trainer.command else []:
        if isinstance(size, int | float) and size < 2 * ranks:
            yield f"{size:g} is less than {2 * ranks}. Raise it, or lower trials.nodes"


# For a spec that has a `parameters` map.
PARAMETER_RULES = (
    Rule.naming(
        "parameters.batchSize",
        "is split over all the GPUs of a trial's nodes, and each needs 2 items",
        None,
        _batches_too_small,
    ),
    Rule(
        "parameters.optimizer",
        "needs choices among sgd, adam and adamw, and replaces training.optimizer.name",
        "!('optimizer' in self.parameters) || has(self.trainer.command)"
        f" || (has({_OPTIMIZER}.choices)"
        f" ? {_OPTIMIZER}.choices.all(c, c in {_OPTIMIZERS}) && !has({_OPTIMIZER}.when)"
        f" && {_IS_SGD} : {_OWN_CODE.cel})",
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
    require(
        "parameters",
        f"only {either(tasks.REGULARIZE)} takes {', '.join(OPTIONAL_PARAMETERS)}",
        _OWN_CODE
        | among("task", *tasks.REGULARIZE)
        | ~has_key("parameters", *OPTIONAL_PARAMETERS),
    ),
    *(bounds_rule(name).unless(*~_REGULARIZES) for name in REGULARIZERS),
    *(bounds_rule(name).unless(*~(_REGULARIZES | _FINE_TUNES)) for name in OF_THE_BACKBONE),
)

_FINE_TUNING_RULE = require(
    "training.fineTuning",
    f"needs pretrained weights, the task {either(tasks.FINE_TUNE)} and the built-in trainer",
    ~_FINE_TUNES
    | (
        among("task", *tasks.FINE_TUNE)
        & ~OWN_TRAINER
        & (_IS_OPEN | given("model.weights") | matches("model.name", "/.*[.]"))
    ),
)

_CHOICE_RULES = tuple(
    require("model", f"needs a name or a factory {reason}", ~_IS_OPEN | predicate)
    for reason, predicate in (
        ("unless the study has a budget, within which it chooses one", given("budget")),
        ("for a trainer of your own", ~OWN_TRAINER),
        (f"unless the task is {either(tasks.FINE_TUNE)}", among("task", *tasks.FINE_TUNE)),
        (
            "with dataset.factory, training.loss, selectOn: Test or fineTuning: false",
            ~given("dataset.factory", "training.loss")
            & ~among("dataset.selectOn", "Test")
            & (_FINE_TUNES | ~given("training.fineTuning")),
        ),
    )
)

_DISTILLATION_RULES = (
    require(
        "distillation.loss.taps",
        "only the built-in models have default taps: name the modules to compare",
        ~among("distillation.loss.name", *FEATURE_LOSSES)
        | given("distillation.loss.taps")
        | OWN_TRAINER
        | (given("model.name") & ~matches("model.name", "/")),
    ),
    require(
        "distillation.loss.name",
        "kl compares class probabilities, so the task must be "
        + either(tasks.OUTPUT_CLASS_LOGITS),
        among("task", *tasks.OUTPUT_CLASS_LOGITS) | ~among("distillation.loss.name", "kl"),
    ),
)

# A BossStudy with a script has no recipe.
BOSS_STUDY_RULES = tuple(
    rule.unless(*(given("script") | ~given("dataset")))
    for rule in (
        *_CHOICE_RULES,
        *RECIPE_RULES,
        _FINE_TUNING_RULE,
        *_OPTIONAL_PARAMETER_RULES,
        *PARAMETER_RULES,
        *_DISTILLATION_RULES,
    )
)
