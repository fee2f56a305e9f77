"""The sums of `boss check`, from times that are given and not measured."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from boss_client.check import estimating, playing, programs, proposing, trainers
from boss_client.check.beginning import Begun
from boss_client.check.estimate import Estimate
from boss_client.check.exporting import Exported
from boss_client.check.probing import Probed
from boss_client.check.stage import Ran, Stage
from boss_client.manifests import Manifest
from boss_core.api.resources import KINDS, Resource
from boss_operator.ledger.records import FrozenSpec
from boss_operator.methods import METHODS
from tests.builders import ended, frozen_spec, manifest

BOSS = METHODS["BossStudy"]


def manifest_of(name="study", kind="BossStudy", **spec):
    return Manifest(Path(), Resource[KINDS[kind].spec].admit(manifest(name, kind, **spec)))


def begun_with(seconds=0, stored_bytes=0, **fields):
    spec = frozen_spec(**fields)
    return Begun(FrozenSpec(written=spec, resolved=spec), None, seconds, stored_bytes)


@pytest.fixture
def estimate(monkeypatch):
    """An epoch takes a minute, or two with a teacher. A checkpoint has a gigabyte."""
    monkeypatch.setattr(estimating, "_PASSES_SECONDS", 0)

    def run(kind="BossStudy", **fields):
        begun = begun_with(100, 10**10, kind=kind, **fields)
        stage = Stage(METHODS[kind], None, Path(), 120, print)
        [sample] = playing.first_trials(stage.method, begun.spec, 1)
        probed = Probed(
            cost=lambda work: 60 * work.epochs * (1 + len(work.assignment.teachers)),
            sample=sample,
            checkpoint_bytes=10**9,
            snapshot_bytes=3 * 10**9,
        )
        given = manifest_of(kind=kind, **fields)
        return estimating.estimate(given, stage, begun, probed, Exported(20, 10**9))

    return run


def test_a_study_takes_its_preparation_its_trials_side_by_side_and_its_export(estimate):
    found = estimate(
        trials={"total": 8, "warmup": 4, "parallel": 2},
        training={"epochs": 10},
        distillation={"topK": 3},
    )
    assert (found.trials, found.longest_trial_seconds) == (8, 1200)
    assert found.seconds == 100 + (4 * 600 + 4 * 1200) / 2 + 20
    assert round(found.disk_bytes / 10**9) == 10 + 3 + 1
    assert round(found.peak_disk_bytes / 10**9) == 10 + 3 + 3 + 2 * 3


def test_the_last_trial_of_a_budget_runs_alone(estimate):
    found = estimate(budget={"epochs": 400}, trials={"parallel": 4})
    assert found.seconds > found.longest_trial_seconds > 60 * 400 / 2


def test_a_budget_in_hours_is_nearly_spent(estimate):
    assert 8 < estimate(budget={"gpuHours": 10}, trials={"parallel": 1}).seconds / 3600 <= 10


def test_a_search_counts_its_confirmation_and_its_comparison(estimate):
    found = estimate(
        "AugSearch",
        runs=2,
        sampler={"name": "random"},
        trials={"perRun": 3, "parallel": 1},
        training={"epochs": 1},
        confirmation={"leaders": 2, "seeds": 1},
        comparison={"seeds": 2},
    )
    assert (found.trials, found.seconds) == (6 + 4 + 6, 100 + 16 * 60 + 20)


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
    assert found.seconds == 100 + seconds + 20
    assert [each[: len(note)] for each in found.notes] == ([note] if note else [])


def test_a_slow_sampler_sets_the_pace_of_short_trials(estimate, monkeypatch):
    times = iter([1007, 1005, 1000])  # each of two processes starts cold
    monkeypatch.setattr(proposing, "_seconds_of", lambda _: next(times))
    found = estimate(sampler={"name": "gp"}, trials={"total": 16}, training={"epochs": 1})
    assert found.seconds == 100 + 7 + 5 + 16 * 1000 + 20


def test_a_sampler_is_timed_in_another_process_as_a_study_would_run_it(tmp_path):
    proposing._seconds_of(lambda: (tmp_path / "pid").write_text(str(os.getpid())))
    assert int((tmp_path / "pid").read_text()) != os.getpid()


@pytest.mark.parametrize("size", [{"trials": {"total": 10_000}}, {"budget": {"epochs": 10**4}}])
def test_a_study_too_large_to_play_is_scaled_up_from_its_start(monkeypatch, size):
    monkeypatch.setattr(playing, "_MOST_SECONDS", -1)
    spec = frozen_spec(training={"epochs": 1}, **size)
    played = playing.play(BOSS, spec.replace(trials=spec.trials.replace(parallel=1)), lambda _: 2)
    assert (len(played.trials), played.seconds) == (1, pytest.approx(20_000))


@pytest.mark.parametrize(
    ("second", "slots", "seconds"),
    [({}, 2, 10), ({}, 1, 20), ({"continueFrom": {"study": "a"}}, 2, 20)],
)
def test_studies_overlap_if_they_have_slots_and_need_not_wait(second, slots, seconds):
    one = Estimate(name="", kind="", parallel=1, seconds=10, facts=[], notes=[], warnings=[])
    manifests = [manifest_of("a"), manifest_of("b", **second)]
    found = estimating.forecast(manifests, {"local/a": one, "local/b": one}, slots, start_up=1)
    assert found.seconds == 1 + seconds


def test_an_epoch_is_interpolated_between_batch_sizes_and_costs_more_for_each_teacher():
    def trial(size, teachers=0):
        given = {"teacher": teachers, "teachers": [None] * teachers}
        return SimpleNamespace(assignment=SimpleNamespace(parameters={"batchSize": size}, **given))

    measured = [(trial(10), 12), (trial(100), 3), (trial(100, teachers=1), 4.5)]
    epoch = trainers._epoch_seconds(
        [trainers._Timed(work, SimpleNamespace(epoch=seconds), 0) for work, seconds in measured]
    )
    assert [epoch(trial(20)), epoch(trial(20, teachers=2))] == pytest.approx([7, 14])


@pytest.mark.parametrize(
    ("start_up", "epoch", "expected", "notes"),
    [(2, 0.001, 3, 0), (20, 0.1, 120, 0), (1, 30, 30_001, 0), (10, 60, 70_000, 1)],
)
def test_the_start_up_of_a_script_is_told_from_its_pace(
    tmp_path, start_up, epoch, expected, notes
):
    class Pretending(Stage):
        def run_trials(self, spec, trials):
            times = [start_up + epoch * work.epochs for work in trials]
            assert max(times) < self.limit
            return [Ran(ended(w, 1), t, tmp_path) for w, t in zip(trials, times, strict=True)]

    script = {"command": ["train", "{epochs}", "{student}"], "checkpoint": "best"}
    begun = begun_with(script=script, training={"epochs": 1000}, metric={"goal": "Maximize"})
    stage = Pretending(BOSS, None, tmp_path, 120, print)
    probed = programs.probe(stage, begun)
    assert probed.cost(probed.sample) == pytest.approx(expected)
    assert len(stage.notes) == notes
