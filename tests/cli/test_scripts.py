"""A study of a script, from `boss run` to `boss pull`."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from boss_client.errors import PullError
from boss_client.pull import pull_result
from boss_client.storage.published import OpenStudy
from boss_core.contract import MAX_LOG_BYTES
from boss_core.store import FolderStore
from tests.builders import manifest
from tests.cli.report.pages import Page
from tests.testbed import ROOT
from tests.testbed.processes import wait_until


def study(code, *arguments, checkpoint=None, total=1, **spec):
    script = {"command": ["sh", "-c", code, "sh", *arguments], "checkpoint": checkpoint}
    trials = {"total": total, "warmup": 1, "parallel": 1}
    Path("study.yaml").write_text(json.dumps(manifest(script=script, trials=trials, **spec)))
    return "study.yaml"


def rows(boss, name="study"):
    return json.loads(boss("trials", name, "-o", "json").stdout)


def test_the_example_builds_on_earlier_checkpoints_and_its_winner_has_its_score(boss):
    from sklearn.datasets import load_digits
    from sklearn.model_selection import train_test_split

    example = ROOT / "examples/own-script"
    text = (example / "study.yaml").read_text().replace("total: 10", "total: 2")
    text = text.replace("warmup: 4", "warmup: 1").replace("parallel: 2", "parallel: 1")
    Path("study.yaml").write_text(
        text.replace("[python, train.py", f"[{sys.executable}, {example}/train.py")
    )
    best = json.loads(boss("run", "study.yaml", "-o", "json").stdout)["status"]["best"]
    first, later = rows(boss, "own-script")
    assert first["parameters"] == {"solver": "adam", "lr": 0.001, "width": 64}
    assert (later["student"], later["parameters"]["width"]) == (0, 64)
    assert best["score"] > first["score"]

    assert boss("pull", "own-script", "--out", "winner").stdout.split() == [
        "winner/best.pkl",
        "winner/winner.json",
    ]
    images, labels = load_digits(return_X_y=True)
    _, x, _, y = train_test_split(images / 16, labels, stratify=labels, random_state=0)
    model = pickle.loads(Path("winner/best.pkl").read_bytes())
    assert model.score(x, y) == pytest.approx(best["score"], abs=1e-4)
    card = json.loads(Path("winner/winner.json").read_text())
    assert card["lineage"]["parameters"] == best["parameters"]

    page = Page(FolderStore(Path("boss-runs/local/own-script")))
    assert "a script in own-script:1" in page["summary"]
    assert "Test" not in page["summary"]
    assert "none had the same start and length" in page["advice"]


def test_a_folder_is_exported_under_its_name_and_pulled_without_losing_other_files(boss):
    code = "n=$(($(cat $2/size || echo 0) + 1)); echo accuracy=$n; mkdir $1/model"
    code += "; echo $n > $1/model/size"
    fields = {"checkpoint": "model", "export": {"uri": "copy"}, "distillation": {"topK": 2}}
    status = json.loads(
        boss("run", study(code, "{dir}", "{student}", total=2, **fields), "-o", "json").stdout
    )["status"]
    assert Path("copy/model/size").read_text() == "2\n"
    assert boss("pull", "--uri", status["export"]["uri"], "--out", "winner").exit_code == 0
    resource = {"kind": "BossStudy", "status": status}
    in_cluster = OpenStudy("study", FolderStore(Path(status["uri"])), resource)
    pull_result(in_cluster, Path("checked"), force=False, notify=pytest.fail)
    assert Path("checked/model/size").read_text() == "2\n"
    card = Path(status["export"]["uri"]).parents[1] / "winner.json"
    card.write_text(f"{card.read_text()} ")
    with pytest.raises(PullError, match="has changed since the export"):
        pull_result(in_cluster, Path("checked"), force=False, notify=pytest.fail)

    boss("run", study(code, "{dir}", "{student}", total=6, **fields))
    best = max(row["score"] for row in rows(boss))
    assert best > 2
    assert boss("pull", "study", "--out", "winner").exit_code == 0
    assert int(Path("winner/model/size").read_text()) == best
    assert len([*Path("boss-runs").glob("local/study/trial-*/*/checkpoint/model.zip")]) == 2

    Path("winner/model/notes.txt").write_text("mine")
    refused = boss("pull", "study", "--out", "winner")
    assert (refused.exit_code, "notes.txt is in the way" in refused.stderr) == (2, True)
    for stored in Path("boss-runs").glob("local/study/export/*/checkpoint/model.zip"):
        stored.write_bytes(b"other")
    assert "is damaged" in boss("pull", "study", "--out", "winner", "--force").stderr
    assert Path("winner/model/notes.txt").exists()


def test_without_a_checkpoint_it_is_a_plain_search_whose_choices_stay_text(boss):
    choices = ['a"; touch pwned; "$(x)', "</svg>$x^$猫"]
    file = study(
        'echo "accuracy=${#1}"', "{word}", total=5, parameters={"word": {"choices": choices}}
    )
    ran = boss("run", file)
    assert (ran.exit_code, Path("pwned").exists()) == (0, False)
    assert "SpaceExhausted. The search space is exhausted" in ran.stderr
    assert f"its parameters are word={choices[0]}" in ran.stderr
    assert "keeps no model" in boss("pull", "study", "--out", "winner").stderr
    page = Page(FolderStore(Path("boss-runs/local/study")))
    assert choices[1] in page["leaders"]
    assert page.ticks("parameter0")[0][1] == "/svg $x^$猫"


def test_a_wrong_pattern_blocks_the_study_at_no_cost_until_it_is_fixed(boss):
    blocked = boss("run", study("echo Top-1 91.2%", total=2))
    assert blocked.exit_code == 2
    assert "Blocked (NoResult). The script gave no score" in blocked.stderr
    fixed = json.loads(Path("study.yaml").read_text())
    fixed["spec"]["script"]["score"] = r"Top-1 (\S+)"
    Path("study.yaml").write_text(json.dumps(fixed))
    assert boss("run", "study.yaml").exit_code == 0
    assert [(row["score"], row["attempts"]) for row in rows(boss)] == [(91.2, 2), (91.2, 1)]
    logs = boss("logs", "study", "--trial", 0)
    assert (logs.stdout.count("\nTop-1 91.2%\nFailed"), logs.stderr) == (
        1,
        "Attempt 1:\nAttempt 2:\n",
    )


def test_one_trial_with_no_score_fails_alone(boss):
    assert boss("run", study("test $1 = 1 || echo accuracy=1", "{trial}", total=3)).exit_code == 0
    assert [row["state"] for row in rows(boss)] == ["Succeeded", "Failed", "Succeeded"]


def test_only_the_end_of_a_long_output_is_kept(boss):
    boss("run", study("echo accuracy=0.9; yes $(seq 300) | head -n 3000; echo accuracy=0.5"))
    logs = boss("logs", "study", "--trial", 0).stdout
    assert (len(logs), rows(boss)[0]["score"]) == (MAX_LOG_BYTES, 0.9)
    assert "has started 1 trials" in boss("logs", "study", "--trial", 1).stderr


def test_logs_follows_a_running_trial_to_its_end(boss):
    code = "echo before; until test -e $1; do sleep 0.05; done; echo after; echo accuracy=1"
    file = study(code, str(Path("go").resolve()))
    program = Path(sys.executable).with_name("boss")
    with subprocess.Popen([program, "run", file]):
        try:
            wait_until(Path("boss-runs/local/study/trials.json").exists, "the trial to start")
            follow = [program, "logs", "study", "--trial=0", "-f"]
            with subprocess.Popen(follow, stdout=subprocess.PIPE, text=True) as logs:
                assert "before\n" in iter(logs.stdout.readline, "")
                Path("go").touch()
                assert logs.stdout.read().startswith("after\naccuracy=1\n")
        finally:
            Path("go").touch()


def test_a_budget_gives_a_script_its_epochs_and_its_student(boss):
    code = 'n=$(($2 + $(cat "$3" 2>/dev/null || echo 0))); echo $n > "$1/n"; echo accuracy=$n'
    script = {"command": ["sh", "-c", code, "{x}", "{dir}", "{epochs}", "{student}"]}
    spec = {"budget": {"epochs": 20}, "trials": {"total": 2, "parallel": 1}}
    spec["parameters"] = {"x": {"min": 0, "max": 1}}
    Path("study.yaml").write_text(
        json.dumps(manifest(script=script | {"checkpoint": "n"}, **spec))
    )
    assert "20 epochs spent, 0 left" in boss("run", "study.yaml").stderr
    assert [(row["epochs"], row["score"]) for row in rows(boss)] == [(3, 3), (17, 20)]


def test_an_error_of_many_trials_is_printed_once_and_counted(boss):
    code = 'test $1 -lt 3 && echo accuracy=1 && exit; echo details; echo "KeyError: $1"; exit 1'
    script = {"command": ["sh", "-c", code, "sh", "{x}"]}
    # A trial is given up only if another succeeds between its crashes.
    trials = {"total": 4, "parallel": 1, "first": [{"x": x} for x in (3, 1, 4, 2)]}
    spec = manifest(script=script, trials=trials, parameters={"x": {"values": [1, 2, 3, 4]}})
    Path("study.yaml").write_text(json.dumps(spec))
    said = boss("run", "study.yaml").stderr
    assert (said.count("\ndetails\n"), said.count("Failed. Like trial ")) == (1, 1), said
    for text in (said, boss("status", "study").stdout):
        assert "2 of 4 trials went wrong, all with: KeyError: " in text
