import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

from boss_cli import forecast_text
from boss_client.check import attempts
from boss_trainer.jobs.pace import REHEARSAL_VARIABLE
from tests.builders import manifest
from tests.cli.studies import write
from tests.testbed.processes import wait_until

SCRIPT = "echo score=0.5; echo weights > $0/best"


@pytest.fixture(autouse=True)
def temporary(tmp_path_factory, monkeypatch):
    """However a check ends, it leaves nothing there."""
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert not [*folder.iterdir()]


def scripted(text=SCRIPT, *more, name="study", **spec):
    script = {"command": ["sh", "-c", text, "{dir}", *more], "checkpoint": "best"}
    usual = {
        "metric": {"name": "score", "goal": "Maximize"},
        "training": {"epochs": 3},
        "trials": {"total": 4, "parallel": 1},
    }
    return manifest(name, script=script, **usual | spec)


def files_here():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_the_built_in_trainer_is_tried_on_studies_that_wait_for_each_other(boss):
    random = np.random.default_rng(0)
    images = random.integers(256, size=(40, 8, 8), dtype=np.uint8)
    np.savez("data.npz", train_images=images, train_labels=np.arange(40) % 2)
    Path("own.py").write_text(
        "from torch import nn\n"
        "def network():\n    return nn.Sequential(nn.Flatten(), nn.Linear(64, 2))"
    )
    shared = {
        "dataset": {"uri": "data.npz", "validation": 10},
        "model": {"factory": "own:network"},
        "parameters": {"batchSize": {"value": 16}},
    }
    study = shared | {
        "trials": {"total": 5, "parallel": 1},
        "training": {"augmentation": {"policy": {"augSearch": "search"}}},
        "export": {"uri": "copy"},
    }
    search = shared | {"runs": 1, "trials": {"perRun": 2, "initial": 1, "parallel": 1}}
    later = shared | {"continueFrom": {"study": "study"}, "trials": {"total": 3, "parallel": 1}}
    given = (
        manifest(**study),
        manifest("later", **later),
        manifest("search", "AugSearch", **search),
    )
    write("all.yaml", *given)
    before = files_here()

    result = boss("check", "all.yaml", "-o", "json")

    assert result.exit_code == 0, result.stderr
    found = json.loads(result.stdout)["studies"]
    assert [(one["name"], one["trials"], one["notes"]) for one in found] == [
        ("study", 5, []),
        ("later", 3, []),
        ("search", 2, []),
    ]
    assert found[0]["facts"] == ["The model trains on 30 items of 1x8x8, in 2 classes."]
    assert "SmallValidation" in [warning["reason"] for warning in found[0]["warnings"]]
    assert all(one["seconds"] > 0 and one["diskBytes"] > 0 for one in found)
    assert files_here() == before


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (manifest(model={"name": "convent"}), "spec.model.name: must be"),
        (manifest(dataset={"uri": "absent"}), "absent does not exist"),
        (manifest(continueFrom={"study": "absent"}), "no BossStudy named absent"),
        (
            manifest(training={"augmentation": {"policy": {"augSearch": "absent"}}}),
            "No AugSearch named absent",
        ),
        (manifest(trainer={"command": ["true"]}), "wrote no result"),
        (scripted("echo Oops; exit 3"), "Exit code 3"),
        (scripted("echo loss=1"), "gave no score"),
        (scripted("echo score=nan"), "None of the first 3 trials gave a score"),
        (scripted("echo score=1"), "left no checkpoint"),
        (scripted(f'test -z "$1" || exit 1; {SCRIPT}', "{student}"), "builds on another failed"),
    ],
)
def test_a_study_that_would_not_work_exits_with_the_cause(boss, given, cause):
    result = boss("check", write("study.yaml", given))
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_script_is_checked_without_torch():
    blocked = "import sys; sys.modules.update(torch=None, scipy=None, PIL=None, sklearn=None)"
    program = f"{blocked}; from boss_cli.main import app; app()"
    given = json.dumps(scripted(SCRIPT, "{epochs}", parameters={"unused": {"value": 1}}))
    command = [sys.executable, "-c", program, "check", "/dev/stdin"]
    output = subprocess.check_output(command, input=given, text=True)
    assert "gives a score: 0.5 in a trial of 1 epoch.\n  It writes its checkpoint." in output
    assert "It runs 4 trials, 1 at a time" in output
    assert "Warning (CheckScript): No trial has read unused." in output
    assert "for boss run on this machine" in output


