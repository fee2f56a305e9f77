"""The base of the methods that keep a pool of checkpoints, and export the best."""

from collections.abc import Sequence

from boss_core.api.bossstudy import BOSS_STUDY, BossStudySpec
from boss_core.contract import Checkpoint
from boss_operator.ledger.indexes import unfinished, where
from boss_operator.ledger.layout import Layout, OptunaRow
from boss_operator.ledger.records import Exporting, Trial
from boss_operator.methods.shared import assignments, parents, unused, warm_start
from boss_operator.reconcile import limits
from boss_operator.reconcile.method import Method, State
from boss_operator.samplers.space import Axis

StudyState = State[BossStudySpec, Trial]


def _optuna_row(spec: BossStudySpec, work: Trial) -> OptunaRow:
    values = work.assignment.parameters
    roles = parents.Parents.of(work)._asdict()
    return OptunaRow(
        work.stage.lower(),
        values,
        {name: Axis(name, spec.parameters[name]).shown for name in values},
        {role: parent.trial if parent else None for role, parent in roles.items()},
    )


class PoolMethod(Method[BossStudySpec, Trial]):
    layout = Layout[BossStudySpec, Trial](
        kind=BOSS_STUDY,
        trial_type=Trial,
        home="warmup",
        studies=lambda _: ["warmup", "distillation"],
        row=_optuna_row,
    )

    def has_ended(self, state: StudyState) -> bool:
        """Whether every trial has ended, and no other is to come."""
        return not unfinished(state.trials) and self.is_exhausted(state)

    def limit(self, state: StudyState) -> limits.Limit | None:
        spec, trials = state.spec, state.trials
        later = where(trials, lambda work: work.stage == "Distillation")
        return limits.goal(spec, trials, trials if parents.is_plain(spec, trials) else later)

    def after_trial(self, state: StudyState, work: Trial) -> Trial:
        assert work.outcome
        names = unused.of_trial(state.spec, work, state.trials)
        return work.replace(outcome=work.outcome.replace(unused_parameters=names or None))

    def checkpoints(self, spec: BossStudySpec, trials: Sequence[Trial]) -> list[Checkpoint]:
        return parents.worth_keeping(spec, trials)

    def export(self, state: StudyState) -> Exporting | None:
        best = parents.winner(state.spec, state.trials) if self.has_ended(state) else None
        return assignments.export(state.spec, best) if best and best.has_checkpoint else None

    def continuing(
        self,
        spec: BossStudySpec,
        earlier: BossStudySpec,
        trials: Sequence[Trial],
        pool: list[Checkpoint],
    ) -> BossStudySpec:
        return warm_start.continuing(spec, earlier, trials, pool)
