import math
import statistics

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boss_core.api.parameters import Parameter
from boss_operator.methods.boss import Boss
from boss_operator.methods.shared.parents import worth_keeping
from boss_operator.reconcile.method import State
from boss_operator.samplers.space import near
from tests.builders import ended, export_of, frozen_spec, started, suggest

RANDOM = {"name": "random"}


def history(spec, scores):
    """Runs trials one at a time. `...` leaves a trial running."""
    trials = []
    for score in scores:
        work = started(suggest(spec, trials))
        trials.append(work if score is ... else ended(work, score))
    return trials


def search(spec, objective):
    trials = []
    while work := suggest(spec, trials):
        trials.append(ended(work, objective(work.assignment.parameters)))
    return [work.assignment.parameters for work in trials]


@settings(max_examples=25)
@given(
    data=st.data(),
    total=st.integers(2, 14),
    parallel=st.integers(1, 8),
    top_k=st.integers(2, 4),
    metric=st.sampled_from(["accuracy", "loss"]),
)
def test_however_trials_end_parents_are_two_members_of_the_top_k(
    data, total, parallel, top_k, metric
):
    warmup = data.draw(st.integers(1, total))
    spec = frozen_spec(
        trials={"total": total, "warmup": warmup},
        distillation={"topK": top_k},
        metric={"name": metric},
        sampler=RANDOM,
    )
    trials, running, scores = [], [], {}
    while True:
        while len(running) < parallel and (work := suggest(spec, trials)):
            student, teacher = work.assignment.student, work.assignment.teacher
            sign = -1 if metric == "accuracy" else 1
            top = sorted(scores, key=lambda trial: (sign * scores[trial], trial))[:top_k]
            if work.trial >= warmup and len(top) >= 2:
                assert work.stage == "Distillation"
                assert student.trial != teacher.trial
                assert {student.trial, teacher.trial} <= set(top)
            else:
                assert (work.stage, student, teacher) == ("Warmup", None, None)
            trials.append(started(work))
            running.append(work.trial)
        if not running:
            break
        trial = running.pop(data.draw(st.integers(0, len(running) - 1)))
        score = data.draw(st.sampled_from([None, 0.1, 0.5, 0.7, 0.9]))
        trials[trial] = ended(trials[trial], score)
        if score is not None:
            scores[trial] = score

    assert [work.trial for work in trials] == list(range(total))
    assert len({work.assignment.seed for work in trials}) == total


def test_distillation_starts_while_warm_up_trials_still_run():
    spec = frozen_spec(trials={"total": 8, "warmup": 4})
    assert suggest(spec, history(spec, [0.5, ..., 0.6, ...])).stage == "Distillation"


def test_a_short_pool_fills_idle_slots_with_warm_up_but_spares_half_of_the_second_stage():
    spec = frozen_spec(trials={"total": 8, "warmup": 2})
    trials = history(spec, [0.5, ..., ..., ..., ...])
    assert {work.stage for work in trials} == {"Warmup"}
    assert suggest(spec, trials) is None


def test_every_ordered_pair_of_the_pool_is_drawn():
    spec = frozen_spec(trials={"total": 64, "warmup": 4}, distillation={"topK": 3}, sampler=RANDOM)
    later = [work.assignment for work in history(spec, [0.9, 0.1, 0.8, 0.7] + [0.2] * 60)[4:]]
    pairs = {(trial.student.trial, trial.teacher.trial) for trial in later}
    assert pairs == {(0, 2), (0, 3), (2, 0), (2, 3), (3, 0), (3, 2)}


NEAR = {"startup": "NearStudent"}


