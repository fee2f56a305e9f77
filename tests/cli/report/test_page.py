"""The page of `boss report`, made from stores that the reconciler has written."""

import json
import re
from collections import Counter

import matplotlib
import pytest
from optuna.storages import InMemoryStorage

from boss_cli.report import render
from boss_cli.report.plotting import COLOURS, ScoreAxis
from boss_cli.report.results import MAX_RESULTS
from boss_client.errors import BadInputError
from boss_core.api.known_parameters import REGULARIZERS
from boss_core.api.metric import Metric
from boss_core.published import TrialTable
from boss_core.store import FolderStore, StoreError
from tests.cli.report.pages import FIXED, MARKUP, Page, scripted, trained
from tests.operator.rig import Rig


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    rig = Rig(
        InMemoryStorage(),
        tmp_path_factory.mktemp("finished"),
        trials={"total": 6, "warmup": 2, "parallel": 1},
        distillation={"topK": 2},
        parameters={"batchSize": {"values": [16, 32, 512]}, "weightDecay": {"value": 0}},
        gpus=2,
    )
    rig.run_to_the_end(lambda w: scripted(w) | {"device": "NVIDIA L4" if w.trial else "<cpu>"})
    return rig


@pytest.fixture(scope="module")
def page(finished):
    return Page(finished.store)


class TestAFinishedStudy:
    def test_the_summary_has_the_winner_its_scores_and_the_cost(self, page, finished):
        rate = finished.rows[4].parameters["learningRate"]
        for expected in (
            "Finished Trial 4 won with a validation accuracy of 0.9000.",
            "The best of the warm-up reached 0.6000, so the second stage gained 0.3000.",
            "Test accuracy 0.8750",
            "Trials 6 6 succeeded",
            "GPU hours 6.0",
            f"learningRate {rate:.4g}",
        ):
            assert expected in page["summary"]
        assert "flatter" not in page["summary"]
        assert "failures" not in page

    def test_it_counts_the_trials_of_each_device(self, page):
        assert "NVIDIA L4 \N{EN DASH} 5 <cpu> \N{EN DASH} 1" in page["devices"]

    def test_the_tree_has_every_parent_and_the_winners_ancestry_stands_out(self, page, finished):
        for row in finished.rows[2:]:
            student = page.drawn(f"family-student-{row.student}-of-{row.trial}")["style"]
            teacher = page.drawn(f"family-teacher-{row.teacher}-of-{row.trial}")["style"]
            assert ("dasharray" in student, "dasharray" in teacher) == (False, True)
            assert (COLOURS["winner"] in student) == (row.trial in (2, 4))
        path = [page.drawn(f"family-student-{finished.rows[n].student}-of-{n}") for n in (4, 5)]
        assert ["stroke-width: 2.8" in edge["style"] for edge in path] == [True, False]
        assert "Trial 4 descends from 3 trials, over 2 generations." in page["family"]

    def test_each_trial_has_a_curve_in_the_colour_of_its_stage(self, page):
        roles = ["startup", "startup", "guided", "guided", "winner", "guided"]
        for trial, role in enumerate(roles):
            assert COLOURS[role] in page.drawn(f"scores-trial-{trial}")["style"]
            assert COLOURS[role] in page.drawn(f"losses-trial-{trial}")["style"]

    @pytest.mark.parametrize(
        ("chart", "labels"),
        [
            ("parameter0", ["0.001", "0.01", "0.1", "1"]),
            ("parameter1", ["0", "0.9", "0.99", "0.999"]),
            ("parameter3", ["16", "32", "512"]),
        ],
    )
    def test_a_parameter_has_the_scale_on_which_it_was_drawn(self, page, chart, labels):
        found, gaps = page.ticks(chart)
        assert found == labels
        assert gaps.min() == pytest.approx(gaps.max())
        assert "weightDecay" not in page["parameters"]

    def test_the_page_needs_nothing_else_and_its_charts_share_no_id(self, page):
        assert Counter(page.ids()).most_common(1)[0][1] == 1
        references = re.findall(r'(?:href="|src="|url\()([^")]+)', page.html)
        assert {reference.removeprefix("#") for reference in references} <= set(page.ids())
        assert "script" not in dict(page.elements)

    def test_the_same_store_gives_the_same_bytes_whatever_the_users_style(self, page, finished):
        with matplotlib.rc_context({"lines.linewidth": 9, "text.usetex": True}):
            assert render("study", finished.store) == page.html


