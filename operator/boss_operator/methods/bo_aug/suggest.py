"""Proposes an AugSearch's next trial: a new policy, a leader to confirm, or one to compare."""

import random
from collections.abc import Sequence
from functools import partial

import optuna

from boss_core.api.augsearch import MAX_PER_RUN, MAX_RUNS, MAX_SEEDS, AugSearchSpec
from boss_core.api.known_parameters import is_integer
from boss_core.api.parameters import ParameterValues
from boss_core.api.policy import Policy, PolicySource
from boss_core.programs.recipe import Recipe
from boss_core.programs.recipe.assignments import Train
from boss_operator.ledger.layout import optuna_state
from boss_operator.methods.bo_aug import encoding
from boss_operator.methods.bo_aug.runs import (
    AugTrial,
    Contender,
    Run,
    SearchState,
    pooled_policy,
    runs_of,
)
from boss_operator.samplers import sampling
from boss_operator.samplers.background import Background

# A trial's seed follows from its position in its run or stage, not from what ended first.
_CONFIRMATION_SEEDS = MAX_RUNS * MAX_PER_RUN
_COMPARISON_SEEDS = _CONFIRMATION_SEEDS + MAX_SEEDS


def next_trial(state: SearchState, background: Background) -> AugTrial | None:
    spec, trials, runs = state.spec, state.trials, runs_of(state)
    if confirmation := _next_confirmation(spec, runs, len(trials)):
        return confirmation
    if open_runs := [run for run in runs if not run.is_exhausted]:
        # A run learns most from one trial at a time, so it gets a second only if all have one.
        run = min(open_runs, key=lambda run: (run.unfinished, len(run.trials)))
        return _next_candidate(spec, run, len(trials), background)
    due = comparison(spec, trials, pooled_policy(runs))
    for contender, (policy, started) in due.items():
        if spec.comparison and len(started) < spec.comparison.seeds:
            assignment = _assignment(spec, len(trials), _COMPARISON_SEEDS + len(started), policy)
            assignment = assignment.replace(score_test=True)
            return AugTrial(stage="Comparison", assignment=assignment, contender=contender)
    return None


def comparison(
    spec: AugSearchSpec, trials: Sequence[AugTrial], pooled: Policy | None
) -> dict[Contender, tuple[PolicySource | None, list[AugTrial]]]:
    """Return each contender's policy and trials. The baselines need no pooled policy."""
    if not spec.comparison or not any(work.succeeded for work in trials):
        return {}
    policies: dict[Contender, PolicySource | None] = {}
    if pooled:
        policies["Searched"] = PolicySource(sub_policies=pooled.sub_policies)
    policies |= {"NoPolicy": None, "TrivialAugment": PolicySource(name="trivialaugment")}
    compared = [work for work in trials if work.contender and not work.stopped]
    return {
        contender: (
            policy,
            [work for work in compared if work.assignment.training.augmentation.policy == policy],
        )
        for contender, policy in policies.items()
    }


def _next_candidate(
    spec: AugSearchSpec, run: Run, number: int, background: Background
) -> AugTrial:
    history = [
        sampling.Observed(work.encoding, optuna_state(work), work.score)
        for work in run.trials
        if work.encoding
    ]
    first_position = run.number * MAX_PER_RUN
    propose = partial(_propose, spec, history, _seed(spec, first_position))
    slow = spec.sampler.name == "gp-mcmc" and len(history) >= (spec.trials.initial or 0)
    numbers = background.result((run.number, len(history)), propose) if slow else propose()
    policy = PolicySource(sub_policies=encoding.decode(spec, numbers))
    assignment = _assignment(spec, number, first_position + len(history), policy)
    return AugTrial(stage="Search", assignment=assignment, run=run.number, encoding=numbers)


def _propose(
    spec: AugSearchSpec, history: list[sampling.Observed], run_seed: int
) -> ParameterValues:
    sampler: optuna.samplers.BaseSampler
    initial, trial_seed = spec.trials.initial, run_seed + len(history)
    if initial is None:
        sampler = optuna.samplers.RandomSampler(seed=trial_seed)
    elif spec.sampler.name == "tpe":
        sampler = optuna.samplers.TPESampler(
            seed=trial_seed, n_startup_trials=initial, multivariate=True, constant_liar=True
        )
    else:
        from boss_operator.samplers.gp_sampler import GpMcmcSampler  # scipy is slow to import

        sampler = GpMcmcSampler(seed=run_seed, initial=initial)
    return sampling.ask(sampler, spec.metric, encoding.distributions(spec), history)


def _next_confirmation(spec: AugSearchSpec, runs: Sequence[Run], number: int) -> AugTrial | None:
    for run in runs:
        for leader in run.unconfirmed():
            # All leaders get the same seeds, so that luck at the start cancels out.
            seed = _seed(spec, _CONFIRMATION_SEEDS + len(run.repeats[leader.trial]))
            return AugTrial(
                stage="Confirmation",
                assignment=leader.assignment.replace(trial=number, seed=seed),
                run=run.number,
                encoding=leader.encoding,
                confirms=leader.trial,
            )
    return None


def _assignment(
    spec: AugSearchSpec, number: int, position: int, policy: PolicySource | None
) -> Train:
    recipe = Recipe.model_validate(spec.model_dump(include=set(Recipe.model_fields)))
    values = {name: parameter.numbers()[0] for name, parameter in spec.parameters.items()}
    return Train(
        **dict(recipe.replace(training=recipe.training.with_policy(policy))),
        trial=number,
        seed=_seed(spec, position),
        parameters={
            n: int(v) if is_integer(n, spec.parameters[n]) else v for n, v in values.items()
        },
        score_only=True,
    )


def _seed(spec: AugSearchSpec, position: int) -> int:
    return (random.Random(spec.seed).getrandbits(31) + position) % 2**31
