"""Runs examples/papers shrunken, with the real search and the real trainer.

The segmentation and AugSearch manifests need other data, and have tests of their own.
"""

import re

import pytest
import torch

from benchmarks import equal_compute
from boss_client.manifests import read_manifests
from boss_core.api.bossstudy import BossStudySpec
from boss_core.store import FolderStore
from boss_operator.methods.shared.parents import pool
from boss_operator.reconcile.attempts import results
from boss_trainer.jobs.attempt import run_attempt
from boss_trial.snapshots import Snapshots
from boss_trial.workspace import Workspace
from tests.builders import export_of, frozen_spec, started, suggest
from tests.testbed import ROOT

MANIFESTS = read_manifests(sorted((ROOT / "examples/papers").glob("*.yaml")))
FEW_DIGITS = {"name": "digits", "trainSamples": 40, "validation": 20}
PARENTS = {"Fresh": False, "None": False, "Pool": True, "Previous": True, "Student": True}


def small_model(spec):
    untagged = spec.model.name.partition(".")[0]
    return re.sub(r"2x\d+d", "2x4d", re.sub(r"wrn-.*", "wrn-10-1", untagged))


def traits(spec):
    distillation, noise = spec.distillation, spec.dataset.label_noise
    return {
        "model": small_model(spec),
        "task": spec.task,
        "sampler": spec.sampler.name,
        "method": distillation.enabled and (distillation.student, distillation.teacher),
        "loss": distillation.loss.name,
        "noise": noise and noise.type,
    }.items()


def each_trait_once():
    seen = set()
    for manifest in MANIFESTS:
        spec = manifest.resource.spec
        if isinstance(spec, BossStudySpec) and spec.task != "InstanceSegmentation":
            new = traits(spec) - seen
            seen |= new
            if "model" in dict(new):
                yield pytest.param(one_epoch_of(small_model(spec)), id=small_model(spec))
            if dict(new).keys() - {"model"}:
                yield pytest.param(shrunken(spec), id=manifest.name)


def one_epoch_of(model):
    return frozen_spec(
        dataset=FEW_DIGITS,
        model={"name": model},
        training={"epochs": 1},
        trials={"total": 1},
        distillation={"enabled": False},
    )


def shrunken(spec):
    fields = spec.to_dict() | {"model": {"name": "convnet"}}
    fields["dataset"] = FEW_DIGITS | {
        "labelNoise": spec.dataset.label_noise,
        "labeledSamples": spec.dataset.labeled_samples and 10,
    }
    fields["training"] |= {"epochs": 2}
    fields["training"]["schedule"].pop("milestones", None)
    augmentation = fields["training"]["augmentation"]
    augmentation["cropPadding"] = 1
    if augmentation.get("policy", {}).get("augSearch"):
        augmentation["policy"] = {"name": "autoaugment"}
    if spec.trials.total > 1:
        fields["trials"] = {"total": 3, "warmup": 2}
        fields["parameters"] |= {"learningRate": {"min": 1e-4, "max": 1e-3}}
    if spec.sampler.name != "random":
        fields["sampler"]["options"] = fields["sampler"].get("options", {}) | {"startupTrials": 2}
    return frozen_spec(**fields)


@pytest.mark.parametrize("spec", [*each_trait_once()])
def test_a_shrunken_experiment_runs_to_its_export(spec, tmp_path):
    store, trials = FolderStore(tmp_path), []

    def run(work):
        work = started(work)
        store.write(f"{work.attempt.key}/assignment.json", work.assignment.to_bytes())
        run_attempt(Workspace(store, work.attempt.key), Snapshots(300), torch.device("cpu"))
        outcome = results.read_result(store, work, trials, with_scores=False)
        assert outcome.state == "Succeeded", outcome
        return work.replace(outcome=outcome)

    while work := suggest(spec, trials):
        trials.append(run(work))
    assert len(trials) == spec.trials.total
    last, wanted = trials[-1].assignment, spec.distillation
    assert bool(last.student) == (wanted.enabled and PARENTS[wanted.student])
    assert bool(last.teacher) == (wanted.enabled and PARENTS[wanted.teacher])
    assert run(export_of(spec, trials)).outcome.weights == pool(spec, trials)[0].digest


def test_a_study_that_is_in_several_tables_is_the_same_in_each():
    first = {}
    for manifest in MANIFESTS:
        spec = manifest.resource.spec
        assert first.setdefault((manifest.kind.plural, manifest.name), spec) == spec
    assert len(first) < len(MANIFESTS)


@pytest.mark.parametrize("size", equal_compute.SIZES.values(), ids=equal_compute.SIZES)
def test_the_arms_of_the_equal_compute_benchmark_are_valid_and_cost_alike(size):
    budget, costs = size.budgets[0], {}
    for workload in equal_compute.workloads(None, None).values():
        for arm in equal_compute.STUDIES:
            spec = BossStudySpec.admit(
                equal_compute.Contest(size, workload, 0, budget).spec_of(arm)
            )
            taught = spec.trials.total - spec.trials.warmup if spec.trials.warmup else 0
            planned = (spec.trials.total + taught / 3) * spec.training.epochs
            costs[arm] = spec.budget.epochs if spec.budget else planned
    assert all(budget - 4 / 3 * size.epochs < cost <= budget for cost in costs.values()), costs
