import json
import os
import secrets
import shutil
from pathlib import Path
from unittest import mock

import pytest

import boss_client
from boss_client import mirror
from tests.builders import manifest
from tests.cli.studies import run_study
from tests.conftest import serve
from tests.testbed.mlflow import QUIET, running_mlflow
from tests.testbed.processes import free_port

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
    """By the names of the runs, with each metric's whole history."""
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


def test_a_server_that_is_not_named_or_not_there_is_said_so_without_its_password(boss):
    run_study(Path("boss-runs"))
    unnamed = boss("mlflow", "study")
    assert (unnamed.exit_code, "Set MLFLOW_TRACKING_URI" in unnamed.stderr) == (2, True)
    os.environ["MLFLOW_TRACKING_URI"] = f"http://me:my-password@127.0.0.1:{free_port()}"
    os.environ["MLFLOW_HTTP_REQUEST_MAX_RETRIES"] = "0"
    absent = boss("mlflow", "study")
    assert (absent.exit_code, "Could not write to MLflow" in absent.stderr) == (2, True)
    assert "my-password" not in absent.stderr
