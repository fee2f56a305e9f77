"""Runs examples/papers shrunken, with the real search and the real trainer.

The segmentation and AugSearch manifests need other data, and have tests of their own.
"""

import pytest
import torch

from benchmarks import equal_compute
from boss_client.manifests import read_manifests
from boss_core.api.bossstudy import BossStudySpec
from boss_core.store import FolderStore
from boss_operator.methods.shared.parents import pool
from boss_operator.reconcile.attempts import results
from boss_trainer.jobs.attempt import run_attempt
from boss_trainer.models import heads, networks
from boss_trial.snapshots import Snapshots
from boss_trial.workspace import Workspace
from tests.builders import export_of, frozen_spec, started, suggest
from tests.testbed import ROOT

MANIFESTS = read_manifests(sorted((ROOT / "examples/papers").glob("*.yaml")))
STUDIES = {
    manifest.name: spec
    for manifest in MANIFESTS
    if isinstance(spec := manifest.resource.spec, BossStudySpec)
    and spec.task != "InstanceSegmentation"
}
FEW_DIGITS = {"name": "digits", "trainSamples": 40, "validation": 20}
PARENTS = {"Fresh": False, "None": False, "Pool": True, "Previous": True, "Student": True}


def traits(spec):
    distillation, noise = spec.distillation, spec.dataset.label_noise
    return {
        "task": spec.task,
        "sampler": spec.sampler.name,
        "method": distillation.enabled and (distillation.student, distillation.teacher),
        "loss": distillation.loss.name,
        "noise": noise and noise.type,
    }.items()


def each_trait_once():
    seen = set()
    for name, spec in STUDIES.items():
        if new := traits(spec) - seen:
            seen |= new
            yield pytest.param(shrunken(spec), id=name)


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


def test_each_network_can_be_built():
    for model in {spec.model.name: spec.model for spec in STUDIES.values()}.values():
        with torch.device("meta"):
            network = networks.build(model, input_shape=(3, 32, 32), classes="abc", parameters={})
        head = heads.heads_of(network)[0]
        assert network.get_parameter(f"{head}bias").shape == (3,), model.name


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
