"""A trial for `boss check`: it does all that a trial does, but only for a few steps."""

import dataclasses
import math
import time
from collections.abc import Iterator

import torch

from boss_core.contract import Epoch
from boss_core.programs.recipe.assignments import Train
from boss_trainer.feeds import Batch, Feed, audit
from boss_trainer.jobs.on_device import JobOutput, run_on_device
from boss_trainer.jobs.pace import PACE_FILE, Pace
from boss_trainer.jobs.train import Trial
from boss_trainer.runtime.ranks import Ranks
from boss_trainer.runtime.timing import Tick, Timed, now, time_of, time_once
from boss_trainer.training.epoch_plan import plan_epoch
from boss_trainer.training.loop import DivergedError
from boss_trainer.training.optimization import learning_rates
from boss_trainer.training.state import State
from boss_trial.heartbeat import Heartbeat
from boss_trial.snapshots import Snapshots
from boss_trial.workspace import Workspace

_AUDIT_SECONDS = 30
_MAX_STEPS = 4096  # to plan all those of a vast epoch would itself take long


def run(
    assignment: Train, workspace: Workspace, snapshots: Snapshots, device: torch.device | None
) -> None:
    def rehearse(heartbeat: Heartbeat, device: torch.device, ranks: Ranks) -> JobOutput | None:
        with audit.time_limit(_AUDIT_SECONDS) as limit:
            trial = _Rehearsal(workspace, assignment, heartbeat, device, ranks)
        trial.remaining_audit = limit.lacking
        return trial.run(snapshots)

    run_on_device(assignment, workspace, device, rehearse)


def _refuse_if_diverged(figure: float) -> None:
    if not math.isfinite(figure):
        raise DivergedError("Diverged in its first steps.")


class _Rehearsal(Trial):
    """A trial that times a few steps. Its weights can be used, but its score means nothing."""

    remaining_audit = 0.0

    def _train_to_the_end(self, snapshots: Snapshots) -> None:
        started = time.perf_counter()
        if self._backbone:  # by then it is no longer frozen
            self._backbone.start_epoch(self._assignment.training.epochs - 1)
        feed, labelling = self._timed_labelling()
        steps = self._timed_steps(feed)
        if not self._ranks.is_leader:
            return
        ending = time_once(lambda _: self._end_an_epoch(), 1, self._now, enough=0)
        scoring = self._timed_scoring()
        feeds, passes = self._components.feeds, [labelling, steps, ending, scoring]
        state = State.of(self._learner, self._optimizer, [], {})
        tensors = [*state.model.values(), *state.model.values(), *state.optimizer.values()]
        pace = Pace(
            epoch=sum(one.seconds for one in passes),
            scoring=scoring.seconds,
            warm_up=sum(one.warm_up for one in passes),
            measuring=time.perf_counter() - started,
            remaining_audit=self.remaining_audit,
            snapshot_bytes=sum(tensor.nbytes for tensor in tensors),
            items=len(self._train),
            classes=len(feeds.classes) if feeds.classes else None,
            input_shape=feeds.input_shape,
        )
        self._workspace.write(PACE_FILE, pace.to_bytes())
        self._epochs.append(Epoch(score=0))
        self._has_trained = True

    def _now(self) -> float:
        return now(self._device)

    def _timed_labelling(self) -> tuple[Feed, Timed]:
        """Return a later epoch's feed, and the time that the task takes to label its items."""
        components, epoch = self._components, 1

        def label(tick: Tick) -> None:
            components.task.feed_for_epoch(
                self._train, epoch, lambda feed: self._predictions(feed, tick)
            )

        def same_for_all(feed: Feed) -> Iterator[Batch]:
            outputs, targets = next(components.predict(self._model, feed))
            yield outputs[:1].expand(len(feed), -1), targets

        count = self._train.prediction_count(components.scoring_batch_size)
        labelling = time_of(label, count, self._now)
        return components.task.feed_for_epoch(self._train, epoch, same_for_all), labelling

    def _timed_steps(self, feed: Feed) -> Timed:
        training, values = self._assignment.training, self._assignment.parameters
        size = int(values["batchSize"])
        items = min(len(feed), _MAX_STEPS * size)
        steps = plan_epoch(feed, size, training, self._ranks, items)
        rates = learning_rates(training, float(values["learningRate"]), 0, len(steps))
        ticks: list[Tick] = []
        # One loop for all passes, as it holds the CUDA graph.
        loop = dataclasses.replace(self._loop(), on_step=lambda: ticks[-1]())

        def train(tick: Tick) -> None:
            ticks.append(tick)
            loop.train_epoch(feed, steps, rates)

        # By the leader's clock, so that all ranks take the same number of steps.
        timed = time_of(train, sum(map(len, steps)), lambda: self._ranks.from_leader(self._now))
        ticks.append(lambda: None)
        # A pass that was cut short gave no loss. This step changes no weight.
        _refuse_if_diverged(self._ranks.mean(loop.train_epoch(feed, steps[:1], [0])).item())
        return timed._replace(seconds=timed.seconds * len(feed) / items)

    def _end_an_epoch(self) -> None:
        self._components.task.before_validation(
            self._model, self._train, self._components.scoring_batch_size
        )
        State.of(self._learner, self._optimizer, [], {})

    @torch.no_grad()
    def _timed_scoring(self) -> Timed:
        components, feed = self._components, self._validation
        assert feed
        return time_of(
            lambda tick: _refuse_if_diverged(components.task.score(self._predictions(feed, tick))),
            feed.prediction_count(components.scoring_batch_size),
            self._now,
        )

    def _predictions(self, feed: Feed, tick: Tick) -> Iterator[Batch]:
        for batch in self._components.predict(self._model, feed):
            yield batch
            tick()
