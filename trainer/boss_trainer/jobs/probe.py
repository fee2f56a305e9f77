"""The baseline job: probes backbones and input sizes, and keeps the best with its head."""

import logging
import math
import os
import time
from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from boss_core import contract
from boss_core.contract import Epoch
from boss_core.documents import digest_of
from boss_core.formatting import format_score
from boss_core.programs.recipe import Model
from boss_core.programs.recipe.dataset import ImageSize
from boss_core.programs.recipe.probing import Probe, Probes, ProbeScore
from boss_core.programs.recipe.training import Augmentation
from boss_trainer.data.input_size import USUAL_SIDE, input_sides
from boss_trainer.jobs.components import Components
from boss_trainer.jobs.on_device import JobOutput, run_on_device
from boss_trainer.jobs.pace import REHEARSAL_VARIABLE
from boss_trainer.models import libraries, pretrained, weights
from boss_trainer.models.readout import Branch, Readout
from boss_trainer.probes import comparison, heads, linear
from boss_trainer.probes.features import Features, backbone_digest, linear_head
from boss_trainer.probes.prices import Prices
from boss_trainer.probes.race import Allowance, Entry, Race
from boss_trainer.runtime import mixed_precision
from boss_trainer.tasks.head import HeadTask
from boss_trainer.training.loop import DivergedError
from boss_trial.errors import MisconfiguredError
from boss_trial.heartbeat import Heartbeat
from boss_trial.workspace import Workspace

_log = logging.getLogger(__name__)

_FEWEST_IMAGES = 32  # of each split. They also show the pace
_RACE_IMAGES, _RACE_IMAGES_PER_OUTPUT = 1000, 10
_MOST_IMAGES = 20_000  # training images that a head is fitted on
_LOW_EMPHASIS = 0.2


def run(assignment: Probe, workspace: Workspace, device: torch.device | None) -> None:
    run_on_device(
        assignment,
        workspace,
        device,
        lambda heartbeat, device, _: _Job(workspace, assignment, heartbeat, device).run(),
    )


@dataclass
class _Backbone:
    """Frozen networks at one input size, and how their probe has done."""

    entry: Entry
    model: Model
    components: Components
    network: nn.Module
    features: list[Features]
    loss: float = math.inf
    score: float | None = None
    margin: float = 0


@dataclass(frozen=True)
class _Fit:
    """A cross-validated probe. Its training images come before its validation images."""

    features: Tensor
    targets: Tensor
    emphasis: Tensor
    problem: linear.Problem
    validated: linear.Validated
    judged: Tensor


