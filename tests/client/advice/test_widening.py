import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from boss_client.advice.continuation import manifest_lines
from boss_client.advice.widening import widened
from boss_client.manifests import read_manifests
from boss_core.api.known_parameters import can_be
from boss_core.api.parameters import Parameter
from tests.builders import frozen_spec, manifest, written_spec

LOG, WHOLE = {"scale": "Log"}, {"type": "Integer"}


@pytest.mark.parametrize(
    ("name", "given", "end", "expected"),
    [
        ("x", {"min": 2, "max": 4}, "max", 5),
        ("x", {"min": 1e-4, "max": 1e-2, **LOG}, "min", 1e-5),
        ("x", {"min": 1e-12, "max": 1e-2, **LOG}, "min", 1e-14),
        ("x", {"min": 1e-4, "max": 1, **LOG}, "max", None),
        ("lr", {"min": 1e-2, "max": 1, **LOG}, "max", 10),
        ("dropout", {"min": 0, "max": 0.8}, "max", 0.95),
        ("dropout", {"min": 0, "max": 0.8}, "min", None),
        ("dropout", {"min": 0.2, "max": 0.8}, "min", 0.05),
        ("decay", {"min": 1e-5, "max": 0.1}, "min", None),
        ("x", {"min": -4, "max": -1}, "max", -0.2),
        ("x", {"min": 0.9, "max": 0.999, "scale": "ReverseLog"}, "max", 0.9999),
        ("x", {"min": 0, "max": 0.999, "scale": "ReverseLog"}, "min", None),
        ("x", {"min": 0.3, "max": 0.9, "step": 0.2}, "min", 0.1),
        ("x", {"min": 0.3, "max": 0.9, "step": 0.2}, "max", None),
        ("x", {"min": 2, "max": 4, "step": 1}, "max", 5),
        ("x", {"min": 10, "max": 30, "step": 10}, "max", 40),
        ("leaves", {"min": 4, "max": 256, **LOG, **WHOLE}, "min", 2),
        ("leaves", {"min": 2, "max": 256, **LOG, **WHOLE}, "min", None),
        ("flag", {"min": 0, "max": 1, **WHOLE}, "max", None),
        ("x", {"values": [16, 32, 64]}, "max", 128),
        ("x", {"values": [16, 32, 48]}, "min", 4),
        ("x", {"values": [0, 0.001, 0.01]}, "max", 0.1),
        ("x", {"values": [0, 0.001, 0.01]}, "min", None),
        ("batchSize", {"min": 64, "max": 256}, "max", 352),
        ("batchSize", {"min": 64, "max": 256}, "min", 16),
        ("batchSize", {"min": 64, "max": 65536}, "max", None),
    ],
)
def test_an_end_moves_on_its_scale_and_stops_short_of_a_limit(name, given, end, expected):
    wider = widened(name, Parameter.admit(given), end)
    assert (wider and {"min": min, "max": max}[end](wider.numbers())) == expected


NUMBERS = st.sampled_from([0, 1e-9, 0.003, 0.1, 0.5, 0.9, 0.999, 1, 2, 3, 48, 60000, 1e14, -1, -5])


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.sampled_from(["learningRate", "momentum", "weightDecay", "batchSize", "alpha", "mixup"]),
    st.lists(NUMBERS, min_size=3, max_size=3, unique=True).map(sorted),
    st.sampled_from([{}, LOG, WHOLE, {"scale": "ReverseLog"}, {"step": 0.1}, {"step": 2}, None]),
)
def test_what_was_valid_stays_valid_and_keeps_its_values(name, numbers, form):
    given = {"values": numbers} if form is None else {"min": numbers[0], "max": numbers[1]} | form
    try:
        parameter = written_spec(parameters={name: given}).parameters[name]
    except ValidationError:
        return
    for wider in filter(None, (widened(name, parameter, end) for end in ("min", "max"))):
        written_spec(parameters={name: wider.to_dict()})
        assert all(can_be(name, wider, x) for x in numbers if can_be(name, parameter, x))


@pytest.mark.parametrize(
    ("name", "expected"),
    [("123", "123-wider"), ("a-wider", "a-wider2"), ("a." * 31 + "a", "a." * 28 + "a-wider")],
)
def test_the_lines_make_a_valid_manifest_for_any_reader_of_yaml(name, expected, tmp_path):
    space = {
        "mode": {"choices": ["no", "a: b"]},
        "lr": {"min": 1e-7, "max": 1e-3, **LOG, "when": {"mode": ["no", "a: b"]}},
    }
    fields = {"trainer": {"command": ["train"]}, "studyId": "id", "export": {"uri": "s3://b/k/"}}
    spec = frozen_spec(parameters=space, **fields)
    wider = widened("lr", spec.parameters["lr"], "min")
    lines = yaml.safe_load("\n".join(manifest_lines(name, spec, {"lr": wider})))
    copy = manifest(lines["metadata"]["name"], **fields | lines["spec"])
    copy["spec"]["parameters"] = space | lines["spec"]["parameters"]
    (tmp_path / "copy.yaml").write_text(yaml.safe_dump(copy))
    [read] = read_manifests([tmp_path / "copy.yaml"])
    new = read.resource.spec
    assert (read.name, new.continues, new.parameters["lr"]) == (expected, name, wider)
    assert (new.study_id, new.export.uri) == ("id-wider", "s3://b/k-wider")


@pytest.mark.parametrize("earlier", [{}, {"continueFrom": {"study": "first"}}])
def test_a_wider_network_does_not_compete_with_trained_checkpoints(earlier):
    space = {"width": {"values": [16, 32, 64], "shapesNetwork": True}}
    spec = frozen_spec(parameters=space, trainer={"command": ["train"]}, **earlier)
    wider = {"width": widened("width", spec.parameters["width"], "max")}
    fields = earlier | yaml.safe_load("\n".join(manifest_lines("study", spec, wider)))["spec"]
    assert fields.get("continueFrom") is None
