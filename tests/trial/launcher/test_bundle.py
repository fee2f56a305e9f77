import subprocess
import sys

from boss_core.programs.script.assignments import ScriptResult, TrainScript
from boss_core.store import open_store


def test_the_copy_runs_a_script_from_s3_with_none_of_this_python(s3, tmp_path, monkeypatch):
    """The end-to-end test shows that it needs nothing else of an image either."""
    for name, value in s3.env.items():
        monkeypatch.setenv(name, value)
    subprocess.run([sys.executable, "-m", "boss_trial.launcher.bundle", tmp_path], check=True)
    store = open_store(s3.create_bucket())
    code = "echo accuracy=1; cat /proc/$PPID/maps > $0/maps"
    script = {"command": ["/bin/sh", "-c", code, "{dir}"], "checkpoint": "maps"}
    assignment = TrainScript(script=script, metric={}, training={}, trial=0, seed=0, parameters={})
    store.write("a/assignment.json", assignment.to_bytes())

    python = [tmp_path / "loader", "--library-path", tmp_path / "libraries", tmp_path / "python"]
    env = s3.env | {"BOSS_STORE": store.uri, "BOSS_ATTEMPT": "a", "PYTHONHOME": "/elsewhere"}
    env["AWS_EC2_METADATA_DISABLED"] = "true"
    subprocess.run([*python, "-m", "boss_trial.launcher"], env=env, check=True)
    assert ScriptResult.model_validate_json(store.read("a/result.json", limit=10**6)).score == 1
    mapped = store.read("a/checkpoint/maps", limit=10**6).decode().split()
    libraries = {word for word in mapped if ".so" in word}
    assert libraries
    assert [name for name in libraries if not name.startswith(str(tmp_path))] == []
