import csv
import io
import json
import os
import random
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from rich.console import Console

from boss_client.local import machine, running
from boss_client.local.display import Display
from boss_client.manifests import read_manifests
from boss_core.documents import digest_of
from boss_operator.ledger.database import open_sqlite
from tests.builders import manifest
from tests.cli.studies import write
from tests.testbed import ROOT
from tests.testbed.processes import wait_until

BOSS = Path(sys.executable).with_name("boss")


def trainers_of(folder):
    """Fork servers too: they log to their first attempt's file."""
    processes = psutil.process_iter(["open_files"])
    logs = ((p, file.path) for p in processes for file in p.info["open_files"] or [])
    return [p for p, log in logs if log.startswith(str(folder)) and log.endswith("trainer.log")]


def test_the_digits_study_survives_sigkill_and_leaves_no_process(tmp_path, boss):
    folder = tmp_path / "runs"
    command = [BOSS, "run", ROOT / "examples/digits.yaml", "--dir", folder, "-o", "json"]
    moments = random.Random(0)
    # Before the ledger exists, as trainers start, and just after a result appears in each stage.
    # No "**": it would walk into the scratch folders that trainers delete meanwhile.
    files = ("trial-*/*/trainer.log", "trial-*/*/result.json", "trial-6/*/result.json")
    for sign in ("ledger.lock", *(f"local/digits/{file}" for file in files)):
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as run:
            wait_until(lambda sign=sign: list(folder.glob(sign)), sign, timeout=300)
            time.sleep(moments.uniform(0, 0.3))
            run.kill()
        wait_until(lambda: not trainers_of(folder), "the trainers to go", timeout=20)

    status = json.loads(subprocess.check_output(command))["status"]
    assert status["best"]["testScore"] >= 0.95
    wait_until(lambda: not trainers_of(folder), "the trainers to go", timeout=20)
    rows = json.loads(boss("trials", "digits", "--dir", folder, "-o", "json").stdout)
    assert [row["trial"] for row in rows] == list(range(12))
    assert [row["stage"] for row in rows] == ["Warmup"] * 5 + ["Distillation"] * 7
    assert {row["state"] for row in rows} <= {"Succeeded", "Pruned"}
    assert max(row["attempts"] for row in rows) > 1


def test_several_studies_run_in_one_go_and_a_second_go_trains_nothing(boss, instant, monkeypatch):
    file = write("both.yaml", *(manifest(name, trials={"total": 3}) for name in ("one", "two")))
    first = boss("run", file, "-o", "json")
    studies = [json.loads(line) for line in first.stdout.splitlines()]
    assert first.exit_code == 0
    assert [(s["metadata"]["name"], s["status"]["phase"]) for s in studies] == [
        ("one", "Succeeded"),
        ("two", "Succeeded"),
    ]
    assert "two: trial 2 (" in first.stderr

    monkeypatch.setenv("EXIT_WITH", "1")
    again = boss("run", file)
    assert (again.exit_code, again.stdout) == (0, "")


def search_and_study(policy, name="found"):
    search = manifest(
        name, "AugSearch", runs=1, trials={"perRun": 3, "initial": 2}, comparison={"seeds": 2}
    )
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
    assert [row["run"] for row in rows] == [0] * 3 + [None] * 6
    first_op = search["policy"]["subPolicies"][0][0]["op"]
    for output in ("table", "csv"):
        assert first_op in boss("trials", "augsearch/study", "-o", output).stdout.splitlines()[1]


def test_a_policy_is_sought_in_earlier_runs_and_beside_the_manifest(boss, instant):
    search, study = search_and_study({"augSearch": "found"})
    alone = boss("run", write("study.yaml", study))
    assert alone.exit_code == 2
    assert "No AugSearch named found" in alone.stderr
    search["spec"] |= {"trials": {"perRun": 1}, "comparison": None}
    policy = json.loads(boss("run", write("search.yaml", search), "-o", "json").stdout)["status"][
        "policy"
    ]
    assert boss("run", "study.yaml").exit_code == 0

    file = write("project/study.yaml", search_and_study({"uri": "kept.json"})[1])
    Path(policy["uri"]).rename("project/kept.json")
    status = json.loads(boss("run", file, "--dir", "other", "-o", "json").stdout)["status"]
    assert status["policy"]["digest"] == policy["digest"]


def test_a_study_does_not_wait_for_ever_for_a_blocked_search(boss, instant, monkeypatch):
    monkeypatch.setenv("EXIT_WITH", "1")
    result = boss("run", write("both.yaml", *search_and_study({"augSearch": "found"})))
    assert result.exit_code == 1
    assert "study: Blocked (PolicyUnavailable). AugSearch found is Blocked" in result.stderr


