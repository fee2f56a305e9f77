"""`boss init`, from a script or a folder to a manifest."""

import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from PIL import Image

from boss_client.manifests import read_manifests

SCRIPT = """\
import argparse, itertools, pathlib
parser = argparse.ArgumentParser()
parser.add_argument("--lr", type=float, default=0.01)
parser.add_argument("--max-steps", type=int, default=200)
parser.add_argument("--work-dir", type=pathlib.Path, default="out")
parser.add_argument("--resume", action="store_true")
parser.add_argument("--token")
args = parser.parse_args()
pathlib.Path("notes.txt").write_text("overwritten")
for step in range(args.max_steps):
    if step % 10 == 0:
        print(f"step {step} | loss 0.5 | train_acc=0.99")
    if step and step % 50 == 0:
        print(f"step {step}: train loss {1 / step:.4f}, val loss {2 / step:.4f}")
        (args.work_dir / f"model-{step}.pt").write_text("weights")
"""


def init(*words):
    """Run it in a process of its own, as it forks, and reaps whatever children it has."""
    command = [Path(sys.executable).with_name("boss"), "init", *words]
    return subprocess.run(command, capture_output=True, text=True)


def drafted():
    return read_manifests([Path("study.yaml")])[0].document["spec"]


def test_a_script_is_drafted_without_its_secret_or_a_change_to_its_folder(boss):
    Path("train.py").write_text(SCRIPT)
    Path("notes.txt").write_text("mine")
    done = init("--", "python", "train.py", "--lr", "0.1", "--token", "correct-horse")
    assert done.returncode == 0, done.stderr
    assert drafted() == {
        "script": {
            "command": [
                *("python", "train.py", "--lr", "{lr}", "--token", "$(TOKEN)"),
                *("--work-dir={dir}", "--max-steps={steps}"),
            ],
            "steps": {"perEpoch": 50, "plus": 1},
            "score": r"\bval loss +([^\s,;|]+)",
            "checkpoint": "model-*.pt",
        },
        "metric": {"name": "val_loss", "goal": "Minimize"},
        "parameters": {"lr": {"min": 0.02, "max": 0.5, "scale": "Log"}},
        "budget": {"epochs": 20},
        "trials": {"first": [{"lr": 0.1}]},
    }
    assert "horse" not in done.stdout + done.stderr + Path("study.yaml").read_text()
    assert sorted(map(str, Path().iterdir())) == ["notes.txt", "study.yaml", "train.py"]
    assert Path("notes.txt").read_text() == "mine"


def test_a_script_that_never_ends_is_stopped_and_its_training_score_is_not_taken(boss, tmp_path):
    code = f"sleep 600 & echo $! > {tmp_path}/pid; echo train_acc=0.9; wait"
    done = init("--seconds=1", "--", "sh", "-c", code)
    assert done.returncode == 1
    [line] = [said.split(":")[1] for said in done.stderr.splitlines() if "Fill in" in said]
    assert "# TODO: Fill in" in Path("study.yaml").read_text().splitlines()[int(line) - 1]
    pid = int(Path("pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("header", "index"),
    [
        (None, None),
        ("Scan;Finding;Patient", {"path": "labels.csv", "image": "Scan", "label": "Finding"}),
        ("scan;colour;shape", "colour or shape"),
    ],
)
def test_a_folder_of_images_is_drafted(boss, header, index):
    rows = [header]
    for number in range(8):
        path = Path(f"My scans/{'ab'[number % 2]}/{number}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (8, 8), number).save(path)
        rows.append(f"{path.parent.name}/{path.name};{number % 2};p{number // 2}")
    if header:
        Path("My scans/labels.csv").write_text("\r\n".join(rows), encoding="utf-8-sig")
    done = boss("init", "My scans")
    if isinstance(index, str):
        assert (done.exit_code, index in Path("study.yaml").read_text()) == (1, True)
    else:
        assert drafted()["dataset"] == {"uri": "My scans"} | ({"index": index} if index else {})


@pytest.mark.parametrize(
    ("labels", "task"), [("0.5 1.25 7.5", "Regression"), ("a|b b a", "MultiLabel")]
)
def test_labels_that_are_not_classes_are_drafted_with_their_task(boss, labels, task):
    Path("scans").mkdir()
    rows = ["file,truth"]
    for number, label in enumerate([*labels.split(), "b" if task == "MultiLabel" else "2.5"]):
        Image.new("L", (8, 8), number).save(f"scans/{number}.png")
        rows.append(f"{number}.png,{label}")
    Path("scans/labels.csv").write_text("\n".join(rows))
    boss("init", "scans")
    assert drafted()["task"] == task


def test_an_index_with_a_column_for_each_label_is_drafted(boss):
    Path("scans").mkdir()
    for number in range(4):
        Image.new("L", (8, 8), number).save(f"scans/{number}.png")
    rows = ["file,cat,dog", *(f"{n}.png,{n % 2},{n // 2}" for n in range(4))]
    Path("scans/labels.csv").write_text("\n".join(rows))
    boss("init", "scans")
    assert drafted()["task"] == "MultiLabel"
