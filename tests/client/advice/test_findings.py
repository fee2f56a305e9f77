import math
import random
import subprocess
import sys

import pytest

from benchmarks import advice as benchmark
from boss_client.advice import findings_of
from boss_client.advice.peers import groups_of_peers
from boss_core.api.kind import TrialRow
from tests.builders import frozen_spec

SPACE = {"x": {"min": 2, "max": 4}, "noise": {"min": 2, "max": 4}, "fixed": {"value": 1}}


def spec_of(parameters=SPACE, **fields):
    command = ["train", *(f"{{{name}}}" for name in parameters)]
    return frozen_spec(script={"command": command}, parameters=parameters, **fields)


def row(trial, score=1.0, parameters=None, **fields):
    fields = {"stage": "Warmup", "state": "Succeeded", "attempts": 1, "epochs": 10} | fields
    return TrialRow(trial=trial, score=score, parameters=parameters or {}, **fields)


def searched(score_of, count=40, seed=0, **others):
    """A random search of SPACE, and of other parameters that are given as functions."""
    draw = random.Random(seed)
    for trial in range(count):
        values = {"x": draw.uniform(2, 4), "noise": draw.uniform(2, 4), "fixed": 1}
        values |= {name: value(draw) for name, value in others.items()}
        score = score_of(**values)
        state = "Pruned" if score is None else "Succeeded"
        yield row(trial, score and score + draw.gauss(0, 0.02), values, state=state)


def ends(findings):
    return [(one.parameter, one.widen) for one in findings.advice]


@pytest.mark.parametrize("method", ["BOSS, 64 trials", "Budget, 360 epochs"])
@pytest.mark.parametrize("script", ["Bonus", "Narrow"])
def test_the_real_methods_give_the_known_answer(script, method):
    verdicts = benchmark.verdicts(script, 0, benchmark.played(script, method, 0))
    assert (verdicts["Names the right one"], verdicts["Widens another"]) == (True, False)
    assert verdicts["Widens the narrow range"] or script == "Bonus"


@pytest.mark.parametrize(("goal", "end"), [("Maximize", "max"), ("Minimize", "min")])
def test_the_edge_to_widen_follows_the_goal(goal, end):
    spec = spec_of(metric={"name": "own", "goal": goal})
    findings = findings_of("study", spec, [*searched(lambda x, **_: x)])
    assert findings.importance == {"x": 1, "noise": 0}
    assert ends(findings) == [("x", end)]


@pytest.mark.parametrize(
    "score_of",
    [
        lambda x, **_: 1 - (x - 3.3) ** 2,
        lambda x, **_: x if x < 3.4 else None,
        lambda x, **_: 1e308 if 2.8 < x < 3.2 else -1e308,
    ],
    ids=["a peak", "divergence", "the largest scores"],
)
def test_a_range_that_holds_its_best_value_is_left_alone(score_of):
    findings = findings_of("study", spec_of(), [*searched(score_of)])
    assert (next(iter(findings.importance)), findings.advice) == ("x", [])


def test_a_plateau_beside_a_cliff_is_no_slope(monkeypatch):
    monkeypatch.setattr("boss_client.advice.analysis.importance", lambda axes, _: {"x": 1})  # slow
    studies = (searched(lambda x, **_: 1 if x < 2.8 else None, 22, seed) for seed in range(20))
    assert sum(bool(findings_of("study", spec_of(), [*rows]).manifest) for rows in studies) <= 2


@pytest.mark.parametrize("advantage", ["epochs", "student", "continues"])
def test_what_a_trial_inherits_is_no_effect_of_its_parameters(advantage):
    """The trials with the advantage happen to have the most noise, and score best."""
    rows = [
        each.replace(score=each.score + 10, **{advantage: 30})
        if each.parameters["noise"] > 3
        else each
        for each in searched(lambda x, **_: 1 - (x - 3) ** 2)
    ]
    findings = findings_of("study", spec_of(), rows)
    assert (findings.importance["noise"] < 0.02, findings.advice) == (True, [])


def test_choices_conditions_and_integers_on_a_log_scale():
    space = SPACE | {
        "kind": {"choices": ["a", "b"]},
        "depth": {"min": 4, "max": 64, "scale": "Log", "type": "Integer", "when": {"kind": ["b"]}},
    }
    rows = searched(
        lambda kind, depth, **_: math.log(depth) if kind == "b" else 1,
        kind=lambda draw: draw.choice("ab"),
        depth=lambda draw: round(2 ** draw.uniform(2, 6)),
    )
    rows = [*rows]
    for each in rows:
        if each.parameters["kind"] == "a":
            del each.parameters["depth"]
    findings = findings_of("study", spec_of(space), rows)
    assert {name for name, share in findings.importance.items() if share} == {"kind", "depth"}
    assert ends(findings) == [("depth", "max")]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*searched(lambda x, **_: x, count=6)], "Too few trials to tell"),
        ([r.replace(student=r.trial) for r in searched(lambda x, **_: x)], "none had the same"),
        ([*searched(lambda **_: 1)], "No parameter stands out from chance in 40"),
        ([r.replace(score=1) for r in searched(lambda **_: 1)], "No parameter stands out"),
    ],
)
def test_without_evidence_it_says_so(rows, message):
    findings = findings_of("study", spec_of(), rows)
    assert (findings.importance, ends(findings)) == ({}, [(None, None)])
    assert message in findings.advice[0].message


def test_there_is_nothing_to_say_without_a_search_or_a_score():
    nothing = {"importance": {}, "advice": []}
    assert findings_of("study", spec_of({"fixed": {"value": 1}}), [row(0)]).to_dict() == nothing
    assert findings_of("study", spec_of(), [row(0, stage="Baseline")]).to_dict() == nothing
    assert findings_of("study", spec_of(), [*searched(lambda **_: None)]).to_dict() == nothing


def test_peers_have_the_same_start_and_planned_length():
    rows = [
        row(0, stage="Baseline"),
        row(1, epochs=20),
        row(2, None, state="Pruned", epochs=1),
        row(3, epochs=21),
        row(4, epochs=40),
        row(5, student=1, teacher=3),
        row(6, student=1, teacher=4),
        row(7, student=1),
        row(8, student=3, teacher=1),
        row(9, state="Pruned", message="Stopped: DeadlineExceeded.", student=1),
        row(10, None, state="Running", student=1),
    ]
    groups = [[each.trial for each in peers] for peers in groups_of_peers(rows)]
    assert sorted(groups) == [[1, 2, 3], [5, 6]]


def test_the_light_install_gives_the_same_answer():
    code = (
        "import sys; sys.modules.update(scipy=None, sklearn=None)\n"
        "from tests.client.advice.test_findings import summary; print(summary())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{summary()}\n"


def summary():
    rows = [*searched(lambda x, noise, **_: x + noise / 2)]
    return findings_of("study", spec_of(), rows).to_dict()
