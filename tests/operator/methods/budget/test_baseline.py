"""The baseline of a budget: what it chooses, and when it wins."""

import pytest
from optuna.storages import InMemoryStorage
from pydantic import ValidationError

from tests.builders import frozen_spec, suggest, written_spec
from tests.operator.rig import Rig

CHOSEN = {"name": "timm/vit_a.b", "inputSize": {"height": 112, "width": 112}}
HEADS = {"key": "trial-0/heads.safetensors", "digest": f"sha256:{'0' * 64}"}
PROBES = {
    "chosen": CHOSEN | {"heads": HEADS},
    "tried": [],
    "margin": 0.02,
    "epochs": 2,
    "epochSeconds": 1,
}


def finished(storage, folder, tuned=0.5, epochs=12, **spec):
    def result_of(work):
        if getattr(work.assignment, "is_baseline", False):
            return {"score": 0.8, "probes": PROBES}
        return {"score": tuned}

    rig = Rig(storage, folder, model=None, budget={"epochs": epochs}, **spec)
    rig.run_to_the_end(result_of)
    return rig


@pytest.mark.parametrize(("tuned", "baseline_wins"), [(0.7, True), (0.81, True), (0.83, False)])
def test_the_search_trains_the_choice_and_must_beat_the_margin(tmp_path, tuned, baseline_wins):
    rig = finished(InMemoryStorage(), tmp_path, tuned, trials={"parallel": 2})
    baseline, *others = rig.reconciler.ledger.trials
    assert (baseline.epochs, rig.status.budget.spent <= 12) == (2, True)
    assert others[0].attempt.started_at >= baseline.attempt.ended_at
    assert rig.reconciler.ledger.spec.resolved.trials.first[0]["learningRate"] == pytest.approx(
        5e-5
    )
    for work in [*others, rig.reconciler.ledger.export]:
        assert work.assignment.model.to_dict() == PROBES["chosen"]
    assert (rig.status.best.trial == 0) == baseline_wins


def test_a_small_budget_ends_with_the_baseline_until_it_is_raised(tmp_path):
    rig = finished(InMemoryStorage(), tmp_path, epochs=4)
    assert (rig.status.phase, len(rig.reconciler.ledger.trials)) == ("Succeeded", 1)
    rig.spec["budget"] = {"epochs": 9}
    assert rig.reconcile().phase == "Running"


@pytest.mark.parametrize(("tuned", "has_a_student"), [(0.5, False), (0.9, True)])
def test_a_continued_study_keeps_the_choice(tmp_path, tuned, has_a_student):
    finished(storage := InMemoryStorage(), tmp_path, tuned)
    rig = finished(storage, tmp_path, key="team/later", continueFrom={"study": "study"})
    first = rig.reconciler.ledger.trials[0].assignment
    assert (first.model.to_dict(), bool(first.student)) == (CHOSEN, has_a_student)


@pytest.mark.parametrize(
    "model", [{"name": "facebook/dinov2-small"}, {"candidates": ["facebook/dinov2-small"]}]
)
def test_a_hub_name_gets_the_name_that_works(model):
    with pytest.raises(ValidationError, match=r"write timm/vit_small_patch14_dinov2\.lvd142m"):
        written_spec(model=model, budget={"epochs": 9})


@pytest.mark.parametrize("total", [1, 2])
def test_a_named_model_gets_a_baseline_unless_it_has_only_one_trial(total):
    fields = {"dataset": {"name": "digits"}, "budget": {"epochs": 9}, "trials": {"total": total}}
    first = suggest(frozen_spec(model={"name": "timm/a.b"}, **fields))
    assert first.assignment.is_baseline == (total > 1)
