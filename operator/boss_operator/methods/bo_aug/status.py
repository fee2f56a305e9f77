"""Builds the status and the trial table of an AugSearch."""

import math
import statistics
from collections.abc import Mapping

from boss_core.api.augsearch import (
    AugSearchSpec,
    AugSearchStatus,
    AugStage,
    AugTrialRow,
    ComparisonStatus,
    Leader,
    MeanScore,
    PooledPolicy,
)
from boss_core.api.policy import POLICY_KEY, Policy, describe
from boss_core.documents import digest_of
from boss_operator.methods.bo_aug import suggest
from boss_operator.methods.bo_aug.runs import (
    AugTrial,
    Contender,
    Run,
    SearchState,
    pooled_policy,
    runs_of,
    sub_policies_of,
)
from boss_operator.reconcile.status import summary
from boss_operator.reconcile.status.summary import Facts, PhaseReason
from boss_operator.runners import Observation


def build(state: SearchState, facts: Facts) -> AugSearchStatus:
    spec, trials, runs = state.spec, state.trials, runs_of(state)
    pooled = pooled_policy(runs)
    policy = _published(pooled, facts) if pooled else None
    leaders = [_leader(run, choice) for run in runs if (choice := run.choice())]
    compared = {
        name: works for name, (_, works) in suggest.comparison(spec, trials, pooled).items()
    }
    seeds = spec.comparison.seeds if spec.comparison and not state.stopping else 0
    ended = sum(work.outcome is not None for work in trials)

    ending: PhaseReason | None = None
    if ended == len(trials) and all(len(works) >= seeds for works in compared.values()):
        if policy:
            message = f"Pooled the policies of {len(leaders)} of {spec.runs} runs."
            ending = "Succeeded", "PolicyFound", " ".join([message, *_gaps(compared)])
        elif not leaders and all(run.decided for run in runs):
            ending = summary.no_trial_succeeded(facts)
    # An extended search confirms and compares again; one with few scores has fewer leaders.
    planned = len(trials) if ending or state.stopping else max(spec.planned_trials, len(trials))
    progress = f"{ended} of {planned} trials have ended."
    return AugSearchStatus(
        **summary.shared_fields(spec, facts, ending, progress, stage=_stage(spec, runs)),
        planned_trials=planned,
        best=max(leaders, key=lambda leader: spec.metric.merit(leader.score), default=None),
        runs=leaders,
        policy=policy,
        comparison=_comparison(compared),
    )


def row(work: AugTrial, seen: Mapping[str, Observation]) -> AugTrialRow:
    return AugTrialRow(
        **dict(summary.row(work, seen), parameters=work.encoding or {}),
        run=work.run,
        confirms=work.confirms,
        test_score=work.outcome.test_score if work.outcome else None,
        policy=work.contender or " | ".join(map(describe, sub_policies_of(work))),
    )


def _stage(spec: AugSearchSpec, runs: list[Run]) -> AugStage:
    if not all(run.searched for run in runs):
        return "Search"
    if spec.comparison and all(run.decided for run in runs):
        return "Comparison"
    return "Confirmation" if spec.confirmation else "Search"


def _leader(run: Run, choice: AugTrial) -> Leader:
    assert choice.score is not None
    confirmed = run.confirmed_score(choice) if run.decided else None
    return Leader(
        run=run.number, trial=choice.trial, score=choice.score, confirmed_score=confirmed
    )


def _published(policy: Policy, facts: Facts) -> PooledPolicy | None:
    digest = digest_of(policy.to_file())
    if not facts.record or facts.record.published.get(POLICY_KEY) != digest:
        return None
    uri = facts.store.uri_of(POLICY_KEY)
    return PooledPolicy(uri=uri, digest=digest, sub_policies=policy.sub_policies)


def _gaps(compared: dict[Contender, list[AugTrial]]) -> list[str]:
    """Say how many trials gave no score, as a mean without them is optimistic."""
    return [
        f"In the comparison, {unscored} of {len(works)} {contender} trials gave no score."
        for contender, works in compared.items()
        if (unscored := sum(not work.succeeded for work in works))
    ]


def _comparison(compared: dict[Contender, list[AugTrial]]) -> ComparisonStatus | None:
    outcomes = {
        contender: [work.outcome for work in works if work.outcome and work.succeeded]
        for contender, works in compared.items()
    }
    every = [outcome for ended in outcomes.values() for outcome in ended]
    if not every:
        return None
    on_test = all(outcome.test_score is not None for outcome in every)

    def mean_of(contender: Contender) -> MeanScore | None:
        found = (o.test_score if on_test else o.score for o in outcomes.get(contender, []))
        if not (scores := [score for score in found if score is not None]):
            return None
        # Divided first, as any finite score is allowed and their spread may not be finite.
        scaled = [score / math.sqrt(len(scores)) for score in scores]
        error = statistics.stdev(scaled) if scores[1:] else None
        return MeanScore(mean=statistics.mean(scores), standard_error=error, seeds=len(scores))

    return ComparisonStatus(
        scored_on="Test" if on_test else "Validation",
        searched=mean_of("Searched"),
        no_policy=mean_of("NoPolicy"),
        trivial_augment=mean_of("TrivialAugment"),
    )
