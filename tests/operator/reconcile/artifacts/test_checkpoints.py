"""Which checkpoints are kept, and what happens when one that is needed has gone bad."""

import copy
import random

import pytest

from boss_core.contract import EXIT_MISCONFIGURED
from boss_core.store import StoreRefusedError, VersionsKeptError
from boss_operator.ledger.database import open_sqlite
from boss_operator.ledger.records import Fault
from boss_operator.runners import Observation
from tests.stand_in_trainer import publish

TOP_2 = {"distillation": {"topK": 2}, "sampler": {"name": "random"}}


def kept(rig, name="model.safetensors"):
    keys = (key for key in rig.store.keys() if key.endswith(name))  # noqa: SIM118
    return {key.partition("/")[0].removeprefix("trial-") for key in keys}


def damage(rig, trial, how="corrupt"):
    key = rig.reconciler.ledger.trials[trial].weights_key
    whole = rig.store.read(key, limit=100)
    rig.store.write(key, b"rot") if how == "corrupt" else rig.store.delete(key)
    return lambda: rig.store.write(key, whole)


class TestCleanUp:
    def test_storage_follows_k_and_parallelism_and_spares_what_is_needed(self, make_rig):
        rig, draw = make_rig(total=40, parallel=3, **TOP_2), random.Random(0)
        while rig.busy != ["export"]:
            title = draw.choice(rig.busy)
            rig.store.write(f"{rig.attempt_of(title)}/snapshot.safetensors", b"state")
            rig.seconds += 10
            rig.finish(title, score=rig.seconds * draw.random())
            unfinished = rig.reconciler.ledger.unfinished()
            parents = {c.trial for work in unfinished for c in work.assignment.inputs}
            assert kept(rig) == set(map(str, parents | {m.trial for m in rig.status.pool}))
            assert kept(rig, "snapshot.safetensors") == set()
        pool = rig.finish("export").pool
        assert kept(rig) == {"export", *(str(member.trial) for member in pool)}
        assert len(kept(rig, "result.json")) == 41

    def test_a_teacher_that_leaves_the_pool_is_kept_for_a_student_that_waits(self, make_rig):
        rig = make_rig(total=8, **TOP_2)
        rig.finish("trial-0", score=0.1)
        rig.finish("trial-1", score=0.2)
        rig.observe("trial-3", Observation("Waiting"))
        for trial in (2, 4, 5, 6, 7):
            rig.finish(f"trial-{trial}", score=trial)
        rig.wait(60)
        assert kept(rig) == {"0", "1", "6", "7"}

    def test_the_grace_period_runs_from_when_a_checkpoint_was_last_needed(self, make_rig):
        rig = make_rig(total=3, parallel=1, distillation={"topK": 2, "enabled": False})
        rig.cleanup_grace = 1000
        rig.finish("trial-0", score=0.1)
        rig.finish("trial-1", score=0.2)
        rig.restart()
        rig.wait(5000)
        rig.run_to_the_end(lambda _: {"score": 0.3})
        rig.restart()
        rig.wait(900)
        assert ("0" in kept(rig), rig.reconciler.has_more_to_clean) == (True, True)
        rig.wait(200)
        assert ("0" in kept(rig), rig.reconciler.has_more_to_clean) == (False, False)

    def test_a_store_that_deletes_nothing_gives_a_warning_and_stops_no_study(
        self, rig, monkeypatch
    ):
        def refuse(_):
            raise StoreRefusedError("no")

        monkeypatch.setattr(rig.store, "delete", refuse)
        for trial in range(4):
            rig.seconds += 10
            assert rig.finish(f"trial-{trial}").phase == "Running"
        assert [notice.reason for notice in rig.notices] == ["CleanUpFailed"]

    def test_versions_that_must_stay_give_one_warning_and_hold_up_no_deletion(
        self, rig, monkeypatch
    ):
        purged = []

        def keep_versions(key):
            purged.append(key)
            raise VersionsKeptError("no")

        monkeypatch.setattr(rig.store, "purge", keep_versions)
        rig.run_to_the_end()
        rig.wait(60)
        assert len(set(purged)) == len(purged) > 1
        assert not rig.reconciler.has_more_to_clean
        assert [notice.reason for notice in rig.notices] == ["VersionsKept"]


