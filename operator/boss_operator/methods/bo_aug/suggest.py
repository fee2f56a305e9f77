"""Chooses an AugSearch's next trial: a new policy, a leader to confirm, or one to compare."""

import random
from collections.abc import Sequence
from functools import partial

import optuna

from boss_core.api.augsearch import MAX_PER_RUN, MAX_RUNS, MAX_SEEDS, AugSearchSpec
from boss_core.api.known_parameters import is_integer
from boss_core.api.parameters import Parameter, ParameterValues
from boss_core.api.recipe import Recipe
from boss_core.api.recipe.policy import OPERATIONS, POLICY_KEY, Policy, PolicySource
from boss_core.contract import Train
from boss_operator.ledger.layout import OptunaRow, optuna_state
from boss_operator.methods.bo_aug import encoding
from boss_operator.methods.bo_aug.runs import AugTrial, Contender, Run, pooled_policy, runs_of
from boss_operator.samplers import sampling
from boss_operator.samplers.background import Background

_PARAMETERS = {"learningRate": 0.1, "momentum": 0.9, "weightDecay": 5e-4, "batchSize": 128}
_ADAM_PARAMETERS = {"learningRate": 1e-3}
_INITIAL = 10
# A trial's seed follows from its place in its run or stage, not from what ended first.
_CONFIRMATION_SEEDS = MAX_RUNS * MAX_PER_RUN
_COMPARISON_SEEDS = _CONFIRMATION_SEEDS + MAX_SEEDS


def with_defaults(spec: AugSearchSpec) -> AugSearchSpec:
    values = _PARAMETERS | ({} if spec.training.optimizer.name == "sgd" else _ADAM_PARAMETERS)
    defaults = {name: Parameter(value=value) for name, value in values.items() if spec.reads(name)}
    initial = spec.trials.initial or min(_INITIAL, spec.trials.per_run)
    return spec.replace(
        parameters=defaults | spec.parameters,
        operations=spec.operations or list(OPERATIONS),
        trials=spec.trials.replace(initial=None if spec.sampler.name == "random" else initial),
    )


def with_defaults_of(spec: AugSearchSpec, first: AugSearchSpec) -> AugSearchSpec:
    return with_defaults(spec).replace(parameters=first.parameters, operations=first.operations)


def next_trial(
    spec: AugSearchSpec, trials: Sequence[AugTrial], background: Background
) -> AugTrial | None:
    runs = runs_of(spec, trials)
    if confirmation := _next_confirmation(spec, runs, len(trials)):
        return confirmation
    if open_runs := [run for run in runs if not run.all_begun]:
        # A run learns most from one trial at a time, so it gets a second only if all have one.
        run = min(open_runs, key=lambda run: (run.unfinished, len(run.trials)))
        return _next_candidate(spec, run, len(trials), background)
    due = comparison(spec, trials, pooled_policy(runs))
    for contender, (policy, begun) in due.items():
        if spec.comparison and len(begun) < spec.comparison.seeds:
            assignment = _assignment(spec, len(trials), _COMPARISON_SEEDS + len(begun), policy)
            assignment = assignment.replace(score_test=True)
            return AugTrial(stage="Comparison", assignment=assignment, contender=contender)
    return None


def comparison(
    spec: AugSearchSpec, trials: Sequence[AugTrial], pooled: Policy | None
) -> dict[Contender, tuple[PolicySource | None, list[AugTrial]]]:
    """Each contender's policy and trials. The baselines can start before the policy is pooled."""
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


def all_begun(spec: AugSearchSpec, trials: Sequence[AugTrial]) -> bool:
    return all(run.all_begun for run in runs_of(spec, trials))


def cut_short(spec: AugSearchSpec, trials: Sequence[AugTrial]) -> AugSearchSpec:
    """Each run chooses by what it has, and no more seeds are due."""
    return spec.replace(
        trials=spec.trials.replace(per_run=0),
        confirmation=spec.confirmation and spec.confirmation.replace(seeds=0),
        comparison=spec.comparison and spec.comparison.replace(seeds=0),
    )


def files(spec: AugSearchSpec, trials: Sequence[AugTrial]) -> dict[str, bytes]:
    policy = pooled_policy(runs_of(spec, trials))
    return {POLICY_KEY: policy.to_file()} if policy else {}


def optuna_studies(spec: AugSearchSpec) -> list[str]:
    return [*(f"run-{number}" for number in range(spec.runs)), "confirmation", "comparison"]


def optuna_row(spec: AugSearchSpec, work: AugTrial) -> OptunaRow:
    return OptunaRow(
        f"run-{work.run}" if work.stage == "Search" else work.stage.lower(),
        work.encoding or {},
        encoding.distributions(spec) if work.encoding else {},
        work.model_dump(include={"run", "confirms", "contender"}, exclude_none=True),
    )


def _next_candidate(
    spec: AugSearchSpec, run: Run, number: int, background: Background
) -> AugTrial:
    history = [
        sampling.Observed(work.encoding, optuna_state(work), work.score)
        for work in run.trials
        if work.encoding
    ]
    first_place = run.number * MAX_PER_RUN
    propose = partial(_propose, spec, history, _seed(spec, first_place))
    slow = spec.sampler.name == "gp-mcmc" and len(history) >= (spec.trials.initial or 0)
    numbers = background.result((run.number, len(history)), propose) if slow else propose()
    policy = PolicySource(sub_policies=encoding.decode(spec, numbers))
    assignment = _assignment(spec, number, first_place + len(history), policy)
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
    spec: AugSearchSpec, number: int, place: int, policy: PolicySource | None
) -> Train:
    recipe = Recipe.model_validate(spec.model_dump(include=set(Recipe.model_fields)))
    values = {name: parameter.numbers()[0] for name, parameter in spec.parameters.items()}
    return Train(
        **dict(recipe.replace(training=recipe.training.with_policy(policy))),
        trial=number,
        seed=_seed(spec, place),
        parameters={
            n: int(v) if is_integer(n, spec.parameters[n]) else v for n, v in values.items()
        },
        score_only=True,
    )


def _seed(spec: AugSearchSpec, place: int) -> int:
    return (random.Random(spec.seed).getrandbits(31) + place) % 2**31
