"""Spreads the last trial over the places that would stand empty, as far as that is faster.

The trial keeps its length and its batch size, so its result is the same within noise. Its time is
predicted from the `Scaling` that an earlier trial has reported. The constants are those of a
modest cluster, and a trial that turns out slower all the same gives its spare nodes back.
"""

from collections.abc import Sequence
from datetime import timedelta

from boss_core.api.budget import cost_in_epochs
from boss_core.contract import Scaling
from boss_core.contract.nodes import MAX_NODES
from boss_operator.ledger.indexes import ranked, unfinished, where
from boss_operator.ledger.records import Trial
from boss_operator.methods.budget.search import Search

_SMALLEST_SHARE = 16  # of a batch, for each GPU. Batch norm does worse with fewer
_LAUNCH_SECONDS = (
    1e-4  # for each weight tensor: the host's part of a step, which no split shortens
)
_BYTES_A_SECOND = 1e9  # 10 Gbit/s, less the protocols' share
_LATENCY_SECONDS = 5e-4  # of a step, for each node
_START_SECONDS = 30  # for new pods, in place of a worker that is ready
_LEAST_GAIN = 1.25
_LEAST_EFFICIENCY = 0.5  # of the GPUs that it holds
_RECENT = 128  # the trials that tell how many places there are


def spread(search: Search, work: Trial) -> Trial:
    """Return the study's last trial with the number of nodes that ends it soonest."""
    if not search.spec.program.traits.takes_spare_nodes:
        return work
    usual = search.spec.nodes
    timed = where(search.trials, lambda w: w.outcome and w.outcome.scaling and not w.max_nodes)
    if not (sample := next(reversed(ranked(timed, lambda w: w.epochs)), None)):
        return work
    assert sample.outcome
    gpus = sample.attempt.gpus or 1
    batch_size = int(work.assignment.parameters["batchSize"])
    most = min(_free_places(search), batch_size // (_SMALLEST_SHARE * gpus), MAX_NODES)
    start = _START_SECONDS + (sample.outcome.seconds or 0) - (sample.outcome.training_seconds or 0)
    alone = epoch_seconds(sample, work, usual)
    seconds = {
        nodes: start + work.epochs * epoch_seconds(sample, work, nodes)
        for nodes in range(usual + 1, most + 1)
    }
    allowed = search.account.gpu_seconds_left / gpus
    worthwhile = [
        nodes
        for nodes, taken in seconds.items()
        if work.epochs * alone / taken >= max(_LEAST_GAIN, _LEAST_EFFICIENCY * nodes / usual)
        and nodes * taken <= allowed
    ]
    if not worthwhile:
        return work
    nodes = min(worthwhile, key=seconds.__getitem__)
    return work.replace(
        max_nodes=nodes, max_epoch_seconds=min(alone, allowed / nodes / work.epochs)
    )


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


def _free_places(search: Search) -> int:
    """Return how many pods the study has had at once, less those that are still training."""
    spec, trials = search.spec, search.all_trials
    at_once = min(_most_at_once(trials[-_RECENT:]), spec.trials.parallel)
    return (at_once // spec.trials_per_gpu - len(unfinished(trials))) * spec.nodes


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
