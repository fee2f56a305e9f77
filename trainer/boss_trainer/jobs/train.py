"""The training job, which runs one trial."""

import dataclasses
import logging
import math
from functools import cached_property, partial

import torch

from boss_core import contract
from boss_core.api.distillation import DistillationLoss
from boss_core.api.status import StudyWarning
from boss_core.contract import Epoch, Scaling
from boss_core.documents import digest_of
from boss_core.programs.recipe.assignments import Train
from boss_core.store import StoreError
from boss_trainer.feeds import Feed
from boss_trainer.feeds.images import ImageFeed
from boss_trainer.jobs.components import Components
from boss_trainer.jobs.on_device import JobOutput, run_on_device
from boss_trainer.models import default_taps, weights
from boss_trainer.probes.features import Features, linear_head
from boss_trainer.runtime import mixed_precision, torchrun
from boss_trainer.runtime.parameters import TrackedParameters, unused_by
from boss_trainer.runtime.ranks import Ranks
from boss_trainer.training import distill
from boss_trainer.training.backbone import Backbone
from boss_trainer.training.frozen import FeatureFeed
from boss_trainer.training.learner import Learner, Teacher
from boss_trainer.training.loop import DivergedError, Loop
from boss_trainer.training.optimization import Optimizer
from boss_trainer.training.scaling import EpochTimer
from boss_trainer.training.state import State
from boss_trial.heartbeat import Heartbeat
from boss_trial.snapshots import Snapshots
from boss_trial.workspace import Workspace

_log = logging.getLogger(__name__)


def run(
    assignment: Train, workspace: Workspace, snapshots: Snapshots, device: torch.device | None
) -> None:
    def train(heartbeat: Heartbeat, device: torch.device, ranks: Ranks) -> JobOutput | None:
        with snapshots:
            return Trial(workspace, assignment, heartbeat, device, ranks).run(snapshots)

    run_on_device(assignment, workspace, device, train)


