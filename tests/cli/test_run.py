import csv
import io
import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from rich.console import Console
from typer.testing import CliRunner

from boss_cli.main import app
from boss_client.local import running
from boss_client.local.display import Display
from boss_client.manifests import read_manifests
from boss_core.documents import digest_of
from boss_operator.ledger.database import open_sqlite
from boss_operator.runners.local import processes
from tests import stand_in_worker
from tests.builders import manifest
from tests.cli.studies import write
from tests.testbed import ROOT
from tests.testbed.processes import wait_until

BOSS = Path(sys.executable).with_name("boss")
THREE_TRIALS = {"total": 3, "parallel": 1}


def trainers_of(folder):
    """Fork servers too: they log to their first attempt's file."""
    processes = psutil.process_iter(["open_files"])
    logs = ((p, file.path) for p in processes for file in p.info["open_files"] or [])
    return [p for p, log in logs if log.startswith(str(folder)) and log.endswith("trainer.log")]


def test_the_digits_study_survives_sigkill_and_leaves_no_process(tmp_path, boss):
    example = (ROOT / "examples/digits.yaml").read_text()
    Path("digits.yaml").write_text(example.replace("total: 12, warmup: 5", "total: 4, warmup: 2"))
    folder = tmp_path / "runs"
    arguments = ["run", "digits.yaml", "--dir", folder, "-o", "json"]
    # Before the ledger exists, as trainers start, and as the second stage trains.
    # No "**": it would walk into the scratch folders that trainers delete meanwhile.
    files = ("trial-*/*/trainer.log", "trial-3/*/progress.json")
    for sign in ("ledger.lock", *(f"local/digits/{file}" for file in files)):
        with subprocess.Popen([BOSS, *arguments], stderr=subprocess.DEVNULL) as run:
            wait_until(lambda sign=sign: list(folder.glob(sign)), sign, timeout=300)
            run.kill()
        wait_until(lambda: not trainers_of(folder), "the trainers to go", timeout=20)

    assert json.loads(boss(*arguments).stdout)["status"]["best"]["testScore"] >= 0.9
    wait_until(lambda: not trainers_of(folder), "the trainers to go", timeout=20)
    rows = json.loads(boss("trials", "digits", "--dir", folder, "-o", "json").stdout)
    assert [row["trial"] for row in rows] == list(range(4))
    assert (rows[0]["stage"], rows[3]["stage"]) == ("Warmup", "Distillation")
    assert {row["state"] for row in rows} == {"Succeeded"}
    assert max(row["attempts"] for row in rows) > 1


@pytest.fixture(scope="module")
def finished_run(tmp_path_factory):
    """A folder with both.yaml, whose two studies have run there, and what that run printed."""
    folder = tmp_path_factory.mktemp("run")
    with pytest.MonkeyPatch.context() as patches:
        patches.chdir(folder)
        patches.setattr(processes, "PYTHON", stand_in_worker.PYTHON)
        write("both.yaml", manifest(trials=THREE_TRIALS), manifest("other", trials={"total": 1}))
        return folder, CliRunner().invoke(app, ["run", "both.yaml", "-o", "json"])


@pytest.fixture
def finished(finished_run, tmp_path, instant):
    """What the run printed. The test's folder becomes a copy of the run's."""
    folder, result = finished_run
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    return result


def test_several_studies_run_at_once_and_a_second_run_trains_nothing(boss, finished, monkeypatch):
    studies = [json.loads(line) for line in finished.stdout.splitlines()]
    assert finished.exit_code == 0
    assert [(s["metadata"]["name"], s["status"]["phase"]) for s in studies] == [
        ("study", "Succeeded"),
        ("other", "Succeeded"),
    ]
    assert "study: trial 2 (" in finished.stderr

    monkeypatch.setenv("EXIT_WITH", "1")
    again = boss("run", "both.yaml")
    assert (again.exit_code, again.stdout) == (0, "")


def search_and_study(policy, name="found"):
    search = manifest(name, "AugSearch", runs=1, trials={"perRun": 1}, comparison={"seeds": 2})
    return search, manifest(trials={"total": 1}, training={"augmentation": {"policy": policy}})


def test_a_study_takes_the_policy_of_a_search_that_comes_after_it_and_shares_its_name(
    boss, instant
):
    search, study = search_and_study({"augSearch": "study"}, name="study")
    result = boss("run", write("both.yaml", study, search), "-o", "json")
    study, search = (json.loads(line)["status"] for line in result.stdout.splitlines())
    assert result.exit_code == 0
    assert study["policy"]["digest"] == search["policy"]["digest"]
    assert "Waiting for AugSearch study" in result.stderr
    assert "0.1000 ± 0.0000 on validation with TrivialAugment" in result.stderr

    assert "bossstudy/study or augsearch/study" in boss("trials", "study").stderr
    rows = json.loads(boss("trials", "augsearch/study", "-o", "json").stdout)
    assert [row["run"] for row in rows] == [0] + [None] * 6
    first_op = search["policy"]["subPolicies"][0][0]["op"]
    for output in ("table", "csv"):
        assert first_op in boss("trials", "augsearch/study", "-o", output).stdout.splitlines()[1]


