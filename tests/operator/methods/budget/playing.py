"""Plays a budget to its end, with made-up learning curves."""

import math
from fractions import Fraction

from boss_operator.methods import method_for
from tests.builders import ended, frozen_spec, started, suggest

SCRIPT = {"command": ["train", "{epochs}", "{lr}", "{x}", "{student}"], "checkpoint": "best.pt"}
UNTUNED = {
    "script": SCRIPT,
    "parameters": {"lr": {"min": 1e-4, "max": 1, "scale": "Log"}, "x": {"min": 0, "max": 1}},
}


def spec_of(epochs=480, parallel=1, **fields):
    fields |= {"budget": {"epochs": epochs}}
    fields["trials"] = {"parallel": parallel} | fields.get("trials", {})
    return frozen_spec(images=10_000, **fields)


def climbing(work, earlier):
    """Each epoch gains as much as any other, whatever the parameters."""
    return [earlier + epoch + work.trial / 1000 for epoch in range(1, work.epochs + 1)]


def stalling(work, earlier):
    return [min(earlier + epoch, 24) - work.trial / 1000 for epoch in range(1, work.epochs + 1)]


def played(spec, curve=climbing, *, never_ends=None, saves_early=True, **outcome):
    """Fill every slot, then end the trial that is due first.

    Return the trials, and how many were running before each ending. `curve` takes a trial and its
    student's epochs, and returns its scores, or None if it diverges.
    """
    trials, due, busy, now, depths = [], {}, [], 0, {}
    while True:
        while len(due) < spec.trials.parallel and (work := suggest(spec, trials)):
            trials.append(started(work))
            due[work.trial] = math.inf if work.trial == never_ends else now + work.epochs
        if (now := min(due.values(), default=math.inf)) == math.inf:
            return trials, busy
        busy.append(len(due))
        del due[(first := min(due, key=due.get))]
        earlier = depths.get(students([trials[first]])[0], 0)
        scores = curve(trials[first], earlier)
        trials[first] = _run(spec, trials, trials[first], scores, saves_early, outcome)
        depths[first] = earlier + trials[first].epochs


def _run(spec, trials, work, scores, saves_early, outcome):
    if scores is None:
        return ended(work, None)
    pruner = method_for(spec).pruner(spec)
    for epoch in range(1, len(scores), 5):
        live = {work.trial: scores[:epoch]}
        if pruner.epoch_to_judge(work.trial, epoch) and pruner.is_behind(
            work, epoch, trials, live
        ):
            scores = scores[:epoch]
            outcome = outcome | {"state": "Pruned", "reason": "Unpromising", "epochs": epoch}
            outcome |= {} if saves_early else {"score": None, "weights": None}
            break
    work = ended(work, max(scores, key=spec.metric.merit))
    return work.replace(outcome=work.outcome.replace(scores=scores, **outcome))


def cost(trials):
    return sum(w.epochs * (1 + Fraction(len(w.assignment.teachers), 3)) for w in trials)


def lengths(trials):
    return [work.epochs for work in trials]


def students(trials):
    return [work.assignment.student and work.assignment.student.trial for work in trials]
