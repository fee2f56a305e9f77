"""Resuming, suspending, and the limits that end a trial or a study early."""

import pytest
from optuna.trial import TrialState

from boss_core.contract import EXIT_INTERRUPTED
from boss_operator.reconcile.attempts.failures import MAX_INTERRUPTIONS
from boss_operator.reconcile.attempts.results import STALL_SECONDS
from boss_operator.runners import Observation
from tests.stand_in_trainer import publish

WAITING = Observation("Waiting")


def save_snapshot(rig, title):
    key = f"{rig.attempt_of(title)}/snapshot.safetensors"
    rig.store.write(key, b"state")
    return key


def resumes(rig, trial):
    return rig.reconciler.ledger.trials[trial].attempt.resumes


def states(rig):
    return [row.state for row in rig.rows]


class TestResuming:
    def test_each_attempt_starts_from_the_latest_snapshot_that_there_is(self, rig):
        rig.exit("trial-0", EXIT_INTERRUPTED)
        assert resumes(rig, 0) is None
        first = save_snapshot(rig, "trial-0")
        for _ in range(2):
            rig.exit("trial-0", EXIT_INTERRUPTED)
            rig.wait(60)
            assert (resumes(rig, 0), rig.store.has(first)) == (first, True)
        second = save_snapshot(rig, "trial-0")
        rig.exit("trial-0", EXIT_INTERRUPTED)
        rig.wait(60)
        assert (resumes(rig, 0), rig.store.has(first)) == (second, False)

    def test_the_time_of_a_resumed_trial_includes_the_work_that_it_took_over(self, rig):
        rig.wait(60)
        save_snapshot(rig, "trial-0")
        rig.exit("trial-0", EXIT_INTERRUPTED)
        rig.finish("trial-0", seconds=5)
        assert rig.rows[0].seconds == pytest.approx(65, abs=1)

    def test_a_snapshot_of_other_data_is_not_offered(self, rig):
        save_snapshot(rig, "trial-0")
        rig.spec["dataset"] = {"name": "digits", "splitSeed": 1}
        rig.reconcile()
        assert (rig.rows[0].attempts, resumes(rig, 0)) == (2, None)

    def test_an_evicted_trainer_is_left_to_save_before_the_next_attempt_starts(self, rig):
        rig.observe("trial-0", Observation("Stopping"))
        key = save_snapshot(rig, "trial-0")
        assert rig.rows[0].attempts == 1
        rig.exit("trial-0", EXIT_INTERRUPTED)
        assert resumes(rig, 0) == key

    def test_interruptions_never_block_a_trial_that_keeps_getting_further(self, make_rig):
        rig = make_rig(parallel=1)
        for epoch in range(1, 2 * MAX_INTERRUPTIONS):
            rig.report("trial-0", [0.5] * epoch)
            assert rig.exit("trial-0", EXIT_INTERRUPTED).phase != "Blocked"
        while rig.busy:
            rig.report("trial-0", [0.5] * epoch)
            rig.exit("trial-0", EXIT_INTERRUPTED)
        assert rig.phase_reason == ("Blocked", "RepeatedInterruptions")


