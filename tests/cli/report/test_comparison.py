from pathlib import Path

import pytest
from optuna.storages import InMemoryStorage

from boss_cli.report import render_comparison
from tests.cli.report.pages import FIXED, MARKUP, Page, trained
from tests.cli.studies import run_study
from tests.operator.rig import Rig


@pytest.fixture
def store(tmp_path):
    def make(name, scores, total=None, **spec):
        trials = {"total": total or len(scores), "parallel": 1}
        spec = {"training": {"epochs": 10}, "distillation": {"enabled": False}} | spec
        rig = Rig(InMemoryStorage(), tmp_path / name, parameters=FIXED, trials=trials, **spec)
        rig.reconcile()
        for trial, score in enumerate(scores):
            rig.finish(f"trial-{trial}", **trained(score))
        if not total:
            rig.run_to_the_end(lambda _: {"score": 0.875})
        return rig.store

    return make


def compared(**stores):
    return Page(render_comparison(stores))


def test_studies_are_compared_at_the_compute_that_all_have_spent(store):
    page = compared(
        long=store("a", [0.5, 0.4, 0.7, 0.9], gpus=2),
        running=store("b", [0.6], total=3, gpus=1, training={"epochs": 20}),
        new=store("c", [], total=3, gpus=1),
    )
    assert (
        "After 20 epochs, the best validation accuracy was 0.5000 in long and 0.6000 in running. "
        "After 40, long had reached 0.9000."
    ) in page["summary"]
    assert "0.8750 on test 4 trials, in 4.0 GPU hours" in page["summary"]
    assert "new · In progress \N{EN DASH} no score" in page["summary"]
    assert "GPU hours spent" in page["progress"]
    assert "teacher" not in page["progress"]
    assert page.ids("metric0-time-study-") == ["0", "1"]
    assert "training. epochs 10 20 10 trials. total 4 3 3" in page["differences"]
    assert "learningRate" not in page["differences"]


def test_what_cannot_be_compared_is_kept_apart_or_named(store):
    own = {"trainer": {"command": ["train"]}, "metric": {"name": MARKUP, "goal": "Minimize"}}
    page = compared(
        cluster=store("a", [0.5], gpus=1),
        laptop=store("b", [3, 1e308, 2], dataset={"name": "cifar10"}, **own),
    )
    assert "After" not in page["summary"]
    for flag in ("different scores", "dataset differs", "Only some of the studies had GPUs"):
        assert flag in page["summary"]
    assert MARKUP in page["progress1"]
    assert "script" not in dict(page.elements)


def test_the_command_takes_names_and_folders_and_tells_equal_names_apart(boss):
    run_study(Path("boss-runs"))
    other = run_study(Path("other").absolute(), kind="AugSearch").rename("study")
    assert boss("report", "study", f"./{other}", "--out", "both.html").exit_code == 0
    page = Page(Path("both.html").read_text())
    assert "study and ./study" in page["summary"]
    assert "kind BossStudy AugSearch" in page["differences"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["a", "b", "--watch"], "--watch is for one study"),
        (["a", "b", "--uri", "c"], "--uri is for one study"),
        (["a", "a"], "each only once"),
        ([*"abcdefg"], "up to 6 studies"),
        (["./a", "./b"], "has no study.json"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_bad_input(boss, arguments, complaint):
    result = boss("report", *arguments, "--out", "both.html")
    assert (result.exit_code, complaint in result.stderr) == (2, True)
