"""The built-in trainer, as the engine sees it. The trainer itself is `boss_trainer`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from boss_core import tasks
from boss_core.api.distillation import DistillationLoss
from boss_core.api.known_parameters import Ranges, default_alpha, reaching
from boss_core.api.parameters import ParameterValues
from boss_core.contract import Artifact, Assignment, TrainingAssignment
from boss_core.contract.earlier_study import Predecessor
from boss_core.programs import AssignmentT, Container, Fields, Program, Traits
from boss_core.programs.builtin import fine_tuning, ranges, splits
from boss_core.programs.recipe import Model
from boss_core.programs.recipe.assignments import (
    BackboneSettings,
    Prepare,
    ProbeBudget,
    Refit,
    Regularizers,
    Train,
)
from boss_core.programs.recipe.probing import Probe
from boss_core.programs.recipe.program import RecipeProgram
from boss_core.programs.recipe.rules import BOSS_STUDY_RULES, ranks_of
from boss_core.programs.recipe.training import Training
from boss_core.store import Store

_REFIT_SHARE = 0.07
_REFIT_UP_TO = 5000  # training images


@dataclass(frozen=True)
class BuiltInTrainer(RecipeProgram):
    rules = BOSS_STUDY_RULES
    needs_torch = True
    traits = Traits(
        has_tuned_ranges=True,
        tracks_epochs=True,
        times_its_steps=True,
        takes_spare_nodes=True,
        max_teachers=3,
        splits_by_seed=False,
    )

    @classmethod
    def parse(cls, spec: Any) -> Self | None:
        if not spec.dataset:
            return None
        return cls(spec, spec.training, spec.task, spec.dataset, spec.model or Model())

    @property
    def regularizes(self) -> bool:
        """Whether it applies mixup and the like. If not, the user's code may use those names."""
        if self.task not in tasks.REGULARIZE or self.dataset.factory or self.training.loss:
            return False
        return self.has_tuned_defaults or not self.model.factory

    @property
    def searched_optimizers(self) -> list[str]:
        given = self.spec.parameters.get("optimizer")
        return (given and given.choices) or []

    @property
    def optimizers(self) -> list[str]:
        return self.searched_optimizers or super().optimizers

    def default_fields(self, frozen: Program | None = None) -> Fields:
        earlier = frozen if isinstance(frozen, RecipeProgram) else None
        fine_tunes = self.training.fine_tuning
        if fine_tunes is None:
            can_fine_tune = self.model.is_pretrained and self.task in tasks.FINE_TUNE
            fine_tunes = can_fine_tune and bool(not earlier or earlier.training.fine_tuning)
        training = self.training.replace(fine_tuning=None)
        if fine_tunes:
            # Only sgd has momentum.
            has_momentum = "momentum" in set(self.spec.parameters).union(*self.spec.first_points)
            keeps_optimizer = has_momentum or bool(self.searched_optimizers)
            training = fine_tuning.training(training, keeps_optimizer=keeps_optimizer)
        model = fine_tuning.model(self.model, earlier.model if earlier else None)
        return {"training": training} | self._as_fields(model)

    def default_metric(self, *, imbalanced: bool) -> str:
        if not (task := tasks.BY_NAME.get(self.task)):
            return super().default_metric(imbalanced=imbalanced)
        # A built-in data set keeps the metric of its published scores.
        balanced = task.balanced_metrics if imbalanced and not self.dataset.name else ()
        return next(iter(balanced or task.metrics))

    @property
    def default_distillation_loss(self) -> DistillationLoss:
        # The gradient of kl is bounded, while that of mse grows with the teacher's logits.
        has_classes = self.task in tasks.OUTPUT_CLASS_LOGITS
        return DistillationLoss(name="kl", temperature=2) if has_classes else DistillationLoss()

    def search_space(self, images: int | None = None) -> Ranges:
        optimizers, augmentation = self.optimizers, self.training.augmentation
        if self.spec.has_budget:
            defaults = ranges.for_a_budget(optimizers, images)
        else:
            defaults = ranges.of_the_paper(optimizers)
        defaults["alpha"] = default_alpha(self.spec.has_budget)
        if self.training.fine_tuning:
            defaults |= fine_tuning.optimization(optimizers, self.model, images)
            defaults |= fine_tuning.optional(augmentation, regularizes=self.regularizes)
        elif self.spec.has_budget and self.regularizes:
            defaults |= ranges.regularization(augmentation)
        for name in tasks.BY_NAME[self.task].unsuited_regularizers if self.regularizes else ():
            defaults.pop(name, None)
        defaults["batchSize"] = ranges.split_over(defaults["batchSize"], ranks_of(self.spec))
        if "sgd" not in optimizers:
            del defaults["momentum"]
        if self.has_tuned_defaults:
            defaults = reaching(defaults, self.spec.first_points)
        space = defaults | self.spec.parameters
        if self.searched_optimizers and (momentum := space.get("momentum")):
            when = {"optimizer": ["sgd"]} | (momentum.when or {})
            space["momentum"] = momentum.replace(when=when)
        return space

    @property
    def has_tuned_defaults(self) -> bool:
        return super().has_tuned_defaults or bool(self.training.fine_tuning)

    @property
    def is_open(self) -> bool:
        return self.model.is_open

    @property
    def choice(self) -> dict[str, Any] | None:
        is_a_candidate = self.model.library and self.model.is_pretrained
        return self.model.replace(heads=None).to_dict() if is_a_candidate else None

    def choosing(self, choice: Mapping[str, Any] | None) -> Fields:
        names = {choice["name"], *choice.get("beside", ())} if choice else set()
        if not choice or not names <= set(self.model.candidates or names):
            return {}
        own = self.model.replace(candidates=None).to_dict()
        return {"model": Model.model_validate(own | {**choice})}

    def assign_baseline(
        self, seed: int, epochs: int | None, seconds: float | None
    ) -> Probe | None:
        has_own_code = self.dataset.factory or self.training.loss or self.model.factory
        fine_tunes = self.training.fine_tuning and (self.is_open or self.model.library)
        if has_own_code or not fine_tunes or self.selected_on == "Test":
            return None
        fields = self.recipe | {"training": self._balanced(self.training).lasting(1)}
        budget = ProbeBudget(epochs=epochs, seconds=seconds)
        return Probe(**fields, trial=0, seed=seed, parameters={}, probe=budget)

    def _balanced(self, training: Training) -> Training:
        task = tasks.BY_NAME.get(self.task)
        is_open = training.balance_classes is None and not self.dataset.factory
        if is_open and task and self.spec.metric.name in task.balanced_metrics:
            return training.replace(balance_classes=True)
        return training

    def assign_trial(self, trial: int, seed: int, parameters: ParameterValues) -> Train:
        training = self.training
        if self.searched_optimizers:
            name = parameters["optimizer"]
            nesterov = training.optimizer.nesterov and name == "sgd"
            optimizer = training.optimizer.replace(name=name, nesterov=nesterov)
            training = training.replace(optimizer=optimizer)
        assignment = super().assign_trial(trial, seed, parameters)
        tunes_backbone = self.regularizes or training.fine_tuning
        return assignment.replace(
            training=self._balanced(training),
            regularizers=Regularizers.among(parameters) if self.regularizes else None,
            backbone=BackboneSettings.among(parameters) if tunes_backbone else None,
        )

    def update(self, assignment: AssignmentT, data: Artifact | None) -> AssignmentT:
        if isinstance(assignment, Train):  # the metric may have been edited
            balances = self._balanced(self.training).balance_classes
            training = assignment.training.replace(balance_classes=balances)
            return super().update(assignment, data).replace(training=training)
        return super().update(assignment, data)

    def refit_share(self, images: int | None) -> float:
        dataset = self.dataset
        # A study that holds back images or labels on purpose must not get the validation split's.
        can_refit = self.task in tasks.REGULARIZE and not (dataset.factory or dataset.holds_back)
        is_small = images is not None and images <= _REFIT_UP_TO
        return _REFIT_SHARE if can_refit and is_small and self.selected_on != "Test" else 0

    def assign_refit(self, export: Any, trained: Any, epochs: int) -> Any:
        refit = Refit(epochs=epochs, regularizers=trained.regularizers, backbone=trained.backbone)
        return export.replace(refit=refit)

    @property
    def preparation(self) -> Prepare | None:
        if not self.dataset.has_files_to_decode:
            return None
        continues = True if self.spec.continues else None
        return Prepare(**self.recipe, trial=0, seed=0, parameters={}, continues=continues)

    def container(self, assignment: Assignment) -> Container:
        return Container(self.spec.trainer.image)

    @property
    def worker(self) -> list[str]:
        return ["boss_trainer.worker"]

    def inherited_parameters(self, best: TrainingAssignment) -> ParameterValues:
        assert isinstance(best, Train)
        optimizer = best.training.optimizer.name
        if optimizer in self.searched_optimizers:
            return {"optimizer": optimizer} | best.parameters
        return super().inherited_parameters(best)

    def settle_splits(
        self, store: Store, continued: Predecessor | None, search: Predecessor | None
    ) -> None:
        splits.settle(self.dataset, store, continued, search)
