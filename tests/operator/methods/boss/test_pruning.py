import collections
import random

import optuna
import pytest

from boss_operator.methods import method_for
from tests.builders import ended, frozen_spec, started, suggest

PLAIN = {"distillation": {"enabled": False}, "sampler": {"name": "random"}}


def trials_with(spec, curves):
    trials = []
    for curve in curves:
        work = ended(suggest(spec, trials), curve[-1])
        trials.append(work.replace(outcome=work.outcome.replace(scores=curve)))
    return [*trials, started(suggest(spec, trials))]


def is_pruned(spec, trials, curve):
    work = trials[-1]
    epoch = method_for(spec).pruner(spec).epoch_to_judge(work.trial, len(curve))
    return bool(epoch) and method_for(spec).pruner(spec).is_behind(
        work, epoch, trials, {work.trial: curve}
    )


@pytest.mark.parametrize(("metric", "direction"), [("accuracy", "maximize"), ("loss", "minimize")])
def test_the_median_rule_decides_as_optunas_does(metric, direction):
    pruner = {"name": "median", "minEpochs": 2}
    spec = frozen_spec(metric={"name": metric}, training={"epochs": 6}, pruner=pruner, **PLAIN)
    draw, decisions = random.Random(0), []
    for _ in range(40):
        curves = [[draw.random() for _ in range(6)] for _ in range(draw.randint(3, 9))]
        own = [draw.random() for _ in range(draw.randint(1, 3))]
        theirs = optuna.pruners.MedianPruner(n_warmup_steps=2)
        study = optuna.create_study(direction=direction, pruner=theirs)
        for curve in curves:
            steps = dict(enumerate(curve, 1))
            study.add_trial(optuna.trial.create_trial(value=0, intermediate_values=steps))
        trial = study.ask()
        for epoch, score in enumerate(own, 1):
            trial.report(score, epoch)
        decisions.append(is_pruned(spec, trials_with(spec, curves), own))
        assert decisions[-1] == trial.should_prune()
    assert 3 < sum(decisions) < 37


def test_hyperband_shares_trials_among_brackets_as_its_paper_does():
    spec = frozen_spec(training={"epochs": 81}, pruner={"name": "hyperband", "minEpochs": 1})
    pruner = method_for(spec).pruner(spec)
    firsts = collections.Counter(
        next(
            (e for e in (1, 3, 9, 27) if pruner.epoch_to_judge(trial, e)),
            None,
        )
        for trial in range(14_300)
    )
    shares = [firsts[epoch] / 100 for epoch in (1, 3, 9, 27, None)]
    assert shares == pytest.approx([81, 34, 15, 8, 5], rel=0.1)


def test_hyperband_lets_the_best_third_go_on_from_a_rung():
    spec = frozen_spec(training={"epochs": 9}, pruner={"name": "hyperband"}, **PLAIN)
    trials = trials_with(spec, [[score / 10] * 9 for score in range(1, 9)])
    assert not is_pruned(spec, trials, [0.65])
    assert is_pruned(spec, trials, [0.55])
    assert not is_pruned(spec, trials, [0.65, 0])
    assert is_pruned(spec, trials, [0.65, 0, 0.55])
    assert not is_pruned(spec, trials, [0] * 9)


def test_an_unpromising_trial_gives_up_its_gpu_even_after_a_restart(make_rig):
    rig = make_rig(total=9, training={"epochs": 9}, pruner={"name": "median"}, **PLAIN)
    for trial in range(5):
        rig.finish(f"trial-{trial}", epochs=[{"loss": 1, "score": 0.5}] * 9)
    rig.restart()
    rig.report("trial-5", [0.4])
    rig.report("trial-6", [0.6, 0.1])
    rig.wait(1)
    assert rig.busy == ["trial-6", "trial-7"]
    assert (rig.rows[5].state, rig.rows[5].message) == (
        "Pruned",
        "Scored worse than other trials at epoch 1.",
    )
    assert rig.optuna_trials("warmup")[5].state == optuna.trial.TrialState.PRUNED