def test_a_policy_is_sought_in_earlier_runs_and_beside_the_manifest(boss, instant):
    search, study = search_and_study({"augSearch": "found"})
    alone = boss("run", write("study.yaml", study))
    assert alone.exit_code == 2
    assert "No AugSearch named found" in alone.stderr
    del search["spec"]["comparison"]
    policy = json.loads(boss("run", write("search.yaml", search), "-o", "json").stdout)["status"][
        "policy"
    ]
    assert boss("run", "study.yaml").exit_code == 0

    file = write("project/study.yaml", search_and_study({"uri": "kept.json"})[1])
    Path(policy["uri"]).rename("project/kept.json")
    status = json.loads(boss("run", file, "--dir", "other", "-o", "json").stdout)["status"]
    assert status["policy"]["digest"] == policy["digest"]


def test_a_crash_ends_the_run_of_a_study_that_waits_too_and_the_next_run_tries_again(
    boss, instant, monkeypatch
):
    search, study = search_and_study({"augSearch": "found"})
    del search["spec"]["comparison"]
    monkeypatch.setenv("EXIT_WITH", "1")
    crashed = boss("run", write("both.yaml", search, study))
    assert crashed.exit_code == 1
    assert "last line" in crashed.stderr
    assert "study: Blocked (PolicyUnavailable). AugSearch found is Blocked" in crashed.stderr
    monkeypatch.delenv("EXIT_WITH")
    assert boss("run", "both.yaml").exit_code == 0


def test_a_run_folder_can_be_moved_and_its_study_extended(boss, finished):
    Path("boss-runs").rename("new")
    result = boss("run", write("study.yaml", manifest(trials={"total": 4})), "--dir", "new")
    assert result.exit_code == 0
    assert "4 trials, of which 3 have ended" in result.stderr

    Path("new/local/study").rename("elsewhere")
    halved = boss("run", "study.yaml", "--dir", "new")
    assert halved.exit_code == 2
    assert "is gone" in halved.stderr


def test_a_changed_manifest_is_bad_input_and_leaves_the_study_whole(boss, finished):
    changed = boss("run", write("changed.yaml", manifest(trials=THREE_TRIALS, seed=5)))
    assert changed.exit_code == 2
    assert "spec.seed was 0" in changed.stderr
    assert boss("run", "both.yaml").exit_code == 0


def test_data_is_sought_beside_the_manifest_and_its_absence_is_bad_input(boss, tmp_path):
    file = write("project/study.yaml", manifest(dataset={"uri": "pets"}, trials={"total": 1}))
    result = boss("run", file)
    assert result.exit_code == 2
    assert f"{tmp_path}/project/pets does not exist" in result.stderr


def test_a_busy_folder_and_a_doubled_name_are_bad_input(boss, tmp_path):
    file = write("study.yaml", manifest())
    with open_sqlite(tmp_path):
        busy, doubled = boss("run", file, "--dir", tmp_path), boss("run", file, file)
    assert (busy.exit_code, doubled.exit_code) == (2, 2)
    assert "another `boss run`" in busy.stderr
    assert "2 bossstudies are named study" in doubled.stderr


def test_a_terminal_gets_a_bar_for_the_study_and_for_each_trial(tmp_path, instant):
    screen = io.StringIO()
    manifests = read_manifests([write(tmp_path / "study.yaml", manifest(trials={"total": 1}))])
    console = Console(file=screen, force_terminal=True, _environ={"TERM": "xterm"})
    with Display(console) as display:
        running.run_studies(manifests, tmp_path, display.show)
    assert "0/1 trials" in screen.getvalue()
    assert "0/164 epochs" in screen.getvalue()


def test_trials_prints_the_same_rows_in_every_format(boss, finished):
    rows = json.loads(boss("trials", "study", "-o", "json").stdout)
    assert {rows[2]["student"], rows[2]["teacher"]} == {0, 1}
    in_csv = list(csv.DictReader(io.StringIO(boss("trials", "study", "-o", "csv").stdout)))
    assert [(float(r["score"]), json.loads(r["parameters"])) for r in in_csv] == [
        (row["score"], row["parameters"]) for row in rows
    ]
    lines = boss("trials", "study").stdout.splitlines()
    assert lines[3].split()[:3] == ["2", "Distillation", "Succeeded"]
    assert lines[0].split()[-3:] == ["node", "heldSeconds", "trainingSeconds"]
    assert (lines[3].split()[-3], in_csv[2]["node"]) == (socket.gethostname(),) * 2

    unknown = boss("trials", "stduy")
    assert unknown.exit_code == 2
    assert "It has other, study." in unknown.stderr


