"""Builds the trials and the export of a BossStudy. The program writes their assignments."""

from collections.abc import Sequence

from boss_core.api.bossstudy import BossStage, BossStudySpec
from boss_core.api.export import ExportSettings
from boss_core.api.parameters import ParameterValues
from boss_core.contract import Checkpoint
from boss_operator.ledger.records import Exporting, Trial
from boss_operator.methods.shared import seeds
from boss_operator.methods.shared.parents import Parents, checkpoint_of


def new_trial(
    spec: BossStudySpec, number: int, stage: BossStage, parameters: ParameterValues
) -> Trial:
    """Return a trial without parents."""
    seed = seeds.for_training(spec, number)
    return Trial(stage=stage, assignment=spec.program.assign_trial(number, seed, parameters))


def with_parents(
    spec: BossStudySpec,
    trials: Sequence[Trial],
    work: Trial,
    parents: Parents,
    more_teachers: Sequence[Checkpoint] = (),
) -> Trial:
    """Return the trial with these parents, and with their seed if that decides the splits."""
    teachers = [parents.teacher, *more_teachers] if parents.teacher else []
    assignment = spec.program.assign_parents(
        work.assignment, parents.student, teachers, spec.distillation.loss
    )
    if spec.program.traits.splits_by_seed and (inputs := assignment.own_inputs):
        assignment = assignment.replace(seed=trials[inputs[0].trial].assignment.seed)
    return work.replace(assignment=assignment)


def lasting(work: Trial, epochs: int) -> Trial:
    """Return the trial with that many epochs, and its schedule rescaled to them."""
    training = work.assignment.training.lasting(epochs)
    return work.replace(assignment=work.assignment.replace(training=training))


def export(spec: BossStudySpec, winner: Trial) -> Exporting:
    settings = None if spec.export == ExportSettings() else spec.export
    trained = winner.assignment.replace(parameters=winner.used_parameters)
    checkpoint = checkpoint_of(spec, winner)
    return Exporting(assignment=spec.program.assign_export(trained, checkpoint, settings))
