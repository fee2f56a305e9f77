"""How a budget's plan adapts to the scores that it sees."""

import math
import random

import pytest

from boss_operator.methods.budget import surrogate
from tests.builders import ended, suggest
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


def overfitting(work, earlier):
    return [-abs(earlier + epoch - 50) for epoch in range(1, work.epochs + 1)]


def below_the_outlook_of_short_trials(work, earlier):
    return [min(earlier + epoch, 26) for epoch in range(1, work.epochs + 1)]


def lucky_once(work, earlier):
    """A plateau with a late peak, before which a repeat would look as level as the first try."""
    return [
        min(earlier + e, 25) + 9 * (e == 29 and earlier > 0) for e in range(1, work.epochs + 1)
    ]


@pytest.mark.parametrize("curve", [overfitting, below_the_outlook_of_short_trials, lucky_once])
def test_a_best_epoch_that_was_stopped_before_it_was_saved_is_trained_again(curve):
    trials, _ = played(spec_of(**UNTUNED, **KNOWN), curve, saves_early=False)
    lost = next(work for work in trials if work.outcome.reason)
    again = trials[lost.trial + 1]
    assert again.score == again.outcome.scores[-1] == max(lost.outcome.scores)
    assert again.assignment.parameters == lost.assignment.parameters
    assert again.assignment.student == lost.assignment.student


def test_the_last_trial_that_may_run_is_not_stopped():
    trials, _ = played(spec_of(**UNTUNED, trials={"total": 2}), stalling)
    assert cost(trials) == 480


def test_a_best_trial_that_the_end_of_the_study_cut_short_goes_on_when_the_budget_is_raised():
    *trials, long = played(spec_of(**UNTUNED))[0]
    stopped = long.replace(outcome=long.outcome.replace(state="Pruned", reason="Stopped"))
    assert students([suggest(spec_of(600, **UNTUNED), [*trials, stopped])]) == [long.trial]


def test_a_small_budget_goes_on_from_the_best_of_the_first_trials():
    first = [{"lr": 0.01, "x": x} for x in (0.1, 0.9)]
    trials, _ = played(spec_of(19, **UNTUNED, trials={"first": first}), x_matters)
    assert trials[-1].assignment.parameters["x"] == pytest.approx(0.9, abs=0.2)


def test_a_parameter_whose_condition_always_holds_is_searched():
    parameters = {"lr": {"values": [1]}, "x": {"min": 0, "max": 1, "when": {"lr": [1]}}}
    assert suggest(spec_of(15, script=SCRIPT, parameters=parameters)).epochs == 1


def test_a_learning_rate_stays_in_its_range_when_it_is_adjusted_to_a_shorter_trial():
    rate = {"min": 0.5, "max": 0.99, "scale": "ReverseLog"}
    space = spec_of(script={"command": ["{epochs}"]}, parameters={"eta": rate}).parameters
    seen = [surrogate.Observation({"eta": 0.9}, 100, 1)]
    values = surrogate.propose(space, seen, 1, prior={}, fixed={}, exploration=0, seed=0)
    assert space["eta"].has(values["eta"])


def test_trials_get_shorter_until_one_ends_before_the_timeout():
    spec, trials = spec_of(**UNTUNED, trials={"timeoutSeconds": 60}), []
    for _ in range(3):
        work = ended(suggest(spec, trials), None)
        trials.append(work.replace(outcome=work.outcome.replace(reason="TimedOut")))
    assert lengths(trials) == [12, 1, 1]
