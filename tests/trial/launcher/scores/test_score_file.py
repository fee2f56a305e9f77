"""Which scores a file gives, as it goes through its versions."""

import os

import pytest

from boss_core.programs.script.spec import Script
from boss_trial.launcher.scores.score_file import ScoreFile
from boss_trial.launcher.scores.selection import AmbiguousScoreError
from boss_trial.launcher.script.folders import Folders
from boss_trial.launcher.script.working_folder import WorkingFolder

TWO = "epoch,acc\n0,0.5\n1,0.9\n"


@pytest.fixture
def follow(tmp_path):
    def write(name, text):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def follow(*versions, restored=None, student=None, key="acc", has_finished=True):
        """Each version is the text of a/log, or a path and a text."""
        for folder, text in {"dir/a": restored, "student": student}.items():
            if text:
                write(f"{folder}/log", text)
        (cwd := tmp_path / "cwd").mkdir()
        working = WorkingFolder(cwd, tmp_path / "root", [], "")
        folders = Folders(Script(command=["x"]), tmp_path / "dir", working)
        file = ScoreFile("*/log", key, folders, tmp_path / "student")
        for second, version in enumerate(versions):
            name, text = version if isinstance(version, tuple) else ("a/log", version)
            os.utime(write(f"dir/{name}", text), (second, second))
            file.close(has_finished=False)
        file.close(has_finished=has_finished)
        return file

    return follow


def values(file):
    return [reading.value for reading in file.scores(None).epochs]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffacc,epoch\r\n0.5,0\r\n\r\n0.9,1",
        TWO.encode("utf-16"),
        "      epoch,     acc\n          1,     0.5\n          2,     0.9\n",
        "Run 3\nepoch;acc\n0;0,5\nepoch;acc\n1;0,9\n",
        "epoch,step,loss,acc\n0,9,1.2,\n0,19,,0.5\n1,29,0.8,NA\n1,39,,tensor(0.9)\n",
        "epoch\tphase\tacc\n0\ttrain\t0.7\n0\tval\t0.5\n1\ttrain\t1\n1\tval\t0.9\n",
        '{"acc": 0.5}\n{"loss": 1, "acc": null}\n{"acc": 0.\n{"acc": "0.9"}\n{"acc": 0.99',
        '{"epoch": 2, "log_history": [{"loss": 1}, {"acc": 0.5}, {"acc": 0.9}]}',
        '{"loss": [2, 1], "acc": [0.5, 0.9]}',
        '{"1": {"acc": 0.5}, "2": {"acc": 0.9}}',
    ],
)
def test_the_layouts_of_real_loggers_give_the_same_scores(follow, text):
    assert values(follow(text)) == [0.5, 0.9]


def test_half_a_line_is_no_score(follow):
    assert values(follow("acc\n0.", "acc\n0.5\n0.9", has_finished=False)) == [0.5]


@pytest.mark.parametrize(
    "versions",
    [
        ["epoch,acc\n0,0.5\n", "", "epoch,loss,acc\n0,,0.5\n1,3,0.9\n"],
        ["acc\n0.5\n", "acc\n0.5\n0.", "acc\n0.5\n0.9\n"],
        ['{"acc": 0.5}', '{"acc":', '{"acc": 0.9}'],
        ["epoch,acc\n0,0.5\n", ("b/log", TWO), ("c/log", TWO)],
    ],
)
def test_a_row_counts_once_however_often_it_is_written(follow, versions):
    assert values(follow(*versions)) == [0.5, 0.9]


@pytest.mark.parametrize(
    ("before", "versions", "own"),
    [
        ({"restored": TWO}, [], []),
        ({"restored": TWO}, [f"{TWO}epoch,acc\n1,0.9\n2,0.7\n"], [0.9, 0.7]),
        ({"restored": f"{TWO}2,0."}, [f"{TWO}2,0.2,0.7\n"], [0.7]),
        ({"restored": TWO}, ["epoch,acc\n0,0.5\n", TWO], [0.5, 0.9]),
        ({"restored": TWO}, [("b/log", "epoch,acc\n0,0.5\n"), ("b/log", TWO)], [0.5, 0.9]),
        ({"restored": "acc\n0.5\n0."}, ["acc\n", "acc\n0.5\n0.9\n"], [0.5, 0.9]),
        ({"restored": '{"acc": 0.5}'}, ['{"acc": 0.5}'], [0.5]),
        ({"student": TWO}, [TWO, f"{TWO}2,0.7\n"], [0.7]),
        ({"student": TWO}, ["epoch,acc\n0,0.5\n1,0.7\n"], [0.7]),
    ],
)
def test_only_the_attempts_own_rows_count(follow, before, versions, own):
    assert values(follow(*versions, **before)) == own


def test_a_second_score_at_the_last_step_is_that_of_the_final_model(follow):
    scores = follow("step,acc\n10,0.9\n20,0.7\n20,0.9\n").scores(2)
    assert (len(scores.epochs), scores.final.value) == (2, 0.9)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("epoch,acc\n0,good\n", "log has 'good' as acc"),
        ('{"acc": 0.5}\n{"acc": 0.9,}\n', "not valid JSON in line 2"),
        ("epoch,acc\n0,0,5\n", "3 values in line 2, under 2 headings"),
        ("epoch,acc\n0,0.5\n0,0.6\n1,0.7\n", "several values of acc for one epoch"),
    ],
)
def test_a_file_that_leaves_a_doubt_is_refused(follow, text, said):
    with pytest.raises(AmbiguousScoreError, match=f"script.scoreFile.*{said}"):
        values(follow(text))


@pytest.mark.parametrize(
    ("version", "said"),
    [
        (("b.csv", TWO), "path: the script wrote no file at {dir}/*/log. {dir} holds b.csv."),
        (
            '{"epoch": 1, "val": {"acc": 1}}',
            "key: log has no value of acc. It has val.acc, epoch.",
        ),
    ],
)
def test_with_no_score_it_says_what_was_there(follow, version, said):
    assert follow(version).explain_no_score() == f"script.scoreFile.{said}"
