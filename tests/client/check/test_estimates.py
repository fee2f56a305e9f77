"""The check's choices and sums, with the real reconciler and attempts that only report times."""

import json
from pathlib import Path

import pytest

from boss_client.check import estimates, rehearsal, simulation
from boss_client.check.attempts import Run
from boss_client.check.estimates import Estimate
from boss_client.check.sources import Sources
from boss_client.check.timers import EpochTimer, StepTimer
from boss_client.manifests import manifest_from
from boss_core.contract import RESULT_FILE
from boss_core.documents import digest_of
from boss_operator.ledger.records import Outcome, Trial
from boss_trainer.jobs.pace import PACE_FILE, Pace
from tests.builders import manifest

GIGABYTE = 10**9
EXPORT_SECONDS = 20
SCRIPT = {
    "script": {"command": ["train", "{epochs}", "{student}"], "checkpoint": "best"},
    "metric": {"name": "score", "goal": "Maximize"},
}


class Pretended:
    """Attempts that succeed at once, each with a checkpoint that counts as a gigabyte."""

    def __init__(self, driver, start_up, epoch):
        self.driver, self.start_up, self.epoch = driver, start_up, epoch

    def run(self, spec, works, limit):
        return [self.succeed(work, limit) for work in works]

    def succeed(self, work, limit):
        store, seconds = self.driver.store.within(work.attempt.key), EXPORT_SECONDS
        result = {"score": 1, "weights": digest_of(b""), "seconds": 0}
        for name in work.assignment.checkpoint_files[:1]:
            store.write(name, b"")
            result["checkpoint"] = name
        if not work.assignment.checkpoint_files:
            del result["weights"]
        store.write(RESULT_FILE, json.dumps(result | {"outcome": "Succeeded"}).encode())
        if isinstance(work, Trial):
            epoch = self.epoch(work)
            seconds = self.start_up + epoch * work.epochs
            others = dict.fromkeys(["scoring", "warm_up", "remaining_audit"], 0)
            pace = Pace(
                epoch=epoch,
                measuring=seconds - self.start_up,
                snapshot_bytes=3 * GIGABYTE,
                items=1,
                **others,
            )
            store.write(PACE_FILE, pace.to_bytes())
        ended = work.replace(outcome=Outcome(state="Succeeded", **result))
        return Run(ended, seconds, Path(store.uri), GIGABYTE if "weights" in result else 0)


def a_minute_or_two_if_taught(trial):
    return 60 * (1 + len(trial.assignment.teachers))


@pytest.fixture
def rehearse(tmp_path):
    def run(kind="BossStudy", start_up=0, epoch=a_minute_or_two_if_taught, **fields):
        given = manifest_from(manifest("study", kind, **fields))
        short = rehearsal.shortened(given.resource.spec)
        driver = Sources(tmp_path).driver(given, short, tmp_path / "short")
        timer = EpochTimer if "script" in fields else StepTimer
        tried = rehearsal.Rehearsal(driver, Pretended(driver, start_up, epoch), timer, 120, print)
        tried.run()
        return given, tried

    return run


@pytest.fixture
def estimate(rehearse, tmp_path, monkeypatch):
    monkeypatch.setattr(estimates, "_PASSES_SECONDS", 0)
    monkeypatch.setattr(simulation, "_MAX_SECONDS", 3600)

    def run(*args, **fields):
        given, tried = rehearse(*args, **fields)
        spec = given.resource.spec
        whole = Sources(tmp_path).driver(given, simulation.at_random(spec), tmp_path / "whole")
        return estimates.estimate(given, spec, tried, whole)

    return run


@pytest.mark.parametrize("parallel", [1, 3])
@pytest.mark.parametrize("size", [{}, {"budget": {"epochs": 10_000}}, {"budget": {"gpuHours": 9}}])
def test_a_few_trials_lead_to_a_taught_warm_start_and_the_export(rehearse, size, parallel):
    _, tried = rehearse(trials={"parallel": parallel}, **size)
    assert any(run.work.assignment.student and run.work.assignment.teacher for run in tried.trials)
    assert len(tried.trials) <= 2 * parallel + 2
    assert tried.export.work.succeeded


def test_a_study_takes_its_trials_side_by_side_and_its_export(estimate):
    found = estimate(
        trials={"total": 8, "warmup": 4, "parallel": 2},
        training={"epochs": 10},
        distillation={"topK": 3},
    )
    assert (found.trials, found.longest_trial_seconds) == (8, 1200)
    assert found.seconds == (4 * 600 + 4 * 1200) / 2 + EXPORT_SECONDS
    assert round(found.disk_bytes / GIGABYTE) == 3
    assert round(found.peak_disk_bytes / GIGABYTE) == 3 + 3 + 2 * 3


