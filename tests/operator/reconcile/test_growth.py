"""What a trial costs the reconciler, in lines of the operator's code that run."""

import random
import sys

import optuna
import pytest

from boss_operator.samplers.sampling import TPE_HISTORY
from tests.operator.rig import Rig

SCRIPT = {"command": ["train", "{x}", "{epochs}", "{student}", "{dir}"], "checkpoint": "model"}
LIMITS = {"total": 10_000, "parallel": 2, "patience": 9000, "maxFailed": 5}


def lines_run_by(call):
    count = 0

    def trace(frame, event, _):
        nonlocal count
        count += event == "line"
        return trace if "/boss_operator/" in frame.f_code.co_filename else None

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        call()
    finally:
        sys.settrace(before)
    return count


def lines_for_a_trial(rig, size):
    ledger, draw = rig.reconciler.ledger, random.Random(size)
    model = [work for work in ledger.trials if work.outcome][-1]
    for number in range(len(ledger.trials), size):
        copy = model.assignment.replace(trial=number, parameters={"x": draw.random()})
        ledger.save(model.replace(assignment=copy, outcome=model.outcome.replace(score=0)))
    counts = [lines_run_by(lambda: rig.finish(rig.busy[0], score=draw.random())) for _ in range(5)]
    assert len(ledger.trials) == size + 5
    return min(counts)  # some passes catch up with the copies, or sweep the store


@pytest.mark.parametrize(
    "plan",
    [
        {"trials": LIMITS | {"warmup": 3}, "activeDeadlineSeconds": 10**6},
        {"trials": LIMITS, "budget": {"gpuHours": 100}, "training": {"epochs": 3}},
    ],
    ids=["boss", "budget"],
)
def test_a_trial_of_a_large_study_costs_no_more_than_one_of_a_small_study(tmp_path, plan):
    space = {"x": {"min": 0.0, "max": 1.0}}
    rig = Rig(optuna.storages.InMemoryStorage(), tmp_path, script=SCRIPT, parameters=space, **plan)
    rig.reconcile()
    for trial in range(12):
        rig.finish(rig.busy[0], score=1 + trial / 100)
    small, large = (lines_for_a_trial(rig, times * TPE_HISTORY) for times in (2, 6))
    assert large < 1.05 * small
