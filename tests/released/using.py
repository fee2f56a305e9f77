"""What a user can do and see: the command, and the files that it leaves."""

import json

import jsonschema
from typer.testing import CliRunner

from boss_cli.main import app


def boss(*args):
    """What the command prints. It must succeed."""
    words = list(map(str, args))
    result = CliRunner().invoke(app, words, catch_exceptions=False, env={"COLUMNS": "160"})
    assert result.exit_code == 0, result.stderr
    return result.stdout


def run(manifests, folder):
    return statuses_in(boss("run", *manifests, "--dir", folder, "-o", "json"))


def statuses_in(printed):
    resources = map(json.loads, printed.splitlines())
    return {resource["metadata"]["name"]: resource["status"] for resource in resources}


def trials(name, folder):
    return json.loads(boss("trials", name, "--dir", folder, "-o", "json"))


def read_json(file):
    return json.loads(file.read_text())


def files_in(folder, pattern="*"):
    files = (path for path in folder.glob(pattern) if path.is_file())
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}


def cut_to(old, new):
    """`new`, without the fields that have been added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: cut_to(old[key], value) for key, value in new.items() if key in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(cut_to, old, new))
    return new


def results_in(status):
    """What must last of a status. Its messages and times may change."""
    conditions = {c["type"]: (c["status"], c["reason"]) for c in status["conditions"]}
    return status | {"conditions": conditions}


def assert_keeps_the_contract(release, folder):
    """A trainer refuses an assignment with a field that it does not know. Other files may grow."""
    for name in ("assignment", "progress", "result", "model"):
        text = (release / f"schemas/{name}.schema.json").read_text()
        schema = json.loads(text, object_hook=_closed if name == "assignment" else None)
        validator = jsonschema.Draft202012Validator(schema)
        files = [file for file in folder.rglob(f"{name}.json") if not _is_of_a_script(file)]
        assert files
        for file in files:
            validator.validate(read_json(file))


def _is_of_a_script(file):
    """The launcher's files are no part of the public contract."""
    assignment = file.with_name("assignment.json")
    return assignment.exists() and "script" in read_json(assignment)


def _closed(node):
    return {"additionalProperties": False} | node if "properties" in node else node
