"""An AugSearch, from its first trial to its policy and comparison."""

import json
import statistics

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boss_core.api.augsearch import MAX_RUNS, AugSearchStatus
from boss_core.api.policy import Policy
from boss_core.published import TRIAL_TABLE_KEY, TrialTable
from boss_core.store import StoreError
from boss_operator.methods.bo_aug import encoding
from boss_operator.methods.bo_aug.runs import pooled_policy, runs_of, sub_policies_of
from boss_operator.reconcile.method import State
from boss_operator.reconcile.spec import policies
from tests.builders import ended, frozen_spec, started, suggest

DIVERGED = {"outcome": "Diverged", "score": None, "message": "Diverged in epoch 1."}


def search_spec(**fields):
    return frozen_spec(kind="AugSearch", **fields)


def decoded(ops, **fields):
    numbers = {"ops": ops, "p1": 0.764, "m1": 1.6071, "p2": 0.54, "m2": 7.35}
    spec = search_spec(subPolicies=1, **fields)
    [steps] = encoding.decode(spec, {f"sub0.{name}": value for name, value in numbers.items()})
    return [(step.op, step.probability, step.magnitude) for step in steps]


def test_the_papers_example_decodes_as_in_the_paper():
    assert decoded(114.865) == [("Color", 0.76, 1.61), ("TranslateX", 0.54, 7.35)]


@pytest.mark.parametrize(
    ("ops", "pair"),
    [(0, ["Invert", "Invert"]), (1.99, ["Invert", "Rotate"]), (4, ["Rotate", "Rotate"])],
)
def test_only_the_listed_operations_are_encoded(ops, pair):
    assert [op for op, *_ in decoded(ops, operations=["Invert", "Rotate"])] == pair


def test_a_trial_gets_bo_augs_recipe_under_what_the_manifest_says():
    spec = search_spec(training={"optimizer": {}}, parameters={"batchSize": {"value": 32}})
    assignment = json.loads(suggest(spec, []).assignment.to_bytes())
    policy = assignment["training"].pop("augmentation")["policy"]
    assert [len(steps) for steps in policy["subPolicies"]] == [2, 2, 2]
    assert assignment["training"] == {
        "epochs": 120,
        "optimizer": {"name": "sgd", "nesterov": True},
        "schedule": {"name": "cosine", "interval": "Step"},
        "maxGradientNorm": 5,
        "selectEpoch": "Last",
    }
    expected = {"learningRate": 0.1, "momentum": 0.9, "weightDecay": 5e-4, "batchSize": 32}
    assert assignment["parameters"] == expected


@settings(max_examples=25)
@given(
    data=st.data(),
    runs=st.integers(1, 3),
    per_run=st.integers(1, 3),
    parallel=st.integers(1, 5),
    stages=st.sets(st.sampled_from(["confirmation", "comparison"])),
)
def test_however_trials_end_each_run_spends_its_budget_and_no_slot_waits_for_a_run(
    data, runs, per_run, parallel, stages
):
    spec = search_spec(
        runs=runs,
        subPolicies=1,
        trials={"perRun": per_run},
        sampler={"name": "random"},
        **{stage: {"seeds": 2} for stage in stages},
    )
    trials, running = [], []
    while True:
        while len(running) < parallel and (work := suggest(spec, trials)):
            trials.append(started(work))
            running.append(work.trial)
        searches = [work for work in trials if work.stage == "Search"]
        assert len(running) == parallel or len(searches) == runs * per_run
        if not running:
            break
        number = running.pop(data.draw(st.integers(0, len(running) - 1)))
        trials[number] = ended(trials[number], data.draw(st.sampled_from([None, 0.5, 0.7])))

    assert sorted(work.run for work in searches) == sorted([*range(runs)] * per_run)
    assert len({work.assignment.seed for work in searches}) == len(searches)
    assert len(trials) <= spec.planned_trials
    policy = pooled_policy(runs_of(State(spec, trials)))
    assert len(policy.sub_policies if policy else []) == len(
        {work.run for work in searches if work.succeeded}
    )


@pytest.mark.parametrize("sampler", ["gp-mcmc", "tpe"])
def test_a_run_learns_from_its_own_scores_and_no_others(sampler):
    spec = search_spec(
        runs=2, subPolicies=1, trials={"initial": 4}, sampler={"name": sampler}, seed=3
    )

    def fifth_of_run_0(own_sign, other_sign):
        trials = []
        for _ in range(8):
            work = suggest(spec, trials)
            sign = other_sign if work.run else own_sign
            trials.append(ended(work, sign * work.encoding["sub0.p1"]))
        assert len({work.encoding["sub0.p1"] for work in trials}) == 8
        return suggest(spec, trials).encoding

    assert fifth_of_run_0(1, 1) == fifth_of_run_0(1, -1)
    assert fifth_of_run_0(1, 1)["sub0.p1"] > fifth_of_run_0(-1, 1)["sub0.p1"]