class Trial:
    """One trial: resumes from a snapshot, trains and keeps the best epoch."""

    def __init__(
        self,
        workspace: Workspace,
        assignment: Train,
        heartbeat: Heartbeat,
        device: torch.device,
        ranks: Ranks,
    ) -> None:
        self._workspace = workspace
        self._assignment = assignment
        self._parameters = TrackedParameters(assignment.parameters)
        self._heartbeat = heartbeat
        self._device = device
        self._ranks = ranks
        self._timing = workspace.stopwatch.timing
        tracked = assignment.replace(parameters=self._parameters)
        with self._timing("data"):
            self._components = components = Components(workspace, tracked, device, heartbeat.beat)
            self._train = components.feeds.train()
            self._validation = components.feeds.validation() if ranks.is_leader else None
        self._model, self._unmatched = components.student()
        training = assignment.training
        bf16 = mixed_precision.uses_bf16(training.precision, device)
        self._learner = Learner(self._model, components.task, self._teacher(), bf16=bf16)
        self._backbone = None
        if assignment.backbone:
            self._backbone = Backbone(self._model, assignment.backbone, training.epochs)
        self._optimizer = Optimizer.of(assignment, self._learner, self._backbone)
        self._epochs: list[Epoch] = []
        self._best: weights.Weights = {}
        self._state: State | None = None  # after the last finished epoch
        self._stored: dict[int, str] = {}  # the digest of the weights, by the epochs they follow
        self._has_trained = False
        self._timer = EpochTimer(device)
        self._scaling: Scaling | None = None

    def run(self, snapshots: Snapshots) -> JobOutput | None:
        """Train to the last epoch. Only the leader returns an output."""
        snapshots.write_partial_result = self._write_partial_result
        self._resume()
        if self._ranks.is_leader:
            torchrun.register_the_leader()
        self._write_partial_result()  # an attempt that is killed outright has written none
        try:
            with self._timing("training"):
                self._train_to_the_end(snapshots)
        except Exception:
            self._write_partial_result()
            raise
        return self._output() if self._ranks.is_leader else None

    def _train_to_the_end(self, snapshots: Snapshots) -> None:
        assignment, is_leader = self._assignment, self._ranks.is_leader

        def validate() -> float:
            assert self._validation
            if self._has_fixed_features and (head := linear_head(self._model)):
                with self._timing("evaluation"), torch.no_grad():
                    batches = self._validation_features.predictions(lambda x: head(*x), 1024)
                    return float(components.task.score(batches))
            return self._score(self._validation)

        components = self._components
        before_validation = partial(
            components.task.before_validation,
            self._model,
            self._train,
            components.scoring_batch_size,
        )
        needs_weights = not assignment.score_only or assignment.score_test
        keeps_best = needs_weights and assignment.training.select_epoch == "Best"
        for epoch in self._loop().epochs(
            self._feed_for_epoch, validate, len(self._epochs), before_validation
        ):
            self._epochs.append(epoch)
            if not is_leader:
                continue
            self._scaling = self._timer.scaling(self._learner, len(self._train))
            if keeps_best and self._chosen(self._epochs) is epoch:
                self._best = weights.copy_of(self._model)
            state = State.of(self._learner, self._optimizer, self._epochs, self._best)
            self._state, self._has_trained = state, True
            snapshots.offer(partial(self._save, state))
            self._heartbeat.finish_epoch(epoch.score)
            _log.info(
                "Epoch %d: loss %.4f, score %.4f", len(self._epochs), epoch.loss, epoch.score
            )

    def _score(self, feed: Feed) -> float:
        with self._timing("evaluation"):
            return self._components.score(self._model, feed)

    def _teacher(self) -> Teacher | None:
        assignment, components = self._assignment, self._components
        loss, example = assignment.distillation_loss or DistillationLoss(), None
        if loss.compares_features:
            loss = loss.replace(
                taps=loss.taps
                or default_taps(str(assignment.model.name), loss.name, components.families)
            )
            [(example, _)] = self._train.batches([torch.tensor([0, 0])])
            with torch.no_grad():  # finds a wrong name in the first trial, which has no teacher
                distill.activations(self._model.eval(), example, loss.taps or [])
        if not assignment.teachers:
            return None
        networks = [
            components.trained(one, self._workspace.fetch(one)) for one in assignment.teachers
        ]
        return Teacher(networks, float(assignment.parameters["alpha"]), loss, example)

    def _loop(self) -> Loop:
        assignment, backbone = self._assignment, self._backbone
        may_skip = bool(assignment.model.factory or (backbone and backbone.is_ever_frozen))
        replica = self._ranks.replicate(self._learner, may_skip_parameters=may_skip)
        return Loop(assignment, replica, self._optimizer, self._ranks, self._on_step, backbone)

    def _on_step(self) -> None:
        self._heartbeat.beat()
        self._timer.step()

    @property
    def _has_fixed_features(self) -> bool:
        """Whether the backbone is frozen in this epoch, and need not run again on an image."""
        is_fixed = self._backbone and self._backbone.is_fixed and self._ranks.count == 1
        # A network of the user's own may do more after its last layer.
        is_known = not self._assignment.model.factory and linear_head(self._model)
        return bool(is_fixed and is_known and isinstance(self._train, ImageFeed))

    @cached_property
    def _features(self) -> list[Features]:
        return self._components.features(self._model)

    @cached_property
    def _validation_features(self) -> Feed:
        assert self._validation
        return FeatureFeed(self._validation, self._features, self._device)

    @cached_property
    def _training_features(self) -> Feed | None:
        feed = self._train
        assert isinstance(feed, ImageFeed)
        if feed.is_augmented or self._assignment.teachers:
            return None
        return FeatureFeed(feed.unaugmented(), self._features, self._device, feed.softened)

    def _feed_for_epoch(self, epoch: int) -> Feed:
        self._timer = EpochTimer(self._device)
        if self._has_fixed_features and self._training_features:
            return self._training_features
        predict = partial(self._components.predict, self._model)
        return self._components.task.feed_for_epoch(self._train, epoch, predict)

    def _resume(self) -> None:
        # Only the leader reads the snapshot, so that all ranks resume from the same one.
        if (stored := self._ranks.from_leader(self._workspace.fetch_snapshot)) is None:
            return
        try:
            state = State.from_bytes(stored, self._workspace.assignment_digest)
        except ValueError as error:
            _log.warning("Starting over, as the snapshot is unusable: %s", error)
            return
        state.restore(self._learner, self._optimizer)
        self._epochs, self._best, self._state = [*state.epochs], state.best, state
        _log.info("Resuming after epoch %d", len(self._epochs))
        for epoch in self._epochs:
            self._heartbeat.finish_epoch(epoch.score)

    def _save(self, state: State) -> None:
        self._workspace.write_snapshot(state.to_bytes(self._workspace.assignment_digest))

    def _write_partial_result(self) -> None:
        """Store the best epoch so far, for a trial that may get no further.

        A signal can call this in the middle of an epoch, so it reads only `_state`.
        """
        if not (self._ranks.is_leader and (state := self._state)) or self._assignment.score_only:
            return
        try:
            digest = self._store_weights(len(state.epochs), state.chosen)
            score = self._chosen(state.epochs).score
            self._workspace.finish_partly(
                score=score,
                score_error=self._score_error(score),
                weights=digest,
                epochs=state.epochs,
                unused_parameters=self._unused_parameters(),
            )
            _log.info("Kept the checkpoint that scores %.4g.", score)
        except (RuntimeError, StoreError) as error:  # it must not hide why the attempt ends
            _log.warning("Could not keep a checkpoint: %s", error)

    def _store_weights(self, epochs: int, chosen: weights.Weights) -> str:
        if epochs not in self._stored:
            stored = weights.to_bytes(chosen)
            self._workspace.write(contract.WEIGHTS_FILE, stored)
            self._stored = {epochs: digest_of(stored)}
        return self._stored[epochs]

    def _chosen(self, epochs: list[Epoch]) -> Epoch:
        if self._assignment.training.select_epoch == "Last":
            return epochs[-1]
        # A pretrained network may max out a small validation split long before it has settled.
        in_turn = epochs[::-1] if self._assignment.training.fine_tuning else epochs
        return max(in_turn, key=lambda epoch: self._assignment.metric.merit(epoch.score))

    def _output(self) -> JobOutput:
        if self._best:
            weights.load(self._model, self._best)
        test_score = digest = None
        if self._assignment.score_test and (test := self._components.feeds.test()):
            test_score = self._score(test)
            if not math.isfinite(test_score):
                raise DivergedError("Diverged on the test split.")
        if not self._assignment.score_only:
            with self._timing("upload"):
                digest = self._store_weights(len(self._epochs), weights.copy_of(self._model))
        note = ""
        if self._unmatched:
            note = (
                f"{len(self._unmatched)} tensors are newly initialised: the student's had "
                "other shapes."
            )
        score = self._chosen(self._epochs).score
        error, unused = self._score_error(score), self._unused_parameters()
        output = JobOutput(
            score, digest, self._epochs, test_score, note, error, self._warnings(), unused
        )
        may_split = self._components.task.has_a_loss_for_each_item
        if may_split and not self._assignment.training.loss:
            return dataclasses.replace(output, scaling=self._scaling)
        return output

    def _score_error(self, score: float) -> float | None:
        if not self._validation:
            return None
        metric = self._assignment.metric.name
        return self._components.definition.score_error(metric, score, self._validation)

    def _unused_parameters(self) -> list[str] | None:
        """Return the unread parameters, once it has trained: user code may read them late."""
        return unused_by(self._assignment, self._parameters) if self._has_trained else None

    def _warnings(self) -> list[StudyWarning] | None:
        """Return the data's warnings, if this is the first trial and no preparation gave them."""
        is_news = not (self._assignment.trial or self._assignment.data)
        return ([*self._components.feeds.warnings] or None) if is_news else None