def test_a_run_folder_can_be_moved_and_its_study_extended(boss, instant):
    boss("run", write("study.yaml", manifest(trials={"total": 3})), "--dir", "old")
    Path("old").rename("new")
    result = boss("run", write("study.yaml", manifest(trials={"total": 4})), "--dir", "new")
    assert result.exit_code == 0
    assert "4 trials, of which 3 have ended" in result.stderr

    Path("new/local/study").rename("elsewhere")
    halved = boss("run", "study.yaml", "--dir", "new")
    assert halved.exit_code == 2
    assert "is gone" in halved.stderr


def test_a_changed_manifest_is_bad_input_and_leaves_the_study_whole(boss, instant):
    original = write("original.yaml", manifest(trials={"total": 1}))
    boss("run", original)
    changed = boss("run", write("changed.yaml", manifest(trials={"total": 1}, seed=5)))
    assert changed.exit_code == 2
    assert "spec.seed was 0" in changed.stderr
    assert boss("run", original).exit_code == 0


def test_a_crashing_trainer_ends_the_run_and_the_next_run_tries_again(boss, instant, monkeypatch):
    file = write("study.yaml", manifest(trials={"total": 2}))
    monkeypatch.setenv("EXIT_WITH", "1")
    crashed = boss("run", file)
    assert crashed.exit_code == 1
    assert "last line" in crashed.stderr
    monkeypatch.delenv("EXIT_WITH")
    assert json.loads(boss("run", file, "-o", "json").stdout)["status"]["trials"]["succeeded"] == 2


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


@pytest.fixture
def eight_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr("loky.backend.context._cpu_count_cgroup", lambda cores: cores)
    monkeypatch.setattr(machine, "_gpus", list)


def test_a_cpu_quota_counts_as_fewer_cores(monkeypatch, eight_cores):
    monkeypatch.setattr("loky.backend.context._cpu_count_cgroup", lambda _: 3)
    assert machine.slots(100) == [{"OMP_NUM_THREADS": "1"}] * 3


@pytest.mark.parametrize(
    ("chosen", "threads", "count"), [("3", "3", 2), ("16", "16", 1), ("4,2", "4", 2), ("", "1", 8)]
)
def test_each_trainer_gets_the_users_threads(monkeypatch, eight_cores, chosen, threads, count):
    monkeypatch.setenv("OMP_NUM_THREADS", chosen)
    assert machine.slots(100) == [{"OMP_NUM_THREADS": threads}] * count


def test_there_is_one_slot_for_each_gpu_or_else_for_each_core(monkeypatch, eight_cores):
    assert machine.slots(100) == [{"OMP_NUM_THREADS": "1"}] * 8
    assert machine.slots(2) == [{"OMP_NUM_THREADS": "4"}] * 2
    monkeypatch.setattr(machine, "_gpus", lambda: ["2", "5"])
    assert [slot["CUDA_VISIBLE_DEVICES"] for slot in machine.slots(100)] == ["2", "5"]
    assert [slot["BOSS_GPUS"] for slot in machine.slots(100)] == ["1", "1"]


def test_trials_prints_the_same_rows_in_every_format(boss, instant):
    boss("run", write("study.yaml", manifest(trials={"total": 3, "parallel": 1})))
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
    assert "It has study." in unknown.stderr


NETWORK = """
import os, signal, time
from torch import nn

def network():
    with open("parents", "a") as file:
        print(os.getppid(), file=file)
    if len(open("parents").readlines()) == 2:
        os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(600)
    return nn.Sequential(nn.Flatten(), nn.Linear(64, 10))
"""


def test_trials_share_a_fork_server_and_one_that_dies_is_replaced(boss):
    spec = {"trials": {"total": 2, "parallel": 1}, "training": {"epochs": 1}}
    file = write("own/study.yaml", manifest(model={"factory": "mine:network"}, **spec))
    Path("own/mine.py").write_text(NETWORK)
    assert boss("run", file).exit_code == 0
    first, killed, again, export = Path("own/parents").read_text().split()
    assert first == killed != again == export
    rows = json.loads(boss("trials", "study", "-o", "json").stdout)
    assert [row["attempts"] for row in rows] == [1, 2]
    wait_until(lambda: not trainers_of(Path.cwd()), "the trainers to go", timeout=20)


def test_a_study_waits_for_the_one_that_it_continues_which_must_come_first(boss, instant):
    old = manifest("old", trials={"total": 2})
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


def test_a_study_whose_model_is_gone_for_good_does_not_claim_success(boss, instant):
    file = write("study.yaml", manifest(trials={"total": 1}))
    boss("run", file)
    for folder in ("export", "trial-0"):
        shutil.rmtree(f"boss-runs/local/study/{folder}")
    result = boss("run", file)
    assert result.exit_code == 1
    assert "it cannot be made again" in result.stderr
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