class _Job:
    def __init__(
        self, workspace: Workspace, assignment: Probe, heartbeat: Heartbeat, device: torch.device
    ) -> None:
        self._workspace, self._heartbeat, self._device = workspace, heartbeat, device
        training = assignment.training.replace(augmentation=Augmentation())
        self._assignment = assignment.replace(training=training)
        self._is_rehearsal = bool(os.getenv(REHEARSAL_VARIABLE))
        budget, gpus = assignment.probe, int(os.getenv(contract.GPUS_VARIABLE) or 1)
        self._allowance = Allowance(
            budget.replace(seconds=budget.seconds and budget.seconds / gpus)
        )
        with workspace.stopwatch.timing("data"):
            first = self._components(assignment.model)
            self._sizes = len(first.train), len(first.validation)
        assert isinstance(first.task, HeadTask)
        assert first.feeds.input_shape
        self._first, self._task, self._shape = first, first.task, first.feeds.input_shape[1:]
        self._tried: list[ProbeScore] = []
        self._skipped: list[str] = []
        self._race_share = 1.0
        self._last_fit: tuple[Entry, tuple[int, int], _Fit] | None = None

    def run(self) -> JobOutput:
        with self._workspace.stopwatch.timing("training"):
            leader = self._race()
            # It has paid for the race's images already.
            affordable = self._race_share + self._allowance.left / self._prices.of(leader.entry)
            train, validation = self._sizes
            wanted = min(round(affordable * sum(self._sizes)) - validation, _MOST_IMAGES)
            counts = min(train, max(wanted, self._counts(self._race_share)[0])), validation
            counts = self._counts(0) if self._is_rehearsal else counts
            return self._output(leader, self._fit(leader, counts), counts[0])

    # The race

    @cached_property
    def _sides(self) -> list[int]:
        is_free = self._assignment.model.is_open and not self._assignment.dataset.image_size
        if size := self._assignment.model.input_size:
            return [max(size.height, size.width)]
        return input_sides(max(self._shape)) if is_free else [max(self._shape)]

    @cached_property
    def _prices(self) -> Prices:
        side = USUAL_SIDE if self._sides[1:] else self._sides[0]
        return Prices(self._assignment.model, self._device.type, side, sum(self._sizes))

    def _race(self) -> _Backbone:
        sides = self._sides[:2][-1:] if self._is_rehearsal else self._sides
        is_open = self._assignment.model.is_open
        names = tuple(self._prices.models)[: 1 if is_open else None]
        try:
            first = self._open(Entry(names, sides[0]))
        except MisconfiguredError:  # some networks take only the usual size
            if not sides[1:]:
                raise
            first = self._open(Entry(names, USUAL_SIDE))
        if self._is_rehearsal:
            self._race_share = 0
            self._plan(self._scored(first))
            return first
        self._extract(first, self._counts(0))
        outputs = len(self._first.feeds.classes or ())
        wanted = max(_RACE_IMAGES, _RACE_IMAGES_PER_OUTPUT * outputs) / sum(self._sizes)
        if len(self._prices.models) == len(names) and len(sides) == 1:
            self._race_share = 0
            return first
        self._race_share = max(
            0, min(1, wanted, self._allowance.left / self._prices.of(first.entry))
        )
        return Race(self._probe, self._beats).run(self._scored(first), self._prices.models, sides)

    def _plan(self, timed: _Backbone) -> None:
        """Note the probes of a real race in which each one gains, at the pace of `timed`."""
        allowance, self._tried = self._allowance, []

        def pretend(entry: Entry) -> _Backbone | None:
            cost, images = self._prices.still_due(entry, share=1), sum(self._sizes)
            if self._tried and cost > allowance.left:
                return None
            allowance.spent += cost
            self._prices.paid |= dict.fromkeys(entry.apart(), images)
            seconds = cost * allowance.pace
            self._tried.append(
                ProbeScore(model=entry.title, side=entry.side, images=images, seconds=seconds)
            )
            return replace(timed, entry=entry)

        allowance.spent, self._prices.paid = 0, {}
        first = pretend(timed.entry._replace(side=self._sides[0]))
        assert first
        Race(pretend, lambda *_: True).run(first, self._prices.models, self._sides)

    def _probe(self, entry: Entry) -> _Backbone | None:
        # A winner must then run on the other images too.
        share = min(1, (_MOST_IMAGES + self._sizes[1]) / sum(self._sizes))
        expected = [libraries.expected_input(Model(name=name)) for name in entry.models]
        if len({one and (one.mean, one.std) for one in expected}) > 1:  # they share one input
            return None
        if self._prices.still_due(entry, share) > max(0, self._allowance.left):
            self._skipped.append(f"{entry.title} at {entry.side} px needs a larger budget.")
            return None
        try:
            return self._scored(self._open(entry))
        except (MisconfiguredError, DivergedError) as error:  # the other probes still count
            self._skipped.append(str(error)[:200])
            return None

    def _beats(self, rival: _Backbone, leader: _Backbone) -> bool:
        """Go by the metric or, if chance may explain its difference, by the steadier loss."""
        if rival.score is not None and leader.score is not None:
            merit = self._assignment.metric.merit
            if abs(gain := merit(rival.score) - merit(leader.score)) > 2 * leader.margin:
                return gain > 0
        return rival.loss < leader.loss

    def _scored(self, backbone: _Backbone) -> _Backbone:
        self._fit(backbone, self._counts(self._race_share))
        return backbone

    # One probe

    def _components(self, model: Model) -> Components:
        assignment = self._assignment.replace(model=model)
        return Components(self._workspace, assignment, self._device, self._heartbeat.beat)

    def _open(self, entry: Entry) -> _Backbone:
        model, components = self._assignment.model, self._first
        if model.is_open:
            height, width = (entry.side, entry.side) if self._sides[1:] else self._shape
            name, *others = entry.models
            size = ImageSize(height=height, width=width)
            model = Model(name=name, beside=others or None, input_size=size)
            components = self._components(model)
        network, _ = components.student()
        if not linear_head(network):
            raise DivergedError(f"{model.name} has no probe, as its head is not one linear layer.")
        return _Backbone(entry, model, components, network, components.features(network))

    def _counts(self, share: float) -> tuple[int, int]:
        """Return how many training and validation images make up that share."""
        train, validation = (min(n, max(_FEWEST_IMAGES, round(share * n))) for n in self._sizes)
        return train, validation

    def _rows(self, counts: tuple[int, int]) -> list[Tensor]:
        """Return a random sample of each split, which contains any smaller sample."""
        generator = torch.Generator().manual_seed(0)
        orders = [torch.randperm(size, generator=generator) for size in self._sizes]
        return [order[:count] for order, count in zip(orders, counts, strict=True)]

    def _extract(self, backbone: _Backbone, counts: tuple[int, int]) -> Tensor:
        each = zip(backbone.entry.apart(), backbone.features, strict=True)
        found = [self._extract_one(backbone.components, *one, counts) for one in each]
        return torch.cat(found, 1).to(self._device)

    def _extract_one(
        self, components: Components, entry: Entry, features: Features, counts: tuple[int, int]
    ) -> Tensor:
        train, validation = self._rows(counts)
        bf16 = mixed_precision.uses_bf16(self._assignment.training.precision, self._device)
        started, is_new = time.monotonic(), entry not in self._prices.paid
        found = [
            features.of(components.train, train, bf16=bf16),
            features.of(components.validation, validation),  # scores are in Float32
        ]
        passes = self._prices.of(entry) / sum(self._sizes)  # for each image
        images = max(0, features.paid - self._prices.paid.setdefault(entry, 0))
        self._prices.paid[entry] += images
        self._allowance.record(passes * images, time.monotonic() - started)
        if features.read and (is_new or images):
            self._allowance.pace = features.seconds_per_image(components.train, bf16=bf16) / passes
        features.save()
        return torch.cat(found)

    def _problem(self, features: Tensor, emphasis: Tensor, targets: Tensor) -> linear.Problem:
        def loss(outputs: Tensor, targets: Tensor) -> Tensor:
            self._heartbeat.beat()
            return self._task.split_loss(outputs, targets)

        return linear.Problem(
            features, emphasis, targets, len(self._first.feeds.classes or ()), loss
        )

    def _fit(self, backbone: _Backbone, counts: tuple[int, int]) -> _Fit:
        if self._last_fit and self._last_fit[:2] == (backbone.entry, counts):
            return self._last_fit[2]
        started, features = time.monotonic(), self._extract(backbone, counts)
        if not features.isfinite().all():
            raise DivergedError(f"The features of {backbone.entry.title} are not finite.")
        (train, validation), first = self._rows(counts), self._first
        targets = torch.cat([first.train.labels()[train], first.validation.labels()[validation]])
        groups = torch.cat([train, self._sizes[0] + validation])
        if first.feeds.groups:
            groups = torch.from_numpy(first.feeds.groups())[groups]
        folds = linear.deal_folds(self._task.strata(targets), groups).to(self._device)
        # An inherited backbone has learnt training images, so only the others can judge its head.
        judged = torch.arange(len(targets)) >= (len(train) if self._assignment.student else 0)
        targets, judged = targets.to(self._device), judged.to(self._device)
        problems = ((e, self._problem(features, e, targets)) for e in _emphases(backbone.network))
        validated, emphasis, problem = min(
            ((one.cross_validate(folds, judged), e, one) for e, one in problems),
            key=lambda tried: tried[0].loss,
        )
        backbone.loss = validated.loss
        held_out = self._task, validated.outputs[judged].cpu(), targets[judged].cpu()
        backbone.score = comparison.score_of(*held_out)
        backbone.margin = comparison.margin(*held_out, items=int(judged.sum()))
        self._record(backbone, len(targets), time.monotonic() - started)
        fit = _Fit(features, targets, emphasis, problem, validated, judged)
        self._last_fit = backbone.entry, counts, fit
        return fit

    def _record(self, backbone: _Backbone, images: int, seconds: float) -> None:
        model, side = backbone.entry.title, backbone.entry.side
        row = ProbeScore(
            model=model, side=side, images=images, score=backbone.score, seconds=round(seconds, 1)
        )
        if (model, side, images) not in [(t.model, t.side, t.images) for t in self._tried]:
            self._tried.append(row)
            score = "nothing" if row.score is None else format_score(row.score)
            _log.info("%s at %d px scores %s on %d images", model, side, score, images)

    # The result

    def _output(self, leader: _Backbone, fit: _Fit, count: int) -> JobOutput:
        """Score a head of the first `count` images, so that it compares with fine-tuned ones."""
        training = self._problem(fit.features[:count], fit.emphasis, fit.targets[:count])
        penalty, _, out_of_fold, mild_penalty = fit.validated
        head = training.fit(penalty)
        outputs, targets = head(fit.features[count:]), fit.targets[count:]
        if not math.isfinite(score := self._task.score([(outputs, targets)])):
            raise DivergedError("The probe's score is not finite.")
        held_out = out_of_fold[fit.judged].cpu(), fit.targets[fit.judged].cpu()
        digest = torch.tensor(backbone_digest(leader.network))
        file = heads.Heads(training.fit(mild_penalty), fit.problem.fit(penalty), *held_out, digest)
        heads.install(leader.network, head)
        stored = weights.to_bytes(weights.copy_of(leader.network))
        self._workspace.write(contract.WEIGHTS_FILE, stored)
        if leader.model.is_pretrained and not self._assignment.student:
            for model in leader.model.apart():
                pretrained.fetch(model, self._workspace.store)  # later trials start from it
        probes = Probes(
            chosen=leader.model.replace(heads=file.write(self._workspace)),
            tried=self._tried,
            margin=comparison.margin(self._task, *held_out, items=self._sizes[1]),
            epochs=self._allowance.epochs,
            epoch_seconds=self._allowance.epoch_seconds(self._prices.of(leader.entry)),
        )
        message = f"A linear probe on {leader.entry.title} at {leader.entry.side} px"
        if leader.score is not None:
            message += f", which scores {format_score(leader.score)} in cross-validation"
        metric = self._assignment.metric.name
        return JobOutput(
            score,
            digest_of(stored),
            [Epoch(score=score)],
            message=" ".join([f"{message}.", *self._skipped])[:1024],
            score_error=self._first.definition.score_error(metric, score, self._first.validation),
            warnings=None if self._assignment.data else [*self._first.feeds.warnings] or None,
            probes=probes,
        )


def _emphases(network: nn.Module) -> list[Tensor]:
    """Return the ways to weigh the features. Middle layers help with some data, and harm other."""
    head = linear_head(network)
    assert head
    if not isinstance(network, Readout):
        return [torch.ones_like(head.weight[0])]

    def of_branch(branch: Branch, of_middle_layers: float) -> Tensor:
        emphasis = head.weight.new_ones(branch.width)
        emphasis[branch.final_width :] = of_middle_layers
        return normalize(emphasis, dim=0)  # so that a wide branch counts no more than another

    ways = 1, _LOW_EMPHASIS
    return [torch.cat([of_branch(branch, way) for branch in network.branches]) for way in ways]