class TestSuspending:
    def test_it_frees_the_gpus_says_so_only_then_and_keeps_the_progress(self, rig):
        rig.reconcile()
        rig.runner.lingers, rig.spec["suspend"] = True, True
        rig.reconcile()
        assert rig.phase_reason == ("Running", "Stopping")
        key = save_snapshot(rig, "trial-0")
        rig.runner.attempts.clear()
        assert rig.wait(3600).condition("Suspended").status == "True"
        assert (rig.status.phase, rig.busy) == ("Suspended", [])

        rig.runner.lingers, rig.spec["suspend"] = False, False
        rig.reconcile()
        assert (rig.busy, resumes(rig, 0)) == (["trial-0", "trial-1"], key)
        assert rig.run_to_the_end().trials.succeeded == 6
        assert rig.notices == []

    def test_a_quick_resume_waits_for_the_snapshots(self, rig):
        rig.reconcile()
        rig.runner.lingers, rig.spec["suspend"] = True, True
        rig.reconcile()
        rig.spec["suspend"] = False
        rig.reconcile()
        assert len(rig.runner.started) == 2

    def test_a_result_that_is_already_there_counts(self, rig):
        publish(rig.store, rig.attempt_of("trial-0"))
        rig.spec["suspend"] = True
        assert rig.reconcile().trials.succeeded == 1

    def test_however_often_it_is_no_fault(self, rig):
        for suspend in [True, False] * (MAX_INTERRUPTIONS + 1):
            rig.spec["suspend"] = suspend
            rig.reconcile()
        assert rig.busy == ["trial-0", "trial-1"]

    def test_a_new_study_starts_nothing_and_a_finished_one_stays_finished(self, make_rig):
        rig = make_rig(suspend=True)
        assert (rig.status.phase, rig.runner.started) == ("Suspended", [])
        rig.spec["suspend"] = False
        rig.run_to_the_end()
        rig.spec["suspend"] = True
        assert rig.reconcile().phase == "Succeeded"


class TestTimeouts:
    def test_a_trial_is_charged_for_running_in_any_attempt_and_not_for_waiting(self, make_rig):
        rig = make_rig(parallel=1, trials={"timeoutSeconds": 100})
        rig.observe("trial-0", WAITING)
        rig.wait(10_000)
        rig.runner.attempts[rig.attempt_of("trial-0")] = Observation("Running")
        rig.wait(60)
        save_snapshot(rig, "trial-0")
        rig.exit("trial-0", EXIT_INTERRUPTED)
        rig.wait(30)
        rig.exit("trial-0", EXIT_INTERRUPTED)  # with no snapshot, so this time is lost
        rig.restart()
        rig.wait(30)
        assert states(rig) == ["Running"]
        rig.wait(10)
        assert (states(rig)[0], rig.busy) == ("Pruned", ["trial-1"])
        assert rig.optuna_trials("warmup")[0].state == TrialState.PRUNED

    def test_time_lost_to_a_stall_or_a_lost_node_is_not_charged(self, make_rig):
        rig = make_rig(total=1, trials={"timeoutSeconds": STALL_SECONDS + 100})
        rig.wait(STALL_SECONDS + 1)
        rig.wait(500)
        rig.runner.attempts.clear()
        rig.wait(500)
        assert (states(rig), rig.rows[0].attempts) == (["Running"], 3)

    def test_a_timeout_that_no_trial_meets_blocks_until_it_is_raised(self, make_rig):
        rig = make_rig(total=20, parallel=1, trials={"timeoutSeconds": 5})
        for _ in range(6):
            rig.wait(10)
        assert (rig.phase_reason, states(rig)) == (("Blocked", "TimeoutTooShort"), ["Pruned"] * 3)
        rig.spec["trials"]["timeoutSeconds"] = 50
        assert rig.run_to_the_end().trials.succeeded == 17