def test_a_study_with_no_trials_shows_its_settings(make_rig):
    page = Page(make_rig(suspend=True).store)
    assert "No trial has started." in page["summary"]
    assert "epochs 164" in page["settings"]


def test_in_mid_study_running_trials_have_curves_and_there_is_no_test_score(make_rig):
    rig = make_rig()
    rig.finish("trial-0", **trained(0.5))
    rig.report("trial-1", [0.1, 0.2, 0.3])
    page = Page(rig.store)
    assert "In progress Trial 0 leads with a validation accuracy of 0.5000." in page["summary"]
    assert "scored when the winner is exported" in page["summary"]
    assert "Trials 3 of 6" in page["summary"]
    assert "Trial minutes 30.0" in page["summary"]
    assert sorted(page.ids("scores-trial-")) == ["0", "1"]
    assert "dasharray" in page.drawn("scores-trial-1")["style"]


def test_a_plain_search_with_a_trainer_metric_and_parameter_of_ones_own(make_rig):
    rig = make_rig(
        trainer={"command": ["train"]},
        metric={"name": MARKUP, "goal": "Minimize"},
        parameters=FIXED | {MARKUP: {"min": 1, "max": 4, "type": "Integer"}},
        distillation={"enabled": False},
        trials={"total": 3},
    )
    rig.run_to_the_end(lambda work: trained([30, 12.5, 1e308][work.trial]))
    page = Page(rig.store)
    assert f"Trial 1 won with a validation {MARKUP} of 12.5." in page["summary"]
    assert page.ticks("parameter5")[0] == ["1", "2", "3", "4"]
    assert "family" not in page
    assert "Warm-up" not in page.html
    assert "<script" not in page.html


@pytest.mark.usefixtures("no_charts")
def test_selection_on_the_test_split_and_changed_data_are_flagged(make_rig):
    rig = make_rig(dataset={"name": "digits", "test": 0.2, "selectOn": "Test"})
    rig.finish("trial-0", score=0.5, dataChanged="3 files were added.")
    summary = Page(rig.store)["summary"]
    assert "with a test accuracy of 0.5000. Selected on the test split." in summary
    assert "3 files were added." in summary


@pytest.mark.usefixtures("no_charts")
def test_the_time_of_the_mean_trial_is_shown_by_phase(make_rig, page):
    def timed(work):
        spent = {"startUp": 1, "data": 2, "training": 5 + 2 * work.trial, "evaluation": 1}
        return scripted(work) | {"timings": spent | {"upload": 0}}

    rig = make_rig(trials={"total": 2})
    rig.run_to_the_end(timed)
    expected = (
        "Start-up 10% 1.00 s Data 20% 2.00 s Training 60% 6.00 s Evaluation 10% 1.00 s Upload 0%"
    )
    assert expected in Page(rig.store)["time"]
    assert "time" not in page


def test_files_that_trainers_have_spoilt_cost_only_their_own_curves(make_rig):
    rig = make_rig(trials={"total": 4})
    rig.run_to_the_end(scripted)
    rig.store.delete(f"{rig.rows[0].key}/result.json")
    rig.store.write(f"{rig.rows[1].key}/result.json", b'{"epochs": [{"score": NaN}]}')
    rig.store.write(f"{rig.rows[1].key}/progress.json", b"\xff" * 2**21)
    export = json.loads(rig.store.read("study.json", limit=2**20))["export"]
    rig.store.write(f"{export['key']}/model.json", b"[]")
    page = Page(rig.store)
    assert "Trial 2 won" in page["summary"]
    assert sorted(page.ids("scores-trial-")) == ["2", "3"]


def test_five_thousand_trials_take_few_reads_and_a_small_page(make_rig, monkeypatch):
    rig = make_rig(parameters=FIXED | {"alpha": {"min": 0, "max": 1}})
    rig.run_to_the_end(scripted)
    rows = rig.rows + [
        rig.rows[-1].replace(trial=n, score=0.9 + n / 1e5, student=n - 1, teacher=n - 3)
        for n in range(6, 5000)
    ]
    rig.store.write("trials.json", TrialTable(trials=rows).to_bytes())
    read, keys = rig.store.read, []
    monkeypatch.setattr(
        rig.store, "read", lambda key, limit: keys.append(key) or read(key, limit=limit)
    )
    page = Page(rig.store)
    assert "Trials 5,000" in page["summary"]
    assert len(page.ids("scores-trial-")) == MAX_RESULTS
    assert len(keys) <= MAX_RESULTS + 7
    assert len(page.html) < 500_000