def test_near_the_student_a_trial_moves_a_tenth_of_each_range_and_draws_alpha_anew():
    spec = frozen_spec(trials={"total": 203, "warmup": 3}, distillation=NEAR, sampler=RANDOM)
    trials = history(spec, [n / 300 for n in range(203)])
    own = [work.assignment.parameters for work in trials[3:]]
    theirs = [trials[w.assignment.student.trial].assignment.parameters for w in trials[3:]]
    in_units = {
        "learningRate": lambda x: math.log10(x) / 3,
        "momentum": lambda x: math.log10(1 - x) / 3,
        "batchSize": lambda x: x / 192,
    }
    for name, unit in in_units.items():
        steps = [unit(a[name]) - unit(b[name]) for a, b in zip(own, theirs, strict=True)]
        assert statistics.pstdev(steps) == pytest.approx(0.1, abs=0.025)
        low, high = spec.parameters[name].numbers()
        assert all(low <= values[name] <= high for values in own)
    assert {type(values["batchSize"]) for values in own} == {int}
    alphas = [a["alpha"] - b["alpha"] for a, b in zip(own, theirs, strict=True) if "alpha" in b]
    assert statistics.pstdev(alphas) > 0.3


def test_near_a_fixed_value_is_that_value_and_near_one_of_two_is_at_times_the_other():
    space = {"momentum": Parameter(value=0.9), "batchSize": Parameter(values=[256, 16])}
    drawn = [near(space, {"momentum": 0.9, "batchSize": 16}, n) for n in range(400)]
    assert {(p["momentum"], p["batchSize"]) for p in drawn} == {(0.9, 16), (0.9, 256)}
    assert sum(p["batchSize"] == 256 for p in drawn) / 400 == pytest.approx(0.16, abs=0.05)


@pytest.mark.parametrize(("scores", "leaves"), [([0.3, None], True), ([0.3, ..., ...], False)])
def test_the_sampler_takes_over_from_the_student_once_it_has_its_results(scores, leaves):
    fields = {"trials": {"total": 9, "warmup": 2}, "sampler": {"options": {"startupTrials": 2}}}
    near, usual = frozen_spec(**fields, distillation=NEAR), frozen_spec(**fields)
    trials = history(near, [0.5, 0.6, *scores])
    assert (suggest(near, trials) == suggest(usual, trials)) == leaves


def test_the_second_stage_learns_nothing_from_the_warm_up():
    spec = frozen_spec(
        trials={"total": 20, "warmup": 12}, sampler={"options": {"startupTrials": 3}}
    )
    rising = history(spec, [n / 20 for n in range(12)] + [0.3, 0.2, 0.1, 0.4])
    falling = history(spec, [1 - n / 20 for n in range(12)] + [0.3, 0.2, 0.1, 0.4])
    one, other = ([work.assignment.parameters for work in run] for run in (rising, falling))
    assert one[:12] != other[:12]
    assert one[12:] == other[12:]


@pytest.mark.parametrize(
    ("distillation", "has_student", "has_teacher"),
    [
        ({}, True, True),
        ({"teacher": "None"}, True, False),
        ({"student": "Fresh"}, False, True),
        ({"enabled": False}, False, False),
    ],
)
def test_alpha_is_searched_only_where_there_is_a_teacher(distillation, has_student, has_teacher):
    spec = frozen_spec(trials={"total": 3, "warmup": 2}, distillation=distillation)
    first, _, last = (work.assignment for work in history(spec, [0.5, 0.6, 0.7]))
    assert "alpha" not in first.parameters
    assert (bool(last.student), bool(last.teacher)) == (has_student, has_teacher)
    assert ("alpha" in last.parameters) == has_teacher


def test_trials_that_start_together_get_different_parameters_and_the_seed_decides_which():
    def rates(seed):
        spec = frozen_spec(seed=seed, distillation={"enabled": False})
        trials = history(spec, [n / 20 for n in range(12)] + [...] * 8)
        return [work.assignment.parameters["learningRate"] for work in trials]

    assert len(set(rates(0) + rates(1))) == 40
    assert rates(0) == rates(0)


