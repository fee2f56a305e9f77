"""Sums an AugSearch up: its status, its trial table, and what `boss run` says of it."""

import math
import statistics
from collections.abc import Iterator, Mapping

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
from boss_core.api.recipe.policy import POLICY_KEY, Policy, describe
from boss_core.documents import digest_of
from boss_core.rounding import format_score
from boss_operator.methods.bo_aug import suggest as search
from boss_operator.methods.bo_aug.runs import (
    AugTrial,
    Contender,
    Run,
    pooled_policy,
    runs_of,
    sub_policies_of,
)
from boss_operator.reconcile.status import summary
from boss_operator.reconcile.status.summary import Facts, Verdict
from boss_operator.runners import Observation


def status(spec: AugSearchSpec, facts: Facts[AugTrial]) -> AugSearchStatus:
    trials = facts.trials
    runs = runs_of(spec, trials)
    pooled = pooled_policy(runs)
    policy = _published(pooled, facts) if pooled else None
    leaders = [_leader(run, choice) for run in runs if (choice := run.choice())]
    compared = {
        name: works for name, (_, works) in search.comparison(spec, trials, pooled).items()
    }
    seeds = spec.comparison.seeds if spec.comparison else 0
    ended = sum(work.outcome is not None for work in trials)

    ending: Verdict | None = None
    if ended == len(trials) and all(len(works) >= seeds for works in compared.values()):
        if policy:
            message = f"Pooled the policies of {len(leaders)} of {spec.runs} runs."
            ending = "Succeeded", "PolicyFound", " ".join([message, *_gaps(compared)])
        elif not leaders and all(run.decided for run in runs):
            ending = summary.no_trial_succeeded(facts)
    # An extended search confirms and compares again; one with few scores has fewer leaders.
    planned = len(trials) if ending or facts.limit else max(spec.planned_trials, len(trials))
    return AugSearchStatus(
        **summary.shared_fields(spec, facts, ending, f"{ended} of {planned} trials have ended."),
        stage=_stage(spec, runs),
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


def _published(policy: Policy, facts: Facts[AugTrial]) -> PooledPolicy | None:
    digest = digest_of(policy.to_file())
    if not facts.record or facts.record.published.get(POLICY_KEY) != digest:
        return None
    uri = facts.store.uri_of(POLICY_KEY)
    return PooledPolicy(uri=uri, digest=digest, sub_policies=policy.sub_policies)


def _gaps(compared: dict[Contender, list[AugTrial]]) -> list[str]:
    """A mean leaves out the networks that diverged, which flatters their policy."""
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


def origin(row: AugTrialRow) -> str:
    if row.run is None:
        return f"comparison, {row.policy}"
    return f"run {row.run}" + ("" if row.confirms is None else f", confirms {row.confirms}")


def closing_lines(status: AugSearchStatus) -> Iterator[str]:
    assert status.policy
    yield f"Succeeded. {status.condition('Finished').message}"
    yield from (f"  {describe(sub_policy)}" for sub_policy in status.policy.sub_policies)
    if compared := status.comparison:
        contenders = {
            "this policy": compared.searched,
            "no policy": compared.no_policy,
            "TrivialAugment": compared.trivial_augment,
        }
        for name, score in contenders.items():
            if score:
                mean = format_score(score.mean)
                if score.standard_error is not None:
                    mean += f" ± {format_score(score.standard_error, like=score.mean)}"
                yield f"{mean} on {compared.scored_on.lower()} with {name}"
    yield f"the policy is {status.policy.uri}"
