import pytest
from hypothesis import given

from boss_core.api.policy import OPERATIONS
from boss_operator.reconcile.spec.policies import NoPolicyError, from_uri
from tests.fuzz.documents import bad_json
from tests.fuzz.harness import capped, fuzzing

STEP = {"op": "Rotate", "probability": 0.5, "magnitude": 3}
POLICY = {"version": 1, "subPolicies": [[dict(STEP), STEP | {"op": "Invert"}], [dict(STEP)]]}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("policies") / "policy.json"


@fuzzing(80)
@given(bad_json(POLICY))
def test_a_policy_is_within_its_bounds_or_is_refused_by_name(file, text):
    file.write_bytes(text)
    steps, refusal = [], ""
    with capped():
        try:
            steps = [step for steps in from_uri(str(file)).sub_policies for step in steps]
        except NoPolicyError as error:
            refusal = error.fault.message
    assert steps or str(file) in refusal
    for step in steps:
        assert step.op in OPERATIONS
        assert 0 <= step.probability <= 1
        assert 0 <= step.magnitude <= 10
