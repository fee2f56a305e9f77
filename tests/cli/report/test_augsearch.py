"""The page of an AugSearch."""

import json
import re
import sys

import numpy as np
import pytest
from optuna.storages import InMemoryStorage
from scipy import stats

from boss_cli.report import render
from boss_cli.report.augsearch.comparison import CRITICAL_T, Mean, judge
from boss_core.api.augsearch import MAX_SEEDS
from boss_core.api.metric import Metric
from boss_core.api.policy import Policy
from tests.cli.report.pages import DIVERGED, FIXED, Page, scripted
from tests.operator.rig import Rig
from tests.testbed.processes import run


@pytest.fixture
def make_search(make_rig):
    return lambda **spec: make_rig(
        kind="AugSearch",
        subPolicies=2,
        sampler={"name": "random"},
        trials={"perRun": 2, "parallel": 1},
        **{"runs": 1} | spec,
    )


def luck_misleads(work):
    """Trial 0 leads the search, but trial 1 does better on new seeds."""
    if work.contender:
        level = {"Searched": 0.8, "NoPolicy": 0.7, "TrivialAugment": 0.75}[work.contender]
        return {"score": 0.5, "testScore": level + work.assignment.seed % 2 * 0.02}
    return {
        "score": [0.9, 0.6][work.trial] if work.confirms is None else 0.65 + work.confirms / 10
    }


def test_it_shows_the_confirmed_policy_and_whether_it_paid_off(make_search):
    rig = make_search(confirmation={"leaders": 2, "seeds": 1}, comparison={"seeds": 2})
    status = rig.run_to_the_end(luck_misleads)
    page = Page(rig.store)
    assert "the mean test accuracy is 0.8100, against 0.7100 with no policy" in page["summary"]
    assert page["verdict"].startswith(
        "The policy helped. Against no policy, it gained 0.1000, 7.1 times the standard error of "
        "that difference, 0.0141. Against TrivialAugment, it gained 0.0500, 3.5 times"
    )
    assert "TrivialAugment 0.7600 ± 0.0100 2" in page["comparison"]
    assert "0 0 0.9000 0.6500 1 0 1 0.6000 0.7500 1 pooled" in page["confirmation"]
    assert "Run 0 trial 1: 0.6000" in page["runs"]
    steps = [step for steps in status.policy.sub_policies for step in steps]
    shown = re.findall(r"(\w+) p ([\d.]{4})", page["policy"])
    assert shown == [(step.op, f"{step.probability:.2f}") for step in steps]


def test_an_extended_search_is_compared_by_its_new_policy_alone(make_search):
    rig = make_search(comparison={"seeds": 1})
    rig.run_to_the_end(lambda work: {"score": 0.5})
    rig.spec["trials"]["perRun"] = 3
    rig.run_to_the_end(lambda work: {"score": 0.7})
    assert "Searched policy 0.7000 1 No policy 0.5000 1" in Page(rig.store)["comparison"]


def test_in_mid_search_it_shows_images_under_each_leaders_sub_policies(make_search):
    rig = make_search(runs=2, operations=["Invert"])
    rig.finish("trial-0", score=0.5)
    assert not Page(rig.store).pictures()
    page = Page(rig.store, images=True)
    assert "No policy has been pooled yet." in page["summary"]
    assert "Run 1 no score" in page["runs"]
    originals, *augmented = (np.split(strip, 8, axis=1) for strip in page.pictures())
    assert len(augmented) == 2
    outcomes = {
        "same" if (after == before).all() else "inverted" if (after == ~before).all() else "?"
        for images in augmented
        for before, after in zip(originals, images, strict=True)
    }
    assert outcomes == {"same", "inverted"}
    assert render("study", rig.store, images=True) == page.html


