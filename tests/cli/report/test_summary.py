"""What the top of the page says about how a study ended, and what its stages gained."""

import json
import re
from pathlib import Path

import pytest
from markupsafe import Markup
from optuna.storages import InMemoryStorage

from boss_client.storage.published import StatusFile
from boss_client.storage.run_lock import RunLock
from boss_core.store import open_store
from boss_operator.ledger.records import Lease
from boss_operator.runners import Observation
from tests.cli.report.pages import DIVERGED, FIXED, MARKUP, Page, scripted, trained
from tests.operator.rig import Rig

TRACEBACK = f'Traceback (most recent call last):\n  File "a.py", line 1\nValueError: {MARKUP}'

pytestmark = pytest.mark.usefixtures("no_charts")


def edit_overview(rig, **fields):
    overview = json.loads(rig.store.read("study.json", limit=2**20))
    rig.store.write("study.json", json.dumps(overview | fields).encode())


def test_a_study_whose_run_is_gone_is_stopped_and_says_when_and_how_to_go_on(make_rig):
    rig = make_rig()
    rig.finish("trial-0", score=0.5)
    run = RunLock(rig.store.path_of("study.json").parent)
    run.renew()
    assert re.search("In progress .* 1 running", Page(rig.store)["summary"])
    run.close()
    summary = Page(rig.store)["summary"]
    assert "study Stopped Trial 0 leads" in summary
    assert re.search(r"stopped on 2\S+ at \S+ UTC. To resume, run the same boss run com", summary)
    assert "1 succeeded, 2 queued" in summary
    assert "Trial 1 was interrupted." in summary


def test_time_that_is_held_before_any_trial_has_ended_does_not_read_as_none(make_rig):
    rig = make_rig()
    edit_overview(rig, gpuTime={"heldSeconds": 90, "trainingSeconds": 0, "device": "GPU"})
    assert "GPU minutes held 1.5" in Page(rig.store)["summary"]
    edit_overview(rig, gpuTime={"heldSeconds": 90, "trainingSeconds": 0, "device": "CPU"})
    assert "Wall-clock minutes 1.5" in Page(rig.store)["summary"]


def test_a_suspended_study_says_how_to_go_on(make_rig):
    assert "Set suspend to false to resume." in Page(make_rig(suspend=True).store)["summary"]


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (
            {"trials": {"total": 6, "targetScore": 0.4}},
            "It ended on its target. A trial reached the target of 0.4.",
        ),
        ({"activeDeadlineSeconds": 60}, "It ended on its deadline. Trials have run for 60 s."),
        (
            {"trials": {"total": 9, "warmup": 2, "parallel": 1, "patience": 2}},
            "It ended when its patience ran out. 2 trials in a row did not beat the best.",
        ),
        (
            {
                "parameters": FIXED | {"batchSize": {"values": [16, 32]}},
                "distillation": {"enabled": False},
            },
            "It ended early. The search space is exhausted",
        ),
    ],
)
def test_a_study_that_ended_early_says_why(make_rig, spec, expected):
    rig = make_rig(**spec)
    rig.finish("trial-0", score=0.5)
    rig.wait(60)
    rig.run_to_the_end(lambda work: {"score": 0.1})
    assert expected in Page(rig.store)["summary"]
    edit_overview(rig, ending=None)
    assert "It ended early. No reason was recorded." in Page(rig.store)["summary"]


def test_a_failed_study_promises_no_test_score_and_keeps_the_lines_of_its_traceback(make_rig):
    rig = make_rig(trials={"total": 6, "maxFailed": 0})
    rig.finish("trial-0", score=0.5)
    rig.finish("trial-1", outcome="Failed", score=None, message=TRACEBACK)
    rig.run_to_the_end()
    page = Page(rig.store)
    assert "Failed Trial 0 did best" in page["summary"]
    assert "Test accuracy \N{EN DASH} the study failed, so nothing was exported" in page["summary"]
    header = page.html.partition("</header>")[0]
    assert "<pre>  File &#34;a.py&#34;, line 1\nValueError: &lt;script&gt;" in header


def test_a_test_split_that_gave_no_score_is_not_reported_as_missing(make_rig):
    unscored = {"score": None, "message": "There is no test score: it is not a finite number."}
    rig = make_rig(trials={"total": 1})
    rig.run_to_the_end(lambda work: unscored if work.stage == "Export" else scripted(work))
    summary = Page(rig.store)["summary"]
    assert unscored["message"] in summary
    assert "the export gave none" in summary
    assert "It ended" not in summary


def test_trials_with_no_score_are_grouped_by_message_and_show_their_parameters(make_rig):
    rig = make_rig(trials={"total": 3}, parameters=FIXED | {"momentum": {"value": 0.999985}})
    rig.run_to_the_end(lambda work: DIVERGED | ({"message": MARKUP} if work.trial == 1 else {}))
    page = Page(rig.store)
    assert "No trial has given a score. " in page["summary"]
    assert "3 of 3 trials went wrong, 2 with: The loss was not finite." in page["summary"]
    assert page["failures"].count("Trial learningRate momentum weightDecay batchSize") == 2
    assert "2 pruned: trials 0 and 2 The loss was not finite." in page["failures"]
    assert "0 0.1 0.999985 0 32 2 0.1 0.999985 0 32" in page["failures"]
    assert f"1 pruned: trial 1 {MARKUP}" in page["failures"]
    assert "<script" not in page.html


