"""What own code, other optimisers and the export's settings change for the search."""

import json

import pytest

from boss_core.contract import EXIT_MISCONFIGURED
from tests.builders import frozen_spec, suggest

OWN_MODEL = {"factory": "mine:network"}


@pytest.mark.parametrize(
    ("fields", "drawn"),
    [
        (
            {"training": {"optimizer": {"name": "adam"}}},
            {"learningRate", "weightDecay", "batchSize"},
        ),
        ({"trainer": {"command": ["mine"]}, "parameters": {"depth": {"value": 1}}}, {"depth"}),
    ],
)
def test_only_what_the_trainer_reads_is_drawn(fields, drawn):
    assert suggest(frozen_spec(**fields), []).assignment.parameters.keys() == drawn


def test_parents_come_with_their_own_parameters(make_rig):
    depth = {"min": 1, "max": 1000, "type": "Integer"}
    rig = make_rig(total=3, model=OWN_MODEL, parameters={"depth": depth})
    rig.run_to_the_end()
    *parents, child = (work.assignment for work in rig.reconciler.ledger.trials)
    assert child.teacher.parameters == parents[child.teacher.trial].parameters
    assert type(child.parameters["depth"]) is int


def test_a_metric_of_ones_own_follows_its_goal(make_rig):
    rig = make_rig(total=3, task="mine:Depth", metric={"name": "error", "goal": "Minimize"})
    assert rig.run_to_the_end(lambda work: {"score": abs(work.trial - 1)}).best.trial == 1


def test_an_edit_of_the_export_makes_it_again_and_can_fix_it(make_rig):
    rig = make_rig(total=1)
    first = rig.run_to_the_end().export
    rig.spec["export"] = {"formats": ["onnx"]}
    assert (rig.reconcile().export, rig.busy) == (None, ["export"])
    assert rig.reconciler.ledger.export.assignment.export.formats == ["onnx"]
    assert rig.exit("export", EXIT_MISCONFIGURED, "No ONNX.").phase == "Blocked"
    assert json.loads(rig.store.read("study.json", limit=2**20))["problem"] == "No ONNX."
    del rig.spec["export"]
    assert rig.run_to_the_end().export == first


def test_the_overview_leaves_out_what_may_hold_secrets(make_rig):
    pod = {
        "spec": {"containers": [{"name": "trainer", "env": [{"name": "A", "value": "hunter2"}]}]}
    }
    rig = make_rig(podTemplate=pod, trainer={"command": ["train", "--token=hunter2"]})
    overview = rig.store.read("study.json", limit=2**20)
    assert b"convnet" in overview
    assert b"hunter2" not in overview
