"""What the page of an AugSearch shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from boss_cli.report import convergence, curves, results
from boss_cli.report.augsearch import comparison, samples
from boss_cli.report.augsearch.comparison import Mean
from boss_cli.report.plotting import HALF_PAGE, THIRD_OF_PAGE, ScoreAxis
from boss_cli.report.reading import read_optional
from boss_cli.report.study import Study
from boss_core.api.augsearch import AugSearchSpec, AugTrialRow
from boss_core.api.policy import Policy, SubPolicies
from boss_core.documents import digest_of
from boss_core.store import Store
from boss_operator.methods.bo_aug.encoding import decode


@dataclass(frozen=True)
class Run:
    number: int
    trials: list[AugTrialRow]
    choice: AugTrialRow | None
    """The trial whose policy was pooled or, until then, the best."""
    sub_policies: SubPolicies
    confirmed: dict[int, Mean]
    """The scores on new seeds, by the trial that was repeated."""


def context(study: Study, store: Store) -> dict[str, Any]:
    spec = study.spec
    assert isinstance(spec, AugSearchSpec)
    rows = [row for row in study.trials if isinstance(row, AugTrialRow)]
    pooled = _pooled_policy(study, store)
    runs = [_run(study, spec, rows, number, pooled) for number in range(spec.runs)]
    runs = [run for run in runs if run.trials]
    initial = {row.trial for run in runs for row in run.trials[: spec.trials.initial or 0]}
    searched = {
        row.trial: row.score for run in runs for row in run.trials if row.score is not None
    }
    best = next((row for row in study.ranking if row.trial in searched), None)
    sampled = results.read_sample(study, store, best)
    variables: dict[str, Any] = {
        "runs": runs,
        "pooled": pooled,
        "best": best,
        "curves": curves.draw(study, store, sampled, initial, best),
        "phases": results.phases(sampled),
    }
    if not best:
        return variables

    scores = ScoreAxis.fit(list(searched.values()), spec.metric)
    size = THIRD_OF_PAGE if len(runs) > 2 else HALF_PAGE
    return variables | {
        "scores": scores,
        "by_run": [_convergence(study, scores, run, initial, size) for run in runs],
        "comparison": comparison.compare(store, rows, pooled, spec.metric),
        "gallery": samples.gallery(study, store, [run.sub_policies for run in runs]),
    }


def _pooled_policy(study: Study, store: Store) -> Policy | None:
    """Return the pooled policy if it has the operator's digest, as trainers can overwrite it."""
    if not (published := study.overview.policy):
        return None
    policy = read_optional(store, published.key, Policy)
    return policy if policy and digest_of(policy.to_file()) == published.digest else None


def _run(
    study: Study,
    spec: AugSearchSpec,
    rows: Sequence[AugTrialRow],
    number: int,
    pooled: Policy | None,
) -> Run:
    own = [row for row in rows if row.run == number]
    trials = {row.trial: row for row in own if row.stage == "Search"}
    ranking = [trials[row.trial] for row in study.ranking if row.trial in trials]

    def was_pooled(row: AugTrialRow) -> bool:
        return not pooled or all(s in pooled.sub_policies for s in decode(spec, row.parameters))

    choice = next(filter(was_pooled, ranking), None)
    repeats = {row.trial: [r for r in own if r.confirms == row.trial] for row in ranking}
    return Run(
        number,
        list(trials.values()),
        choice,
        decode(spec, choice.parameters) if choice else [],
        {trial: Mean.of(again, on_test=False) for trial, again in repeats.items() if again},
    )


def _convergence(
    study: Study, scores: ScoreAxis, run: Run, initial: set[int], size: tuple[float, float]
) -> Markup:
    return convergence.draw(
        study,
        scores,
        run.trials,
        range(1, len(run.trials) + 1),
        startup=initial,
        winner=run.choice,
        label="Policies tried",
        name=f"run{run.number}",
        size=size,
    )