class TestLosses:
    @pytest.mark.parametrize("how", ["corrupt", "missing"])
    def test_a_bad_parent_leaves_the_pool_and_no_trial_fails_for_it(self, make_rig, how):
        rig = make_rig(parallel=1, trials={"warmup": 3})
        for trial in range(3):
            rig.finish(f"trial-{trial}")
        before = rig.rows[3]
        damage(rig, before.teacher, how)
        rig.exit("trial-3", EXIT_MISCONFIGURED)
        rig.restart()
        assert before.teacher not in [member.trial for member in rig.reconcile().pool]
        [notice] = rig.notices
        assert f"Trial {before.teacher} leaves the pool" in notice.message

        after = rig.rows[3]
        assert {after.student, after.teacher} == {0, 1, 2} - {before.teacher}
        assert after.parameters == before.parameters
        assert rig.run_to_the_end().trials.succeeded == 6
        assert rig.optuna_trials("distillation")[0].user_attrs["teacher"] == after.teacher

    def test_a_checkpoint_that_was_cleaned_up_does_not_take_the_free_slot(self, make_rig):
        rig = make_rig(parallel=1, trials={"warmup": 4}, **TOP_2)
        for trial in range(4):
            rig.finish(f"trial-{trial}", score=trial)
            rig.wait(60)
        damage(rig, 3)
        assert [member.trial for member in rig.exit("trial-4", 1).pool] == [2]
        assert (rig.rows[4].student, rig.rows[4].teacher) == (2, None)

    def test_the_runner_up_is_exported_until_the_winner_is_put_back(self, make_rig):
        rig = make_rig(total=2, parallel=1)
        rig.finish("trial-0", score=0.1)
        rig.finish("trial-1", score=0.2)
        put_back = damage(rig, 1, "missing")
        rig.exit("export", EXIT_MISCONFIGURED)
        assert rig.run_to_the_end().best.trial == 0
        put_back()
        rig.restart()
        assert rig.run_to_the_end().best.trial == 1

    def test_a_study_that_has_lost_every_checkpoint_says_so(self, make_rig):
        rig = make_rig(total=1)
        rig.finish("trial-0")
        damage(rig, 0)
        rig.exit("export", EXIT_MISCONFIGURED)
        assert (rig.phase_reason, rig.busy) == (("Failed", "CheckpointsLost"), [])

    def test_a_finished_study_stays_so_when_all_but_its_export_is_deleted(self, make_rig):
        rig = make_rig(total=2, parallel=1)
        rig.finish("trial-0", score=0.1)
        rig.finish("trial-1", score=0.2)
        damage(rig, 1)
        rig.exit("export", EXIT_MISCONFIGURED)
        finished = rig.run_to_the_end()
        damage(rig, 0, "missing")
        rig.restart()
        assert rig.reconcile().replace(warnings=None) == finished
        assert "checkpoints of trial-0." in rig.status.warnings[0].message

    def test_a_study_whose_database_is_empty_waits_for_it_and_touches_nothing(self, rig, tmp_path):
        rig.finish("trial-0")
        files, storage = rig.store.keys(), rig.storage
        with open_sqlite(tmp_path / "empty") as rig.storage:
            rig.restart()
            assert rig.reconcile().trials.succeeded == 1
        assert rig.phase_reason == ("Blocked", "LedgerMissing")
        assert (rig.store.keys(), rig.busy) == (files, ["trial-1", "trial-2"])
        rig.storage = storage
        rig.restart()
        assert rig.run_to_the_end().trials.succeeded == 6


class TestARestoredLedger:
    """Each trial beats the earlier ones, so that what a dump needs is soon cleaned up."""

    def restore_after_the_end(self, rig):
        dump = copy.deepcopy(rig.storage)
        rig.runner.refusal = None
        rig.run_to_the_end(lambda work: {"score": work.trial})
        rig.wait(60)
        rig.storage, rig.runner.started = dump, []
        rig.restart()
        [warning] = rig.reconcile().warnings
        assert warning.reason == "CheckpointsMissing"
        return warning

    @pytest.mark.parametrize("is_launched", [True, False])
    def test_it_names_what_is_gone_and_builds_on_none_of_it(self, make_rig, is_launched):
        rig = make_rig(total=12, parallel=3, **TOP_2)
        rig.finish("trial-0", score=0)
        if not is_launched:
            rig.runner.refusal = Fault.configuration("JobRefused", "The quota is full.")
        rig.finish("trial-1", score=1)
        assert {rig.rows[4].student, rig.rows[4].teacher} == {0, 1}
        warning = self.restore_after_the_end(rig)

        assert "checkpoints of trial-0, trial-1, trial-2, trial-3, trial-4." in warning.message
        assert not any(map(rig.store.has, warning.examples))
        assert (rig.phase_reason[0], rig.status.best, rig.notices) == ("Running", None, [])
        assert [work.assignment.inputs for work in rig.reconciler.ledger.active()] == [[]] * 3
        rig.restart()
        status = rig.run_to_the_end(lambda work: {"score": -work.trial})
        assert (status.trials.succeeded, status.best.trial) == (12, 2)
        assert status.warnings == [warning]

    def test_a_partial_result_that_is_gone_does_not_win(self, make_rig):
        rig = make_rig(total=1)
        key = rig.attempt_of("trial-0")
        publish(rig.store, key, "partial.json", score=0.9, keeps_weights=True)
        rig.runner.attempts.clear()
        rig.reconcile()
        rig.store.delete(f"{key}/model.safetensors")
        rig.restart()
        status = rig.run_to_the_end(lambda _: {"score": 0.5})
        assert (status.best.score, status.warnings[0].count) == (0.5, 1)

    def test_the_warning_ends_when_the_files_are_put_back(self, make_rig):
        rig = make_rig(parallel=1)
        rig.finish("trial-0")
        put_back = damage(rig, 0, "missing")
        rig.restart()
        assert (len(rig.reconcile().warnings), rig.status.pool) == (1, [])
        put_back()
        rig.restart()
        assert (rig.reconcile().warnings, len(rig.status.pool)) == (None, 1)