def test_an_altered_policy_and_lost_images_are_named(make_search):
    rig = make_search()
    sub_policies = rig.run_to_the_end().policy.sub_policies
    rig.store.write("policy.json", Policy(sub_policies=sub_policies[:1]).to_file())
    overview = json.loads(rig.store.read("study.json", limit=2**20))
    overview["data"] = overview["policy"] | {"key": "gone/data.json"}
    rig.store.write("study.json", json.dumps(overview).encode())
    page = Page(rig.store, images=True)
    assert "The pooled policy is missing or has been altered" in page["summary"]
    assert re.search("There are no sample images: .*gone/data.json", page["policy"])


@pytest.mark.usefixtures("no_charts")
def test_without_a_comparison_it_says_so_and_how_to_get_one(make_search):
    rig = make_search()
    rig.run_to_the_end(lambda work: DIVERGED if work.trial == 0 else {"score": 0.97})
    page = Page(rig.store)
    assert "The policy was not compared with training without it" in page["verdict"]
    assert "add comparison: {seeds: 3} to the spec" in page["verdict"]
    assert "With no policy \N{EN DASH} not compared" in page["summary"]
    assert f"Trial Policy 0 {rig.rows[0].policy}" in page["failures"]


@pytest.mark.usefixtures("no_charts")
def test_a_policy_that_loses_is_reported_as_worse(make_search):
    rig = make_search(comparison={"seeds": 2})
    rig.run_to_the_end(lambda work: {"score": 0.9 if work.contender == "NoPolicy" else 0.8})
    assert Page(rig.store)["verdict"] == (
        "The policy did harm. Against no policy, it lost 0.1000. Against TrivialAugment, it "
        "scored the same. These are validation scores, which favour the policy that was chosen "
        "on them."
    )


@pytest.mark.usefixtures("no_charts")
def test_a_search_whose_deadline_cut_off_its_comparison_says_both(make_search):
    rig = make_search(comparison={"seeds": 2}, activeDeadlineSeconds=60)
    rig.finish("trial-0", score=0.5)
    rig.wait(60)
    rig.run_to_the_end()
    page = Page(rig.store)
    assert "It ended on its deadline." in page["summary"]
    assert "The search ended before both had a score." in page["verdict"]


@pytest.mark.parametrize(
    ("searched", "baseline", "metric", "gain", "is_clear"),
    [
        ([0.90, 0.91, 0.92], [0.87, 0.88, 0.89], "accuracy", 0.03, True),
        ([0.90, 0.91, 0.92], [0.87, 0.88, 0.89], "loss", -0.03, True),
        ([0.90, 0.91, 0.92], [0.88, 0.89, 0.90], "accuracy", 0.02, False),
        ([0.9], [0.1], "accuracy", 0.8, False),
        ([0.1, 0.2, 0.3], [0.3, 0.2, 0.1], "accuracy", 0, False),
    ],
)
def test_a_difference_is_clear_only_if_the_seeds_do_not_explain_it(
    searched, baseline, metric, gain, is_clear
):
    verdict = judge(Mean(searched, 0), Mean(baseline, 0), Metric(name=metric))
    assert verdict.difference.gain == pytest.approx(gain, rel=1e-9, abs=0)
    assert verdict.is_clear == is_clear


def test_the_critical_values_are_students():
    wanted = {n: stats.t.ppf(0.975, 2 * n - 2) for n in range(2, MAX_SEEDS + 1)}
    assert pytest.approx(wanted, abs=0.005) == CRITICAL_T


def test_a_light_install_reports_on_each_kind_and_says_what_it_leaves_out(make_search, tmp_path):
    search = make_search(comparison={"seeds": 2})
    search.run_to_the_end()
    study = Rig(InMemoryStorage(), tmp_path / "other", parameters=FIXED, trials={"total": 1})
    study.run_to_the_end(scripted)
    program = """if True:
        import pathlib, sys
        sys.modules.update(dict.fromkeys(["torch", "torchvision", "scipy", "sklearn"]))
        from boss_cli.report import render
        from boss_core.store import open_store
        print(*(render("light", open_store(uri), images=True) for uri in sys.argv[1:]))
    """
    pages = run(sys.executable, "-c", program, search.store.uri, study.store.uri).stdout
    assert "There are no sample images: they need PyTorch" in pages
    assert "Trial 0 won" in pages
