"""BO-Aug: independent runs each search for a policy, and their choices are pooled."""

from collections.abc import Mapping

from boss_core.api.augsearch import AUG_SEARCH, AugSearchSpec, AugSearchStatus, AugTrialRow
from boss_core.api.policy import POLICY_KEY
from boss_operator.ledger.layout import Layout, OptunaRow
from boss_operator.methods.bo_aug import encoding, status, suggest
from boss_operator.methods.bo_aug.runs import AugTrial, SearchState, pooled_policy, runs_of
from boss_operator.reconcile.method import Method
from boss_operator.reconcile.status.summary import Facts
from boss_operator.runners import Observation
from boss_operator.samplers.background import Background


def _optuna_studies(spec: AugSearchSpec) -> list[str]:
    return [*(f"run-{number}" for number in range(spec.runs)), "confirmation", "comparison"]


def _optuna_row(spec: AugSearchSpec, work: AugTrial) -> OptunaRow:
    return OptunaRow(
        f"run-{work.run}" if work.stage == "Search" else work.stage.lower(),
        work.encoding or {},
        encoding.distributions(spec) if work.encoding else {},
        work.model_dump(include={"run", "confirms", "contender"}, exclude_none=True),
    )


class BoAug(Method[AugSearchSpec, AugTrial]):
    layout = Layout[AugSearchSpec, AugTrial](
        kind=AUG_SEARCH,
        trial_type=AugTrial,
        home="run-0",
        studies=_optuna_studies,
        row=_optuna_row,
    )

    def suggest(self, state: SearchState, background: Background) -> AugTrial | None:
        return None if state.stopping else suggest.next_trial(state, background)

    def is_exhausted(self, state: SearchState) -> bool:
        return all(run.is_exhausted for run in runs_of(state))

    def result_files(self, state: SearchState) -> dict[str, bytes]:
        policy = pooled_policy(runs_of(state))
        return {POLICY_KEY: policy.to_file()} if policy else {}

    def row(self, work: AugTrial, seen: Mapping[str, Observation]) -> AugTrialRow:
        return status.row(work, seen)

    def status(self, state: SearchState, facts: Facts) -> AugSearchStatus:
        return status.build(state, facts)