@pytest.mark.parametrize(
    ("text", "facts", "unshown"),
    [(SCRIPT, 3, 0), ("true", 1, 2)],
)
def test_a_script_that_cannot_be_shortened_gets_no_estimate(
    boss, monkeypatch, text, facts, unshown
):
    monkeypatch.setattr(attempts, "_seconds", lambda _: 600 * Path("is-late").exists())
    study = write("study.yaml", scripted(f"{text}; touch {Path.cwd()}/is-late; sleep 600"))
    later = write("later.yaml", scripted(name="later", continueFrom={"study": "study"}))
    result = boss("check", study, later, "-o", "json")
    forecast = json.loads(result.stdout)
    found, continued = forecast["studies"]
    assert "Not tried: starting from study, which gave no result." in continued["notes"]
    assert (result.exit_code, "seconds" in forecast, len(found["facts"])) == (0, False, facts)
    assert sum(note.startswith("Not verified") for note in found["notes"]) == unshown


def test_a_trial_that_diverges_is_named_and_another_is_timed(boss):
    text = "echo score=$(test $1 = 9 && echo nan || echo 1); echo weights > $0/best"
    trials = {"total": 2, "parallel": 1, "first": [{"rate": 9}, {"rate": 1}]}
    plain = {"parameters": {"rate": {"values": [1, 9]}}, "distillation": {"enabled": False}}
    study = write("study.yaml", scripted(text, "{rate}", trials=trials, **plain))
    forecast = json.loads(boss("check", study, "-o", "json").stdout)
    [note] = forecast["studies"][0]["notes"]
    assert note.startswith("A trial with rate=9 would be pruned.")
    assert forecast["seconds"] > 0


def test_a_budget_that_ends_before_a_warm_start_is_noted(boss):
    study = scripted(SCRIPT, "{epochs}", "{student}", budget={"gpuHours": 1e-5}, trials={})
    result = boss("check", write("study.yaml", study))
    assert "Not tried: a warm start." in result.stdout, result.stderr


def test_a_trainer_of_ones_own_is_not_told_to_rehearse(boss):
    command = ["sh", "-c", f"echo rehearsing=${REHEARSAL_VARIABLE}.; exit 1"]
    result = boss("check", write("study.yaml", manifest(trainer={"command": command})))
    assert "rehearsing=." in result.stderr


def test_a_disk_that_is_too_small_is_named_beside_the_json(boss, monkeypatch):
    monkeypatch.setattr(forecast_text, "_free_bytes", lambda _: 1)
    result = boss("check", write("study.yaml", scripted()), "-o", "json")
    assert json.loads(result.stdout)["peakDiskBytes"] > 1
    assert "That does not fit: boss-runs has 1 byte free" in result.stderr


def test_a_searched_number_of_epochs_is_shortened_too(boss):
    text = f"echo $1 >> {Path.cwd()}/lengths; {SCRIPT}"
    study = scripted(text, "{epochs}", parameters={"epochs": {"values": [4, 5]}})
    assert boss("check", write("study.yaml", study)).exit_code == 0
    assert Path("lengths").read_text().split()[0] == "1"


def test_an_earlier_study_is_read_from_the_run_folder_and_left_as_it_is(boss):
    boss("run", write("earlier.yaml", scripted(name="earlier", trials={"total": 1})))
    text = 'grep -q weights "$1" && echo score=0.$$ && echo weights $$ > $0/best'
    write("study.yaml", scripted(text, "{student}", continueFrom={"study": "earlier"}))
    before = files_here()
    result = boss("check", "study.yaml")
    assert result.exit_code == 0, result.stderr
    assert files_here() == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_check_that_is_stopped_ends_its_script(tmp_path, number):
    text = f"cd {tmp_path}; echo $$ > p; mv p pid; exec sleep 600"
    study = write(tmp_path / "study.yaml", scripted(text))
    with subprocess.Popen(
        [Path(sys.executable).with_name("boss"), "check", study],
        # A background job ignores SIGINT, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as check:
        wait_until((tmp_path / "pid").exists, "the script to start")
        check.send_signal(number)
        assert check.wait(120) == 128 + number
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


@pytest.mark.parametrize(
    ("warm_score", "keeps", "cause"),
    [
        ("$2", None, "ignores decay:"),
        ("$2", ["decay"], ""),
        ("$(cut -d' ' -f1 $0/best)", None, "rate of 0"),
    ],
)
def test_a_warm_start_must_train_and_take_its_parameters(boss, warm_score, keeps, cause):
    text = f"s=1$2$1; test -e $0/best && s={warm_score}; echo loss=0.$s; echo $s $$ > $0/best"
    space = {name: {"values": [11, 55]} for name in ("lr", "decay", "patience")}
    study = scripted(text, "{decay}", "{lr}", "{patience}", parameters=space)
    study["spec"]["metric"] = {"name": "loss", "goal": "Minimize"}
    study["spec"]["script"]["warmStart"] = {"copyTo": "best", "keeps": keeps}
    result = boss("check", write("study.yaml", study))
    assert result.exit_code == (2 if cause else 0), result.stderr
    assert cause in result.stderr
