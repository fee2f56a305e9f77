"""The three kinds of failure: the parameters, the infrastructure and the configuration."""

import math

import pytest
from optuna.trial import TrialState

from boss_core.contract import EXIT_INTERRUPTED, EXIT_MISCONFIGURED, Progress
from boss_core.documents import digest_of
from boss_core.store import StoreError
from boss_operator.ledger.records import Fault
from boss_operator.reconcile.attempts.failures import (
    LONGEST_BACKOFF,
    LONGEST_PAUSE,
    MAX_GPUS_TAKEN,
    MAX_INTERRUPTIONS,
)
from boss_operator.reconcile.attempts.launching import QUOTA_HANDOVER
from boss_operator.reconcile.attempts.results import STALL_SECONDS
from boss_operator.runners import Observation
from tests.stand_in_trainer import publish

BAD_IMAGE = Observation("Waiting", Fault.configuration("ImageUnavailable", "No such image."))
REFUSED = Observation("Ended", Fault.infrastructure("UnexpectedAdmissionError", "No GPU yet."))


def spent(status):
    return status.trials.succeeded + status.trials.pruned + status.trials.failed


class TestParameters:
    def test_a_diverged_trial_is_pruned_with_no_value_and_no_checkpoint(self, rig):
        status = rig.finish("trial-0", outcome="Diverged", score=0.99, message="NaN")
        row = rig.optuna_trials("warmup")[0]
        assert (row.state, row.value) == (TrialState.PRUNED, None)
        assert (status.trials.pruned, status.pool, status.best) == (1, [], None)

    def test_a_study_in_which_every_trial_diverges_fails(self, make_rig):
        rig = make_rig(total=3, parallel=1)
        for trial in range(3):
            status = rig.finish(f"trial-{trial}", outcome="Diverged", message="Diverged at once.")
        assert rig.phase_reason == ("Failed", "NoTrialSucceeded")
        assert status.condition("Finished").status == "True"
        assert "Diverged at once." in status.condition("Failed").message

    def test_batches_too_large_for_the_gpu_are_pruned_once_a_smaller_one_has_worked(
        self, make_rig
    ):
        rig = make_rig(total=8, parallel=1)
        assert rig.rows[0].parameters["batchSize"] > 150
        while rig.busy != ["export"]:
            [title] = rig.busy
            fits = rig.rows[int(title.removeprefix("trial-"))].parameters["batchSize"] <= 150
            rig.finish(title, outcome="Succeeded" if fits else "OutOfMemory")
            assert rig.status.trials.succeeded or not rig.status.trials.pruned
        for row in rig.rows:
            assert row.state == ("Succeeded" if row.parameters["batchSize"] <= 150 else "Pruned")

    def test_a_gpu_that_no_batch_fits_blocks_the_study(self, make_rig):
        rig = make_rig(parallel=1)
        while rig.busy:
            rig.finish(rig.busy[0], outcome="OutOfMemory")
        assert (rig.phase_reason, spent(rig.status)) == (("Blocked", "GpuOutOfMemory"), 0)