def test_the_last_trial_of_a_budget_runs_alone(estimate):
    found = estimate(budget={"epochs": 400}, trials={"parallel": 4})
    assert found.seconds > found.longest_trial_seconds > 60 * 400 / 2


def test_a_budget_in_hours_is_nearly_spent(estimate):
    assert 8 < estimate(budget={"gpuHours": 10}, trials={"parallel": 1}).seconds / 3600 <= 10


def test_a_search_counts_its_confirmation_and_its_comparison(estimate):
    found = estimate(
        "AugSearch",
        runs=2,
        trials={"perRun": 3, "parallel": 1},
        training={"epochs": 1},
        confirmation={"leaders": 2, "seeds": 1},
        comparison={"seeds": 2},
    )
    assert (found.trials, found.seconds) == (6 + 4 + 6, 16 * 60)


@pytest.mark.parametrize(
    ("trials", "deadline", "seconds", "note"),
    [
        ({}, 900, 900, None),
        ({"timeoutSeconds": 700}, None, 2 * 600 + 2 * 700, "Some trials would be pruned"),
        ({"timeoutSeconds": 10}, None, 4 * 10, "No trial would end"),
        ({"targetScore": 0}, None, 2 * 600 + 2 * 1200, "It may end sooner"),
    ],
)
def test_limits_shorten_the_estimate_or_are_named(estimate, trials, deadline, seconds, note):
    found = estimate(
        trials={"total": 4, "parallel": 1} | trials,
        training={"epochs": 10},
        activeDeadlineSeconds=deadline,
    )
    assert found.seconds == seconds + EXPORT_SECONDS
    assert [each[: len(note)] for each in found.notes] == ([note] if note else [])


def test_a_slow_sampler_sets_the_pace_of_short_trials(estimate, monkeypatch):
    times = iter([1006, 1000])  # each of its two processes starts cold
    monkeypatch.setattr(simulation, "_seconds_of", lambda _: next(times))
    found = estimate(sampler={"name": "gp"}, trials={"total": 8}, training={"epochs": 1})
    assert found.seconds == 2 * 6 + 8 * 1000 + EXPORT_SECONDS


@pytest.mark.parametrize("size", [{"trials": {"total": 10_000}}, {"budget": {"epochs": 10**4}}])
def test_a_study_too_large_to_play_is_scaled_up_from_its_start(estimate, monkeypatch, size):
    monkeypatch.setattr(simulation, "_MAX_SECONDS", -1)
    size["trials"] = size.get("trials", {}) | {"parallel": 1}
    found = estimate(training={"epochs": 1}, **size)
    assert (found.trials, found.seconds) == (10_000, 600_000 + EXPORT_SECONDS)
    assert "scaled up" in found.notes[0]


@pytest.mark.parametrize(
    ("second", "slots", "seconds"),
    [({}, 2, 10), ({}, 1, 20), ({"continueFrom": {"study": "a"}}, 2, 20)],
)
def test_studies_overlap_if_they_have_slots_and_need_not_wait(second, slots, seconds):
    one = Estimate(name="", kind="", parallel=1, seconds=10, facts=[], notes=[], warnings=[])
    manifests = [manifest_from(manifest("a")), manifest_from(manifest("b", **second))]
    found = estimates.forecast(manifests, {"local/a": one, "local/b": one}, slots, start_up=1)
    assert found.seconds == 1 + seconds


def test_an_epoch_is_interpolated_between_the_smallest_and_the_largest_batch(rehearse):
    _, tried = rehearse(
        epoch=lambda trial: 2 + 100 / trial.assignment.parameters["batchSize"],
        parameters={"batchSize": {"values": [10, 20, 100]}},
        training={"epochs": 1},
    )
    trial = tried.trials[0].work
    between = trial.replace(assignment=trial.assignment.replace(parameters={"batchSize": 20}))
    assert tried.timer.timing().trial_seconds(between) == pytest.approx(7)


@pytest.mark.parametrize(
    ("start_up", "epoch", "expected", "notes"),
    [(2, 0.001, 3, 0), (20, 0.1, 120, 0), (1, 30, 30_001, 0), (10, 60, 70_000, 1)],
)
def test_the_start_up_of_a_script_is_told_from_its_pace(
    rehearse, start_up, epoch, expected, notes
):
    _, tried = rehearse(
        start_up=start_up, epoch=lambda _: epoch, training={"epochs": 1000}, **SCRIPT
    )
    timing = tried.timer.timing()
    assert max(run.seconds for run in tried.trials) < tried.limit
    assert timing.trial_seconds(tried.driver.ledger.trials[0]) == pytest.approx(expected)
    assert len(timing.notes) == notes
