"""What the probes of the built-in trainer and of the user's programs have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice

from boss_client.check.playing import Cost, first_trials
from boss_client.check.stage import Ran, RehearsalError, Stage, size_of
from boss_core.api.augsearch import AugSearchSpec
from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.spec import StudySpec
from boss_operator.ledger.records import Trial
from boss_operator.methods.shared import assignments as assigning
from boss_operator.methods.shared import parents
from boss_operator.samplers.space import middle

_TRIES = 3


@dataclass(frozen=True)
class Probed:
    cost: Cost | None = None
    """None if no trial came to an end in time."""
    sample: Trial | None = None
    """A trial that succeeded, as the first of a study."""
    facts: Sequence[str] = ()
    device: str | None = None
    once_seconds: float = 0
    """What only the first trials take."""
    export_seconds: float = 0
    """A guess, until the export has been tried."""
    checkpoint_bytes: int = 0
    snapshot_bytes: int = 0
    other_bytes: int = 0
    """What stays of every trial."""


def range_of(spec: StudySpec, parameter: str) -> tuple[int, int]:
    assert isinstance(spec, BossStudySpec | AugSearchSpec)
    numbers = spec.parameters[parameter].numbers()
    return int(min(numbers)), int(max(numbers))


def first_rounds(stage: Stage, spec: StudySpec, count: int) -> list[list[Trial]]:
    """That many of the study's first trials, and others to try if those are pruned."""
    trials = cycle(first_trials(stage.method, spec, _TRIES * count))
    return [[*islice(trials, count)] for _ in range(_TRIES)]


def none_scored(last_round: Sequence[Ran[Trial]]) -> RehearsalError:
    tried, outcome = _TRIES * len(last_round), last_round[0].work.outcome
    assert outcome
    return RehearsalError(f"None of the first {tried} trials gave a score. {outcome.message}")


def side_by_side(spec: StudySpec) -> int:
    """Trials slow each other down, so they are timed in the company that they will have."""
    return min(spec.trials.parallel, spec.planned_trials or spec.trials.parallel)


def building_on(spec: StudySpec, done: Trial) -> Trial:
    """The same trial again, with its own checkpoint for whichever parents the study would give."""
    again = done.replace(outcome=None)
    if not (isinstance(spec, BossStudySpec) and done.has_checkpoint):
        return again
    if parents.is_plain(spec, [done]):
        return again
    own, wanted = parents.checkpoint_of(spec, done), spec.distillation
    takes_one = wanted.student == "Pool" and not parents.is_ignoring_students([done])
    chosen = parents.Parents(own if takes_one else None, None if wanted.teacher == "None" else own)
    if chosen.teacher:
        values = done.assignment.parameters | middle({"alpha": spec.parameters["alpha"]})
        again = again.replace(assignment=again.assignment.replace(parameters=values))
    return assigning.with_parents(spec, again, chosen)


def sampled(stage: Stage, planned: Trial, ran: Sequence[Ran[Trial]]) -> Probed:
    """What trials that succeeded say of the device and the disk. `planned` led to the first."""
    first = ran[0].work
    assert first.outcome
    weights = [size_of(stage.folder / one.work.weights_key) for one in ran]
    return Probed(
        sample=first.replace(assignment=planned.assignment.replace(trial=0)),
        device=first.outcome.device,
        checkpoint_bytes=sum(weights) // len(ran),
        other_bytes=(sum(size_of(one.folder) for one in ran) - sum(weights)) // len(ran),
    )
