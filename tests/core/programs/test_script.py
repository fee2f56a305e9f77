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
BUDGET = {"budget": {"epochs": 50}}


def script(*arguments, **fields):
    return {"script": {"command": ["t", *arguments], "checkpoint": "m"} | fields}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"script": {"command": ["t", "--lr={rl}"]}}, "{rl} does not"),
        ({"script": {"command": ["sh", "-c", "t {lr} {momentum}"]}}, "{momentum} in 't "),
        (
            {"script": {"command": ["t", "--seed", "{trial}", "{student}"], "checkpoint": "m"}},
            "--seed is {trial}",
        ),
        (script(files={"a": "{rl}"}), "{rl} does not"),
        (script(files={"a": '{"b": 1, "m": {momentum}}'}), "whole line"),
        (script(files={"a": "seed: {trial}"}, warmStart={"copyTo": "m"}), "seed is {trial}"),
        (script(files={"../a": ""}), "'../a' is not"),
        (script(files={"m": ""}), "m is in the way of script.checkpoint"),
        (script(resume={"ifExists": "m", "args": ["{rl}"]}), "{rl} does not"),
        (script("{steps}"), "give it, as in"),
        (script(steps={"perEpoch": 5}), "nothing has {steps}"),
        (script(warmStart={"args": ["--resume"]}), "give copyTo"),
        (script(warmStart={"copyTo": "m", "length": "Total"}), "Total needs"),
        (script(warmStart={"copyTo": "m", "keeps": ["rl"]}), "rl is none of"),
        (script(warmStart={"copyTo": "m", "keeps": ["momentum"]}), "depends on solver"),
        (script(warmStart={"args": ["{student}", "{epochs}"]}) | BUDGET, "a budget sets"),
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
def test_a_refusal_names_what_is_wrong(fields, expected):
    with pytest.raises(ValidationError, match=expected):
        written_spec(**{"script": {"command": ["t"]}, "parameters": SPACE} | fields)


def test_files_and_added_arguments_are_not_published():
    private = {"args": ["private"]}
    fields = {"warmStart": {"copyTo": "m"} | private, "resume": {"ifExists": "m"} | private}
    program = written_spec(**script(files={"a": "private"}, **fields)).program
    assert b"private" not in program.without_private_fields()["script"].to_bytes()
