"""The defaults that follow from pretrained weights, and the studies that keep theirs."""

import pytest

from boss_core.documents import digest_of
from boss_operator.ledger.records import FrozenSpec
from boss_operator.reconcile.spec.freezing import freeze
from boss_operator.reconcile.study import Study
from tests.builders import frozen_spec, written_spec

RESNET = {"name": "timm/resnet18.a1_in1k"}
FILE = {"uri": "s3://models/a.pth", "digest": digest_of(b"")}


def first_assignment(rig):
    return rig.reconciler.ledger.trials[0].assignment


@pytest.mark.parametrize("plan", [{}, {"budget": {"epochs": 60}, "trials": {"warmup": None}}])
@pytest.mark.parametrize(
    ("model", "rate"),
    [
        (RESNET, 1e-2),
        ({"name": "torchvision/resnet50.DEFAULT"}, 2e-3),
        ({"name": "torchvision/vit_b_16", "weights": FILE}, 8e-4),
    ],
)
def test_the_first_trial_is_a_known_good_point(make_rig, model, rate, plan):
    first = first_assignment(make_rig(model=model, **{k: v.copy() for k, v in plan.items()}))
    assert (first.training.optimizer.name, first.training.schedule.ramp_up) == ("adamw", 0.1)
    assert first.parameters["learningRate"] == pytest.approx(rate, rel=0.01)
    assert (first.regularizers.resized_crop, first.backbone.layer_decay) == pytest.approx(
        (0.5, 0.8)
    )
    assert not first.training.augmentation.flip


def settings_of(spec):
    training, parameters = spec.training.to_dict(), spec.to_dict()["parameters"]
    return training | parameters


@pytest.mark.parametrize("plan", [{}, {"budget": {"epochs": 60}}])
@pytest.mark.parametrize(
    ("stated", "changed"),
    [
        ({"parameters": {"learningRate": {"min": 1e-4, "max": 1e-3}}}, {"learningRate"}),
        ({"parameters": {"weightDecay": {"value": 0}}}, {"weightDecay"}),
        ({"parameters": {"batchSize": {"value": 8}}}, {"batchSize"}),
        ({"trials": {"first": [{"learningRate": 0.1}]}}, {"learningRate"}),
        ({"training": {"optimizer": {"name": "adamw"}}}, set()),
        ({"training": {"schedule": {"name": "step"}}}, {"schedule"}),
        ({"trainer": {"image": "ours:1"}}, set()),
        (
            {"parameters": {"momentum": {"value": 0.5}}},
            {"momentum", "optimizer", "learningRate", "weightDecay"},  # only sgd has it
        ),
    ],
)
def test_an_entry_replaces_its_own_default_and_nothing_else(stated, changed, plan):
    plain, edited = (settings_of(frozen_spec(model=RESNET, **plan, **s)) for s in ({}, stated))
    assert {name for name in plain | edited if plain.get(name) != edited.get(name)} == changed


def test_an_epoch_beyond_the_usual_length_of_a_fine_tune_is_refused(make_rig):
    rig = make_rig(model=RESNET, pruner={"name": "median", "minEpochs": 30})
    assert rig.verdict == ("Blocked", "InvalidSpec")
    rig.spec["training"] = {"epochs": 40}
    rig.reconcile()
    assert rig.reconciler.ledger.record.spec.resolved.training.epochs == 40


@pytest.mark.parametrize(
    "stated", [{"training": {"fineTuning": False}}, {"trainer": {"command": ["train"]}}]
)
def test_without_fine_tuning_a_network_trains_as_it_would_from_scratch(stated):
    pretrained, fresh = (frozen_spec(model=m, **stated) for m in (RESNET, {"name": "timm/a"}))
    assert pretrained.replace(model=fresh.model) == fresh
    assert "fineTuning" not in pretrained.training.to_dict()


def test_fine_tuning_that_is_asked_for_fills_in_only_what_is_left_out():
    training = {"fineTuning": True, "epochs": 3, "augmentation": {"cropPadding": 4}}
    spec = frozen_spec(model=RESNET, training=training, parameters={"momentum": {"value": 0.5}})
    assert (spec.training.optimizer.name, spec.training.epochs) == ("sgd", 3)
    assert ("layerDecay" in spec.parameters, "resizedCrop" in spec.parameters) == (True, False)


@pytest.mark.parametrize(
    "fields",
    [
        {"pruner": {"name": "median", "minEpochs": 3}},
        {"training": {"schedule": {"name": "step", "milestones": [10]}}},
        {"trials": {"first": [{"momentum": 0.9}]}},
        {"trials": {"first": [{"layerDecay": 0.6, "batchSize": 8}]}},
    ],
)
def test_what_is_admitted_also_runs_with_the_defaults(make_rig, fields):
    rig = make_rig(model=RESNET, **fields)
    assert first_assignment(rig).training.fine_tuning


def test_a_study_that_started_without_these_defaults_does_not_gain_them():
    manifest = written_spec(model={"name": "torchvision/googlenet.A"})
    resolved = frozen_spec(model={"name": "torchvision/googlenet"}).replace(model=manifest.model)
    stored = FrozenSpec(written=manifest, resolved=resolved)
    study = Study(spec=manifest, find_policy=None)
    assert freeze(study, stored, has_trials=True, has_score=True) == stored
    assert (stored.resolved.training.epochs, stored.resolved.model.args) == (164, None)


def test_the_recipe_outlasts_a_restart_and_a_mended_image_but_not_an_optimizer(make_rig):
    rig = make_rig(model=RESNET)
    rig.restart()
    rig.spec["trainer"] = {"image": "mended:1"}
    assert rig.reconcile().phase == "Running"
    rig.spec["training"] = {"optimizer": {"name": "sgd"}}
    rig.reconcile()
    assert rig.verdict == ("Blocked", "SpecChanged")


@pytest.mark.parametrize(
    ("model", "args"),
    [
        ({"name": "torchvision/googlenet.DEFAULT"}, {"transform_input": True}),
        ({"name": "torchvision/inception_v3", "weights": FILE}, {"transform_input": True}),
        ({"name": "torchvision/googlenet"}, None),
    ],
)
def test_weights_that_expect_transformed_input_get_it(model, args):
    assert frozen_spec(model=model).model.args == args