@pytest.mark.parametrize(("metric", "winners"), [("accuracy", [2, 1]), ("loss", [0, 5])])
def test_the_best_policy_of_each_run_is_pooled(make_search, metric, winners):
    rig = make_search(metric={"name": metric}, parallel=1)
    scores = [0.1, 0.6, 0.9, 0.5, 0.3, 0.4]  # the runs take turns
    status = rig.run_to_the_end(lambda work: {"score": scores[work.trial]})
    assert rig.phase_reason == ("Succeeded", "PolicyFound")
    assert [(run.run, run.trial) for run in status.runs] == list(enumerate(winners))
    assert status.best == status.runs[0]

    trials = rig.reconciler.ledger.trials
    stored = Policy.model_validate_json(rig.store.read("policy.json", limit=10**6))
    assert stored.sub_policies == [sub for n in winners for sub in sub_policies_of(trials[n])]
    assert stored.sub_policies == status.policy.sub_policies
    assert rig.store.digest("policy.json", limit=10**6) == status.policy.digest


def test_each_run_is_an_optuna_study_of_15_numbers(make_search):
    rig = make_search()
    rig.run_to_the_end()
    table = TrialTable.model_validate_json(rig.store.read(TRIAL_TABLE_KEY, limit=10**6)).trials
    for run in range(2):
        shown = [(row.parameters, row.score) for row in table if row.run == run]
        assert [(t.params, t.value) for t in rig.optuna_trials(f"run-{run}")] == shown
        assert [len(numbers) for numbers, _ in shown] == [15] * 3


def test_a_restart_changes_no_proposal(make_search):
    options = {"runs": 1, "subPolicies": 1, "parallel": 1, "trials": {"initial": 2}}
    unbroken, restarted = make_search(**options), make_search(key="team/restarted", **options)
    unbroken.run_to_the_end(lambda work: {"score": work.trial})
    restarted.run_to_the_end(lambda work: restarted.restart() or {"score": work.trial})
    assert restarted.rows == unbroken.rows


def test_confirmation_unseats_a_lucky_leader(make_search):
    rig = make_search(runs=1, per_run=4, confirmation={"leaders": 3, "seeds": 2})
    first, again = [0.99, 0.1, 0.8, 0.85], {0: [0.6, 0.7], 2: [0.7, 0.66], 3: [0.9, None]}

    def result_of(work):
        score = first[work.trial] if work.confirms is None else again[work.confirms].pop()
        return {"score": score} if score else DIVERGED

    [choice] = rig.run_to_the_end(result_of).runs
    assert (choice.trial, choice.score, choice.confirmed_score) == (2, 0.8, pytest.approx(0.68))
    trials = rig.reconciler.ledger.trials
    assert rig.status.policy.sub_policies == sub_policies_of(trials[2])
    assert all(sub_policies_of(w) == sub_policies_of(trials[w.confirms]) for w in trials[4:])
    assert len({work.assignment.seed for work in trials}) == 4 + 2
    assert len(rig.optuna_trials("run-0")) == 4


@pytest.mark.parametrize(("has_test", "split"), [(True, "Test"), (False, "Validation")])
def test_the_comparison_trains_three_contenders_on_the_same_seeds(make_search, has_test, split):
    rig = make_search(per_run=1, comparison={"seeds": 2})
    scores = {"Searched": [0.8, 0.9], "NoPolicy": [0.7, 0.7], "TrivialAugment": [0.5, 0.6]}
    left = {contender: [*values] for contender, values in scores.items()}

    def result_of(work):
        assert bool(work.assignment.score_test) == bool(work.contender)
        if not work.contender:
            return {}
        score = left[work.contender].pop()
        return {"score": 0.0, "testScore": score} if has_test else {"score": score}

    found = rig.run_to_the_end(result_of).comparison
    means = [found.searched.mean, found.no_policy.mean, found.trivial_augment.mean]
    assert means == pytest.approx([statistics.mean(values) for values in scores.values()])
    assert (found.scored_on, found.searched.standard_error) == (split, pytest.approx(0.05))

    compared = rig.reconciler.ledger.trials[2:]
    used = {w.contender: w.assignment.training.augmentation.policy for w in compared}
    assert used["Searched"].sub_policies == rig.status.policy.sub_policies
    assert (used["NoPolicy"], used["TrivialAugment"].name) == (None, "trivialaugment")
    assert len({work.assignment.seed for work in compared}) == 2


