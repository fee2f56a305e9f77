import json
import os
import secrets
import shutil
import time
from pathlib import Path
from unittest import mock

import pytest

import boss_client
from boss_client import mirror
from boss_client.backends.locator import Locator
from boss_core.store import open_store
from tests.builders import manifest
from tests.cli.studies import run_study
from tests.conftest import serve
from tests.testbed.mlflow import QUIET, running_mlflow
from tests.testbed.processes import free_port
from tests.testbed.proxy import refusing_proxy

ODD_NAMES = ["lr[a]", "lr(a)", "../up", "it's", "größe", "a//b."]


@pytest.fixture(scope="module")
def mlflow_server():
    yield from serve(running_mlflow)


@pytest.fixture(autouse=True)
def own_variables():
    others = {name: value for name, value in os.environ.items() if not name.startswith("MLFLOW_")}
    with mock.patch.dict(os.environ, others | QUIET, clear=True):
        yield


@pytest.fixture
def server(mlflow_server):
    from mlflow import MlflowClient

    os.environ.update(
        MLFLOW_TRACKING_URI=mlflow_server, MLFLOW_EXPERIMENT_NAME=secrets.token_hex()
    )
    return MlflowClient(mlflow_server)


def everything(server):
    """Return all that the server holds by run name, with each metric's whole history."""
    experiment = server.get_experiment_by_name(os.environ["MLFLOW_EXPERIMENT_NAME"])
    runs = server.search_runs([experiment.experiment_id])
    assert len({run.info.run_name for run in runs}) == len(runs)
    return {
        run.info.run_name: {
            **dict(run.info),
            **run.data.to_dictionary(),
            "metrics": {
                key: [(m.step, m.value) for m in server.get_metric_history(run.info.run_id, key)]
                for key in run.data.metrics
            },
        }
        for run in runs
    }


def test_parameters_curves_and_the_winner_arrive_once_even_from_a_moved_folder(boss, server):
    script = "echo accuracy=0.25; echo accuracy=0.{trial}5; echo {trial} > {dir}/model"
    given = manifest(
        script={"command": ["sh", "-c", script, "{lr}"], "checkpoint": "model"},
        metric={"name": "accuracy", "goal": "Maximize"},
        parameters={"lr": {"min": 0.1, "max": 1}},
        trials={"total": 4},
    )
    rows = boss_client.run(given).trials()
    run_id = boss("mlflow", "study").stdout.strip()
    runs = everything(server)
    study, last = runs["study"], runs["trial 3"]
    assert (len(runs), {run["status"] for run in runs.values()}) == (5, {"FINISHED"})
    assert (study["tags"]["boss.bestTrial"], study["metrics"]["score"]) == ("3", [(0, 0.35)])
    assert last["tags"]["mlflow.parentRunId"] == study["run_id"] == run_id
    assert last["params"] == {"lr": str(rows[3]["parameters"]["lr"])}
    assert last["metrics"]["epochScore"] == [(1, 0.25), (2, 0.35)]
    assert Path(server.download_artifacts(run_id, "winner/model", ".")).read_text() == "3\n"

    assert boss("mlflow", "study").exit_code == 0
    assert everything(server) == runs
    shutil.move("boss-runs", "moved")
    assert boss("mlflow", "study", "--dir", "moved").stdout.strip() == run_id
    boss_client.run(given)
    assert boss("mlflow", "study").stdout.strip() != run_id


def test_following_adds_only_the_news_and_takes_any_name(boss, server, monkeypatch):
    folder = run_study(Path("elsewhere"), finish=False, trials={"total": 1})
    folder = folder.rename("study")  # no `boss run` has it there, so it does not count as stopped
    table, overview = (json.loads((folder / f).read_text()) for f in ("trials.json", "study.json"))
    [row] = table["trials"]

    def advance(scores, phase, **changes):
        row.update(changes)
        progress = {"beat": 1, "epoch": len(scores), "scores": scores}
        (folder / row["key"] / "progress.json").write_text(json.dumps(progress))
        (folder / "trials.json").write_text(json.dumps(table))
        (folder / "study.json").write_text(json.dumps(overview | {"phase": phase}))

    advance([0.1], "Running", state="Running", parameters=dict.fromkeys(ODD_NAMES, "=' OR 1"))
    ending = mock.Mock(side_effect=lambda _: advance([0.1, 0.2], "Failed", state="Pruned"))
    monkeypatch.setattr(mirror, "time", mock.Mock(sleep=ending))
    assert boss("mlflow", "--uri", folder, "--follow").exit_code == 0
    runs = everything(server)
    assert (runs["study"]["status"], runs["trial 0"]["status"]) == ("FAILED", "KILLED")
    assert runs["trial 0"]["metrics"]["epochScore"] == [(1, 0.1), (2, 0.2)]
    assert [*runs["trial 0"]["params"].values()] == ["=' OR 1"] * len(ODD_NAMES)
    assert ending.call_count == 1


