import pytest
from pydantic import ValidationError

from boss_core.programs.script.spec import Script
from tests.builders import written_spec

VALUES = {"shift": -1e-05, "lr": 1e-05, "width": 16, "name": "a b; rm {lr} $(x)", "dir": "/out"}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (["--lr={lr}", "--width", "{width}"], ["--lr=1e-05", "--width", "16"]),
        (["--shift", "{shift}"], ["--shift", "-0.00001"]),
        (["{name}"], ["a b; rm {lr} $(x)"]),
        (["--verbose", "--init={student}", "{dir}/x"], ["--verbose", "/out/x"]),
        (["--init", "{student}", "-t", "{teacher}/model.pt", "last"], ["last"]),
        (["--multirun", "model.init={student}"], ["--multirun"]),
        (["--lr={lr}", "{student}", "--", "{teacher}"], ["--lr=1e-05", "--"]),
        (["${HOME}", "{{lr}}", '{"a": {"b": {lr}}}'], ["${HOME}", "{lr}", '{"a": {"b": 1e-05}}']),
    ],
)
def test_placeholders_become_arguments_or_leave_with_their_flag(command, expected):
    assert Script(command=["train", *command]).arguments(VALUES) == ["train", *expected]


@pytest.mark.parametrize(
    ("values", "expected"), [({"amp": True}, ["--amp"]), ({"amp": False}, []), ({}, [])]
)
def test_a_switch_is_its_argument_or_leaves_alone(values, expected):
    script = Script(command=["train", "--quiet", "{amp}"])
    assert script.arguments(values, switches={"amp": "--amp"}) == ["train", "--quiet", *expected]


SPACE = {
    "amp": {"switch": "--amp"},
    "solver": {"choices": ["sgd", "adam"]},
    "lr": {"min": 0.1, "max": 0.5, "step": 0.1},
    "momentum": {"value": 0.9, "when": {"solver": ["sgd"]}},
}


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"script": {"command": ["t", "--lr={rl}"]}}, "{rl} does not"),
        ({"script": {"command": ["sh", "-c", "t {lr} {momentum}"]}}, "{momentum} in 't "),
        (
            {"script": {"command": ["t", "--seed", "{trial}", "{student}"], "checkpoint": "m"}},
            "--seed is {trial}",
        ),
        ({"script": {"command": ["t"], "score": "acc=("}}, "missing \\)"),
        ({"script": {"command": ["t"], "score": r"acc=\S+"}}, "it has no group"),
        ({"parameters": SPACE | {"x": {"value": 1, "when": {"lr": [1]}}}}, "x names lr"),
        ({"parameters": SPACE | {"x": {"value": 1, "when": {"solver": ["sdg"]}}}}, "'sdg'"),
        (
            {"parameters": SPACE | {"x": SPACE["momentum"] | {"shapesNetwork": True}}},
            "solver needs shapesNetwork",
        ),
        ({"trials": {"first": [{"rate": 0.1}]}}, "no parameter rate"),
        ({"trials": {"first": [{"lr": 0.25}]}}, "lr cannot be 0.25"),
        ({"script": {"command": ["t", "--amp={amp}"]}}, "stands for a whole argument"),
        ({"trials": {"first": [{"amp": 1}]}}, "amp cannot be 1"),
        ({"parameters": SPACE | {"x": {"value": 1, "when": {"amp": ["true"]}}}}, "'true'"),
        ({"trials": {"first": [{"solver": 1}]}}, "solver cannot be 1"),
        (
            {"trials": {"first": [{"solver": "adam", "momentum": 0.9}]}},
            "momentum is given, but",
        ),
    ],
)
def test_a_refusal_names_what_is_wrong(fields, said):
    with pytest.raises(ValidationError, match=said):
        written_spec(**{"script": {"command": ["t"]}, "parameters": SPACE} | fields)
