import asyncio
import csv
import io
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import boss_client
from boss_client import BossError
from tests import stand_in_worker
from tests.builders import manifest
from tests.cli.studies import run_study, write
from tests.testbed.processes import wait_until

TWO_TRIALS = {"trials": {"total": 2, "parallel": 1}}


def test_a_notebook_runs_a_dict_and_gets_what_the_command_prints(boss, instant):
    async def cell():
        return boss_client.run(manifest(**TWO_TRIALS), dir="runs")

    study = asyncio.run(cell())
    where = "study", "--dir", Path("runs").absolute()
    Path("elsewhere").mkdir()
    os.chdir("elsewhere")

    ran = boss("run", write("study.yaml", manifest(**TWO_TRIALS)), *where[1:], "-o", "json")
    ignored = {"conditions": None}  # whose times are those of each run
    assert study.wait().status | ignored == json.loads(ran.stdout)["status"] | ignored
    assert study.trials() == json.loads(boss("trials", *where, "-o", "json").stdout)
    in_csv = [*csv.DictReader(io.StringIO(boss("trials", *where, "-o", "csv").stdout))]
    frame = study.dataframe()
    assert [*frame] == [*in_csv[0]]
    assert [*frame["parameters.learningRate"]] == [float(row["score"]) for row in in_csv]
    assert (study.pull("winner") / "model.safetensors").read_text().startswith("weights of")

    shutil.move(where[2], "moved")
    assert Path(boss_client.find("study", dir="moved").status["export"]["uri"]).is_file()


def test_a_blocked_study_raises_its_cause_and_keeps_its_logs(boss, instant, monkeypatch):
    monkeypatch.setenv("EXIT_WITH", str(os.EX_CONFIG))
    with pytest.raises(BossError, match=r"(?s)study is Blocked \(Misconfigured\).*last line"):
        boss_client.run(write("study.yaml", manifest(**TWO_TRIALS)))
    study = boss_client.find("study")
    assert study.logs(0) == "first line\nlast line\n"
    with pytest.raises(BossError, match="numbered from 0"):
        study.logs(-1)
    with pytest.raises(BossError, match="has not exported a winner yet"):
        study.pull("winner")


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        (manifest(trails={}, seed="x"), r"^spec.seed: .*\nspec.trails: unknown field$"),
        (manifest(seed=object()), "holds only what JSON can"),
        ([manifest(), manifest()], "2 bossstudies are named study"),
        ([], "at least one manifest"),
        ("missing.yaml", "missing.yaml"),
    ],
)
def test_a_bad_manifest_is_refused_before_anything_is_made(boss, given, complaint):
    for start in (boss_client.run, boss_client.submit):
        with pytest.raises(BossError, match=complaint):
            start(given)
    assert [*Path().iterdir()] == []


RUN = f"""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
from boss_cli.main import app
from boss_operator.runners.local import processes
processes.PYTHON = {stand_in_worker.PYTHON}
app()
"""


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_study_runs_until_its_run_is_stopped_in_any_way(boss, ending):
    command = [sys.executable, "-c", RUN, "run", write("study.yaml", manifest(**TWO_TRIALS))]
    with subprocess.Popen(command, env=os.environ | {"WAIT_FOR": "never"}) as run:
        try:
            wait_until(lambda: "1 running" in boss("status", "study").stdout, "a trial")
            study = boss_client.find("study")
            [row] = study.trials()
            progress = {"beat": 9, "epoch": 41, "scores": [0.25, 1 / 3]}
            Path(study.status["uri"], row["key"], "progress.json").write_text(json.dumps(progress))
            shown = boss("status", "study").stdout.splitlines()
            assert shown[-1].split()[:4] == ["0", "Running", "41/164", "0.3333"]
            with pytest.raises(TimeoutError, match="study is still Running"):
                study.wait(timeout=0.1)
        finally:
            run.send_signal(ending)

    assert (study.status["phase"], study.status["trials"]["running"]) == ("Stopped", 0)
    assert [row["state"] for row in study.trials()] == ["Queued"]
    assert "Trial 0 was interrupted. The run was stopped on 20" in boss("trials", "study").stderr
    assert boss("status", "study", "--watch").exit_code == 1
    assert boss("logs", "study", "--trial", 0, "-f").exit_code == 0
    with pytest.raises(BossError, match="the same `boss run` command again"):
        study.wait()


def test_studies_with_no_stored_status_are_listed_beside_a_damaged_one(boss):
    folder = Path("boss-runs")
    run_study(folder, "done", parameters={"learningRate": {"value": 1 / 45}})
    run_study(folder, "done", "AugSearch", finish=False)
    (run_study(folder, "damaged") / "study.json").write_text("{")
    assert [line.split()[:6] for line in boss("list").stdout.splitlines()] == [
        ["name", "kind", "phase", "ended", "running", "best"],
        ["damaged", "BossStudy", "Unreadable", "0", "0", "-"],
        ["done", "BossStudy", "Succeeded", "2/2", "0", "0.02222"],
        ["done", "AugSearch", "Stopped", "0/1", "0", "-"],
    ]
    [listed] = json.loads(boss("list", "--uri", folder / "local/done", "-o", "json").stdout)
    assert listed["status"]["best"]["testScore"] == 1 / 45
    assert boss("status", "bossstudy/done", "--watch").exit_code == 0
    assert boss("list", "--dir", "misspelt").exit_code == 2
