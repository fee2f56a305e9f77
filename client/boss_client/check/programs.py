"""Times a script or a trainer of the user's own, which can be cut short only by whole epochs."""

import dataclasses
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from boss_client.check import probing, stopped
from boss_client.check.beginning import Begun
from boss_client.check.probing import Probed
from boss_client.check.stage import Ran, RehearsalError, Stage
from boss_core.api.budget import cost_in_epochs
from boss_core.api.spec import StudySpec
from boss_operator.ledger.records import Trial

_AIM_SECONDS = 10  # what a longer trial may add to a single epoch
_SAFE_SHARE = 0.75  # of the time limit
_NOISE = 0.2  # the share by which two start-ups may differ
_CLEAR_SECONDS = 3  # a smaller difference between two runs may be one of their start-ups


class _Point(NamedTuple):
    length: int
    epochs: float
    """The length, and what teachers add to it."""
    seconds: float

    @classmethod
    def of(cls, ended: Sequence[Ran[Trial]]) -> "_Point":
        work = ended[0].work
        return cls(_length(work) or 1, _epochs(work), fmean(ran.seconds for ran in ended))


def probe(stage: Stage, begun: Begun) -> Probed:
    """Runs one epoch, and then more from its checkpoint, to tell the start-up from the pace."""
    spec = begun.spec
    planned, first = _first_round(stage, spec)
    if not (fresh := [ran for ran in first if ran.work.succeeded]):
        unfinished = next(ran for ran in first if not ran.work.outcome)
        cure = "" if _length(unfinished.work) else ", or let the study set the length by {epochs}"
        stage.notes.append(
            f"A trial {_described(unfinished.work)} takes more than {stage.limit:g} s. "
            f"Raise --seconds{cure}."
        )
        return stopped.seen_of(stage, unfinished)
    done = fresh[0].work
    full = _longest(spec, done) if _length(done) else 1
    short = last = _Point.of(fresh)
    children = [probing.building_on(spec, ran.work) for ran in fresh]
    has_tried_parents = not children[0].assignment.own_inputs
    while not (has_tried_parents and (last.length == full or _is_clear(short, last))):
        length = min(full, _next_length(short, last, stage.limit))
        if has_tried_parents and length <= last.length:
            break
        if not (ended := _later_round(stage, spec, [_lasting(w, length) for w in children])):
            break
        last, has_tried_parents = _Point.of(ended), True

    pace = last.seconds / last.epochs
    if last.length > 1 and (last.length == full or _is_clear(short, last)):
        pace = min(pace, max(0, (last.seconds - short.seconds) / (last.epochs - short.epochs)))
    elif full > 1:
        stage.notes.append("The estimate is high: it counts a trial's start-up for each epoch.")
    found = probing.sampled(stage, planned[first.index(fresh[0])], fresh)
    return dataclasses.replace(
        found,
        cost=lambda work: last.seconds + pace * (_epochs(work) - last.epochs),
        facts=[*_facts(spec, done)],
        snapshot_bytes=found.checkpoint_bytes,
    )


def _next_length(short: _Point, last: _Point, limit: float) -> int:
    """Long enough to show the pace, even if that is the slowest that the runs so far allow."""
    slowest = last.seconds / last.length
    if last.length > 1:
        added = max(0, last.seconds - short.seconds) + _NOISE * short.seconds
        slowest = min(slowest, added / (last.length - 1))
    room = min(max(_AIM_SECONDS, 2 * short.seconds), _SAFE_SHARE * limit - short.seconds)
    return 1 + int(max(0, room) / slowest)


def _first_round(stage: Stage, spec: StudySpec) -> tuple[list[Trial], list[Ran[Trial]]]:
    for planned in probing.first_rounds(stage, spec, probing.side_by_side(spec)):
        ended = _run(stage, spec, [_lasting(work, 1) for work in planned])
        if not all(ran.is_pruned for ran in ended):
            return planned, ended
    raise probing.none_scored(ended)


def _later_round(stage: Stage, spec: StudySpec, trials: Sequence[Trial]) -> list[Ran[Trial]]:
    ended = _run(stage, spec, trials)
    if not any(ran.work.outcome for ran in ended):
        stage.notes.append(f"A trial {_described(trials[0])} takes more than {stage.limit:g} s.")
    return [ran for ran in ended if ran.work.succeeded]


def _run(stage: Stage, spec: StudySpec, trials: Sequence[Trial]) -> list[Ran[Trial]]:
    stage.say(f"running a trial {_described(trials[0])}")
    try:
        return stage.run_trials(spec, trials)
    except RehearsalError as error:
        raise RehearsalError(f"A trial {_described(trials[0])} failed. {error}") from error


def _described(work: Trial) -> str:
    epochs = _length(work)
    length = f"of {epochs:,} epoch{'s' * (epochs != 1)}" if epochs else "of its full length"
    return length + " that builds on another" * bool(work.assignment.own_inputs)


def _is_clear(short: _Point, long: _Point) -> bool:
    return long.seconds - short.seconds >= max(_CLEAR_SECONDS, short.seconds / 2)


def _length(work: Trial) -> int | None:
    """None if the study has no say in it."""
    assignment = work.assignment
    if assignment.has_a_length:
        return assignment.training.epochs
    searched = assignment.parameters.get("epochs")
    return searched if isinstance(searched, int) else None


def _longest(spec: StudySpec, work: Trial) -> int:
    if work.assignment.has_a_length:
        return spec.training.epochs
    return probing.range_of(spec, "epochs")[1]


def _lasting(work: Trial, epochs: int) -> Trial:
    assignment = work.assignment
    if assignment.has_a_length:
        assignment = assignment.replace(training=assignment.training.lasting(epochs))
    elif _length(work):
        assignment = assignment.replace(parameters=assignment.parameters | {"epochs": epochs})
    return work.replace(assignment=assignment)


def _epochs(work: Trial) -> float:
    return float(cost_in_epochs(_length(work) or 1, len(work.assignment.teachers)))


def _facts(spec: StudySpec, done: Trial) -> Iterator[str]:
    what = "script" if spec.own_script else "trainer"
    yield f"The {what} starts, and gives a score: {done.score:.4g} in a trial {_described(done)}."
    if done.has_checkpoint:
        yield "It writes its checkpoint."
