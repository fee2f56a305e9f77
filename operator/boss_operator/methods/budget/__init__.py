"""The budget method: a wide search with short trials, then ever longer ones from the best."""

from boss_core.api.bossstudy import BossStudySpec, BossStudyStatus
from boss_operator.ledger.indexes import ended
from boss_operator.ledger.records import Exporting, Trial
from boss_operator.methods.budget import baseline, refit, retries, rungs, spending, suggest
from boss_operator.methods.budget.pruning import PlateauPruner
from boss_operator.methods.budget.search import Search
from boss_operator.methods.shared import parents, status
from boss_operator.methods.shared.base import PoolMethod, StudyState
from boss_operator.reconcile.limits import Limit
from boss_operator.reconcile.status.summary import Facts
from boss_operator.samplers.background import Background


class Budgeted(PoolMethod):
    def suggest(self, state: StudyState, background: Background) -> Trial | None:
        if not (state.trials or state.stopping) and (first := baseline.first_trial(state)):
            return first
        if baseline.is_pending(state) or self.is_exhausted(state):
            return None
        return suggest.next_trial(state, background)

    def is_exhausted(self, state: StudyState) -> bool:
        if state.stopping or baseline.is_pending(state):
            return state.stopping
        return (
            baseline.leaves_nothing(state)
            or len(state.trials) >= state.spec.trials.total
            or suggest.is_hopeless(state.trials)
            or spending.account(state).is_spent
        )

    def expects_more(self, state: StudyState) -> bool:
        # Idle workers would use up the hours of the long trial while it waits for its pace.
        is_waiting = spending.account(state).awaits_a_better_pace
        if is_waiting and rungs.next_rung(Search(state)).number == rungs.LAST:
            return False
        return super().expects_more(state)

    def needs_every_result(self, state: StudyState) -> bool:
        return rungs.next_rung(Search(state)).number > rungs.SCREENING

    def pruner(self, spec: BossStudySpec) -> PlateauPruner:
        return PlateauPruner(spec.metric, spec.trials.total)

    def limit(self, state: StudyState) -> Limit | None:
        return super().limit(state) or spending.overrun(state)

    def before_retry(self, state: StudyState, work: Trial) -> Trial:
        work = retries.within_the_time_left(state, work)
        if parents.has_lost_one(work, state.trials):
            return retries.with_new_parents(state.spec, state.trials, work)
        return work

    def export(self, state: StudyState) -> Exporting | None:
        due = super().export(state)
        return due and refit.with_refit(state, due)

    def status(self, state: StudyState, facts: Facts) -> BossStudyStatus:
        spent = spending.spending(state, facts.record.export if facts.record else None)
        count = len(ended(state.trials))
        progress = f"{count} trials have ended: {spent.described(len(state.trials) - count)}."
        return status.build(self, state, facts, progress, planned=None).replace(budget=spent)