class TestInfrastructure:
    @staticmethod
    def meet_a_neighbour(rig, title):
        rig.finish(title, outcome="OutOfMemory", gpu_bytes_of_others=9 * 2**30)

    def test_a_gpu_that_others_have_filled_costs_no_trial_however_long_it_lasts(self, make_rig):
        rig = make_rig(parallel=1)
        rig.finish("trial-0")
        pauses = 0
        for _ in range(MAX_INTERRUPTIONS):
            if not rig.busy:
                pauses += 1
                rig.wait(LONGEST_BACKOFF.total_seconds())
            self.meet_a_neighbour(rig, "trial-1")
        assert (rig.phase_reason, spent(rig.status)) == (("Blocked", "RepeatedInterruptions"), 1)
        assert "other programs held 9.0 GiB" in rig.status.condition("Blocked").message
        assert pauses == MAX_INTERRUPTIONS - 2

    def test_a_trial_that_never_fits_where_others_do_is_pruned_in_the_end(self, make_rig):
        rig = make_rig(total=12, parallel=2)
        for other in range(1, 1 + MAX_GPUS_TAKEN):
            self.meet_a_neighbour(rig, "trial-0")
            rig.wait(LONGEST_BACKOFF.total_seconds())
            rig.finish(f"trial-{other}")
        assert rig.status.trials.pruned == 0
        self.meet_a_neighbour(rig, "trial-0")
        assert rig.rows[0].state == "Pruned"

    def test_an_interrupted_trial_runs_again_unchanged_and_free(self, rig):
        parameters = rig.rows[0].parameters
        assert spent(rig.exit("trial-0", EXIT_INTERRUPTED)) == 0
        assert (rig.rows[0].parameters, rig.rows[0].attempts) == (parameters, 2)
        assert rig.run_to_the_end().trials.succeeded == 6

    def test_an_attempt_that_vanished_after_publishing_is_not_run_again(self, rig):
        key = rig.attempt_of("trial-0")
        publish(rig.store, key)
        del rig.runner.attempts[key]
        assert rig.reconcile().trials.succeeded == 1
        assert rig.rows[0].attempts == 1

    def test_a_lost_attempt_that_publishes_late_is_ignored(self, rig):
        lost = rig.attempt_of("trial-0")
        del rig.runner.attempts[lost]
        rig.reconcile()
        rig.finish("trial-0", score=0.5)
        publish(rig.store, lost, score=0.99)
        rig.restart()
        best = rig.reconcile().best
        assert best.score == 0.5
        assert lost not in best.checkpoint

    def test_only_the_attempt_whose_progress_stands_still_is_replaced(self, rig):
        for beat in range(2):
            for title, progress in (("trial-0", 7), ("trial-1", beat)):
                key = f"{rig.attempt_of(title)}/progress.json"
                rig.store.write(key, Progress(beat=progress, epoch=0).to_bytes())
            rig.reconcile()
            rig.seconds += STALL_SECONDS
            rig.reconcile()
        assert (rig.busy, rig.notices[-1].reason) == (["trial-1", "trial-2"], "Stalled")

    def test_endless_interruptions_block_the_study_and_spend_nothing(self, make_rig):
        rig = make_rig(parallel=1)
        for _ in range(MAX_INTERRUPTIONS):
            status = rig.exit("trial-0", EXIT_INTERRUPTED)
        assert (rig.phase_reason, spent(status)) == (("Blocked", "RepeatedInterruptions"), 0)
        assert rig.busy == []

    @pytest.mark.parametrize("dataset", [{"name": "digits"}, {"name": "mnist"}])
    def test_a_node_that_refuses_pods_is_asked_ever_more_rarely(self, make_rig, dataset):
        rig = make_rig(parallel=1, dataset=dataset)
        [title], pauses = rig.busy, []
        for _ in range(8):
            rig.observe(title, REFUSED)
            refused_at = rig.seconds
            while not rig.busy:
                assert rig.status.phase == "Pending"
                rig.seconds += 9
                rig.reconcile()
            assert rig.busy == [title]
            pauses.append(rig.seconds - refused_at)
        assert pauses == pytest.approx([0, 10, 20, 40, 80, 160, 300, 300], abs=11)
        assert rig.run_to_the_end().trials.succeeded == 6

    def test_a_trial_that_backs_off_holds_up_no_other(self, rig):
        for _ in range(2):
            rig.observe("trial-0", REFUSED)
        rig.finish("trial-1")
        assert rig.busy == ["trial-2"]

    def test_a_store_outage_is_shown_and_costs_no_attempt(self, rig, monkeypatch):
        def down(*_, **__):
            raise StoreError("connection refused")

        publish(rig.store, rig.attempt_of("trial-0"))
        with monkeypatch.context() as outage:
            outage.setattr(rig.store, "read", down)
            rig.exit("trial-0", 0)
        assert rig.phase_reason == ("Blocked", "StoreUnavailable")
        rig.run_to_the_end()
        assert [row.attempts for row in rig.rows] == [1] * 6

        monkeypatch.setattr(rig.store, "digest", down)
        rig.restart()
        assert rig.reconcile().phase == "Succeeded"


