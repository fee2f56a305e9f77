"""The advice of a study, wherever it is shown, and the study that follows it."""

import json
from pathlib import Path

import yaml

import boss_client
from boss_core.store import FolderStore
from tests.builders import manifest
from tests.cli.report.pages import Page
from tests.cli.studies import run_study, write

SPEC = {
    "script": {"command": ["sh", "-c", 'echo "accuracy=$0"', "{x}"]},
    "parameters": {"x": {"min": 2, "max": 4}},
    "trials": {"total": 10, "parallel": 2},
}


def test_all_give_the_same_advice_and_its_lines_continue_the_study(boss):
    ran = boss("run", write("study.yaml", manifest(**SPEC))).stderr
    status = json.loads(boss("status", "study", "-o", "json").stdout)
    widen, further = status["advice"]
    assert (status["importance"], widen["parameter"], widen["widen"]) == ({"x": 1}, "x", "max")
    study = boss_client.find("study")
    assert (study.importance(), study.advice()) == (status["importance"], status["advice"])
    page = Page(FolderStore(Path("boss-runs/local/study")))["advice"]
    lines = further["message"].partition("\n")[2]
    for text in (ran, boss("status", "study").stdout):
        assert widen["message"] in text
        assert f"\n{lines}\n" in text
    assert f"x 100% {widen['message']}" in page
    assert page.endswith(" ".join(lines.split()))

    fields = yaml.safe_load(lines)
    trials = {"total": 2, "first": [{"x": 3}, {"x": 5}]}
    copy = manifest(fields["metadata"]["name"], **SPEC | fields["spec"] | {"trials": trials})
    status = json.loads(boss("run", write("copy.yaml", copy), "-o", "json").stdout)["status"]
    assert (status["best"]["score"], status.get("warnings")) == (5, None)


def test_a_search_for_a_policy_has_none(boss):
    run_study(Path("boss-runs"), kind="AugSearch")
    status = json.loads(boss("status", "study", "-o", "json").stdout)
    assert (status["importance"], status["advice"]) == ({}, [])


def test_a_finished_study_has_a_status_though_its_trials_cannot_be_read(boss):
    boss("run", write("study.yaml", manifest(**SPEC | {"trials": {"total": 1}})))
    Path("boss-runs/local/study/trials.json").write_text("{")
    result = boss("status", "study")
    assert (result.exit_code, "Succeeded" in result.stdout) == (0, True)
    assert "the advice are not shown" in result.stderr
