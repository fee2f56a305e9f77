"""A project may be moved or copied with its study. Other data is still an edit."""

import json
import shutil
from pathlib import Path

import pytest

from boss_client.local.moves import find_moves
from boss_core.documents import digest_of
from tests.builders import manifest, written_spec
from tests.cli.studies import write


@pytest.mark.parametrize(
    ("old", "new", "home", "runs", "present", "moved"),
    [
        pytest.param("p/data", "q/data", "q", "q/runs", [], True, id="renamed"),
        pytest.param("p/data", "q/data", "q", "runs", [], True, id="away from its runs"),
        pytest.param("p/data", "a/q/data", "a/q/yaml", "runs", [], True, id="../data"),
        pytest.param("p/data", "q/data", "q", "q/runs", ["p/data", "p/runs"], True, id="copied"),
        pytest.param("p/data", "q/data", "q", "q/runs", ["p/data"], False, id="runs alone moved"),
        pytest.param("p/data", "q/data", "q", "runs", ["p/data", "runs"], False, id="sibling"),
        pytest.param("p/data", "q/data", "q", "p/runs", ["p/data", "p/runs"], False, id="guest"),
        pytest.param("p/v1/data", "p/v2/data", "p", "p/runs", [], False, id="edited"),
    ],
)
def test_what_counts_as_a_move(tmp_path, old, new, home, runs, present, moved):
    for folder in present:
        (tmp_path / folder).mkdir(parents=True)
    old, new = str(tmp_path / old), str(tmp_path / new)
    before, now = (written_spec(dataset={"uri": uri}) for uri in (old, new))
    found = find_moves(before, now, tmp_path / home, tmp_path / runs)
    assert found == ({old: new} if moved else {})


def project(total, **more):
    spec = {
        "task": "SemiSupervised",
        "dataset": {"uri": "data", "unlabeledUri": "more"},
        "model": {"name": "convnet", "weights": {"uri": "a.pth", "digest": digest_of(b"")}},
        "export": {"uri": "out"},
        "trials": {"total": total},
    }
    return manifest(**spec | more)


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_a_moved_project_does_nothing_again_and_goes_on_with_its_new_paths(boss, instant, move):
    write("p/study.yaml", project(2))
    assert boss("run", "p/study.yaml", "--dir", "p/runs").exit_code == 0
    for name in ("data", "more", "a.pth", "out/model.json", "out/model.safetensors"):
        Path("p", name).mkdir(parents=True)
    move("p", "q")

    def assignments():
        return set(Path("q/runs").glob("local/study/*/*/assignment.json"))

    before = assignments()
    edited = boss("run", write("q/study.yaml", project(2, seed=1)), "--dir", "q/runs")
    assert "other settings: spec.seed was 0. Change" in edited.stderr
    assert boss("run", write("q/study.yaml", project(2)), "--dir", "q/runs").exit_code == 0
    assert assignments() == before

    Path("q/out/model.json").rmdir()
    assert boss("run", "q/study.yaml", "--dir", "q/runs").exit_code == 0
    assert boss("run", write("q/study.yaml", project(3)), "--dir", "q/runs").exit_code == 0
    added = assignments() - before
    assert {path.parts[-3] for path in added} == {"export", "trial-2"}
    for assignment in (json.loads(path.read_text()) for path in added):
        dataset, weights = assignment["dataset"], assignment["model"]["weights"]
        assert [dataset["uri"], dataset["unlabeledUri"], weights["uri"]] == [
            str(Path("q", name).resolve()) for name in ("data", "more", "a.pth")
        ]


def test_a_moved_study_finds_the_one_that_it_continues(boss, instant):
    old = manifest("old", trials={"total": 1})
    new = manifest("new", trials={"total": 1}, continueFrom={"study": "old"})
    boss("run", write("both.yaml", old, new), "--dir", "p")
    Path("p").rename("q")
    assert boss("run", write("new.yaml", new), "--dir", "q").exit_code == 0
    [earlier] = Path("q/local/new").glob("*/study.json")
    assert json.loads(earlier.read_text())["uri"] == str(Path("q/local/old").absolute())
