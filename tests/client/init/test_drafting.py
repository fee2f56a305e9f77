"""The parts of `boss init` that need no run of a script."""

import json
import pickle
import zipfile
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from boss_client.errors import BadInputError
from boss_client.init.checkpoint import Checkpoint, outputs, pattern_of
from boss_client.init.command import Command
from boss_client.init.draft import Draft, scalar
from boss_client.init.options import read_options
from boss_client.init.probe import Probe
from boss_client.init.score import Score
from boss_client.init.warm_start import find_warm_start
from boss_core.programs.script.config_files import render
from boss_core.redaction import Secrets
from boss_trial.launcher.script import working_folder

HELPS = {
    "argparse": """\
usage: t.py [-h] [--lr LR]
            [--usage-only X]

options:
  -l LR, --lr LR  the rate
                  (default: 0.01)
  --amp           mixed precision""",
    "with two spellings": """\
  --lr LR, --l-r LR
                        The rate. (default: 0.01)
  --amp                 mixed precision""",
    "jsonargparse": """\
  --model.lr LR   (type: float, default: 0.01)
  --amp           mixed precision""",
    "click": """\
  -l, --lr FLOAT    The rate.  [default: 0.01]
  --amp / --no-amp  Mixed precision.""",
    "typer": """\
│ --lr   -l              FLOAT  The rate. [default: 0.01] │
│ --amp      --no-amp           Mixed precision.          │""",
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("kind", HELPS)
def test_options_are_read_from_help(kind):
    options = read_options(["train"], HELPS[kind])
    assert [(o.name, o.number, o.is_a_switch) for o in options] == [
        ("lr", 0.01, False),
        ("amp", None, True),
    ]


def test_the_command_overrides_the_source_which_overrides_the_help():
    Path("t.py").write_text("parser.add_argument('-l', '--lr', default=2e-3)")
    assert read_options(["python", "t.py"], HELPS["argparse"]).first("lr").number == 0.002
    words = ["python", "t.py", "--amp", "data", "-l", "0.5", "--name={run}"]
    options = read_options(words, HELPS["argparse"])
    assert options.first("lr").number == 0.5
    told = Command.of(words, options, {options.first("lr"): "{lr}"})
    assert told.words[2:] == ["--amp", "data", "-l", "{lr}", "--name={{run}}"]


def test_constants_are_options_only_if_the_script_sets_its_globals():
    Path("t.py").write_text("lr = 1e-3\n")
    assert not read_options(["python", "t.py"], "")
    Path("t.py").write_text("lr = 1e-3\nglobals().update(parse(sys.argv))\n")
    Path("small.py").write_text("lr = 0.1\n")
    assert read_options(["python", "t.py", "small.py"], "").first("lr").number == 0.1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.yml", "\ufeffout_dir: runs/a b  # here\r\nopt: {lr: 1.0e-3, name: '{x}'}\r\n"),
        ("c.json", '{"out_dir": "runs/a", "opt": {"lr": 0.001, "name": "{x}"}}'),
    ],
)
def test_a_config_file_becomes_a_template(name, text):
    Path(name).write_bytes(text.encode())
    words = ["python", "t.py", f"--config={name}"]
    options = read_options(words, "")
    told = Command.of(words, options, outputs(options) | {options.first("lr"): "{lr}"})
    assert told.words[-1] == f"--config={{dir}}/{name}"
    filled = YAML(typ="safe").load(render(name, told.files[name], {"dir": "/d", "lr": 0.5}))
    assert filled == {"out_dir": "/d", "opt": {"lr": 0.5, "name": "{x}"}}


def test_secrets_become_variables():
    words = ["t", "--password", "abc", "--db=postgres://me:hunter2222@host/db"]
    files = {"c.yml": "api_key: swordfish-swordfish\ndb:\n  password: xyz"}
    told, names = Command(words, files).without_secrets()
    assert told.words[1:] == ["--password", "$(PASSWORD)", "--db=postgres://me:$(SECRET)@host/db"]
    assert told.files == {"c.yml": "api_key: $(API_KEY)\ndb:\n  password: $(PASSWORD_4)"}
    assert names == ["PASSWORD", "SECRET", "API_KEY", "PASSWORD_4"]


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("20260101-1200-net/model_best.pth.tar", "*/model_best.pth.tar"),
        ("./logs/version_0/epoch=6-step=133.ckpt", "./logs/version_*/epoch=*.ckpt"),
        ("best-03-0.91.weights.h5", "best-*.weights.h5"),
    ],
)
def test_what_differs_between_runs_becomes_a_wildcard(path, pattern):
    assert pattern_of(path) == pattern


@pytest.mark.parametrize(
    ("help_text", "saved", "source", "is_sure"),
    [
        ("  --resume", {"fc.weight": 1}, "", True),
        ("  --resume", {"optimizer": 1}, "", False),
        ("  --init-from PATH", {"optimizer": 1}, "", False),
        ("  --init-from PATH", {"optimizer": 1}, "net.load_state_dict(", True),
        ("  --init-from PATH", {"optimizer": 1}, "optimizer.load_state_dict(", False),
        ("  --init-from PATH", {"fc.weight": 1}, "random_split(data)", False),
    ],
)
def test_a_warm_start_is_sure_only_of_weights_and_one_split(help_text, saved, source, is_sure):
    with zipfile.ZipFile("model.pt", "w") as zipped:
        zipped.writestr("model/data.pkl", pickle.dumps(saved))
    checkpoint = Checkpoint("model.pt", Path("model.pt"))
    found = find_warm_start(read_options(["t"], help_text), checkpoint, source)
    assert (not found.doubt) == is_sure


@pytest.mark.parametrize(
    ("goal", "names"),
    [
        ("Maximize", ["val_acc", "Acc@1", "eval_top1", "val/f1_score", "valAUC", "val_mAP"]),
        ("Minimize", ["val_error_top1", "val_loss_dice", "multi_logloss", "val_rmse"]),
        (None, ["val_score", "val_neg_mse", "val_acc_l2"]),
    ],
)
def test_a_name_gives_a_goal_only_if_it_is_clear(goal, names):
    assert [Score(name, 1, True).goal for name in names] == [goal] * len(names)


def test_text_stays_text():
    values = ["no", "1e3", "a: b #c", r"\d'", 'é"\n\x85😀', "", 1e-05]
    assert YAML(typ="safe").load(scalar(values)) == json.loads(json.dumps(values))


def test_only_an_unedited_draft_is_replaced():
    out = Path("study.yaml")
    Draft("first", Secrets()).write(out)
    Draft("second", Secrets()).write(out)
    out.write_text(edited := out.read_text().replace("second", "mine"))
    with pytest.raises(BadInputError, match="not an unedited draft"):
        Draft("third", Secrets()).write(out)
    assert out.read_text() == edited


def test_large_models_are_copied_for_the_script_to_save_over(tmp_path, monkeypatch):
    monkeypatch.setattr(working_folder, "MOST_BYTES", 1)
    for folder in ("project", "scratch"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / "project")
    for name in ("last.pt", "checkpoint.h5", "net.npz", "train.bin", "corpus.txt"):
        Path(name).write_text("large")
    Probe(Command(["train"], {}), tmp_path / "scratch")
    copy = tmp_path / "scratch/root" / Path.cwd().relative_to("/")
    assert {file.name for file in copy.iterdir() if file.is_symlink()} == {
        "train.bin",
        "corpus.txt",
    }
