import json
import shutil
import sys
import tomllib
import venv
from pathlib import Path

import pytest

from release.build import build_wheel
from tests.builders import manifest
from tests.testbed import ROOT
from tests.testbed.processes import run

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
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