class TestEndingEarly:
    def test_the_deadline_counts_time_in_which_any_trial_runs_once(self, make_rig):
        rig = make_rig(total=20, activeDeadlineSeconds=100)
        rig.wait(60)
        rig.finish("trial-0")
        rig.spec["suspend"] = True
        rig.wait(10_000)
        rig.spec["suspend"] = False
        rig.reconcile()
        assert rig.wait(30).stage != "Export"
        assert (rig.wait(10).stage, rig.busy) == ("Export", ["export"])
        rig.wait(500)
        rig.finish("export")
        assert rig.phase_reason == ("Succeeded", "DeadlineExceeded")

    def test_a_deadline_that_leaves_no_checkpoint_fails_until_it_is_raised(self, make_rig):
        rig = make_rig(activeDeadlineSeconds=10)
        rig.wait(20)
        assert (rig.phase_reason, rig.busy) == (("Failed", "DeadlineExceeded"), [])
        rig.spec["activeDeadlineSeconds"] = 1000
        assert rig.run_to_the_end().trials.succeeded == 4

    @pytest.mark.parametrize(("metric", "short"), [("accuracy", 0.4), ("loss", 0.6)])
    def test_a_target_stops_the_active_trials_and_exports(self, make_rig, metric, short):
        rig = make_rig(metric={"name": metric}, trials={"targetScore": 0.5})
        rig.finish("trial-0", score=short)
        rig.runner.lingers = True
        rig.finish("trial-1", score=0.5)
        assert (rig.status.phase, rig.busy) == ("Running", ["trial-2"])
        rig.runner.attempts.clear()
        rig.reconcile()
        assert (rig.finish("export").best.trial, rig.phase_reason) == (
            1,
            ("Succeeded", "TargetReached"),
        )
        # The sampler is to learn nothing from a trial that was merely in the way.
        assert rig.optuna_trials("warmup")[2].state == TrialState.FAIL
        assert (states(rig)[2], rig.status.trials.failed) == ("Pruned", 0)

    def test_patience_counts_from_the_best_and_leaves_out_the_warm_up(self, make_rig):
        rig = make_rig(total=20, parallel=1, trials={"warmup": 4, "patience": 2})
        scores = [0.5, 0.1, 0.1, 0.1, 0.2, 0.6, 0.6, 0.3]
        rig.run_to_the_end(lambda work: {"score": scores[work.trial]})
        assert (len(rig.rows), rig.phase_reason) == (8, ("Succeeded", "PatienceExhausted"))

    def test_one_failure_too_many_fails_the_study_once_its_pods_have_gone(self, make_rig):
        rig = make_rig(total=30, trials={"maxFailed": 4})
        while rig.status.trials.failed < 5:
            title = rig.busy[rig.seconds % len(rig.busy)]
            rig.runner.lingers = True
            odd = int(title.removeprefix("trial-")) % 2
            rig.exit(title, 1, "bad luck") if odd else rig.finish(title)
            while not rig.busy and rig.status.trials.failed < 5:
                rig.wait(3600)
        assert rig.phase_reason == ("Running", "Stopping")
        rig.runner.attempts.clear()
        assert "bad luck" in rig.reconcile().condition("Failed").message
        assert (rig.phase_reason, rig.status.export) == (("Failed", "MaxFailedExceeded"), None)
        assert not {"Running", "Queued"} & set(states(rig))


class TestAugSearch:
    @pytest.mark.parametrize(
        ("limit", "counts"), [({"targetScore": 0.3}, [4, 6]), ({"patience": 2}, [6, 4])]
    )
    def test_each_run_has_its_own_target_and_patience(self, make_search, limit, counts):
        trials = {"initial": 2} | limit
        rig = make_search(per_run=6, parallel=1, trials=trials, sampler={"name": "tpe"})
        rising = iter(range(6))
        rig.run_to_the_end(lambda work: {"score": 0 if work.run else next(rising) / 10})
        assert [sum(row.run == run for row in rig.rows) for run in range(2)] == counts
        assert rig.status.planned_trials == sum(counts)

    def test_at_its_deadline_it_pools_what_it_has(self, make_search):
        rig = make_search(confirmation={}, comparison={}, activeDeadlineSeconds=100)
        rig.reconcile()
        rig.finish("trial-0")
        status = rig.wait(100)
        assert (rig.phase_reason, rig.busy) == (("Succeeded", "DeadlineExceeded"), [])
        assert len(status.policy.sub_policies) == 3

    def test_a_deadline_in_the_comparison_leaves_the_confirmed_choice(self, make_search):
        stages = {"confirmation": {"leaders": 2, "seeds": 1}, "comparison": {}}
        rig = make_search(runs=1, per_run=2, parallel=1, activeDeadlineSeconds=100, **stages)
        rig.reconcile()
        for trial, score in enumerate([0.9, 0.8, 0.1, 0.7]):
            policy = rig.finish(f"trial-{trial}", score=score).policy
        status = rig.wait(100)
        assert (status.phase, status.best.trial, status.policy) == ("Succeeded", 1, policy)
