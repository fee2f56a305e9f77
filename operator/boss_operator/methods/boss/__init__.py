"""BOSS: after a warm-up, each trial starts from one top-K checkpoint and distils from another."""

from boss_core.api.bossstudy import BossStudySpec, BossStudyStatus
from boss_operator.ledger.indexes import ended
from boss_operator.ledger.records import Trial
from boss_operator.methods.boss import suggest
from boss_operator.methods.boss.pruning import CurvePruner
from boss_operator.methods.shared import parents, status
from boss_operator.methods.shared.base import PoolMethod, StudyState
from boss_operator.reconcile.status.summary import Facts
from boss_operator.samplers.background import Background


class Boss(PoolMethod):
    def suggest(self, state: StudyState, background: Background) -> Trial | None:
        return None if state.stopping else suggest.next_trial(state.spec, state.trials, background)

    def is_exhausted(self, state: StudyState) -> bool:
        spec, trials = state.spec, state.trials
        return (
            state.stopping or len(trials) >= spec.trials.total or suggest.is_used_up(spec, trials)
        )

    def needs_every_result(self, state: StudyState) -> bool:
        trials = state.trials
        return bool(trials) and suggest.next_stage(state.spec, trials) != trials[-1].stage

    def pruner(self, spec: BossStudySpec) -> CurvePruner | None:
        return CurvePruner(spec, spec.pruner) if spec.pruner else None

    def before_retry(self, state: StudyState, work: Trial) -> Trial:
        if parents.has_lost_one(work, state.trials):
            return suggest.with_new_parents(state.spec, state.trials, work)
        return work

    def status(self, state: StudyState, facts: Facts) -> BossStudyStatus:
        spec, trials = state.spec, state.trials
        planned = len(trials) if state.stopping else spec.trials.total
        progress = f"{len(ended(trials))} of {planned} trials have ended."
        usable = parents.pool_size(spec, trials)
        needed = spec.distillation.parents if spec.distillation.enabled else 0
        if usable < needed and len(trials) >= (spec.trials.warmup or 0):
            progress += (
                f" The pool has {usable} of the {needed} checkpoints that distillation needs."
            )
        return status.build(self, state, facts, progress, planned)
