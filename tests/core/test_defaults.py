"""The defaults that depend on other fields, and the studies that keep theirs."""

import pytest

from boss_core.defaults import resolve
from boss_core.documents import digest_of
from boss_operator.ledger.records import FrozenSpec
from boss_operator.reconcile.spec.freezing import InvalidSpecError, SpecChangedError, freeze
from boss_operator.reconcile.study import Study
from tests.builders import frozen_spec, written_spec

RESNET = {"name": "timm/resnet18.a1_in1k"}
FILE = {"uri": "s3://models/a.pth", "digest": digest_of(b"")}
SCANS = {"uri": "scans", "index": {"path": "labels.csv"}}


def study(**fields):
    return Study(spec=written_spec(**fields), find_policy=None)


@pytest.mark.parametrize("plan", [{}, {"budget": {"epochs": 60}}])
@pytest.mark.parametrize(
    ("fields", "imbalanced", "metric", "balances"),
    [
        ({}, False, "accuracy", None),
        ({}, True, "balancedAccuracy", True),
        ({"metric": {"name": "accuracy"}}, True, "accuracy", None),
        ({"training": {"balanceClasses": False}}, True, "balancedAccuracy", False),
        ({"task": "MultiLabel"}, False, "meanAveragePrecision", None),
        ({"task": "Regression"}, False, "mae", None),
    ],
)
def test_the_default_metric_suits_the_task_and_the_data(
    fields, imbalanced, metric, balances, plan
):
    given = study(dataset=SCANS, **fields, **plan)
    frozen = freeze(given, freeze(given), imbalanced=imbalanced)
    spec = freeze(given, frozen, has_trials=True, has_score=True).resolved
    assert (spec.metric.name, spec.metric.maximised) == (metric, metric != "mae")
    assert spec.program.assign_trial(0, 0, {}).training.balance_classes == balances


def test_a_study_that_has_trials_keeps_its_metric():
    given = study(dataset=SCANS)
    frozen = freeze(given, freeze(given), imbalanced=True, has_trials=True, has_score=True)
    assert frozen.resolved.metric.name == "accuracy"


@pytest.mark.parametrize("plan", [{}, {"budget": {"epochs": 60}}])
@pytest.mark.parametrize(
    ("model", "rate"),
    [
        (RESNET, 1e-2),
        ({"name": "torchvision/resnet50.DEFAULT"}, 2e-3),
        ({"name": "torchvision/vit_b_16", "weights": FILE}, 8e-4),
    ],
)
def test_the_first_trial_is_a_known_good_point(model, rate, plan):
    spec = frozen_spec(model=model, **plan)
    first = spec.program.assign_trial(0, 0, spec.trials.first[0])
    assert first.training.epochs == (1000 if plan else 20)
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


def test_an_epoch_beyond_the_usual_length_of_a_fine_tune_is_refused():
    fields = {"model": RESNET, "pruner": {"name": "median", "minEpochs": 30}}
    with pytest.raises(InvalidSpecError, match="minEpochs"):
        frozen_spec(**fields)
    assert frozen_spec(**fields, training={"epochs": 40}).training.epochs == 40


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
def test_what_is_admitted_also_runs_with_the_defaults(fields):
    assert frozen_spec(model=RESNET, **fields).training.fine_tuning


def test_a_study_that_started_without_these_defaults_does_not_gain_them():
    manifest = written_spec(model={"name": "torchvision/googlenet.A"})
    resolved = frozen_spec(model={"name": "torchvision/googlenet"}).replace(model=manifest.model)
    stored = FrozenSpec(written=manifest, resolved=resolved)
    assert (
        freeze(Study(spec=manifest, find_policy=None), stored, has_trials=True, has_score=True)
        == stored
    )


def test_the_defaults_outlast_storage_and_a_new_image_but_not_another_optimizer():
    frozen = freeze(study(model=RESNET))
    stored = FrozenSpec[type(frozen.written)].model_validate_json(frozen.to_bytes())
    fixed = freeze(study(model=RESNET, trainer={"image": "fixed:1"}), stored, has_trials=True)
    assert fixed.resolved.training == frozen.resolved.training
    with pytest.raises(SpecChangedError, match="optimizer"):
        freeze(study(model=RESNET, training={"optimizer": {"name": "sgd"}}), stored)


def test_the_search_space_follows_the_size_of_the_data_until_the_first_trial():
    manifest = written_spec(budget={"epochs": 60})
    small = resolve(manifest, images=100).resolved
    assert resolve(manifest, small, images=50_000).resolved.parameters != small.parameters
    assert resolve(manifest, small, images=50_000, has_trials=True).resolved == small


def test_a_script_that_is_fixed_to_take_a_teacher_gains_alpha():
    def script(*words):
        return written_spec(script={"command": ["train", *words], "checkpoint": "model"})

    first = resolve(script()).resolved
    fixed = resolve(script("{teacher}"), first, has_trials=True).resolved
    assert (first.distillation.teacher, [*first.parameters]) == ("None", [])
    assert (fixed.distillation.teacher, [*fixed.parameters]) == ("Pool", ["alpha"])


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


def test_a_trial_that_restarts_with_a_balanced_metric_balances_its_classes():
    before, after = (frozen_spec(metric={"name": name}).program for name in ("accuracy", "f1"))
    trial = before.assign_trial(0, 0, {})
    assert after.update(trial, None).training.balance_classes
    assert before.update(trial, None) == trial