@pytest.fixture
def two_stages(make_rig):
    def make(scores, errors=(0.03, 0.01, 0.04), **spec):
        def result(work):
            score = scores[work.trial]
            epochs = [{"loss": 1, "score": score - below} for below in (0.4, 0.1, 0)]
            return trained(score, epochs=epochs, score_error=errors[work.trial])

        rig = make_rig(trials={"total": 3, "warmup": 2, "parallel": 1}, **spec)
        rig.run_to_the_end(result)
        return rig

    return make


@pytest.mark.parametrize(
    ("metric", "scores", "expected"),
    [
        ("accuracy", (0.7, 0.5, 0.9), "0.7000, so the second stage gained 0.2000, 4.0 times the"),
        ("accuracy", (0.7, 0.5, 0.74), "gained 0.0400, within the standard error of that"),
        ("accuracy", (0.7, 0.5, 0.6), "second stage 0.6000, so the second stage lost 0.1000, 2.0"),
        ("accuracy", (0.7, 0.5, 0.7), "so the second stage gained nothing."),
        ("loss", (0.7, 0.9, 0.6), "so the second stage gained 0.1000"),
        ("loss", (0.7, 0.9, 0.8), "so the second stage lost 0.1000"),
    ],
)
def test_the_gain_has_its_sign_and_the_error_of_a_difference(two_stages, metric, scores, expected):
    summary = Page(two_stages(scores, metric={"name": metric}).store)["summary"]
    assert expected in summary
    assert ("of that difference, 0.0500." in summary) == (scores[0] != scores[2])


def test_a_winner_behind_a_lost_checkpoint_has_gained_nothing(two_stages):
    rig = two_stages((0.9192, 0.5, 0.9053))
    for weights in ("trial-0", "export"):
        for key in rig.store.keys():  # noqa: SIM118
            if key.startswith(f"{weights}/") and key.endswith(".safetensors"):
                rig.store.delete(key)
    rig.restart()
    rig.reconcile()
    rig.exit("export", 1)
    rig.run_to_the_end()
    assert (
        "Trial 2 won with a validation accuracy of 0.9053. Trial 0 reached 0.9192, but its "
        "checkpoint was lost. The best of the warm-up reached 0.9192, so the second stage lost "
        "0.0139, within"
    ) in Page(rig.store)["summary"]


@pytest.mark.parametrize(("error", "warns"), [(0.02, True), (0.25, False)])
def test_trials_still_improve_if_they_gain_more_than_their_error(two_stages, error, warns):
    summary = Page(two_stages((0.7, 0.5, 0.9), [error] * 3).store)["summary"]
    assert ("still improving at their last epoch (3 of the best 3)" in summary) == warns


@pytest.mark.parametrize(
    ("curve", "warns"),
    [
        ([0.9 + epoch / 1e5 for epoch in range(10)], False),
        ([0.90, 0.86, 0.91, 0.85, 0.90, 0.87, 0.91, 0.86, 0.88, 0.93], False),
        ([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.9, 0.9, 0.9], False),
        ([0.5 + epoch / 50 for epoch in range(10)], True),
    ],
)
def test_a_curve_that_ends_flat_or_only_jitters_is_not_still_improving(make_rig, curve, warns):
    rig = make_rig(trials={"total": 1})
    rig.run_to_the_end(lambda work: trained(curve[-1], epochs=[{"score": s} for s in curve]))
    assert ("still improving" in Page(rig.store)["summary"]) == warns


@pytest.mark.parametrize("target", [None, 0.4])
@pytest.mark.parametrize("script", [None, {"command": ["train", "{epochs}", "{x}"]}])
def test_a_budget_that_is_cut_short_counts_only_trained_epochs(make_rig, boss, target, script):
    own = {"script": script, "dataset": None, "parameters": {"x": {"min": 0, "max": 1}}}
    spec = {"budget": {"epochs": 2000}, "trials": {"parallel": 2, "targetScore": target}}
    rig = make_rig(**spec | (own if script else {"parameters": {}}))
    rig.report("trial-1", [0.1] * 3)
    rig.runner.start = lambda work, spec: rig.runner.attempts.update(
        {work.attempt.key: Observation("Waiting")}
    )
    rig.spec["trials"]["parallel"] = 3
    rig.wait(2)
    rig.finish("trial-0", score=0.5)
    rig.reconcile()
    StatusFile(rig.store).write(rig.status)
    spent = rig.rows[0].epochs + (4 if target else 3)  # one that is stopped pays for its last
    assert rig.rows[2].state == ("Pruned" if target else "Queued")
    assert f"Epochs spent {spent} of a budget" in Page(rig.store)["summary"]
    assert f" {spent} of 2000 epochs spent" in boss("status", "--uri", rig.store.uri).stdout


def test_a_budget_in_gpu_hours_is_reported_from_s3(s3, boss, tmp_path, monkeypatch):
    for name, value in s3.env.items():
        monkeypatch.setenv(name, value)
    s3.client.create_bucket(Bucket="reports")
    rig = Rig(InMemoryStorage(), tmp_path, gpus=4, budget={"gpuHours": 4}, trials={"parallel": 1})
    rig.store = open_store("s3://reports/hours")
    rig.reconcile()
    rig.runner.held["pod"] = Lease(gpus=4, since=rig.now)
    rig.wait(898)
    status = rig.finish("trial-0", score=0.5, seconds=900)
    assert boss("report", "--uri", rig.store.uri, "--out=page.html").exit_code == 0
    text = Markup(Path("page.html").read_text()).striptags()
    assert status.budget.spent == pytest.approx(1)
    assert "Trial 0 leads with a validation accuracy of 0.5000" in text
    assert "Budget spent25% of 4 GPU hours" in text
    assert "GPU hours held1.0" in text
