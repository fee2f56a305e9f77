import json

import pytest
from pydantic import ValidationError

from boss_core.contract import Checkpoint
from boss_core.documents import digest_of
from boss_core.programs.recipe.assignments import Export, Prepare, Train
from boss_core.programs.registry import read_assignment

SHARED = {"dataset": {"name": "mnist"}, "model": {"name": "convnet"}, "trial": 3, "seed": 0}
PARENT = Checkpoint(trial=1, score=0.5, key="trial-1/model.safetensors", digest=digest_of(b""))
DATA = {"key": "data/data.json", "digest": digest_of(b"")}
TRAIN = Train(**SHARED, parameters={}, student=PARENT, data=DATA)
WINNER = PARENT.replace(trial=3)


@pytest.mark.parametrize(
    ("assignment", "own_fields", "inputs"),
    [
        (TRAIN, ["student", "data"], [PARENT]),
        (Prepare(**SHARED, parameters={}), ["prepare"], []),
        (Export.of(TRAIN, WINNER, None), ["student", "winner", "data"], [WINNER]),
    ],
)
def test_an_assignment_is_written_with_no_tag_and_read_as_what_it_was(
    assignment, own_fields, inputs
):
    fields = list(json.loads(assignment.to_bytes()))
    assert fields[fields.index("version") :] == [
        "version",
        "trial",
        "seed",
        "parameters",
        *own_fields,
    ]
    assert read_assignment(assignment.to_bytes()) == assignment
    assert assignment.inputs == inputs


def test_an_assignment_that_is_two_things_at_once_is_refused():
    both = Export.of(TRAIN, WINNER, None).to_dict() | {"prepare": True}
    with pytest.raises(ValidationError, match="prepare"):
        read_assignment(json.dumps(both).encode())
