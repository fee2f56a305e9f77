"""The gp and smac samplers of a BossStudy."""

import math
import statistics

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from boss_operator.ledger.records import Trial
from boss_operator.samplers.unit_scale import UnitScale
from tests.builders import ended, frozen_spec, started, suggest

SPACE = {
    "learningRate": {"min": 1e-4, "max": 1, "scale": "Log"},
    "batchSize": {"values": [128, 32, 64]},
    "momentum": {"value": 0.9},
    "weightDecay": {"value": 0},
}


def spec_with(name, **fields):
    plain = {"distillation": {"enabled": False}, "parameters": SPACE}
    return frozen_spec(sampler={"name": name, "options": {"startupTrials": 8}}, **plain | fields)


def distance(work):
    return abs(math.log10(work.assignment.parameters["learningRate"]) + 1)


@pytest.mark.parametrize(("name", "metric"), [("gp", "accuracy"), ("smac", "loss")])
def test_a_hypercube_comes_first_and_then_the_sampler_closes_in(name, metric):
    spec, trials = spec_with(name, metric={"name": metric}), []
    for _ in range(11):
        work = suggest(spec, trials)
        trials.append(ended(work, -spec.metric.merit(distance(work))))
    rates = [work.assignment.parameters["learningRate"] for work in trials]
    assert sorted(int(-2 * math.log10(rate)) for rate in rates[:8]) == list(range(8))
    assert statistics.median(map(distance, trials[8:])) < 0.35  # of random draws, 1
    assert {work.assignment.parameters["batchSize"] for work in trials} == {32, 64, 128}

    restored = [Trial.model_validate_json(work.to_bytes()) for work in trials[:-1]]
    assert suggest(spec, restored).assignment == trials[-1].assignment


@pytest.mark.parametrize("name", ["gp", "smac"])
def test_diverged_running_and_equal_trials_leave_proposals_apart(name):
    spec, trials = spec_with(name, parameters={}), []
    for score in [None, 0.5] * 4 + [...] * 2:
        work = started(suggest(spec, trials))
        trials.append(work if score is ... else ended(work, score))
    assert len({str(work.assignment.parameters) for work in trials}) == 10


@pytest.mark.parametrize(
    "distribution",
    [
        FloatDistribution(1e-5, 0.3, log=True),
        FloatDistribution(-1, 0.1),
        IntDistribution(2, 9, log=True),
        IntDistribution(64, 256),
        CategoricalDistribution([0.5, 0, 2, 2]),
    ],
)
@settings(max_examples=20)
@given(unit=st.floats(0, 1))
def test_every_point_of_the_interval_is_a_value_that_comes_back(distribution, unit):
    scale = UnitScale(distribution)
    value = scale.from_unit(unit)
    assert distribution._contains(distribution.to_internal_repr(value))
    assert scale.from_unit(scale.to_unit(value)) == pytest.approx(value)
