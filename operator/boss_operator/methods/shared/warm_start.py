"""Starts a BossStudy from the pool and the best parameters of the study that it continues."""

from collections.abc import Sequence

from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.continuation import Inherited
from boss_core.api.status import StudyWarning
from boss_core.contract import Checkpoint
from boss_operator.ledger.records import Trial
from boss_operator.methods.shared import seeds
from boss_operator.methods.shared.parents import leaders, shaping, winner
from boss_operator.reconcile.attempts import warm_starts


def continuing(
    spec: BossStudySpec, earlier: BossStudySpec, trials: Sequence[Trial], pool: list[Checkpoint]
) -> BossStudySpec:
    assert spec.continue_from
    best = winner(earlier, trials) or leaders(earlier, trials, 1)[0]
    if best.assignment.is_baseline:
        # Training gained nothing, so this study starts from what that baseline started from.
        pool = [m for m in pool if m.trial == best.trial and best.assignment.student]
    else:
        pool = [m for m in pool if not trials[m.trial].assignment.is_baseline]
    pool = [member for member in pool if not seeds.is_mixed(earlier, trials, member.trial)]
    seed = (trials[pool[0].trial] if pool else best).assignment.seed
    pool = [m for m in pool if seeds.of_lineage(earlier, trials, m.trial) <= {seed}]
    inherited = Inherited(
        pool=pool[: spec.distillation.top_k],
        seed=seed if spec.program.traits.splits_by_seed else None,
        parameters=spec.program.inherited_parameters(best.assignment),
        has_same_splits=spec.program.has_same_splits(earlier.program) or _widens(spec, earlier),
        choice=earlier.program.choice if spec.program.is_open else None,
    )
    return spec.replace(continue_from=spec.continue_from.replace(inherited=inherited))


def _widens(spec: BossStudySpec, earlier: BossStudySpec) -> bool:
    """Whether it searches the same program over a wider range, which leaves the data as it was."""
    program = spec.program
    fields = {"trainer", *program.revision_fields}
    wider = {
        name
        for name, new in spec.parameters.items()
        if name in earlier.parameters and not all(map(earlier.parameters[name].has, new.numbers()))
    }
    return (
        bool(wider)
        and wider.isdisjoint(program.traits.split_parameters)
        and spec.model_dump(include=fields) == earlier.model_dump(include=fields)
    )


def with_inherited_student(
    spec: BossStudySpec, trials: Sequence[Trial], work: Trial, index: int
) -> Trial:
    """Give a warm-up trial an inherited student, round-robin, as old ranks may not hold."""
    if work.stage != "Warmup" or not spec.inherited or warm_starts.are_given_up(trials):
        return work
    values = work.assignment.parameters
    fixed = shaping(spec).union(spec.program.traits.kept_parameters)
    fitting = [
        member
        for member in spec.inherited.pool
        if all((member.parameters or {}).get(name) == values.get(name) for name in fixed)
    ]
    student = fitting[index % len(fitting)] if fitting else None
    return work.replace(assignment=work.assignment.replace(student=student))


def warnings(spec: BossStudySpec) -> list[StudyWarning]:
    """Warn that the earlier study may have trained on held-out data, if nothing checks that."""
    if not spec.inherited or spec.inherited.has_same_splits or spec.program.preparation:
        return []
    message = (
        f"Make sure that {spec.continues} did not train on what this study scores on. That is "
        "checked only for images that the built-in trainer prepares."
    )
    return [StudyWarning(reason="SeenInTraining", message=message)]
