"""Runs one of the product's methods in this process, on a virtual clock.

That spares each trial the start of a process, and lets eight trials run at once on one core.
"""

import math
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.workloads import Workload
from boss_core.documents import digest_of
from boss_operator.ledger.indexes import Index
from boss_operator.ledger.records import Outcome, Trial
from boss_operator.methods import method_for
from boss_operator.methods.shared.parents import winner
from boss_operator.reconcile.method import State
from tests.builders import NOON, Foreground, frozen_spec, started


class Trained(NamedTuple):
    scores: list[float]
    weights: Any
    """Those of the best epoch."""


class Playback:
    def __init__(self, workload: Workload, data: Path, spec: dict[str, Any]) -> None:
        self.workload, self.data, self.spec = workload, data, frozen_spec(**spec)
        self.method, self.trials = method_for(self.spec), Index[Trial]()
        self.weights: dict[int, Any] = {}

    def run(self) -> None:
        due: dict[int, tuple[float, Trial]] = {}
        now = 0.0
        while True:
            state = State(self.spec, self.trials)
            while len(due) < self.spec.trials.parallel and (
                work := self.method.suggest(state, Foreground())
            ):
                self.trials.put(work := started(work))
                work = self._run(work)
                pace = random.Random(work.trial).uniform(0.7, 1.3)
                due[work.trial] = now + work.epochs * pace, work
            if not due:
                break
            now, work = due.pop(min(due, key=lambda trial: due[trial][0]))
            self.trials.put(work)

    def test_score(self) -> float:
        """Run the study, and return its winner's score on the test split."""
        self.run()
        best = winner(self.spec, self.trials)
        assert best
        values, weights = best.assignment.parameters, self.weights[best.trial]
        return self.workload.start(self.data, values, self.spec.seed, weights).score("test")

    def _run(self, work: Trial) -> Trial:
        pruner = self.method.pruner(self.spec)

        def is_stopped(scores: list[float]) -> bool:
            if not pruner:
                return False
            epoch = pruner.epoch_to_judge(work.trial, len(scores))
            return bool(epoch and pruner.is_behind(work, epoch, self.trials, {work.trial: scores}))

        scores, self.weights[work.trial] = self.train(work, is_stopped)
        finite = [score for score in scores if math.isfinite(score)]
        outcome = Outcome(state="Succeeded", scores=finite)
        if finite != scores:
            outcome = Outcome(state="Pruned", message="Diverged.")
        elif len(scores) < work.epochs:
            outcome = outcome.replace(state="Pruned", reason="Unpromising", epochs=len(scores) + 1)
        if finite:
            outcome = outcome.replace(
                score=max(finite),
                weights=digest_of(b"%d" % work.trial),
                ignores_student=not self.workload.warm_starts,
            )
        return work.with_attempt(ended_at=NOON).replace(outcome=outcome)

    def train(self, work: Trial, is_stopped: Callable[[list[float]], bool]) -> Trained:
        student, values = work.assignment.student, work.assignment.parameters
        weights = self.weights[student.trial] if student else None
        learner = self.workload.start(self.data, values, self.spec.seed, weights)
        scores: list[float] = []
        while len(scores) < work.epochs and not is_stopped(scores):
            learner.train_an_epoch(len(scores), work.epochs)
            scores.append(learner.score("validation"))
            if not math.isfinite(scores[-1]):
                break
            if scores[-1] > max(scores[:-1], default=-math.inf):
                weights = learner.weights()
        return Trained(scores, weights)
