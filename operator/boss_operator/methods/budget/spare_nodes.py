"""Spreads the last trial over the places that would stand empty, as far as that is faster.

The trial keeps its length and its batch size, so its result is the same within noise. Its time is
predicted from the `Scaling` that an earlier trial has reported. The constants are those of a
modest cluster, and a trial that turns out slower all the same gives its spare nodes back.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from boss_core.api.budget import cost_in_epochs
from boss_core.contract import Scaling
from boss_core.contract.nodes import MAX_NODES
from boss_operator.ledger.indexes import ranked, unfinished, where
from boss_operator.ledger.records import Trial
from boss_operator.methods.budget.search import Search
from boss_operator.reconcile.attempts.width import SECONDS_TO_START

_SMALLEST_SHARE = 16  # of a batch, for each GPU. Batch norm does worse with fewer
_LAUNCH_SECONDS = 1e-4  # the host's part of a step for each weight tensor. No split shortens it
_BYTES_A_SECOND = 1e9  # 10 Gbit/s, less the protocols' share
_LATENCY_SECONDS = 5e-4  # of a step, for each node
_START_SECONDS = 30  # for new pods, in place of a worker that is ready
_LEAST_GAIN = 1.25
_LEAST_EFFICIENCY = 0.5  # of the GPUs that it holds
_IDLE_SHARE = 0.03  # of the hours left, that idle places may cost while it waits for more
_RECENT = 128  # the trials that tell how many places there are


class _Plan(NamedTuple):
    seconds: float
    nodes: int


def spread(search: Search, work: Trial, now: datetime) -> Trial | None:
    """Return the last trial with the nodes that end it soonest, or None if it should wait."""
    timed = where(search.trials, lambda w: w.outcome and w.outcome.scaling and not w.max_nodes)
    if not (timed and search.spec.program.traits.takes_spare_nodes):
        return work
    sample, usual = ranked(timed, lambda w: w.epochs)[-1], search.spec.nodes
    allowed = search.account.gpu_seconds_left / (sample.attempt.gpus or 1)
    others = unfinished(search.all_trials)
    free = _places(search) - len(others)
    plan = _fastest(sample, work, free, allowed)
    if ending := [s for w in others if (s := _seconds_left(sample, w, now)) is not None]:
        later = _fastest(sample, work, free + len(ending), allowed)
        is_cheap = max(ending) * free * usual <= _IDLE_SHARE * allowed
        if is_cheap and (max(ending) + later.seconds) * _LEAST_GAIN <= plan.seconds:
            return None
    if plan.nodes <= usual:
        return work
    most = min(epoch_seconds(sample, work, usual), allowed / plan.nodes / work.epochs)
    return work.replace(max_nodes=plan.nodes, max_epoch_seconds=most)


def _fastest(sample: Trial, work: Trial, places: int, allowed: float) -> _Plan:
    """Return the best plan for that many places, and for `allowed` seconds of all its nodes."""
    usual, batch_size = sample.attempt.nodes or 1, int(work.assignment.parameters["batchSize"])
    shares = batch_size // (_SMALLEST_SHARE * (sample.attempt.gpus or 1))
    plans = [alone := _Plan(_seconds(sample, work, usual), usual)]
    for nodes in range(usual + 1, min(places * usual, shares, MAX_NODES) + 1):
        seconds = _START_SECONDS + _seconds(sample, work, nodes)
        least_gain = max(_LEAST_GAIN, _LEAST_EFFICIENCY * nodes / usual)
        # If the nodes turn out to be of no use, what is left must still pay for the whole trial.
        cost = max(nodes * seconds, nodes * SECONDS_TO_START + usual * alone.seconds)
        if seconds * least_gain <= alone.seconds and cost <= allowed:
            plans.append(_Plan(seconds, nodes))
    return min(plans)


def _seconds_left(sample: Trial, work: Trial, now: datetime) -> float | None:
    """Predict when another trial ends. Return None if it is not running, or is long overdue."""
    if not (work.is_active and (since := work.attempt.running_since)):
        return None
    whole, passed = _seconds(sample, work, work.attempt.nodes or 1), (now - since).total_seconds()
    return max(0, whole - passed) if passed < 2 * whole + _START_SECONDS else None


def _seconds(sample: Trial, work: Trial, nodes: int) -> float:
    assert sample.outcome
    set_up = (sample.outcome.seconds or 0) - (sample.outcome.training_seconds or 0)
    return set_up + work.epochs * epoch_seconds(sample, work, nodes)


def epoch_seconds(sample: Trial, work: Trial, nodes: int) -> float:
    """Predict an epoch of `work` on that many nodes, from one of `sample`."""
    assert sample.outcome
    assert sample.outcome.scaling
    scaling, timed_nodes = sample.outcome.scaling, sample.attempt.nodes or 1
    timed_steps, steps = (
        scaling.items / int(each.assignment.parameters["batchSize"]) for each in (sample, work)
    )
    timed_cost, cost = (cost_in_epochs(1, len(w.assignment.teachers)) for w in (sample, work))
    share = sample.attempt.share or 1  # of a GPU, whose other trials have slowed it down
    computing = share * scaling.steps_seconds - timed_steps * _exchange(scaling, timed_nodes)
    computing *= timed_nodes / nodes * cost / timed_cost
    if nodes > timed_nodes:  # one GPU may have replayed its launches as a CUDA graph
        computing = max(computing, steps * _LAUNCH_SECONDS * scaling.gradient_tensors)
    return computing + steps * _exchange(scaling, nodes) + share * scaling.other_seconds


def _exchange(scaling: Scaling, nodes: int) -> float:
    """Return the seconds in which a ring of nodes averages its gradients."""
    sent = 2 * scaling.gradient_bytes * (nodes - 1) / nodes
    return sent / _BYTES_A_SECOND + (nodes - 1) * _LATENCY_SECONDS


def _places(search: Search) -> int:
    """Return how many trials the study has had at once, on GPUs of their own."""
    at_once = min(_most_at_once(search.all_trials[-_RECENT:]), search.spec.trials.parallel)
    return at_once // search.spec.trials_per_gpu


def _most_at_once(trials: Sequence[Trial]) -> int:
    """Count at the middle of each attempt, as one's upload overlaps the next on the same GPU."""
    spans = [
        (since, since + timedelta(seconds=attempt.seconds))
        for work in trials
        for attempt in work.attempts
        if (since := attempt.running_since) and attempt.seconds
    ]
    middles = (since + (until - since) / 2 for since, until in spans)
    return max((sum(since <= at <= until for since, until in spans) for at in middles), default=0)
