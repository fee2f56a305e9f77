"""How a budget's plan adapts to the scores that it sees."""

import math
import random

import pytest

from boss_operator.methods.budget import surrogate
from tests.builders import suggest
from tests.operator.methods.budget.playing import (
    SCRIPT,
    UNTUNED,
    climbing,
    cost,
    lengths,
    played,
    spec_of,
    stalling,
    students,
)

KNOWN = {"trials": {"first": [{"lr": 0.01, "x": 0.3}]}}


def x_matters(work, earlier):
    miss = abs(work.assignment.parameters["x"] - 0.9)
    return [math.log(earlier + epoch) - 10 * miss for epoch in range(1, work.epochs + 1)]


def test_short_trials_start_from_scratch_and_the_long_ones_go_on_from_the_best():
    trials, _ = played(spec_of(**UNTUNED))
    assert lengths(trials) == [12] * 8 + [16] * 6 + [36, 36, 216]
    assert students(trials) == [None] * 14 + [13, 14, 15]


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("seed", range(2))
def test_the_long_trial_has_the_value_that_matters(seed, sign):
    metric = {"name": "own", "goal": "Maximize" if sign == 1 else "Minimize"}
    spec = spec_of(seed=seed, metric=metric, **UNTUNED)
    trials, _ = played(spec, lambda *args: [sign * score for score in x_matters(*args)])
    assert trials[-1].assignment.parameters["x"] == pytest.approx(0.9, abs=0.1)
    assert trials[-1].epochs > 200


def test_choices_and_conditional_parameters_are_searched_too():
    parameters = {
        "x": {"choices": ["a", "b", "c"]},
        "lr": {"values": [1, 2, 3], "when": {"x": ["b"]}},
    }

    def curve(work, earlier):
        bonus = 1000 * (work.assignment.parameters == {"x": "b", "lr": 3})
        return [score + bonus for score in climbing(work, earlier)]

    trials, _ = played(spec_of(script=SCRIPT, parameters=parameters), curve)
    assert trials[-1].assignment.parameters == {"x": "b", "lr": 3}


@pytest.mark.parametrize(("name", "factor"), [("learning_rate", 100**-0.45), ("decay", 1)])
def test_a_longer_trial_gets_a_lower_learning_rate(name, factor):
    space = spec_of(
        script={"command": ["{epochs}"]}, parameters={name: UNTUNED["parameters"]["lr"]}
    )
    seen = [
        surrogate.Observation({name: 10 ** (power / 4)}, 1, -abs(power / 4 + 1.5))
        for power in range(-16, 1)
    ]
    values = surrogate.propose(
        space.parameters, seen, 100, prior={}, fixed={}, exploration=0, seed=0
    )
    assert math.log10(values[name] / factor) == pytest.approx(-1.5, abs=0.3)


def test_a_trial_that_still_climbs_goes_on_before_a_slightly_better_one_that_does_not():
    def curve(work, earlier):
        return [work.epochs] * work.epochs if work.trial != 10 else [*range(work.epochs)]

    assert students(played(spec_of(**UNTUNED), curve)[0])[14] == 10


@pytest.mark.parametrize(("error", "expected"), [(0.01, [13, 12]), (0.0001, [13, 14])])
def test_networks_within_noise_of_each_other_each_get_a_chance(error, expected):
    assert students(played(spec_of(**UNTUNED), score_error=error)[0])[14:16] == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [({}, [9, *[3] * 7, 450]), (UNTUNED | KNOWN, [24, *[12] * 6, 384])],
    ids=["tuned defaults", "the user's guess"],
)
def test_a_known_point_that_is_not_beaten_gets_the_rest(fields, expected):
    trials, _ = played(spec_of(**fields))
    assert (lengths(trials), students(trials)[-1]) == (expected, 0)
    assert trials[-1].assignment.parameters == trials[0].assignment.parameters


def test_a_known_point_that_is_beaten_is_left_behind():
    trials, _ = played(spec_of(**UNTUNED, **KNOWN), x_matters)
    assert trials[-1].assignment.parameters["x"] == pytest.approx(0.9, abs=0.15)


@pytest.mark.parametrize(
    "spec",
    [spec_of(15), spec_of(script={"command": ["train", "{epochs}"]})],
    ids=["small", "fixed"],
)
def test_with_nothing_to_gain_from_a_search_there_is_one_long_trial(spec):
    assert suggest(spec).epochs == spec.budget.epochs


def test_a_long_trial_that_levels_off_is_stopped_and_the_search_goes_on():
    trials, _ = played(spec_of(**UNTUNED, **KNOWN), stalling)
    long = next(work for work in trials if work.assignment.training.epochs > 300)
    assert (long.outcome.reason, cost(trials)) == ("Unpromising", 480)
    assert long.epochs < 100
    assert len(trials) - long.trial > 4
    assert students(trials)[-1] is None


def noisy_plateau(work, earlier):
    """As with a step schedule, the scores jitter and gain nothing until the rate is lowered."""
    draw, half = random.Random(work.trial), work.epochs // 2
    level = math.log(earlier + work.epochs)
    return [level - 1 + draw.gauss(0, 0.3) for _ in range(half)] + [
        level - 1 / (epoch + 2) for epoch in range(work.epochs - half)
    ]


def every_other_epoch(work, earlier):
    return stalling(work, earlier)[::2]


@pytest.mark.parametrize("curve", [climbing, noisy_plateau, every_other_epoch])
def test_a_trial_that_may_yet_gain_or_could_not_be_billed_is_not_stopped(curve):
    assert all(work.succeeded for work in played(spec_of(**UNTUNED), curve)[0])


def test_a_best_epoch_that_was_stopped_before_it_was_saved_is_trained_again():
    def overfitting(work, earlier):
        return [-abs(earlier + epoch - 50) for epoch in range(1, work.epochs + 1)]

    spec = spec_of(**UNTUNED, **KNOWN)
    trials, _ = played(spec, overfitting)
    long = next(work for work in trials if work.outcome.reason)
    unsaved = long.replace(outcome=long.outcome.replace(score=None, weights=None))
    again = suggest(spec, [*trials[: long.trial], unsaved]).assignment
    assert (again.parameters, again.student) == (
        long.assignment.parameters,
        long.assignment.student,
    )
    assert again.training.epochs == 50 - trials[0].epochs
