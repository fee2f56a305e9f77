"""The API server refuses the edits for which the operator would block a study, and no others."""

import json

import pytest

from boss_operator.reconcile.spec.freezing import SpecChangedError, freeze
from boss_operator.reconcile.study import Study
from tests.builders import manifest, written_spec
from tests.operator.rig import Rig

FREE = [
    {"suspend": True, "deletionPolicy": "Delete", "activeDeadlineSeconds": 60},
    {"trials": {"total": 500, "parallel": 1, "timeoutSeconds": 9, "maxFailed": 1}},
    {"trials": {"targetScore": 0.5, "patience": 3}},
    {"resources": {}, "podTemplate": {"spec": {}}, "jobMetadata": {"labels": {"a": "b"}}},
    {"kind": "AugSearch", "trials": {"perRun": 200}, "confirmation": {}, "comparison": {}},
]
FROZEN = [
    ("spec.model", {"model": {"name": "vgg16"}}),
    ("spec.budget", {"budget": {"epochs": 9}}),
    ("spec.distillation.loss", {"distillation": {"loss": {"name": "kl"}}}),
    ("spec.training.epochs", {"training": {"epochs": 3}}),
    ("spec.training.optimizer", {"training": {"optimizer": {"name": "adam"}}}),
    ("spec.training.schedule", {"training": {"schedule": {"rampUp": 0.1}}}),
    ("spec.continueFrom", {"continueFrom": {"study": "other"}}),
    ("spec.trials.warmup", {"trials": {"warmup": 3}}),
    ("spec.parameters", {"parameters": {"alpha": {"value": 1}}}),
    ("spec.pruner", {"pruner": {"name": "median"}}),
    ("spec.runs", {"kind": "AugSearch", "runs": 2}),
    ("spec.dataset", {"dataset": {"name": "mnist"}}),
    ("spec.trainer", {"trainer": {"image": "other"}}),
]


@pytest.fixture(scope="module")
def namespace(cluster):
    return cluster.within(cluster.create_namespace())


@pytest.fixture
def edit(namespace, storage, tmp_path):
    """Returns why the API server refuses an edit to a study with a trial's result, or none."""

    def edit(fields, succeeded=1, reason="Training", started_with=None):
        kind = fields.get("kind", "BossStudy")
        status = Rig(storage, tmp_path, kind=kind, suspend=True).reconcile().to_dict()
        status["trials"]["succeeded"], status["conditions"][0]["reason"] = succeeded, reason
        namespace.kubectl("delete", kind, "--all")
        namespace.apply(manifest(kind=kind, **started_with or {}))
        patch = ["--subresource=status", "--type=merge", "-p", json.dumps({"status": status})]
        namespace.kubectl("patch", f"{kind}/study", *patch)
        applied = namespace.kubectl(
            "apply", "-f-", input=json.dumps(manifest(**fields)), check=False
        )
        return applied.stderr

    return edit


def refreeze(fields):
    first = Study(spec=written_spec(fields.get("kind", "BossStudy")), find_policy=None)
    return freeze(
        Study(spec=written_spec(**fields), find_policy=None),
        freeze(first),
        has_trials=True,
        has_score=True,
    )


@pytest.mark.parametrize("fields", FREE)
def test_both_take_an_edit_to_limits_and_pods(edit, fields):
    assert edit(fields) == ""
    assert refreeze(fields).written == written_spec(**fields)


@pytest.mark.parametrize(("path", "fields"), FROZEN)
def test_both_refuse_an_edit_that_would_make_trials_incomparable(edit, path, fields):
    assert f"{path}: Invalid value" in edit(fields)
    with pytest.raises(SpecChangedError, match=path):
        refreeze(fields)


def test_a_budget_may_be_raised_but_its_limit_on_epochs_stays(edit):
    started_with = {"budget": {"epochs": 9}}
    assert edit({"budget": {"gpuHours": 2}}, started_with=started_with) == ""
    limited = started_with | {"training": {"epochs": 164}}
    assert "spec.training.epochs" in edit(limited, started_with=started_with)


def test_data_and_image_may_be_fixed_until_a_trial_succeeds(edit):
    assert edit({"dataset": {"name": "mnist"}, "trainer": {"image": "other"}}, succeeded=0) == ""
    assert "spec.seed" in edit({"seed": 1}, succeeded=0)


def test_an_edit_that_the_operator_asks_for_is_taken(edit):
    assert "spec.studyId" in edit({"studyId": "other"})
    assert edit({"studyId": "other"}, reason="StudyIdInUse") == ""
    assert edit({"seed": 1}, reason="SpecChanged") == ""
