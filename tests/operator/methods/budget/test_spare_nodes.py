"""How many nodes a budget's last trial takes."""

from datetime import timedelta

import pytest

from boss_core.contract import Scaling
from boss_operator.methods import method_for
from boss_operator.methods.budget import spending
from boss_operator.reconcile.attempts.width import SECONDS_TO_START
from boss_operator.reconcile.method import State
from tests.builders import NOON, Foreground, ended, frozen_spec, started, suggest
from tests.operator.methods.budget.playing import UNTUNED

# Steps of 0.4 s with gradients of 10 MB.
LARGE = Scaling(
    items=51_200, steps_seconds=80, other_seconds=2, gradient_bytes=10**7, gradient_tensors=60
)


def study(scaling=LARGE, places=8, batch_size=256, budget=None, **fields):
    """Play a study on that many places, and return its spec and its trials."""
    fields = fields or {"parameters": {"batchSize": {"value": batch_size}}}
    spec = frozen_spec(images=50_000, budget=budget or {"epochs": 240}, **fields)
    trials, now = [], NOON
    while True:
        first = len(trials)
        while len(trials) < first + places and (work := suggest(spec, trials)):
            trials.append(started(work).with_attempt(running_since=now, nodes=work.max_nodes))
        if len(trials) == first:
            return spec, trials
        for index, work in enumerate(trials[first:], first):
            epoch = scaling.steps_seconds / (work.max_nodes or 1) + scaling.other_seconds
            seconds = work.epochs * epoch
            work = ended(work, work.epochs + index / 1000).with_attempt(seconds=seconds)
            times = {"seconds": seconds, "training_seconds": seconds, "scaling": scaling}
            trials[index] = work.replace(outcome=work.outcome.replace(**times))
        now += timedelta(seconds=1 + max(work.attempt.seconds for work in trials[first:]))


@pytest.mark.parametrize(
    ("nodes", "changes"),
    [
        pytest.param(8, {}, id="a large network takes every place"),
        pytest.param(3, {"places": 3}, id="but no more than the study has had"),
        pytest.param(None, {"places": 1}, id="so none on a single GPU"),
        pytest.param(4, {"batch_size": 64}, id="and leaves each 16 of a batch"),
        pytest.param(
            None,
            {"scaling": LARGE.replace(steps_seconds=1.4, other_seconds=0, gradient_bytes=10**4)},
            id="a network that is bound by launches gains nothing",
        ),
        pytest.param(
            None,
            {"scaling": LARGE.replace(gradient_bytes=4 * 10**8)},
            id="nor one whose gradients take as long as its steps",
        ),
        pytest.param(None, UNTUNED, id="a script may not be written for several"),
    ],
)
def test_only_the_last_trial_takes_spare_nodes(nodes, changes):
    *earlier, last = study(**changes)[1]
    assert ({work.max_nodes for work in earlier}, last.max_nodes) == ({None}, nodes)


@pytest.mark.parametrize(("minutes", "nodes"), [(1, "waits"), (600, None)])
def test_it_waits_for_the_place_of_a_trial_that_is_about_to_end(minutes, nodes):
    spec, [*earlier, straggler, _] = study(places=2)
    straggler = straggler.replace(outcome=None).with_attempt(ended_at=None, seconds=None)
    now = straggler.attempt.running_since + timedelta(minutes=minutes)
    work = method_for(spec).suggest(State(spec, [*earlier, straggler], now), Foreground())
    assert (work.max_nodes if work else "waits") == nodes


def test_in_hours_it_keeps_its_length_and_takes_only_the_nodes_that_the_budget_can_pay_for():
    spec, trials = study(budget={"gpuHours": 8})
    alone = study(LARGE.replace(gradient_bytes=10**10), budget={"gpuHours": 8})[1]
    longest = max(trials, key=lambda work: work.epochs)
    assert 1 < longest.max_nodes < 8
    assert longest.epochs == alone[longest.trial].epochs
    held = sum(work.attempt.seconds * (work.attempt.nodes or 1) for work in trials) / 3600
    assert spending.spending(State(spec, trials)).spent == pytest.approx(held, abs=1e-3)
    assert held < 8


@pytest.mark.parametrize("hours", [0.5, 1])
def test_in_hours_it_can_still_finish_alone_after_a_failed_start_on_its_nodes(hours):
    scaling = LARGE.replace(steps_seconds=20, other_seconds=0, gradient_bytes=10**5)
    trials = study(scaling, budget={"gpuHours": hours})[1]
    longest = max(trials, key=lambda work: work.epochs)
    training = 20 * sum(work.epochs for work in trials[: longest.trial + 1])
    assert training + (longest.max_nodes or 0) * SECONDS_TO_START < 0.98 * hours * 3600
