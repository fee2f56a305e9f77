"""An export whose files have gone bad is made again, if it can be."""

import json

import pytest

from boss_core.documents import digest_of

TOP_2 = {"distillation": {"topK": 2, "enabled": False}}


@pytest.fixture
def rig(make_rig):
    rig = make_rig(total=2, dataset={"uri": "s3://scans/chest"}, **TOP_2)
    rig.run_to_the_end(lambda work: {"score": work.trial})
    export_file(rig, "model.onnx").write_bytes(b"graph")
    export_file(rig, "model.json").write_text(json.dumps({"onnx": digest_of(b"graph")}))
    return rig


def export_file(rig, name):
    return rig.store.path_of(f"{rig.reconciler.ledger.export.attempt.key}/{name}")


def checkpoint(rig, trial):
    return rig.store.path_of(rig.reconciler.ledger.trials[trial].weights_key)


def run_again(rig):
    """Returns what was started."""
    rig.restart()
    rig.runner.started.clear()
    assert rig.run_to_the_end().phase == "Succeeded"
    return [key.partition("-")[0] for key in rig.runner.started]


def test_a_whole_export_is_left_alone(rig):
    assert (run_again(rig), rig.notices) == ([], [])


@pytest.mark.parametrize("name", ["model.safetensors", "model.json", "model.onnx"])
@pytest.mark.parametrize("deleted", [True, False])
def test_a_missing_or_corrupt_file_is_made_again_once(rig, name, deleted):
    file = export_file(rig, name)
    file.unlink() if deleted else file.write_bytes(b"rot")
    assert run_again(rig) == ["export/2"]
    [notice] = rig.notices
    assert notice.message == f"{file} is missing or corrupt. It will be exported again."
    assert rig.status.export.uri == str(export_file(rig, "model.safetensors"))
    assert run_again(rig) == []


def test_the_next_best_wins_if_no_copy_of_the_winner_is_left(rig):
    export_file(rig, "model.safetensors").unlink()
    checkpoint(rig, 1).unlink()
    rig.restart()
    rig.reconcile()
    rig.exit("export", 78, "The checkpoint does not exist.")
    assert rig.run_to_the_end().best.trial == 0
    assert [notice.reason for notice in rig.notices] == ["ExportingAgain", "CheckpointLost"]


@pytest.mark.parametrize("lacking", ["the winner's checkpoint", "the prepared data"])
def test_an_export_that_cannot_be_made_again_keeps_what_it_has(rig, lacking):
    export_file(rig, "model.json").unlink()
    [data] = rig.store.path_of("data").glob("*/data.json")
    (data if "data" in lacking else checkpoint(rig, 1)).unlink()
    before = rig.status.export
    assert (run_again(rig), rig.status.export) == ([], before)
    [notice] = rig.notices
    assert (notice.reason, f"without {lacking}" in notice.message) == ("ExportLost", True)


def test_another_trainer_need_write_no_card(make_rig):
    rig = make_rig(total=1, trainer={"command": ["train"]})
    rig.run_to_the_end(lambda _: {"score": 1})
    export_file(rig, "model.json").unlink()
    assert run_again(rig) == []
