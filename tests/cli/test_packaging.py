import json
import sys
import tomllib
import venv
from importlib import metadata

import pytest
from packaging.requirements import Requirement

from tests.builders import manifest
from tests.cli.studies import write
from tests.testbed import ROOT
from tests.testbed.processes import run
from tools.release import build_wheels

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
LIGHT = tomllib.loads((ROOT / "light/pyproject.toml").read_text())["project"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    """The full wheel and the light one."""
    folder = tmp_path_factory.mktemp("dist")
    build_wheels(folder)
    return sorted(folder.glob("*.whl"))


def test_a_plain_install_has_all_that_the_two_images_have():
    groups = PROJECT["dependency-groups"]
    needs = groups["core"] + groups["operator"] + groups["trainer"]
    installed = {*PROJECT["project"]["dependencies"], *LIGHT["dependencies"]}
    assert {need for need in needs if isinstance(need, str)} <= installed


def test_the_full_wheel_depends_on_the_light_one_and_owns_no_file(wheels):
    [full] = metadata.distributions(path=[str(wheels[0])])
    assert f"boss-operator-light[report]=={LIGHT['version']}" in full.requires
    assert all(file.parts[0].endswith(".dist-info") for file in full.files)
    assert not full.entry_points


def test_a_plain_install_takes_the_light_part_from_the_same_clone():
    pip = sys.executable, "-m", "pip", "install", "--dry-run", "--quiet", "--report=-"
    report = json.loads(run(*pip, *OFFLINE, "--ignore-installed", ROOT).stdout)
    needs = map(Requirement, report["install"][0]["metadata"]["requires_dist"])
    assert [need.url for need in needs if need.url] == [(ROOT / "light").as_uri()]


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


def test_the_light_install_searches_a_script_and_says_what_else_needs(wheels, tmp_path):
    venv.create(tmp_path / "light", symlinks=True)
    [site], python = tmp_path.glob("light/lib/*/site-packages"), tmp_path / "light/bin/python"
    pip = sys.executable, "-m", "pip", "--python", python
    run(*pip, "install", "--no-compile", *OFFLINE, wheels[1])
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
    assert "Wrote study.yaml" in boss("init", "--", "echo", "val_loss=0.5").stdout
    built_in = boss("run", write(tmp_path / "built-in.yaml", manifest("other")), check=False)
    assert "needs PyTorch, which the light install leaves out" in built_in.stderr
    report = "report", "study", "--out", "page.html"
    assert 'needs pip install "./light[report]"' in boss(*report, check=False).stderr
    link_with_all_they_need(LIGHT["optional-dependencies"]["report"], site)
    boss(*report)