class TestConfiguration:
    def test_missing_data_blocks_at_once_with_the_trainers_advice(self, rig):
        rig.exit("trial-0", EXIT_MISCONFIGURED, "noise\nNo files in /data.\n")
        status = rig.exit("trial-1", EXIT_MISCONFIGURED, "No files in /data.")
        assert rig.phase_reason == ("Blocked", "Misconfigured")
        assert status.condition("Blocked").message == "No files in /data."
        assert (spent(status), rig.busy) == (0, [])

    def test_probes_go_one_at_a_time_ever_more_rarely_until_one_works(self, rig):
        rig.exit("trial-0", EXIT_MISCONFIGURED)
        rig.exit("trial-1", EXIT_MISCONFIGURED)
        pauses = []
        for _ in range(4):
            blocked_at = rig.seconds
            while not rig.busy:
                rig.seconds += 2
                rig.reconcile()
            pauses.append(rig.seconds - blocked_at)
            [probe] = rig.busy
            if len(pauses) < 4:
                rig.exit(probe, EXIT_MISCONFIGURED)
        assert pauses == pytest.approx([30, 30, 60, 120], rel=0.15)
        assert rig.finish(probe).phase == "Running"
        assert len(rig.busy) == 2

    def test_an_edit_resumes_every_slot_at_once(self, rig):
        rig.exit("trial-0", EXIT_MISCONFIGURED)
        rig.exit("trial-1", EXIT_MISCONFIGURED)
        rig.spec["resources"] = {"limits": {"memory": "8Gi"}}
        assert rig.reconcile().phase != "Blocked"
        assert rig.busy == ["trial-0", "trial-1"]

    def test_an_edit_replaces_pods_that_cannot_start(self, rig):
        rig.runner.attempts[rig.attempt_of("trial-1")] = Observation("Waiting")
        rig.runner.attempts[rig.attempt_of("trial-0")] = BAD_IMAGE
        rig.spec["trials"]["parallel"] = 3
        rig.reconcile()
        rig.reconcile()
        assert rig.status.phase == "Running"
        rig.spec["trials"]["parallel"] = 2
        rig.finish("trial-2", outcome="Diverged")
        assert rig.phase_reason == ("Blocked", "ImageUnavailable")
        rig.spec["trainer"] = {"image": "fixed"}
        rig.reconcile()
        assert rig.runner.images == ["trainer:1"] * 3 + ["fixed"] * 2

    def test_a_refused_job_is_tried_again_as_the_same_attempt(self, make_rig):
        rig = make_rig(parallel=1)
        rig.runner.refusal = Fault.configuration("JobRefused", "exceeded quota")
        assert rig.finish("trial-0").phase == "Running"  # its quota may not be free just yet
        rig.wait(QUOTA_HANDOVER.total_seconds())
        assert rig.phase_reason == ("Blocked", "JobRefused")
        rig.runner.refusal = None
        rig.run_to_the_end()
        assert [row.attempts for row in rig.rows] == [1] * 6

    def test_three_crashes_in_a_row_block_with_the_exit_code_and_the_output(self, rig):
        rig.exit("trial-0", 1)
        assert rig.exit("trial-1", 1).phase != "Blocked"
        status = rig.exit(rig.busy[0], 1, "KeyError: 'x'")
        assert (rig.phase_reason, spent(status)) == (("Blocked", "TrainerCrashed"), 0)
        assert "Exit code 1. KeyError: 'x'" in status.condition("Blocked").message

    def test_a_passing_fault_is_probed_beside_running_trials_and_one_epoch_clears_it(self, rig):
        rig.exit("trial-0", EXIT_MISCONFIGURED, "Could not download.")
        rig.seconds += 30
        assert (rig.reconcile().phase, rig.busy) == ("Blocked", ["trial-0", "trial-1"])
        progress = Progress(beat=9, epoch=1).to_bytes()
        rig.store.write(f"{rig.attempt_of('trial-1')}/progress.json", progress)
        assert rig.reconcile().phase == "Blocked"
        rig.store.write(f"{rig.attempt_of('trial-0')}/progress.json", progress)
        assert rig.reconcile().phase == "Running"

    def test_trials_that_crashed_while_nothing_worked_are_not_charged(self, rig):
        for _ in range(8):
            while rig.busy:
                rig.exit(rig.busy[0], 1)
            rig.seconds += LONGEST_PAUSE.total_seconds()
            rig.reconcile()
        assert rig.run_to_the_end().trials.succeeded == 6


