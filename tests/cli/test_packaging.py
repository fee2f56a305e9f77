import json
import shutil
import sys
import tomllib
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from release.build import build_wheel
from tests.builders import manifest
from tests.cli.studies import write
from tests.testbed import ROOT
from tests.testbed.processes import run

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
LIGHT = tomllib.loads((ROOT / "light/pyproject.toml").read_text())["project"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def test_a_plain_install_has_all_that_the_two_images_have():
    groups = PROJECT["dependency-groups"]
    needs = groups["core"] + groups["operator"] + groups["trainer"]
    assert {need for need in needs if isinstance(need, str)} <= {
        *PROJECT["project"]["dependencies"]
    }


@pytest.fixture
def repository(tmp_path):
    """The working tree, as git would hand it to someone else."""
    copy = tmp_path / "repository"
    for name in ("core", "operator", "trial", "trainer", "client", "cli"):
        shutil.copytree(ROOT / name, copy / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Copy"]):
        run("git", *command, cwd=copy)
    return copy


def installed(source, environment):
    """Returns the files of the project's packages, installed in a new environment."""
    venv.create(environment, symlinks=True)
    [site] = environment.glob("lib/*/site-packages")
    # It borrows this environment's libraries, but not its editable install.
    libraries = (path for path in sys.path if path.endswith("site-packages"))
    (site / "borrowed.pth").write_text("\n".join(libraries))
    pip = [environment / "bin/python", "-m", "pip"]
    run(*pip, "install", *OFFLINE, "--ignore-installed", "--no-compile", source)
    files = (path for path in site.glob("boss_*/**/*") if path.is_file())
    return {f.relative_to(site): f.read_bytes() for f in files if ".dist-info/" not in str(f)}


def test_the_wheel_and_git_install_the_same_and_each_runs_a_study(repository, tmp_path):
    build_wheel(repository, tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    from_wheel, from_git = tmp_path / "from-wheel", tmp_path / "from-git"
    assert installed(wheel, from_wheel) == installed(f"git+{repository.as_uri()}", from_git)
    shutil.rmtree(repository)

    study = manifest(trials={"total": 1}, training={"epochs": 1})
    for environment in (from_wheel, from_git):
        where = "import boss_trainer as it; print(it.__file__)"
        found = run(environment / "bin/python", "-c", where, cwd=environment).stdout
        assert Path(found).is_relative_to(environment)

        (environment / "study.yaml").write_text(json.dumps(study))
        output = run(environment / "bin/boss", "run", "study.yaml", "-o", "json", cwd=environment)
        winner = Path(json.loads(output.stdout)["status"]["export"]["uri"])
        assert winner.is_file()
        assert winner.is_relative_to(environment)


def test_the_light_install_asks_for_the_same_versions_and_gives_the_same_commands():
    def needs(project):
        extras = project["optional-dependencies"].values()
        return {*project["dependencies"], *(need for extra in extras for need in extra)}

    whole = PROJECT["project"]
    assert needs(LIGHT) <= needs(whole)
    for field in ("version", "scripts", "requires-python"):
        assert LIGHT[field] == whole[field]


def link_with_all_they_need(needs, site):
    for need in map(Requirement, needs):
        if need.marker and not need.marker.evaluate({"extra": ""}):
            continue
        found = metadata.distribution(need.name)
        tops = {file.parts[0] for file in found.files} - {"..", "__pycache__"}
        if missing := [top for top in tops if not (site / top).exists()]:
            for top in missing:
                (site / top).symlink_to(found.locate_file(top))
            link_with_all_they_need(found.requires or [], site)


def test_the_light_install_searches_a_script_and_says_what_else_needs(tmp_path):
    build_wheel(ROOT / "light", tmp_path)
    venv.create(tmp_path / "light", symlinks=True)
    [site], [wheel] = tmp_path.glob("light/lib/*/site-packages"), tmp_path.glob("*.whl")
    python = tmp_path / "light/bin/python"
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *OFFLINE, wheel
    )
    link_with_all_they_need(LIGHT["dependencies"], site)

    def boss(*words, check=True):
        return run(python.with_name("boss"), *words, cwd=tmp_path, check=check)

    imported = run(python, "-X", "importtime", python.with_name("boss"), "--help").stderr
    assert ("typer" in imported, "pydantic" in imported) == (True, False)

    script = manifest(
        script={"command": ["sh", "-c", "echo loss={x} | tee {dir}/model"], "checkpoint": "model"},
        metric={"name": "loss", "goal": "Minimize"},
        parameters={"x": {"min": 0, "max": 1}},
        sampler={"options": {"startupTrials": 2}},
        trials={"total": 3, "parallel": 1},
    )
    boss("run", write(tmp_path / "script.yaml", script))
    assert boss("pull", "study", "--out", "winner").stdout.startswith("winner/model")
    built_in = boss("run", write(tmp_path / "built-in.yaml", manifest("other")), check=False)
    assert "needs PyTorch, which the light install leaves out" in built_in.stderr
    report = "report", "study", "--out", "page.html"
    assert 'needs pip install "./light[report]"' in boss(*report, check=False).stderr
    link_with_all_they_need(LIGHT["optional-dependencies"]["report"], site)
    boss(*report)