NOTES_ITS_FORK_SERVER = """
import psutil, sys, time

server = next(p for p in psutil.Process().parents() if p.ppid() == int(sys.argv[1]))
with open(sys.argv[2], "a") as file:
    print(server.pid, file=file)
if len(open(sys.argv[2]).readlines()) == 2:
    server.kill()
    time.sleep(600)
print("accuracy=1")
"""


def test_trials_share_a_fork_server_and_one_that_dies_is_replaced(boss, tmp_path):
    Path("train.py").write_text(NOTES_ITS_FORK_SERVER)
    command = [sys.executable, "train.py", str(os.getpid()), str(tmp_path / "servers.log")]
    study = manifest(script={"command": command}, trials={"total": 2, "parallel": 1})
    assert boss("run", write("study.yaml", study)).exit_code == 0
    first, killed, again = Path("servers.log").read_text().split()
    assert first == killed != again
    rows = json.loads(boss("trials", "study", "-o", "json").stdout)
    assert [row["attempts"] for row in rows] == [1, 2]
    wait_until(lambda: not trainers_of(Path.cwd()), "the trainers to go", timeout=20)


def test_a_study_waits_for_the_one_that_it_continues_which_must_come_first(boss, instant):
    old = manifest("old", trials={"total": 1})
    new = manifest("new", trials={"total": 1}, continueFrom={"study": "old"})
    refused = boss("run", write("wrong.yaml", new, old))
    assert (refused.exit_code, "old must come before new" in refused.stderr) == (2, True)
    assert boss("run", write("alone.yaml", new)).exit_code == 2
    done = boss("run", write("right.yaml", old, new))
    assert (done.exit_code, "of the earlier study) scored" in done.stderr) == (0, True)


def test_a_missing_digest_is_answered_with_the_right_one(boss):
    path = write("folder/a.yaml", manifest(model={"name": "convnet", "weights": {"uri": "a.pth"}}))
    assert "a.pth does not exist" in boss("validate", path).stderr
    Path("folder/a.pth").write_bytes(b"weights")
    assert f'write digest: "{digest_of(b"weights")}"' in boss("validate", path).stderr


def test_a_trainers_escape_codes_are_printed_only_on_request(boss):
    words = "\x1b[2J\x1b[31mno\x1b[0m"
    trainer = {"command": ["python", "-c", f"print({words!r}); exit(78)"]}
    file = write("study.yaml", manifest(trainer=trainer, trials={"total": 1}))
    assert boss("run", file).stderr.endswith("(Misconfigured). ?[2Jno\n")
    assert boss("logs", "study", "--trial=0").stdout == "?[2Jno\n"
    assert boss("logs", "study", "--trial=0", "--raw").stdout == f"{words}\n"
    Path("bad.yaml").write_text('kind: "\\e[2J"')
    assert boss("validate", "bad.yaml").stderr.endswith("not ?[2J\n")


def test_a_study_whose_model_is_gone_for_good_does_not_claim_success(boss, finished):
    file = write("other.yaml", manifest("other", trials={"total": 1}))
    for folder in ("export", "trial-0"):
        shutil.rmtree(f"boss-runs/local/other/{folder}")
    result = boss("run", file)
    assert result.exit_code == 1
    assert "it cannot be exported again" in result.stderr
    assert "Succeeded" not in result.stderr


def test_a_run_folder_that_cannot_be_used_is_named(boss):
    file = write("study.yaml", manifest())
    write("runs/ledger.db", "not a database")
    damaged, blocked = boss("run", file, "--dir", "runs"), boss("run", file, "--dir", file)
    assert (damaged.exit_code, blocked.exit_code) == (2, 2)
    assert "runs/ledger.db is damaged" in damaged.stderr
    assert "study.yaml: [Errno 17] File exists" in blocked.stderr


def test_output_to_a_full_disk_gets_a_message():
    with Path("/dev/full").open("w") as full:
        command = [BOSS, "validate", ROOT / "examples/digits.yaml"]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (2, "[Errno 28] No space left on device\n")


@pytest.mark.parametrize("uri", ["~nobody-at-all/data", "a\0b", "loop"], ids=ascii)
def test_a_path_that_leads_nowhere_is_bad_input(boss, uri):
    Path("loop").symlink_to("loop")
    result = boss("run", write("study.yaml", manifest(dataset={"uri": uri})))
    assert result.exit_code == 2
    assert uri.replace("\0", "?") in result.stderr
