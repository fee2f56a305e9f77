"""Resolves the defaults that depend on other fields, on the data or on an earlier study.

A default that is a constant is on its field, where the API server fills it in.
"""

import math
from typing import NamedTuple

from boss_core.api.augsearch import AugSearchSpec
from boss_core.api.bossstudy import MAX_GP_TRIALS, MAX_TRIALS, BossStudySpec, SamplerOptions
from boss_core.api.known_parameters import can_be, is_integer, reaching
from boss_core.api.parameters import Parameter, ParameterValues
from boss_core.api.policy import OPERATIONS
from boss_core.api.spec import StudySpec
from boss_core.contract import Baseline

_BUDGET_MAX_EPOCHS = 1000
_BUDGET_STARTUP_TRIALS = 6
_AUG_PARAMETERS = {"learningRate": 0.1, "momentum": 0.9, "weightDecay": 5e-4, "batchSize": 128}
_AUG_ADAM_PARAMETERS = {"learningRate": 1e-3}
_AUG_INITIAL_TRIALS = 10


class Resolved(NamedTuple):
    written: StudySpec
    """The manifest with the defaults of its `late_defaults`. Edits are compared with this."""
    resolved: StudySpec
    """What runs: the same, with the search space and the plan of the search."""


def resolve(
    manifest: StudySpec,
    frozen: StudySpec | None = None,
    *,
    images: int | None = None,
    imbalanced: bool = False,
    has_trials: bool = False,
    baseline: Baseline | None = None,
) -> Resolved:
    """Fill in all of a manifest's defaults.

    `frozen` is what the study first resolved to, if it has started. It keeps its training and what
    it inherited and, once it `has_trials`, its search space. So neither an upgrade nor an edit
    changes its defaults. `images` is the size of the training split, if that is known, and
    `imbalanced` says that its classes were found to differ widely in size. The search is
    settled once more when the study's `baseline` has chosen what it trains.
    """
    manifest = _with_metric(manifest, frozen if has_trials else None, imbalanced)
    if isinstance(manifest, AugSearchSpec):
        assert frozen is None or isinstance(frozen, AugSearchSpec)
        return Resolved(manifest, _aug_search(manifest, frozen))
    assert isinstance(manifest, BossStudySpec)
    assert frozen is None or isinstance(frozen, BossStudySpec)
    # A budget's limit on epochs comes before the length of a fine-tune.
    written = _for_a_budget(manifest) if manifest.budget else manifest
    program = frozen.program if frozen else None
    written = written.replace(**written.program.default_fields(program))
    spec = _with_plan(written)
    if frozen:
        spec = spec.replace(training=frozen.training, continue_from=frozen.continue_from)
    chosen = written
    for choice in (spec.inherited and spec.inherited.choice, baseline and baseline.choice):
        fields = chosen.program.choosing(choice or None)
        spec, chosen = spec.replace(**fields), chosen.replace(**fields)
    if frozen and has_trials and all(getattr(frozen, f) == new for f, new in fields.items()):
        return Resolved(written, _with_search_of(spec, frozen))
    return Resolved(written, _with_space(spec, chosen, images))


def _with_metric(spec: StudySpec, started: StudySpec | None, imbalanced: bool) -> StudySpec:
    """Return the spec with its default metric, which the data no longer changes once `started`."""
    default = spec.program.default_metric
    if started:
        imbalanced = started.metric.name == default(imbalanced=True)
    imbalanced &= "metric" in spec.editable_until_a_success
    return spec.replace(metric=spec.metric.unless_given(name=default(imbalanced=imbalanced)))


def _for_a_budget(spec: BossStudySpec) -> BossStudySpec:
    """Return the spec with a budget's defaults in place of the paper's."""
    distillation = spec.distillation.unless_given(startup="NearStudent")
    if distillation.teacher != "None":
        distillation = distillation.unless_given(loss=spec.program.default_distillation_loss)
    max_trials = MAX_GP_TRIALS if spec.sampler.name == "gp" else MAX_TRIALS
    return spec.replace(
        trials=spec.trials.unless_given(total=max_trials),
        training=spec.training.unless_given(epochs=_BUDGET_MAX_EPOCHS),
        distillation=distillation,
    )