def test_parameters_follow_their_ranges_and_scales():
    spec = frozen_spec(
        trials={"total": 150, "warmup": 150},
        sampler=RANDOM,
        parameters={"weightDecay": {"values": [0, 0.25]}},
    )
    drawn = search(spec, lambda _: 0.5)
    assert {p["weightDecay"] for p in drawn} == {0, 0.25}
    assert all(type(p["batchSize"]) is int and 64 <= p["batchSize"] <= 256 for p in drawn)
    # Both are log-uniform on [1e-3, 1].
    for values in ([p["learningRate"] for p in drawn], [1 - p["momentum"] for p in drawn]):
        assert statistics.mean(map(math.log10, values)) == pytest.approx(-1.5, abs=0.25)


@pytest.mark.parametrize(("metric", "sign"), [("accuracy", 1), ("loss", -1)])
def test_tpe_moves_towards_better_scores(metric, sign):
    spec = frozen_spec(trials={"total": 40, "warmup": 40}, metric={"name": metric})
    drawn = search(spec, lambda p: sign * p["momentum"])
    assert statistics.median(p["momentum"] for p in drawn[25:]) > 0.99  # at random: 0.97


def test_tpe_learns_to_avoid_settings_that_diverge():
    spec = frozen_spec(trials={"total": 60, "warmup": 60})
    drawn = search(spec, lambda p: None if p["learningRate"] > 0.05 else p["learningRate"])
    assert sum(p["learningRate"] > 0.05 for p in drawn[30:]) < 20


@pytest.mark.parametrize("option", [{"multivariate": False}, {"constantLiar": False}])
def test_each_option_of_tpe_changes_its_proposals(option):
    def proposals(options):
        spec = frozen_spec(sampler={"options": options})
        trials = history(spec, [n / 20 for n in range(12)] + [...] * 4)
        return [work.assignment.parameters for work in trials]

    assert proposals(option) != proposals({})


def test_the_export_waits_for_the_last_trial_and_takes_the_earliest_best():
    spec = frozen_spec(trials={"total": 4, "warmup": 2})
    trials = history(spec, [0.5, 0.9, 0.9, ...])
    assert export_of(spec, trials) is None
    trials[3] = ended(trials[3], None)
    assert export_of(spec, trials).assignment.winner == trials[1].checkpoint


def parents_in(trials):
    pairs = ((work.assignment.student, work.assignment.teacher) for work in trials)
    return [tuple(parent and parent.trial for parent in pair) for pair in pairs]


SELF_DISTILLATION = {
    "trials": {"total": 20, "warmup": 2, "patience": 3},
    "distillation": {"student": "Fresh", "teacher": "Previous", "topK": 1},
}


def test_self_distillation_learns_from_the_last_round_that_left_a_checkpoint():
    spec = frozen_spec(**SELF_DISTILLATION)
    trials = history(spec, [0.7, 0.6, 0.8, 0.5, None, 0.6])
    assert parents_in(trials[2:]) == [(None, 0), (None, 2), (None, 3), (None, 3)]
    assert [checkpoint.trial for checkpoint in worth_keeping(spec, trials)] == [2, 5]
    assert Boss().limit(State(spec, trials[:-1])) is None
    assert Boss().limit(State(spec, trials)).reason == "PatienceExhausted"


@pytest.mark.parametrize("scores", [[0.7, ...], [0.7, 0.6, ...]])
def test_a_round_of_self_distillation_waits_for_all_before_it(scores):
    spec = frozen_spec(**SELF_DISTILLATION)
    assert suggest(spec, history(spec, scores)) is None


def test_identical_parents_are_one_member_of_the_pool():
    spec = frozen_spec(trials={"total": 12, "warmup": 3}, distillation={"teacher": "Student"})
    students, teachers = zip(*parents_in(history(spec, [0.5] * 12)[3:]), strict=True)
    assert students == teachers
    assert len({*students} - {None}) > 2


def test_taps_of_the_users_own_reach_the_first_trial():
    spec = frozen_spec(distillation={"loss": {"name": "attention", "taps": ["stage1"]}})
    assert suggest(spec, []).assignment.distillation_loss.taps == ["stage1"]