def test_a_finished_search_can_be_extended_and_compares_only_its_new_policy_again(make_search):
    rig = make_search(per_run=1)
    first = rig.run_to_the_end().policy
    rig.spec["comparison"] = {"seeds": 1}
    assert (rig.reconcile().stage, rig.status.policy) == ("Comparison", first)
    rig.run_to_the_end()
    rig.spec["trials"]["perRun"] = 2
    assert (rig.reconcile().phase, rig.status.policy) == ("Running", None)
    status = rig.run_to_the_end(lambda work: {"score": 0.9})
    assert rig.store.digest("policy.json", limit=10**6) == status.policy.digest != first.digest
    assert [row.policy for row in rig.rows[7:]] == ["Searched"]
    assert (status.comparison.searched.mean, status.comparison.searched.seeds) == (0.9, 1)


def test_an_edit_to_the_search_space_blocks(make_search):
    rig = make_search()
    rig.reconcile()
    rig.spec["runs"] = 3
    assert "spec.runs was 2" in rig.reconcile().condition("Blocked").message


def test_a_run_with_no_score_is_left_out_and_a_search_with_none_fails(make_search):
    rig = make_search()
    status = rig.run_to_the_end(lambda work: DIVERGED if work.run else {})
    assert len(status.policy.sub_policies) == 3
    assert "1 of 2 runs" in status.condition("Succeeded").message

    rig = make_search(key="team/hopeless", confirmation={}, comparison={})
    assert rig.run_to_the_end(lambda work: DIVERGED).policy is None
    assert (rig.phase_reason, len(rig.rows)) == (("Failed", "NoTrialSucceeded"), 6)


def test_status_shows_no_policy_that_the_store_does_not_have(make_search, monkeypatch):
    def refuse(*_):
        raise StoreError("down")

    rig = make_search(runs=1, per_run=1)
    rig.reconcile()
    with monkeypatch.context() as patched:
        write = rig.store.write
        patched.setattr(
            rig.store, "write", lambda key, data: (write if "/" in key else refuse)(key, data)
        )
        assert (rig.finish("trial-0").policy, rig.phase_reason[1]) == (None, "StoreUnavailable")
    assert rig.reconcile().phase == "Succeeded"


def test_the_largest_status_fits_in_32_kib(make_search):
    small = make_search(
        runs=1, per_run=1, subPolicies=5, operations=["AutoContrast"], comparison={"seeds": 2}
    )
    status = small.run_to_the_end(lambda work: {"score": 1 / (work.trial + 3)})
    policy = status.policy.replace(sub_policies=status.policy.sub_policies * MAX_RUNS)
    largest = status.replace(runs=status.runs * MAX_RUNS, policy=policy)
    assert len(AugSearchStatus.model_validate(largest.to_dict()).to_bytes()) < 32 * 1024


def test_networks_that_diverge_in_the_comparison_are_not_passed_over_in_silence(make_search):
    rig = make_search(runs=1, per_run=1, comparison={"seeds": 2})
    status = rig.run_to_the_end(lambda work: DIVERGED if work.contender == "Searched" else {})
    assert "2 of 2 Searched trials gave no score" in status.condition("Succeeded").message


def test_a_short_trial_run_that_is_extended_gets_the_default_initial_design(make_search):
    rig = make_search(runs=1, per_run=1)
    rig.run_to_the_end()
    rig.spec["trials"]["perRun"] = 100
    rig.reconcile()
    assert rig.reconciler.ledger.spec.resolved.trials.initial == 10


def test_no_study_takes_the_old_policy_of_a_search_whose_edit_was_refused(make_search):
    rig = make_search(runs=1, per_run=1)
    rig.run_to_the_end()
    rig.spec["operations"] = ["Rotate"]
    with pytest.raises(policies.NoPolicyError, match="operations was"):
        policies.from_search("search", rig.reconcile())


@pytest.mark.parametrize(
    ("scores", "mean", "error"), [([1e308, 1e308], 1e308, 0), ([1.7e308, -1.7e308], 0, 1.7e308)]
)
def test_the_largest_scores_still_have_a_mean(make_search, scores, mean, error):
    search, turns = make_search(runs=1, comparison={"seeds": 2}), {}

    def result_of(work):
        return {"score": scores[turns.setdefault(work.assignment.seed, len(turns)) % 2]}

    searched = search.run_to_the_end(result_of).comparison.searched
    assert (searched.mean, searched.standard_error) == (mean, pytest.approx(error))
