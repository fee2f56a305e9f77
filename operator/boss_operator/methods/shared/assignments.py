"""Writes down what a BossStudy has chosen for a trial, in the form that its trainer reads."""

from collections.abc import Sequence

from boss_core.api.bossstudy import BossStage, BossStudySpec
from boss_core.api.distillation import DistillationLoss
from boss_core.api.parameters import ParameterValues
from boss_core.contract import BackboneSettings, Checkpoint, Regularizers, Train, TrainScript
from boss_operator.ledger.records import Trial
from boss_operator.methods.shared import seeds
from boss_operator.methods.shared.parents import Parents


def new_trial(
    spec: BossStudySpec, number: int, stage: BossStage, parameters: ParameterValues
) -> Trial:
    """It has no parents yet."""
    own = {"trial": number, "seed": seeds.for_training(spec, number), "parameters": parameters}
    if spec.script:
        shared = {"script": spec.script, "metric": spec.metric, "training": spec.training}
        return Trial(stage=stage, assignment=TrainScript.model_validate(shared | own))
    recipe = spec.recipe_fields()
    if spec.searches_optimizer:
        name, nesterov = parameters["optimizer"], spec.training.optimizer.nesterov
        optimizer = spec.training.optimizer.replace(name=name, nesterov=nesterov and name == "sgd")
        recipe["training"] = spec.training.replace(optimizer=optimizer)
    regularizers = Regularizers.among(parameters) if spec.regularizes else None
    backbone = BackboneSettings.among(parameters) if spec.knows_the_backbone else None
    assignment = Train(**recipe | own, regularizers=regularizers, backbone=backbone)
    return Trial(stage=stage, assignment=assignment)


def with_parents(
    spec: BossStudySpec, work: Trial, parents: Parents, more_teachers: Sequence[Checkpoint] = ()
) -> Trial:
    assignment = work.assignment.replace(
        **parents._asdict(), distillation_loss=_loss(spec, parents.teacher)
    )
    if isinstance(assignment, Train):
        assignment = assignment.replace(more_teachers=[*more_teachers] or None)
    return work.replace(assignment=assignment)


def _loss(spec: BossStudySpec, teacher: Checkpoint | None) -> DistillationLoss | None:
    """Taps that the user named go to warm-up trials too, which check them."""
    loss = spec.distillation.loss
    return loss if (teacher or loss.taps) and not spec.script else None