def test_a_server_that_is_not_named_or_not_there_is_reported_without_its_password(boss):
    run_study(Path("boss-runs"))
    unnamed = boss("mlflow", "study")
    assert (unnamed.exit_code, "Set MLFLOW_TRACKING_URI" in unnamed.stderr) == (2, True)
    os.environ["MLFLOW_TRACKING_URI"] = f"http://me:my-password@127.0.0.1:{free_port()}"
    os.environ["MLFLOW_HTTP_REQUEST_MAX_RETRIES"] = "0"
    absent = boss("mlflow", "study")
    assert (absent.exit_code, "Could not write to MLflow" in absent.stderr) == (2, True)
    assert "my-password" not in absent.stderr


@pytest.mark.usefixtures("boss")
@pytest.mark.parametrize(("name", "skew"), [("study", -60), ("trial 1", 60)])
def test_a_run_that_another_mirror_has_just_created_is_kept_once(server, monkeypatch, name, skew):
    run_study(Path("boss-runs"))
    create_run, due = type(server).create_run, {name}

    def run_a_mirror():
        return mirror.mirror(Locator().find("study"), follow=False, notify=print)

    def after_another_mirror(client, experiment, *, run_name, tags):
        start = None
        if run_name in due:
            due.clear()
            run_a_mirror()
            start = round((time.time() + skew) * 1000)
        return create_run(client, experiment, start, tags, run_name)

    monkeypatch.setattr(type(server), "create_run", after_another_mirror)
    run_id, runs = run_a_mirror(), everything(server)
    assert (due, sorted(runs)) == (set(), ["study", "trial 0", "trial 1"])
    assert {run["status"] for run in runs.values()} == {"FINISHED"}
    assert {r["tags"].get("mlflow.parentRunId", r["run_id"]) for r in runs.values()} == {run_id}


def test_a_mirror_whose_run_another_has_replaced_goes_on_with_that_one(boss, server, monkeypatch):
    run_study(Path("boss-runs"))
    create_run, replacements = type(server).create_run, []

    def replacing_the_parent(client, experiment, *, run_name, tags):
        if run_name == "trial 1" and not replacements:
            parent = client.get_run(tags["mlflow.parentRunId"])
            replacements.append(create_run(client, experiment, 1, parent.data.tags, "study"))
            client.delete_run(parent.info.run_id)
        return create_run(client, experiment, None, tags, run_name)

    monkeypatch.setattr(type(server), "create_run", replacing_the_parent)
    assert boss("mlflow", "study").stdout.strip() == replacements[0].info.run_id
    assert len(everything(server)) == 3


def test_artifacts_go_straight_to_a_bucket_or_the_command_says_why_not(
    boss, server, s3, monkeypatch
):
    run_study(Path("boss-runs"))
    bucket = s3.create_bucket()
    server.create_experiment(os.environ["MLFLOW_EXPERIMENT_NAME"], bucket)
    os.environ.update(s3.env, AWS_SECRET_ACCESS_KEY="wrong")
    monkeypatch.setattr("boto3.DEFAULT_SESSION", None)
    refused = boss("mlflow", "study")
    assert (refused.exit_code, f"go straight to {bucket}/" in refused.stderr) == (2, True)
    assert {run["status"] for run in everything(server).values()} == {"FINISHED"}

    os.environ.update(s3.env, MLFLOW_S3_ENDPOINT_URL=s3.env["AWS_ENDPOINT_URL"])
    monkeypatch.setattr("boto3.DEFAULT_SESSION", None)  # it remembers the keys
    run_id = boss("mlflow", "study").stdout.strip()
    assert open_store(bucket).has(f"{run_id}/artifacts/winner/model.safetensors")


def test_artifacts_that_stay_on_this_machine_get_a_warning(boss, server):
    run_study(Path("boss-runs"))
    server.create_experiment(os.environ["MLFLOW_EXPERIMENT_NAME"], str(Path("kept").absolute()))
    assert "on this machine" in boss("mlflow", "study").stderr
    assert [*Path("kept").glob("*/artifacts/winner/model.safetensors")]


def test_a_proxy_that_refuses_is_no_traceback(boss):
    run_study(Path("boss-runs"))
    os.environ["MLFLOW_TRACKING_URI"] = "https://mlflow.invalid"
    os.environ["MLFLOW_HTTP_REQUEST_MAX_RETRIES"] = "0"
    with pytest.MonkeyPatch.context() as patches, refusing_proxy(patches):
        refused = boss("mlflow", "study")
    assert (refused.exit_code, "ProxyError" in refused.stderr) == (2, True)
