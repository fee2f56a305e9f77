"""A BossStudy that starts from an earlier one."""

import shutil
from pathlib import Path

import pytest

from boss_core.contract import EXIT_MISCONFIGURED
from boss_core.documents import digest_of
from boss_operator.ledger import ledger
from boss_operator.methods import LAYOUTS
from tests.builders import DIGITS
from tests.operator.rig import Rig

FROM_OLD = {"continueFrom": {"study": "old"}}


@pytest.fixture
def old(make_rig):
    rig = make_rig(total=4, key="team/old", distillation={"topK": 2})
    rig.run_to_the_end()
    return rig


@pytest.mark.parametrize(
    "plan", [{"trials": {"total": 6, "warmup": 3}}, {"budget": {"epochs": 60}}]
)
def test_the_warm_up_starts_from_the_old_pool_which_may_then_go(old, storage, tmp_path, plan):
    new = Rig(storage, tmp_path, **FROM_OLD, **plan, suspend=True)
    new.reconcile()
    shutil.rmtree(old.store.uri)
    ledger.delete(storage, old.key, LAYOUTS["BossStudy"])
    new.spec["suspend"] = False
    new.restart()
    status = new.run_to_the_end(lambda work: {"score": -1.0 + work.trial / 100})

    best, second = (member.trial for member in old.status.pool)
    assert [row.continues for row in new.rows[:3]] == [best, second, best]
    assert new.rows[0].parameters.items() >= {
        (name, value) for name, value in old.status.best.parameters.items() if name != "alpha"
    }
    assert all((row.student is None) == (row.stage == "Warmup") for row in new.rows)
    assert (status.best.trial, status.best.score < 0) == (len(new.rows) - 1, True)
    assert status.warnings is None
    student = new.reconciler.ledger.trials[0].assignment.student
    assert digest_of(new.store.read(student.key, limit=99)) == student.digest


def test_a_value_outside_the_new_space_is_drawn_again(old, make_rig):
    first = make_rig(**FROM_OLD, parameters={"learningRate": {"min": 2, "max": 3}}).rows[0]
    assert 2 <= first.parameters["learningRate"] <= 3
    assert first.parameters["momentum"] == old.status.best.parameters["momentum"]


@pytest.mark.parametrize(("choices", "keeps_rate"), [(["adamw", "sgd"], True), (["adam"], False)])
def test_a_rate_is_kept_only_for_its_own_optimizer(old, make_rig, choices, keeps_rate):
    new = make_rig(**FROM_OLD, parameters={"optimizer": {"choices": choices}})
    ours, theirs = new.rows[0].parameters, old.status.best.parameters
    assert (ours["learningRate"] == theirs["learningRate"]) == keeps_rate
    assert (ours["optimizer"], ours["batchSize"]) == (choices[-1], theirs["batchSize"])


def test_a_corrupt_checkpoint_is_left_behind(old, make_rig):
    Path(old.status.best.checkpoint).write_bytes(b"other")
    assert {row.continues for row in make_rig(**FROM_OLD).rows} == {old.status.pool[1].trial}


def test_a_lost_copy_blocks_the_study_and_costs_its_own_pool_nothing(old, make_rig):
    new = make_rig(**FROM_OLD)
    new.finish("trial-0")
    shutil.rmtree(new.store.path_of("inherited"))
    status = new.exit("trial-1", EXIT_MISCONFIGURED, "Restore it.")
    assert (status.phase, [member.trial for member in status.pool]) == ("Blocked", [0])


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"continueFrom": {"study": "odl"}}, "no BossStudy named odl"),
        ({"dataset": {"name": "digits", "splitSeed": 1}}, "test: 0.1, splitSeed: 0, validation"),
        ({"model": {"name": "vgg16"}}, "old has the model convnet, and this study has the model"),
    ],
)
def test_what_cannot_be_continued_is_named_and_may_be_fixed(old, make_rig, fields, cause):
    new = make_rig(**FROM_OLD | fields)
    assert (new.phase_reason, new.busy) == (("Blocked", "CannotContinue"), [])
    assert cause in new.status.condition("Blocked").message
    new.spec |= FROM_OLD | DIGITS
    new.reconcile()
    assert new.busy == ["trial-0", "trial-1"]


def test_images_that_may_have_been_trained_on_are_a_warning(old, make_rig):
    prepared = make_rig(**FROM_OLD, dataset={"uri": "s3://scans/chest"})
    assert prepared.reconciler.ledger.preparation.assignment.continues
    assert prepared.status.warnings is None  # the preparation will tell
    unchecked = make_rig(**FROM_OLD, key="team/b", dataset={"factory": "mine:items"})
    assert "Make sure that old did not train" in unchecked.status.warnings[0].message


@pytest.mark.parametrize(
    ("factory", "most", "warns"),
    [("a:items", 9, False), ("a:items", 3, True), ("b:items", 9, True)],
)
def test_a_wider_search_of_the_same_data_is_no_warning(make_rig, factory, most, warns):
    def fields(factory, most):
        rate = {"min": 2, "max": most}
        return {"dataset": {"factory": factory}, "parameters": {"learningRate": rate}}

    make_rig(total=1, key="team/old", **fields("a:items", 3)).run_to_the_end()
    assert bool(make_rig(**FROM_OLD, **fields(factory, most)).status.warnings) == warns


def test_a_student_must_have_the_shape_of_the_trials_network(make_rig):
    width = {"values": [16, 32], "shapesNetwork": True}
    own = {"model": {"factory": "acme:net"}, "parameters": {"width": width}}
    old = make_rig(total=1, key="team/old", **own)
    old.run_to_the_end()
    new = make_rig(**FROM_OLD, **own, distillation={"enabled": False})
    new.run_to_the_end()
    fits = {
        (r.parameters["width"] == old.rows[0].parameters["width"], r.continues) for r in new.rows
    }
    assert fits == {(True, 0), (False, None)}
