"""A study with a budget, from its first trial to its export."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boss_core.documents import digest_of
from boss_operator.runners import PREEMPTED, Observation
from tests.builders import frozen_spec, is_exhausted, suggest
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
from tests.operator.rig import Rig

NO_REFIT = {"name": "digits", "trainSamples": 1000}
SOFT_LABELS = {"labelSmoothing", "mixup"}


@settings(max_examples=12)
@given(
    epochs=st.integers(1, 200),
    parallel=st.sampled_from([1, 2, 3, 8, 256]),
    longest=st.sampled_from([20, 1000]),
    curve=st.sampled_from([climbing, stalling, lambda w, _: None if w.trial % 3 else [1]]),
    program=st.sampled_from([{}, UNTUNED]),
)
def test_the_whole_budget_is_spent_and_no_more(epochs, parallel, longest, curve, program):
    spec = spec_of(epochs, parallel, training={"epochs": longest}, **program)
    trials, _ = played(spec, curve)
    assert epochs - 1 < cost(trials) <= epochs
    assert 1 <= min(lengths(trials)) <= max(lengths(trials)) <= longest
    assert is_exhausted(spec, trials)


@pytest.mark.parametrize("parallel", [2, 8])
def test_every_slot_has_a_trial_until_only_the_long_one_is_left_to_start(parallel):
    trials, busy = played(spec_of(parallel=parallel, **UNTUNED))
    assert set(busy[: len(trials) - parallel]) == {parallel}
    assert trials[-1].epochs > 200
    assert len({(w.epochs, str(w.assignment.parameters)) for w in trials}) == len(trials)


def test_a_limit_on_epochs_runs_the_last_trials_side_by_side():
    trials, busy = played(spec_of(parallel=4, training={"epochs": 40}))
    assert min(busy[:-1]) >= 2
    assert busy[-4:] == [4, 3, 2, 1]
    assert max(lengths(trials)) <= 40


@pytest.mark.parametrize("straggler", [0, 9, 14])
def test_no_trial_holds_up_the_others(straggler):
    trials, _ = played(spec_of(parallel=2, **UNTUNED), never_ends=straggler)
    assert cost(trials) == 480


@pytest.mark.parametrize(
    ("total", "expected"), [(1, [480]), (2, [72, 408]), (4, [48, 96, 72, 264])]
)
def test_a_limit_on_trials_drops_the_short_ones(total, expected):
    assert lengths(played(spec_of(trials={"total": total}, **UNTUNED))[0]) == expected


@pytest.mark.parametrize(
    ("total", "longest", "spent"), [(16, 30, 480), (12, 100, 480), (4, 30, 120)]
)
def test_both_limits_together_leave_as_little_unspent_as_they_can(total, longest, spent):
    trials, _ = played(spec_of(trials={"total": total}, training={"epochs": longest}, **UNTUNED))
    assert cost(trials) == spent
    assert None not in students(trials)[-3:]


def test_all_first_trials_run_even_if_they_are_all_that_may():
    first = [{"learningRate": rate} for rate in (0.01, 0.02, 0.03, 0.04)]
    trials, _ = played(spec_of(trials={"total": 4, "first": first}))
    assert [w.assignment.parameters["learningRate"] for w in trials] == [0.01, 0.02, 0.03, 0.04]


def test_a_study_whose_trials_all_diverge_gives_up():
    assert len(played(spec_of(), lambda *_: None)[0]) == 20


def test_a_script_that_takes_only_a_teacher_gets_the_best_and_no_student():
    script = SCRIPT | {"command": [*SCRIPT["command"][:-1], "{teacher}"]}
    spec = spec_of(**UNTUNED | {"script": script})
    trials, _ = played(spec, stalling, ignores_student=True)
    assert set(students(trials)) == {None}
    assert first_taught(trials).teacher.score == max(work.score for work in trials)


def first_taught(trials):
    return next((work.assignment for work in trials if work.assignment.teacher), None)


def test_the_leaders_teach_one_trial_together_when_more_epochs_have_stopped_paying():
    trials, _ = played(spec_of(), stalling)
    taught = first_taught(trials)
    assert (len(taught.teachers), taught.parameters["alpha"]) == (3, 0.3)
    assert taught.distillation_loss.name == "kl"
    assert not trials[taught.trial + 1].assignment.teacher
    assert not first_taught(played(spec_of(), climbing)[0])


@pytest.mark.parametrize(
    ("fields", "teachers"),
    [
        ({"distillation": {"teacher": "None"}}, 0),
        ({"distillation": {"loss": {"name": "mse"}}}, 1),
        (UNTUNED, 0),
        (UNTUNED | {"script": SCRIPT | {"command": [*SCRIPT["command"], "{teacher}"]}}, 1),
    ],
)
def test_other_programs_and_losses_get_at_most_one_teacher(fields, teachers):
    trials, _ = played(spec_of(**fields), stalling)
    assert max(len(work.assignment.teachers) for work in trials) == teachers
    assert not any(b"moreTeachers" in work.assignment.to_bytes() for work in trials)


def test_a_trainer_of_your_own_gets_nothing_that_it_does_not_know():
    spec = spec_of(trainer={"command": ["own"]}, parameters={"x": {"min": 0, "max": 1}})
    assignment = first_taught(played(spec, stalling)[0])
    assert assignment.parameters.keys() == {"x", "alpha"}
    assert assignment.regularizers is None
    assert assignment.distillation_loss.name == "mse"


def test_milestones_keep_their_place_in_a_shorter_trial():
    training = {"epochs": 400, "schedule": {"name": "step", "milestones": [200, 390]}}
    first = suggest(spec_of(training=training))
    assert (first.epochs, first.assignment.training.schedule.milestones) == (9, [4])


def test_the_first_trial_has_the_middle_of_the_default_ranges():
    assert suggest(
        frozen_spec(images=1000, budget={"epochs": 480})
    ).assignment.parameters == pytest.approx(
        {"learningRate": 0.03, "momentum": 0.9, "weightDecay": 0.01, "batchSize": 64}
        | {"labelSmoothing": 0.15, "mixup": 0.3, "colorJitter": 0.3, "shift": 0.08},
        rel=0.01,
    )


def test_first_trials_may_lie_outside_the_default_ranges():
    trials, _ = played(spec_of(trials={"first": [{"learningRate": 0.5}, {"momentum": 0.5}]}))
    first, second = (work.assignment.parameters for work in trials[:2])
    assert (first["learningRate"], second["momentum"]) == (0.5, 0.5)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, SOFT_LABELS | {"colorJitter", "shift"}),
        ({"training": {"augmentation": {"cropPadding": 2}}}, SOFT_LABELS | {"colorJitter"}),
        ({"training": {"augmentation": {"policy": {"name": "autoaugment"}}}}, SOFT_LABELS),
        ({"training": {"loss": {"factory": "acme:focal"}}}, set()),
        ({"task": "SemiSupervised", "dataset": {"name": "digits", "labeledSamples": 50}}, set()),
    ],
)
def test_the_default_space_adds_only_what_the_spec_leaves_room_for(fields, expected):
    work = suggest(spec_of(**fields), [])
    usual = {"learningRate", "momentum", "weightDecay", "batchSize"}
    assert work.assignment.parameters.keys() - usual == expected
    assert not work.assignment.training.augmentation.flip


def test_without_a_budget_a_factory_keeps_its_own_meaning_of_mixup():
    fields = {"parameters": {"mixup": {"value": 0.5}}}
    ours = suggest(frozen_spec(**fields), [])
    theirs = suggest(frozen_spec(**fields, model={"factory": "acme:net"}), [])
    assert (ours.assignment.regularizers.mixup, theirs.assignment.regularizers) == (0.5, None)


@pytest.fixture
def study(storage, tmp_path):
    def make(parallel=1, **spec):
        trials = {"parallel": parallel} | spec.pop("trials", {})
        return Rig(
            storage,
            tmp_path,
            trials=trials,
            **{"budget": {"epochs": 120}, "dataset": NO_REFIT} | spec,
        )

    return make


def by_length(work):
    return {"score": work.assignment.training.epochs / 1000}


def run_until_the_long_trial(rig):
    rig.reconcile()
    while rig.rows[-1].epochs < 50:
        rig.finish(rig.busy[0], **by_length(rig.reconciler.ledger.trials[-1]))
    return rig.busy[0], rig.rows[-1]


def test_raising_the_budget_goes_on_from_the_winner(study):
    rig = study()
    status = rig.run_to_the_end(by_length)
    assert (rig.phase_reason, status.best.trial) == (("Succeeded", "Exported"), 8)
    assert status.budget.to_dict() == {"unit": "epochs", "spent": 120, "left": 0}
    rig.spec["budget"] = {"epochs": 240}
    rig.restart()
    assert rig.run_to_the_end(by_length).best.trial == 9
    assert (rig.rows[9].student, rig.rows[9].epochs, rig.status.budget.spent) == (8, 120, 240)


def test_a_study_whose_budget_is_removed_is_blocked_and_still_reports_its_spending(study):
    rig = study()
    spent = rig.reconcile().budget
    rig.spec["budget"] = None
    rig.restart()
    assert rig.reconcile().budget == spent
    assert rig.phase_reason == ("Blocked", "SpecChanged")


def test_the_ranges_suit_the_number_of_images_that_the_preparation_found(study):
    rig = study(dataset={"uri": "/flowers"})
    rig.reconcile()
    summary = json.dumps({"trainingImages": 50_000}).encode()
    key = rig.attempt_of("data")
    result = {"outcome": "Succeeded", "seconds": 1, "data": digest_of(summary)}
    result["assignment"] = rig.reconciler.ledger.preparation.attempt.assignment
    rig.store.write(f"{key}/data.json", summary)
    rig.store.write(f"{key}/result.json", json.dumps(result).encode())
    rig.exit("data", 0)
    rig.spec["budget"] = {"epochs": 130}
    rig.restart()
    rig.finish("trial-0")
    first, second = (row.parameters for row in rig.rows)
    assert (first["batchSize"], first["weightDecay"]) == (128, pytest.approx(5e-4, rel=0.1))
    assert second["weightDecay"] < 2e-3


def test_an_interruption_costs_no_epochs(study):
    rig = study()
    title, long = run_until_the_long_trial(rig)
    rig.observe(title, Observation("Ended", PREEMPTED))
    rig.restart()
    rig.run_to_the_end(by_length)
    assert [(row.attempts, row.epochs) for row in rig.rows[long.trial :]] == [(2, long.epochs)]


@pytest.mark.parametrize(("fields", "paid"), [({}, 3), ({"trainer": {"command": ["own"]}}, 120)])
def test_a_trial_that_diverges_pays_for_the_epochs_that_it_is_known_to_have_started(
    study, fields, paid
):
    rig = study(**fields)
    title, long = run_until_the_long_trial(rig)
    rig.report(title, [0.1, 0.1])
    rig.finish(title, outcome="Diverged", score=None)
    assert rig.rows[long.trial].epochs == paid
    assert long.parameters not in [row.parameters for row in rig.rows[long.trial + 1 :]]


def test_a_script_that_has_levelled_off_is_stopped_and_pays_for_what_it_trained(study):
    rig = study(**UNTUNED, dataset=None, trials={"first": [{"lr": 0.01, "x": 0.5}]})
    rig.reconcile()
    while (epochs := rig.rows[-1].epochs) < 50:
        rig.finish(rig.busy[0], score=epochs, epochs=[{"score": epochs}] * epochs)
    title, long = rig.busy[0], rig.rows[-1]
    rig.report(title, [7.0] * 30)
    rig.wait(2)
    row = rig.rows[long.trial]
    assert (row.state, row.epochs) == ("Pruned", 31)
    assert row.message == "Had stopped improving at epoch 30."
    assert rig.status.budget.left > 50


def crash_until_the_end(rig, *titles):
    while not rig.reconcile().finished:
        assert rig.seconds < 200
        title = rig.busy[0]
        rig.exit(title, 1) if title in titles else rig.finish(title, score=-rig.seconds)


def test_trials_that_keep_crashing_do_not_hold_up_the_last_rung(study):
    rig = study()
    crash_until_the_end(rig, "trial-2", "trial-3")
    assert (rig.status.phase, rig.status.trials.failed) == ("Succeeded", 2)


def test_a_program_that_crashes_and_reports_no_epochs_pays_for_them_all(study):
    first = {"first": [{"x": 0.5}]}
    rig = study(trainer={"command": ["own"]}, parameters={"x": {"min": 0, "max": 1}}, trials=first)
    crash_until_the_end(rig, "trial-4")
    assert [(row.state, row.epochs) for row in rig.rows[4:]] == [("Failed", 105)]


def test_a_trial_that_has_lost_its_student_takes_the_next_best_at_the_same_cost(study):
    rig = study()
    title, long = run_until_the_long_trial(rig)
    rig.store.delete(rig.reconciler.ledger.trials[0].weights_key)
    rig.exit(title, 78)
    assert rig.run_to_the_end(by_length).budget.spent == 120
    assert (rig.rows[long.trial].student, rig.rows[long.trial].state) == (1, "Succeeded")


def run_by_the_clock(rig, seconds_of):
    """Returns the seconds for which each trial that came to its end really ran."""
    intervals, spans = {}, []
    while not rig.reconcile().finished:
        for work in rig.reconciler.ledger.active():
            if work.title == "export":
                rig.finish("export")
            intervals.setdefault(work.title, (rig.seconds, rig.seconds + seconds_of(work)))
        if running := [title for title in rig.busy if title in intervals]:
            title = min(running, key=lambda title: intervals[title][1])
            since, until = intervals[title]
            for busy in running:
                rig.report(busy, [])
            step = min(600, max(60, 3400 - rig.seconds))  # short as the hour runs out
            rig.wait(max(1, min(until - rig.seconds, step)))
            if title in rig.busy and rig.seconds >= until:
                spans.append(rig.seconds - since)
                rig.finish(title, score=spans[-1] / 1e4, seconds=spans[-1])
    return spans


@pytest.mark.parametrize(("parallel", "gpus", "start_up"), [(1, 0, 0), (4, 2, 10)])
def test_a_budget_in_hours_is_mostly_spent_and_every_trial_ends(study, parallel, gpus, start_up):
    rig = study(parallel, budget={"gpuHours": 1}, gpus=gpus)
    spans = run_by_the_clock(rig, lambda work: start_up + 5 * work.assignment.training.epochs)
    hours = sum(spans) * (gpus or 1) / 3600
    assert 0.8 < hours <= 1
    assert rig.status.budget.spent == pytest.approx(hours, rel=0.02)
    assert {row.state for row in rig.rows} == {"Succeeded"}
    assert max(spans) > sum(spans) / 3
    assert (rig.rows[0].epochs, rig.rows[0].parameters) == (1, rig.rows[1].parameters)


def test_free_slots_do_not_split_the_long_trial_while_its_pace_is_measured(study):
    rig = study(8, budget={"gpuHours": 1}, script={"command": ["train", "{epochs}"]}, dataset=None)
    rig.reconcile()
    rig.finish("trial-0", score=0, seconds=30)
    assert (rig.busy, rig.runner.expects_more) == (["trial-1"], False)
    spans = run_by_the_clock(rig, lambda work: 30 * work.assignment.training.epochs)
    assert max(spans) > 0.6 * 3600


def test_a_trial_that_is_slower_than_was_measured_is_stopped_within_the_budget(study):
    rig = study(budget={"gpuHours": 1})
    run_by_the_clock(
        rig, lambda w: (epochs := w.assignment.training.epochs) * (10 if epochs < 100 else 50)
    )
    assert rig.phase_reason == ("Succeeded", "BudgetSpent")
    assert rig.rows[-1].state == "Pruned"
    assert 0.95 < rig.status.budget.spent <= 1


def test_the_hours_of_a_stall_count_and_of_a_vanished_attempt_only_those_of_its_epochs(study):
    rig = study(budget={"gpuHours": 100})
    rig.reconcile()
    rig.finish("trial-0", seconds=36)
    rig.report("trial-1", [0.5] * 9)
    rig.reconcile()
    rig.runner.attempts.clear()
    rig.seconds += 86_400
    assert rig.reconcile().budget.spent == pytest.approx(0.01 + 0.1)
    rig.wait(3600)
    assert rig.notices[-1].reason == "Stalled"
    assert rig.status.budget.spent == pytest.approx(1.11, abs=0.01)


@pytest.mark.parametrize("is_seen", [True, False], ids=["preempted", "vanished"])
def test_a_program_that_may_restart_is_shortened_to_the_time_that_is_left(study, is_seen):
    rig = study(budget={"gpuHours": 1}, trainer={"command": ["own"]})
    rig.reconcile()
    while (epochs := rig.rows[-1].epochs) < 100:
        rig.finish(rig.busy[0], score=epochs, seconds=10 * epochs)
    before = rig.status.budget.spent
    rig.wait(600)
    rig.observe(
        rig.busy[0], Observation("Ended", PREEMPTED, ended_at=rig.now if is_seen else None)
    )
    assert rig.status.budget.spent - before == pytest.approx(600 / 3600, rel=0.01)
    assert 0.7 < 10 * rig.rows[-1].epochs / 3600 / rig.status.budget.left < 0.85


def test_a_first_trial_that_crashes_does_not_keep_the_pace_from_being_measured(study):
    rig = study(budget={"gpuHours": 1})
    rig.reconcile()
    rig.exit("trial-0", 1)
    assert (rig.busy, rig.rows[1].epochs) == (["trial-1"], 1)


def test_no_trial_is_planned_to_outlast_the_timeout(study):
    rig = study(trials={"timeoutSeconds": 400}, sampler={"name": "random"})
    run_by_the_clock(rig, lambda work: 10 * work.assignment.training.epochs)
    assert {row.state for row in rig.rows} == {"Succeeded"}
    assert rig.status.budget.left == 0
