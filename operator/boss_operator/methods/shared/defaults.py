"""The defaults of a BossStudy that depend on other fields."""

from boss_core.api.bossstudy import BossStudySpec, SamplerOptions


def with_defaults(spec: BossStudySpec) -> BossStudySpec:
    options = spec.sampler.options or (None if spec.sampler.name == "random" else SamplerOptions())
    distillation = spec.distillation
    if spec.script and not (
        spec.script.checkpoint or {"student", "teacher"} & {*spec.script.placeholders}
    ):
        distillation = distillation.replace(enabled=False)
    if not spec.alpha_needs_a_teacher:
        distillation = distillation.replace(teacher="None")
    warmup = None if spec.budget else spec.trials.warmup or max(2, spec.trials.total // 4)
    return spec.replace(
        training=spec.training.unless_given(select_epoch="Auto") if spec.script else spec.training,
        parameters=spec.space(),
        sampler=spec.sampler.replace(options=options),
        trials=spec.trials.replace(warmup=warmup),
        distillation=distillation,
    )


def with_defaults_of(spec: BossStudySpec, first: BossStudySpec) -> BossStudySpec:
    warmup = first.trials.warmup and min(first.trials.warmup, spec.trials.total)
    trials = spec.trials.replace(warmup=warmup, first=first.trials.first)
    edited = with_defaults(spec)
    # A script that is mended before its first success may gain or lose its teacher.
    parameters = first.parameters if spec.script == first.script else edited.parameters
    kept = {"sampler": first.sampler, "continue_from": first.continue_from}
    return edited.replace(parameters=parameters, trials=trials, **kept)
