"""The data, the task and the networks of an assignment, built in or the user's own."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import torch
from torch import nn

from boss_core.contract import Checkpoint
from boss_core.contract.earlier_study import EARLIER_STUDY_KEY
from boss_core.programs.recipe.assignments import Export, Train
from boss_core.programs.recipe.probing import Probe
from boss_core.store import StoreError, open_store
from boss_trainer.feeds import Batch, Feed
from boss_trainer.models import Shape, heads, libraries, networks, pretrained, weights
from boss_trainer.models.readout import Readout
from boss_trainer.probes.features import Features
from boss_trainer.probes.heads import Heads, install
from boss_trainer.probes.linear import Head
from boss_trainer.runtime import tf32
from boss_trainer.tasks.registry import definition_of
from boss_trainer.training.loop import seed_generators
from boss_trial.errors import MisconfiguredError
from boss_trial.workspace import Workspace

_PROBE_BATCH_SIZE = 16


class Components:
    """The feeds, the task and the networks that training and export share."""

    def __init__(
        self,
        workspace: Workspace,
        assignment: Train | Export,
        device: torch.device,
        on_progress: Callable[[], None],
    ) -> None:
        self._workspace = workspace
        self._assignment = assignment
        self._device = device
        self._on_progress = on_progress
        self.definition = definition_of(assignment.task)
        self.families = self.definition.networks()
        # With this seed, a factory that splits its data at random does so alike in every trial.
        seed_generators(assignment.dataset.split_seed)
        self.feeds = self.definition.feeds(assignment, workspace.store, device, on_progress)
        seed_generators(assignment.seed)
        self.task = self.definition.task(assignment, self.feeds, device)

    @cached_property
    def train(self) -> Feed:
        return self.feeds.train()

    @cached_property
    def validation(self) -> Feed:
        return self.feeds.validation()

    def features(self, network: nn.Module) -> list[Features]:
        """Return what each frozen backbone gives the head. The earlier study may know some."""
        stores, model = [self._workspace.store], self._assignment.model
        with suppress(StoreError):
            if stores[0].has(EARLIER_STUDY_KEY):
                stores.append(open_store(self._workspace.earlier_study().uri))
        settings = model.factory, model.args, model.input_size, self.feeds.preprocessing
        networks = network.apart() if isinstance(network, Readout) else [network]
        return [
            Features(one, repr((name, *settings)), stores, self._on_progress)
            for name, one in zip(model.names, networks, strict=True)
        ]

    def student(self) -> tuple[nn.Module, list[str]]:
        """Return the network to train, and the names of the tensors that its parent lacked."""
        assignment = self._assignment
        model = self._network(None)
        unmatched = []
        if assignment.student:
            stored = weights.from_bytes(self._workspace.fetch(assignment.student))
            if assignment.student.is_inherited:
                stored = self._adapted_to_data(model, stored)
            unmatched = weights.load_what_fits(model, stored)
        elif assignment.model.is_pretrained:
            # A probe's network may lose the race, and would leave gigabytes in the store.
            store, keep = self._workspace.store, not isinstance(assignment, Probe)
            fresh = pretrained.load(
                model, assignment.model, self._shape, self.families, store, keep=keep
            )
            if assignment.training.fine_tuning:
                heads.scale_down(model, fresh)
        if assignment.model.heads and not assignment.student:
            self._start_from(Heads.read(self._workspace, assignment.model.heads), model)
        return self._to_device(model), unmatched

    def _start_from(self, probed: Heads, model: nn.Module) -> None:
        """Install the probe's head, if it was fitted to this backbone."""
        assignment = self._assignment
        if not (isinstance(assignment, Train) and probed.fit(model)):
            return
        # Batch norm moves the features at the first step, and a head of full size then misleads
        # the backbone. So it keeps only its direction.
        is_kept = assignment.backbone and assignment.backbone.freeze_batch_norm
        has_norms = any(
            isinstance(module, nn.modules.batchnorm._BatchNorm) and module.training
            for module in model.modules()
        )
        scale = 0.01 if has_norms and not is_kept else 1
        install(model, Head(probed.first.weight * scale, probed.first.bias * scale))

    def trained(self, checkpoint: Checkpoint, stored: bytes) -> nn.Module:
        """Return a network in eval mode with a checkpoint's weights."""
        model = self._network(checkpoint)
        if unmatched := weights.load_what_fits(model, weights.from_bytes(stored)):
            raise MisconfiguredError(
                f"The checkpoint of trial {checkpoint.trial} does not fit the model at "
                f"{unmatched[0]}. Restore the code and the data as they were."
            )
        return self._to_device(model).eval()

    @property
    def scoring_batch_size(self) -> int:
        size = int(self._assignment.parameters.get("batchSize", _PROBE_BATCH_SIZE))
        return min(size, self._assignment.training.micro_batch_size or size)

    @torch.no_grad()
    @tf32.disabled()  # again, as the user's code may have switched it on for training
    def score(self, model: nn.Module, feed: Feed) -> float:
        return float(self.task.score(self.predict(model, feed)))

    @torch.no_grad()
    def predict(self, model: nn.Module, feed: Feed) -> Iterator[Batch]:
        """Yield the outputs and the targets of each batch."""

        def network(inputs: Any) -> Any:
            self._on_progress()
            return model(inputs)

        model.eval()
        yield from feed.predictions(network, self.scoring_batch_size)

    @property
    def _shape(self) -> Shape:
        channels, *sides = self.feeds.input_shape or [0]
        return *sides, channels

    def _adapted_to_data(self, model: nn.Module, stored: weights.Weights) -> weights.Weights:
        """Adapt an earlier study's weights to this study's image size and classes."""
        stored = libraries.adapted(model, self._assignment.model, self._shape, stored)
        theirs, ours = self._workspace.earlier_study().classes, self.feeds.classes
        return heads.for_classes(model, stored, theirs, ours) if theirs and ours else stored

    def _network(self, checkpoint: Checkpoint | None) -> nn.Module:
        return networks.build(
            self._assignment.model,
            input_shape=self.feeds.input_shape,
            classes=self.feeds.classes,
            parameters=(checkpoint and checkpoint.parameters) or self._assignment.parameters,
            families=self.families,
        )

    def _to_device(self, model: nn.Module) -> nn.Module:
        if self._assignment.model.factory:  # its code may call view, which needs the usual order
            return model.to(self._device)
        return model.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]