@pytest.mark.parametrize("doomed", [0, 2, 5])
def test_a_trial_that_always_crashes_fails_alone_and_never_blocks_the_rest(make_rig, doomed):
    rig = make_rig(parallel=1)
    while rig.busy:
        [title] = rig.busy
        status = rig.exit(title, 139) if title == f"trial-{doomed}" else rig.finish(title)
    assert (status.phase, status.trials.succeeded) == ("Succeeded", 5)
    assert (rig.rows[doomed].state, rig.rows[doomed].attempts) == ("Failed", 3)
    stored = rig.optuna_trials("warmup") + rig.optuna_trials("distillation")
    assert stored[doomed].state == TrialState.FAIL


def test_crashes_with_progress_between_them_fail_no_trial(make_rig):
    rig = make_rig(total=12)
    for epoch in range(1, 6):
        rig.report("trial-0", [0.5] * epoch)
        rig.exit("trial-0", 255)
        while "trial-0" not in rig.busy:
            rig.finish(rig.busy[0])
    assert rig.run_to_the_end().trials.succeeded == 12


@pytest.mark.parametrize("kind", ["BossStudy", "AugSearch"])
def test_crashing_trials_that_only_wait_for_each_other_do_not_hold_up_the_end(
    kind, make_rig, make_search
):
    search = {"runs": 1, "per_run": 9, "parallel": 3, "trials": {"targetScore": 0}}
    rig = (
        make_rig(total=3, parallel=3, trials={"warmup": 3})
        if kind == "BossStudy"
        else make_search(**search)
    )
    rig.reconcile()
    rig.finish("trial-0")
    for _ in range(20):
        for title in rig.busy:
            rig.finish(title) if title == "export" else rig.exit(title, 1)
        rig.wait(LONGEST_PAUSE.total_seconds())
    assert (rig.status.phase, rig.status.trials.failed) == ("Succeeded", 2)


def test_a_secret_in_a_result_is_not_repeated(rig, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "open sesame")
    rig.finish("trial-0", outcome="Diverged", message="I said open sesame.")
    assert rig.rows[0].message == "I said [redacted]."


def test_a_secret_of_the_spec_is_in_no_status_notice_or_published_file(make_rig):
    rig = make_rig(trainer={"command": ["train", "--token", "opensesame"]})
    rig.reconcile()
    rig.finish("trial-0", outcome="Failed", message="I said opensesame.")
    files = [rig.store.read(key, limit=2**20) for key in ("trials.json", "study.json")]
    for shown in (rig.status, rig.notices, *files):
        assert ("opensesame" in str(shown), "I said [redacted]." in str(shown)) == (False, True)


def test_crashes_cannot_eat_the_budget(make_rig):
    rig = make_rig(total=12, parallel=1)
    for _ in range(40):
        rig.seconds += LONGEST_PAUSE.total_seconds()
        rig.reconcile()
        for title in rig.busy:
            rig.exit(title, 1) if int(title.removeprefix("trial-")) % 2 else rig.finish(title)
    assert (rig.status.trials.failed, rig.status.trials.succeeded) == (3, 6)
    assert rig.phase_reason == ("Blocked", "TrainerCrashed")


@pytest.mark.parametrize(
    ("result", "why"),
    [
        ({"score": math.nan}, "finite"),
        ({"score": math.inf}, "finite"),
        ({"score": None}, "no score"),
        ({"version": 2}, "version"),
        ({"assignment": digest_of(b"another")}, "another assignment"),
        ({"weights": digest_of(b"other weights")}, "digest"),
        ({"weights": None}, "digest"),
        ({"padding": "x" * 2**20}, "larger than"),
    ],
)
def test_a_result_that_cannot_be_trusted_never_reaches_the_pool(make_rig, result, why):
    rig = make_rig(parallel=1)
    for _ in range(3):
        status = rig.finish(rig.busy[0], **result)
    assert (status.pool, spent(status)) == ([], 0)
    assert why in status.condition("Blocked").message
