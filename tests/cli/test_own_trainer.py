"""The contract's schemas, and the example of a trainer that knows only the contract."""

import json
import os
import shutil
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from typer.testing import CliRunner

from boss_cli.main import app
from boss_core.generate import schemas
from boss_core.store.s3 import S3Store
from tests.cli.studies import files_in
from tests.testbed import ROOT
from tests.testbed.processes import run

EXAMPLE = ROOT / "examples/own-trainer"


def test_the_committed_schemas_match_the_types():
    committed = {path.name: path.read_text() for path in (ROOT / "schemas").iterdir()}
    assert committed == schemas.files(), "run `make schemas`"


@pytest.fixture(scope="module")
def status(tmp_path_factory):
    """The status of the example, cut down to two trials from scratch and one with parents."""
    folder = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("example") / "copy")
    study = yaml.safe_load((EXAMPLE / "study.yaml").read_text().replace("1e-", "1.0e-"))
    study["spec"] |= {"trials": {"total": 3, "warmup": 2}, "export": {"uri": "kept"}}
    (folder / "study.yaml").write_text(json.dumps(study))
    arguments = ["run", f"{folder}/study.yaml", f"--dir={folder}/runs", "-o", "json"]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)["status"]


def attempt(status, title):
    [folder] = Path(status["uri"]).glob(f"{title}/*")
    return folder


def test_it_learns_and_a_student_starts_where_its_parent_ended(status):
    assert status["best"]["testScore"] < 0.08
    first_losses = [
        json.loads((attempt(status, f"trial-{n}") / "result.json").read_text())["epochs"][0][
            "loss"
        ]
        for n in range(3)
    ]
    assert first_losses[2] < min(first_losses[:2]) / 2


@pytest.mark.parametrize(
    ("name", "count"), [("assignment", 4), ("progress", 3), ("result", 4), ("model", 1)]
)
def test_all_that_it_reads_and_writes_fits_the_schemas(status, name, count):
    schema = json.loads((ROOT / f"schemas/{name}.schema.json").read_text())
    documents = [json.loads(p.read_text()) for p in Path(status["uri"]).rglob(f"{name}.json")]
    assert len(documents) == count
    for document in documents:
        jsonschema.validate(document, schema | {"additionalProperties": False})


def test_its_winner_can_be_pulled_and_is_copied_to_the_export_uri(status, boss):
    assert boss("pull", "--uri", status["uri"], "--out", "out").exit_code == 0
    assert files_in("out") == files_in(Path(status["uri"]).parents[2] / "kept")


def train(store, attempt_key, env=None):
    env = os.environ | (env or {}) | {"BOSS_STORE": str(store), "BOSS_ATTEMPT": attempt_key}
    return run(sys.executable, "-B", EXAMPLE / "train.py", env=env, check=False)


def test_it_trains_the_same_weights_from_s3(status, s3):
    store, original = S3Store(f"{s3.create_bucket()}/study", s3.client), attempt(status, "trial-2")
    text = (original / "assignment.json").read_bytes()
    store.write("again/assignment.json", text)
    for key in (json.loads(text)[role]["key"] for role in ("student", "teacher")):
        store.write(key, Path(status["uri"], key).read_bytes())
    assert train(store.uri, "again", s3.env).returncode == 0
    weights = store.read("again/model.safetensors", limit=2**20)
    assert weights == (original / "model.safetensors").read_bytes()


def test_it_refuses_a_field_that_it_does_not_know(tmp_path):
    (tmp_path / "assignment.json").write_text('{"version": 1, "scoreOnly": true}')
    result = train(tmp_path, ".")
    assert (result.returncode, result.stderr) == (78, "This trainer does not know scoreOnly.\n")


def test_it_imports_nothing_of_this_project():
    assert [path for path in EXAMPLE.glob("*.py") if "boss_" in path.read_text()] == []
