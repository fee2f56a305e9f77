"""Words such as n and off, which YAML 1.1 takes for booleans."""

import pytest

from boss_client.errors import BadInputError
from boss_client.manifests import read_manifests
from tests.cli.corpus import manifest_text


@pytest.fixture
def read(tmp_path):
    def read(*lines):
        (file := tmp_path / "study.yaml").write_text(manifest_text("\n  ".join(lines)))
        return read_manifests([file])[0]

    return read


def test_a_name_or_a_choice_stays_as_it_was_written(read):
    manifest = read(
        "script: {command: [train, --cache, No, '{n}', '{y}', '{on}']}",
        "metric: {name: y, goal: Maximize}",
        "parameters: {n: {values: [3, 4]}, y: {choices: [on, OFF, true], shapesNetwork: yes}, "
        "on: {value: 1, when: {y: [on]}}}",
        "trials: {first: [{n: 3, y: OFF}]}",
    )
    written = manifest.document["spec"]  # which is also what `submit` sends
    assert written["script"]["command"][2] == "No"
    assert written["parameters"] == {
        "n": {"values": [3, 4]},
        "y": {"choices": ["on", "OFF", "true"], "shapesNetwork": True},
        "on": {"value": 1, "when": {"y": ["on"]}},
    }
    assert manifest.resource.spec.trials.first == [{"n": 3, "y": "OFF"}]


def test_an_argument_of_a_factory_has_its_name_and_the_value_that_kubectl_would_send(read):
    manifest = read("model: {factory: 'acme:net', args: {n: 3, bias: no, mode: 'no'}}")
    assert manifest.resource.spec.model.args == {"n": 3, "bias": False, "mode": "no"}


def test_a_name_that_kubectl_made_a_boolean_is_refused(read):
    with pytest.raises(BadInputError, match=r"put quotes around it: model\.args\.false"):
        read("model: {factory: 'acme:net', args: {'false': 3}}")
