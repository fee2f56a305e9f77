"""What the engine relies on, for every program."""

import pytest

from boss_core.api.distillation import DistillationLoss
from boss_core.contract import Checkpoint
from boss_core.documents import digest_of
from boss_core.programs.registry import PROGRAMS, read_assignment
from tests.builders import written_spec

# For each program: a manifest, and an edit that fixes it.
MANIFESTS = {
    "BuiltInTrainer": ({}, {"dataset": {"name": "mnist"}}),
    "OwnTrainer": ({"trainer": {"command": ["secret"]}}, {"dataset": {"name": "mnist"}}),
    "ScriptProgram": ({"script": {"command": ["secret"]}}, {"script": {"command": ["fixed"]}}),
}
PARENT = Checkpoint(trial=1, score=0.5, key="trial-1/model.safetensors", digest=digest_of(b""))

pytestmark = pytest.mark.parametrize("kind", PROGRAMS)


def test_its_assignments_are_read_back_as_they_were_written(kind):
    program = written_spec(**MANIFESTS[kind.__name__][0]).program
    assert type(program) is kind
    scratch = program.assign_trial(3, 0, {"alpha": 0.5})
    taught = program.assign_parents(scratch, PARENT, [PARENT], DistillationLoss())
    export = program.assign_export(taught, PARENT, None)
    for assignment, inputs in ((scratch, 0), (taught, 2), (export, 1)):
        assert read_assignment(assignment.to_bytes()) == assignment
        assert len(assignment.inputs) == inputs


def test_an_edit_outdates_an_assignment_until_it_is_updated(kind):
    fields, edit = MANIFESTS[kind.__name__]
    before, after = written_spec(**fields).program, written_spec(**fields | edit).program
    assignment = before.assign_trial(0, 0, {})
    assert edit.keys() <= kind.revision_fields
    assert (before.outdates(assignment), after.outdates(assignment)) == (False, True)
    assert after.update(assignment, None) == after.assign_trial(0, 0, {})


def test_what_is_published_has_no_command_and_no_arguments_of_the_data(kind):
    fields = MANIFESTS[kind.__name__][0]
    if "script" not in fields:
        fields = fields | {"dataset": {"factory": "data:load", "args": {"key": "secret"}}}
    spec = written_spec(**fields)
    assert b"secret" not in spec.replace(**spec.program.without_private_fields()).to_bytes()