@pytest.mark.parametrize(("metric", "sign"), [("accuracy", 1), ("loss", -1)])
def test_the_score_axis_leaves_out_a_network_at_chance_level(metric, sign):
    scores = [sign * score for score in (0.1, 0.96, 0.97, 0.98, 0.99)]
    axis = ScoreAxis.fit(scores, Metric(name=metric))
    assert [axis.hides(score) for score in scores] == [True, False, False, False, False]
    assert not ScoreAxis.fit(scores[1:], Metric(name=metric)).is_cut


@pytest.mark.parametrize(
    ("overview", "complaint"),
    [
        (None, "has no study.json"),
        (b"{", "damaged, or from a newer version"),
        (
            b'{"kind": "BossStudy", "spec": {}, "phase": "Pending", "gpus": 0}',
            "is damaged. The spec has neither",
        ),
        (
            b'{"kind": "Other", "spec": {}, "phase": "Pending", "gpus": 0}',
            "does not know the kind Other",
        ),
    ],
)
def test_a_store_with_no_readable_study_is_bad_input(tmp_path, overview, complaint):
    store = FolderStore(tmp_path)
    if overview:
        store.write("study.json", overview)
    with pytest.raises(BadInputError, match=complaint):
        render("study", store)


def test_a_store_that_is_down_is_bad_input(tmp_path):
    class Down(FolderStore):
        def entry(self, key):
            raise StoreError("connection refused")

    with pytest.raises(BadInputError, match="Could not read the study: connection refused"):
        render("study", Down(tmp_path))


def test_a_budget_shows_what_was_spent_and_the_winners_line_of_descent(tmp_path):
    fixed = FIXED | {name: {"value": 0} for name in REGULARIZERS} | {"mixup": {"min": 0, "max": 1}}
    spec = {"budget": {"epochs": 120}, "trials": {"total": 4, "parallel": 1}, "parameters": fixed}
    rig = Rig(InMemoryStorage(), tmp_path, **spec)
    rig.run_to_the_end(lambda work: {"score": [0.5, 0.7, 0.6, 0.9][work.trial]})
    page = Page(rig.store)
    assert "Epochs spent 120 of a budget of 120" in page["summary"]
    assert "by epochs spent" in page["progress"]
    _, second, _, last = (work.epochs for work in rig.reconciler.ledger.trials)
    assert (
        f"Of the 120 epochs spent, {second + last} went to the trials below, "
        f"{112 - second - last} to other trials and 8 to the export."
    ) in page["descent"]
    assert f" 1 {second} 0.7000 " in page["descent"]
    assert f" 3 {last} 0.9000 " in page["descent"]


def test_a_script_with_no_teacher_has_warm_starts_and_a_metric_that_names_its_split(make_rig):
    rig = make_rig(
        script={"command": ["train", "{student}", "{dir}"], "checkpoint": "best.pt"},
        dataset=None,
        metric={"name": "val_loss", "goal": "Minimize"},
        parameters={},
        trials={"total": 2, "warmup": 1, "parallel": 1},
    )
    rig.run_to_the_end(lambda work: {"score": 1200.3 - work.trial / 10})
    page = Page(rig.store)
    assert "won with a val_loss of 1,200.2." in page["summary"]
    assert "Warm start" in page["progress"]
    assert re.findall("(?i)distil|teach|validation val", page.html) == []
    assert [row.cells()["stage"] for row in rig.rows] == ["Warmup", "WarmStart"]


@pytest.mark.usefixtures("no_charts")
def test_a_trial_costs_its_time_on_each_of_its_nodes(make_rig):
    rig = make_rig(trials={"total": 1, "nodes": 2}, gpus=4)
    rig.run_to_the_end(scripted)
    page = Page(rig.store)
    assert "GPU hours 4.0" in page["summary"]
    assert "Seconds Nodes 0 0.5000 1,800 2" in page["leaders"]