def _with_plan(spec: BossStudySpec) -> BossStudySpec:
    """Return the spec with its warm-up, its sampler's options and the parents that it can use."""
    program, distillation = spec.program, spec.distillation
    if not program.traits.takes_parents:
        distillation = distillation.replace(enabled=False)
    if not program.traits.takes_teacher:
        distillation = distillation.replace(teacher="None")
    usual = (
        SamplerOptions(startup_trials=_BUDGET_STARTUP_TRIALS) if spec.budget else SamplerOptions()
    )
    options = spec.sampler.options or (None if spec.sampler.name == "random" else usual)
    warmup = None if spec.budget else spec.trials.warmup or max(2, spec.trials.total // 4)
    return spec.replace(
        training=program.default_training(),
        sampler=spec.sampler.replace(options=options),
        trials=spec.trials.replace(warmup=warmup and min(warmup, spec.trials.total)),
        distillation=distillation,
    )


def _with_space(spec: BossStudySpec, written: BossStudySpec, images: int | None) -> BossStudySpec:
    """Return the spec with its search space and, if a good one is known, its first point."""
    space, program = written.space(images=images), written.program
    if not (program.has_tuned_defaults or spec.inherited):
        return spec.replace(parameters=space)
    defaults = {name: p for name, p in space.items() if name not in written.parameters}
    point: ParameterValues = {}
    # No one learning rate suits several optimisers.
    if program.has_tuned_defaults and not ("optimizer" in space and space["optimizer"].choices):
        point = {name: _middle(name, parameter) for name, parameter in defaults.items()}
    if spec.inherited:
        best = spec.inherited.parameters
        space |= reaching(defaults, [best])
        point |= {n: x for n, x in best.items() if n in space and can_be(n, space[n], x)}
    given, *others = written.first_points or [{}]
    from_scratch = written.space(with_teacher=False)
    point = {name: value for name, value in (point | given).items() if name in from_scratch}
    point = {name: value for name, value in point.items() if space[name].applies_to(point)}
    return spec.replace(parameters=space, trials=spec.trials.replace(first=[point, *others]))


def _middle(name: str, default: Parameter) -> float:
    """Return the middle of a default range, on the scale that it is sampled on."""
    is_whole = is_integer(name, default)
    low, high = min(default.numbers()), max(default.numbers())
    if low == high:
        middle = low
    elif default.scale == "Log":
        margin = 0.5 if is_whole else 0  # each whole number has a stretch of its own
        start = math.log(low - margin)
        middle = math.exp(start + (math.log(high + margin) - start) / 2)
    else:
        middle = low + (high - low) / 2
    return round(middle) if is_whole else middle


def _with_search_of(spec: BossStudySpec, frozen: BossStudySpec) -> BossStudySpec:
    """Return the spec with the search that the study's trials were drawn from."""
    warmup = frozen.trials.warmup and min(frozen.trials.warmup, spec.trials.total)
    # A script that is fixed before its first success may gain or lose its teacher.
    is_same = spec.program.traits.takes_teacher == frozen.program.traits.takes_teacher
    return spec.replace(
        parameters=frozen.parameters if is_same else spec.space(),
        sampler=frozen.sampler,
        trials=spec.trials.replace(warmup=warmup, first=frozen.trials.first),
    )


def _aug_search(spec: AugSearchSpec, frozen: AugSearchSpec | None) -> AugSearchSpec:
    initial = spec.trials.initial or min(_AUG_INITIAL_TRIALS, spec.trials.per_run)
    trials = spec.trials.replace(initial=None if spec.sampler.name == "random" else initial)
    if frozen:
        return spec.replace(
            trials=trials,
            training=frozen.training,
            parameters=frozen.parameters,
            operations=frozen.operations,
        )
    is_sgd = spec.training.optimizer.name == "sgd"
    values = _AUG_PARAMETERS | ({} if is_sgd else _AUG_ADAM_PARAMETERS)
    read = spec.program.search_space()
    defaults = {name: Parameter(value=value) for name, value in values.items() if name in read}
    return spec.replace(
        trials=trials,
        parameters=defaults | spec.parameters,
        operations=spec.operations or list(OPERATIONS),
    )
