from pathlib import Path

import pytest

from boss_trial.launcher.script import working_folder
from boss_trial.launcher.script.working_folder import WorkingFolder


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(working_folder, "MOST_BYTES", 100)
    monkeypatch.setattr(working_folder, "MOST_ENTRIES", 20)
    content = {
        "out/best.pt": "mine",
        "out/large.pt": "x" * 100,
        "../table.csv": "rows",
        "../models/a": "mine",
    }
    content |= {f"data/{n % 2}/{n}.png": "" for n in range(20)} | {"runs/ledger.db": ""}
    for name, text in content.items():
        (path := tmp_path / "project" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "project"


def copy_of(project, name):
    return WorkingFolder(
        project, project.with_name(name), [project / "runs/local/study"], "save('../models/a')"
    )


def test_a_trial_reads_the_whole_project_and_writes_to_its_own_copy(project):
    one, other = copy_of(project, "one"), copy_of(project, "other")
    for name in ("out/best.pt", "new.txt", "../models/a"):
        (one.path / name).write_text("trained")
    assert sorted(one.written()) == ["models/a", "new.txt", "out/best.pt"]
    assert (other.written(), one.overwritten()) == ({}, [])
    assert [(f / "out/best.pt").read_text() for f in (project, other.path)] == ["mine", "mine"]
    assert (project / "../models/a").read_text() == "mine"
    assert (one.path / "../table.csv").read_text() == "rows"
    assert len([*(one.path / "data").rglob("*.png")]) == 20
    assert {p.name for p in one.path.iterdir() if p.is_symlink()} == {"data", "runs"}


def test_a_write_to_a_file_that_is_too_large_to_copy_is_noticed(project):
    copy = copy_of(project, "one")
    (copy.path / "out/large.pt").write_text("trained")
    assert copy.overwritten() == [Path(project, "out/large.pt")]
